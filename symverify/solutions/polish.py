"""A proof made fit to read: the algebra shown, the bookkeeping left out. Each line added is checked."""

from __future__ import annotations

from dataclasses import replace

from symverify.budget import within
from symverify.core import rules
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.logic import slack_sign
from symverify.core.parts import MIRRORED, chained
from symverify.core.proof import say
from symverify.prover import normal_forms
from symverify.prover.conditions import all_evident
from symverify.solutions.passages import Passage
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, INFINITY, TRUE, ZERO, Facts, Node, make

MAX_STEPS = 26
_ABOUT_SIGNS = (
    "descent",
    "concavity",
    "cases",
    "rearrangement",
    "monotone",
    "factor",
    "sign of terms",
    "induction",
    "and",
    "conjunction",
)
_METHODS = (
    ({"gamma", "factorial", "binomial", "beta"}, "Write each factorial as a multiple of the smallest, and cancel."),
    ({"erf", "erfc"}, "Use that erf is odd, and that erfc is its complement."),
    ({"exp", "log", "sqrt", "root"}, "Use the rules for powers and logarithms."),
    ({"sin", "cos", "tan", "sinh", "cosh", "tanh"}, "Use the addition formulas."),
    ({"abs", "min", "max", "piecewise", "sign"}, "The signs are known here, so simplify."),
)
_FACTORED = say("Factor, and read off the sign of each factor.")
_SECONDS = 2.0


def polished(proof: Passage, facts: Facts) -> Passage:
    """The passage as it is, if polishing it takes too long."""
    return within(_SECONDS, lambda: _polished(proof, facts)) or proof


def _polished(proof: Passage, facts: Facts) -> Passage:
    facts += proof.given
    if isinstance(proof.rule, rules.Descent):
        proof = _by_the_derivative(proof, proof.rule, facts)
    premises = tuple(_polished(premise, facts) for premise in proof.premises if not _is_idle(premise, proof))
    if same := [premise for premise in premises if premise.statement == proof.statement and not premise.given]:
        return replace(same[0], given=proof.given)
    proof = replace(proof, premises=premises)
    statement = proof.statement
    if is_chain(statement) and len(statement.args) == 2 and statement.args[0].args[0].op == "derivative":
        (written, deriv), sign = statement.args[0].args, statement.args[1]
        deriv = _factored(deriv, facts)
        return replace(proof, statement=chained(make("eq", written, deriv), sign.with_args((deriv, sign.args[1]))))
    if proof.kind == "algebra" and statement.op == "eq":
        if not statement.free and statement.args[1].size == 1:
            return replace(proof, reason=say("Evaluate."), concludes=False)
        return _through_normal_form(proof, facts)
    if isinstance(proof.rule, rules.Factorization) and statement.op in COMPARISONS:
        return _through_factors(proof, proof.rule.product, facts)
    return proof


def _by_the_derivative(proof: Passage, rule: rules.Descent, facts: Facts) -> Passage:
    """As on a blackboard: the derivative, its signs, the value at the extreme point, and what follows."""
    function, x = proof.statement.args[0], rule.variable
    if proof.statement.op not in INEQUALITIES:
        return proof
    extreme, side = ("least", "below") if proof.statement.op in ("ge", "gt") else ("greatest", "above")
    if INFINITY in rule.anchor.walk():
        reason = say(f"So the function of {{}} is monotone, and bounded {side} by its limit at {{}}.", x, rule.anchor)
    else:
        reason = say(f"So the function is {extreme} at {{}}.", make("eq", x, rule.anchor))
    deriv = _factored(derivative(function, x), facts)
    signs = [_sign_of(deriv, premise, facts) for premise in proof.premises if premise.given]
    values = [premise for premise in proof.premises if not premise.given]
    stretch = signs[0].given if len(signs) == 1 else ()
    equation = make("eq", make("derivative", function, x), deriv)
    smooth = all_evident(smoothness(function, x), facts + stretch)
    regions = [stretch] if smooth else [sign.given for sign in signs]
    derivs = [Passage("slope", equation, say("Differentiate in {}.", x), given=region) for region in regions]
    return replace(proof, reason=reason, premises=(*derivs, *signs, *values))


def _sign_of(deriv: Node, step: Passage, facts: Facts) -> Passage:
    """A step about the sign of the derivative, said of the form in which that is shown."""
    statement = step.statement
    if step.premises or statement.op not in INEQUALITIES:
        return step
    told = (
        replace(step, kind="slope", rule=None, reason=say("Read off its sign."), concludes=False)
        if step.kind in ("factor", "signs")
        else step
    )
    for op, term in ((statement.op, statement.args[0]), (MIRRORED[statement.op], -statement.args[0])):
        if statement.args[1] == ZERO and normal_forms.is_zero(term - deriv, facts + step.given):
            return replace(told, statement=make(op, deriv, 0))
    return step


def _is_idle(proof: Passage, parent: Passage) -> bool:
    """A step that says nothing to a reader: `0 >= 0`, a side condition of a formula, or that a constant is constant."""
    statement = proof.statement
    if proof.kind in ("signs", "solver", "evaluation") and not proof.premises and _is_side_condition(statement, parent):
        return True
    if statement.op in COMPARISONS and all(side.op == "num" for side in statement.args):
        return True
    if statement.op == "eq" and statement.args[0] == statement.args[1]:
        return True
    deriv = statement.args[0].args[0] if is_chain(statement) else TRUE
    return deriv.op == "derivative" and not deriv.args[0].free


def _is_side_condition(statement: Node, parent: Passage) -> bool:
    if parent.kind in _ABOUT_SIGNS and not (parent.kind == "induction" and statement.op in ("ne", "or", "gt")):
        return False
    if parent.statement.op == "eq" and statement.op != "eq":
        return True
    return len(parent.premises) > 1 and (statement.op in ("ne", "in", "notin", "or") or statement.size < 8)


def _factored(term: Node, facts: Facts) -> Node:
    """Factors show a sign, so they are worth a little length."""
    product = normal_forms.factor(term, facts)
    return product if canonical(product).size <= term.size + 4 else term


def _through_normal_form(proof: Passage, facts: Facts) -> Passage:
    left, right = proof.statement.args
    middle = normal_forms.simplify(left, facts)
    if canonical(middle) in (canonical(left), canonical(right)) or middle.size > 60:
        return replace(proof, reason=say(_method(proof.statement)), concludes=False)
    if not normal_forms.is_zero(middle - right, facts):
        return proof
    statement = chained(make("eq", left, middle), make("eq", middle, right))
    return replace(proof, statement=statement, reason=say(_method(proof.statement)), concludes=False)


def _method(equation: Node) -> str:
    divided = any(part.op == "div" and part.args[1].free for part in equation.walk())
    plain = "Put over a common denominator." if divided else "Multiply out and collect terms."
    return next((method for ops, method in _METHODS if ops & equation.ops), plain)


def _through_factors(proof: Passage, product: Node, facts: Facts) -> Passage:
    left, right = proof.statement.args
    op = slack_sign(proof.statement.op)
    large, small = (left, right) if op == proof.statement.op else (right, left)
    if large == ZERO:
        return _negative(proof, small, facts)
    difference = large if small == ZERO else large - small
    if not normal_forms.is_zero(difference - product, facts):
        return proof
    if canonical(product) == canonical(large) and small == ZERO:
        return replace(proof, reason=say("The sign of each factor is known."))
    statement = chained(make("eq", difference, product), make(op, product, 0))
    return replace(proof, statement=statement, reason=_FACTORED, concludes=False)


def _negative(proof: Passage, term: Node, facts: Facts) -> Passage:
    product = normal_forms.factor(term, facts)
    sign = make("lt" if proof.statement.op in ("lt", "gt") else "le", product, 0)
    same = canonical(product) == canonical(term) or proof.statement.op in ("eq", "ne")
    statement = proof.statement if same else chained(make("eq", term, product), sign)
    return replace(proof, statement=statement, reason=_FACTORED, concludes=False)


def abridged(proof: Passage) -> Passage:
    """The proof down to the greatest depth at which it is still short enough to read."""

    def cut(step: Passage, depth: int) -> Passage:
        return replace(step, premises=tuple(cut(premise, depth - 1) for premise in step.premises) if depth else ())

    shorter = (cut(proof, depth) for depth in range(12, 0, -1))
    return next((each for each in (proof, *shorter) if sum(1 for _ in each.walk()) <= MAX_STEPS), cut(proof, 1))
