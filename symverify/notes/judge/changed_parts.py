"""The part of a step that changes, with only the context that it needs.

What both sides carry along can stay as it is written, whatever it means. So a name is unfolded only if one side lacks
it, a context that they share is peeled off, and a term that the engine would stumble on becomes a symbol.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from symverify.core.derivative import derivative
from symverify.core.parts import ARITHMETIC, INDEX_LETTERS, MIRRORED, free_in, outermost, subterms
from symverify.elaboration.array_readings import has_arrays
from symverify.elaboration.array_terms import EITHER
from symverify.elaboration.spaces import is_set_of_numbers, sizes
from symverify.elaboration.subscripted_means import subscripted, unsubscripted
from symverify.elaboration.typed_problem import elaborate
from symverify.engine.prepare import expand
from symverify.notes.context.conventions import conventions
from symverify.notes.judge.effort import strays
from symverify.notes.judge.readings import CONSTANT
from symverify.notes.judge.recasting import Recast, with_meaning
from symverify.notes.judge.rewritings import put_in
from symverify.notes.names import (
    MATRIX_OPERATORS,
    PROBABILITY_OPERATORS,
    contains,
    head,
    is_capital,
    is_variable,
    symbols,
    variables,
)
from symverify.notes.prose.lexicon import has
from symverify.notes.tasks import Fact, Kind
from symverify.syntax.tree import FUNCTIONS, INEQUALITIES, TRUE, ZERO, Facts, Node, make, ordered, sym

_DERIVATIVES = ("derivative", "gradient")
_TOTALS = ("sum", "sum_over", "integral_over")
_RISING = (*_TOTALS, "sup", "inf", "max_over", "min_over", "E", "exp", "sqrt", "log")
_OF_THEIR_BODY = (*_RISING, *_DERIVATIVES, "integral", "product", "product_over", "argmin", "argmax", "limit")
_OF_ANY_ARGUMENT = frozenset({*FUNCTIONS, "pow", "div", "transpose", "trace", "det", "norm", "inner", "Var", "Cov"})
_FOREIGN = frozenset({*_DERIVATIVES, "opaque", "text", "argmin", "argmax", "limit", "at", "matrix", "piecewise"})
_EVALUATED = frozenset({*PROBABILITY_OPERATORS, "integral", "integral_over", "sup", "inf", "max_over", "min_over"})
_SMOOTH = frozenset({"num", "sym", "const", "call", "add", "neg", "mul", "div", "pow", "exp"})
_NUMBERS = (*FUNCTIONS, "norm", "trace", "det", "inner", "P", "num", "sup", "inf", "max_over", "min_over")


def changed_parts(step: Recast, moving: Facts) -> Iterator[Recast]:
    """The smallest first. `moving` are the variables of a claim that holds up to a constant."""
    step, whole, peeled, found = replace(step, premises=()), step, list[Node](), []
    while True:
        step = _unfolded(step, moving)
        found.append((step, tuple(peeled)))
        if step.claim.op not in ("eq", *INEQUALITIES) or CONSTANT in step.claim.free:
            break
        if (inner := _peeled(step.claim)) is None:
            break
        peeled.append(step.claim.args[0])
        step = replace(step, claim=inner)
    for part, outer in reversed(found):
        if not _is_hopeless(part):
            yield _abstracted(_with_context(part, whole, outer, moving), moving)


def _is_hopeless(step: Recast) -> bool:
    """Whether it has a term that nothing could remove."""
    own = step.claim.free | INDEX_LETTERS
    told = (fact.formula for fact in step.facts if fact.formula.free <= own and "text" not in fact.formula.ops)
    return step.claim.op != "propto" and any(x != CONSTANT for x in strays(step.claim, tuple(told)))


def substitutions(step: Recast) -> Iterator[Recast]:
    """With the other side of an earlier equation for a term that only one side has: of each in turn, then of all."""
    every, found = step, []
    for premise, line in step.premises:
        equation = premise.args[0] if premise.op == "forall" and premise.args[2] == TRUE else premise
        if equation.op != "eq" or line is None:
            continue
        for old, new in (equation.args, equation.args[::-1]):
            general = frozenset(premise.bound)
            if (claim := _substituted(step.claim, old, new, general)) is not None:
                found.append(replace(step, claim=claim, used=(*step.used, line)))
                if old != step.claim.args[0] and (claim := _substituted(every.claim, old, new, general)) is not None:
                    every = replace(every, claim=claim, used=(*every.used, line))
                break
    yield from found
    yield from [every] * (len(every.used) > len(step.used) + 1)


def _substituted(claim: Node, old: Node, new: Node, general: frozenset[Node]) -> Node | None:
    """Under a derivative or a limit, the equation must hold for all values of the variable."""
    if not old.free or not old.free <= claim.free or contains(new, old) or {"order", "dots"} & (old.ops | new.ops):
        return None
    for part in outermost(claim, (*_DERIVATIVES, "limit", "at")):
        if contains(part, old) and part != old and not frozenset() < _moving(part) <= general:
            return None
    sides = [put_in(side, {old: new}) for side in claim.args]
    return claim.with_args(sides) if (sides[0] == claim.args[0]) != (sides[1] == claim.args[1]) else None


def with_premises(step: Recast, moving: Facts) -> Recast:
    """A name or a term that a premise has is carried along too."""
    return _abstracted(_with_context(_unfolded(step, moving), step, (), moving), moving)


def _moving(*nodes: Node) -> frozenset[Node]:
    parts = [part for part in subterms(*nodes) if part.op != "forall"]
    return free_in(*(x for part in parts for x in (part.args[1:] if part.op in _DERIVATIVES else part.bound)))


def _meanings(step: Recast) -> list[Fact]:
    return [fact for fact in step.facts if fact.formula.op == "define"]


def _in_full(node: Node, step: Recast) -> Node:
    return expand(node, tuple(fact.formula for fact in _meanings(step) if fact.kind is not Kind.TERM))


def _unfolded(step: Recast, moving: Facts) -> Recast:
    """The latest name that only one side has, or that hides a variable which moves, and so on."""
    waiting = _meanings(step)[::-1]
    while True:
        premises = [premise for premise, _ in step.premises]
        bound, known = _moving(step.claim, *premises).union(moving), free_in(step.claim, *premises)
        for fact in (fact for fact in waiting if fact.formula.args[0].free & known):
            name, body = fact.formula.args
            left, right, *told = (with_meaning(x, fact) != x for x in (*step.claim.args, *premises))
            hides = not bound.isdisjoint(_in_full(body, step).free - name.free) and (left or right or any(told))
            # A bound may rest on the sign of a short formula.
            is_short = step.claim.op != "eq" and body.ops <= ARITHMETIC and (left or right)
            if hides or is_short or (left != right and not any(told)):
                step = step.unfolded(fact)
                waiting.remove(fact)
                break
        else:
            return step


def _signed(node: Node, sign: int = 1) -> list[tuple[int, Node]]:
    if node.op in ("add", "neg"):
        return [term for arg in node.args for term in _signed(arg, -sign if node.op == "neg" else sign)]
    return [(sign, node)]


def _joined(op: str, parts: list[Node]) -> Node:
    return make(op, *parts) if len(parts) > 1 else parts[0] if parts else ZERO


def _peeled(claim: Node) -> Node | None:
    """A smaller comparison, from which this one follows."""
    left, right = claim.args
    first, second = _signed(left), _signed(right)
    if shared := [term for term in first if term in second and term[1].op != "dots"]:
        for term in shared:
            if term in second:
                first.remove(term)
                second.remove(term)
        sides = [_joined("add", [x if sign > 0 else -x for sign, x in side]) for side in (first, second)]
        return claim.with_args(sides) if (first or second) and "dots" not in claim.ops else None
    if (left.op, left.name) != (right.op, right.name) or not left.args:
        return None
    if left.op == "neg":
        return make(MIRRORED.get(claim.op, "eq"), left.args[0], right.args[0])
    has_operator = any(head(x).name in ("Sigma", "Delta") for x in (*left.args, *right.args))
    if (
        left.op == "mul"
        and claim.op == "eq"
        and "dots" not in claim.ops
        and left.style == right.style
        and not has_operator
    ):
        for end in (0, -1):
            if left.args[end] == right.args[end]:
                rest = (list(side.args[1:] if end == 0 else side.args[:-1]) for side in claim.args)
                return claim.with_args(_joined("mul", factors) for factors in rest)
    if len(left.args) != len(right.args):
        return None
    places = [i for i, pair in enumerate(zip(left.args, right.args, strict=True)) if pair[0] != pair[1]]
    if len(places) != 1:
        return None
    (place,) = places
    a, b = left.args[place], right.args[place]
    if a.op == "given" or b.op == "given":
        if a.op != b.op or a.args[1:] != b.args[1:]:
            return None
        a, b = a.args[0], b.args[0]
    is_mean = place == 1 and left in subscripted(left)[:1] and unsubscripted(left).op == "E"
    if claim.op == "eq":
        is_peeled = is_mean or left.op in _OF_ANY_ARGUMENT or (place == 0 and left.op in _OF_THEIR_BODY)
    else:
        is_rising = place == 0 and left.op in _RISING and (bool(left.bound) or len(left.args) == 1)
        is_peeled = claim.op in ("le", "ge") and (is_mean or is_rising)
    return claim.with_args((a, b)) if is_peeled else None


def _with_context(step: Recast, whole: Recast, peeled: Facts, moving: Facts) -> Recast:
    """Only the hypotheses that speak of its own symbols, and that hold throughout what was peeled off."""
    formulas = (step.claim, *(premise for premise, _ in step.premises))
    own, bound = free_in(*formulas), _moving(*formulas).union(moving)
    outer = free_in(*(y for x in peeled for y in (x.args[1:] if x.op in _DERIVATIVES else x.bound)))
    is_averaged = any(x.op == "opaque" for x in peeled)
    kept, extra = [], list[Node]()
    for fact in (fact for fact in step.facts if fact.formula.op != "define"):
        formula = fact.formula
        if formula.op == "in" and (count := len(sizes(formula.args[1]))) and head(formula.args[0]) in own:
            extra.append(has(formula.args[0], "vector" if count == 1 else "matrix"))
        elif formula.op in ("in", "random", "constant") and formula.args[-1].op in ("text", "sym", "index"):
            kept += [fact] * (head(formula.args[0]) in own and outer.isdisjoint(formula.args[-1].free))
        elif formula.op == "in" and head(formula.args[0]) in own and not is_set_of_numbers(formula.args[1]):
            # Its set may have other letters, and still be all that shows it to be a matrix.
            is_fixed = outer.isdisjoint(formula.args[1].free)
            kept += [fact] * is_fixed
            extra += [has(formula.args[0], EITHER)] * (not is_fixed and is_capital(formula.args[0]))
        elif formula.free - INDEX_LETTERS <= own or not bound.isdisjoint(formula.free - INDEX_LETTERS):
            is_of_law = not formula.ops.isdisjoint(("sim", "iid", "indep", "opaque", *PROBABILITY_OPERATORS))
            kept += [fact] * (
                outer.isdisjoint(symbols(formula) - _subscripts(formula)) and not (is_averaged and is_of_law)
            )
    full = _in_full(make("tuple", whole.claim, *formulas), whole)
    given = tuple(_in_full(fact.formula, whole) for fact in whole.facts if fact.formula.op != "define")
    names = [fact.formula.args[0] for fact in _meanings(step) if fact.formula.args[0].free & own]
    names = [name for name in names if is_variable(name) or name.op == "call"]
    if has_arrays(full) or any(map(has_arrays, given)):
        sorted_ = {head(x.args[0]) for x in (*extra, *(fact.formula for fact in kept)) if "text" in x.ops}
        extra += _shapes(step, whole, names, sorted_)
    if not make("tuple", *formulas).ops.isdisjoint(("opaque", *PROBABILITY_OPERATORS)):
        random = elaborate(unsubscripted(make("eq", full, 0)), given + conventions(full, given)).roles.letters
        unsure = [x for x in names if not random.isdisjoint(_exposed(_in_full(x, step)))]
        inside = [x for formula in formulas for x in variables(formula) if head(x) in random]
        extra += [make("random", x) for x in dict.fromkeys((*unsure, *inside)) if x.op != "call"]
    return replace(step, facts=tuple(kept), extra=(*step.extra, *dict.fromkeys(extra)))


def _subscripts(formula: Node) -> frozenset[Node]:
    return free_in(*(i for part in formula.walk() if part.op == "index" for i in part.args[1:]))


def _exposed(node: Node) -> frozenset[Node]:
    """The symbols that stand outside its unconditional means."""
    if node.op in PROBABILITY_OPERATORS and "given" not in node.ops:
        return frozenset()
    return node.free if node.op == "sym" else frozenset().union(*map(_exposed, node.args))


def _shapes(step: Recast, whole: Recast, names: list[Node], known: set[Node]) -> Iterator[Node]:
    """What may be an array must not commute, now that the signs of that may be gone."""
    formulas = make("tuple", step.claim, *(premise for premise, _ in step.premises))
    columns = {part.args[0] for part in subterms(whole.claim, formulas) if part.op == "transpose"}
    unsure = {head(name): name for name in names if not _is_number(_in_full(name, step))}
    is_plain = formulas.ops.isdisjoint(MATRIX_OPERATORS)
    for x in (*variables(formulas), *(name for name in unsure.values() if name.op == "call")):
        if head(x) in known or head(x).name.endswith(("I", "I}")):
            continue
        if x in columns and not is_capital(x):
            yield has(x, "vector")
        elif head(x) in unsure or (is_plain and is_capital(x) and head(x).name not in ("N", "T")):
            yield has(x, EITHER)


def _is_number(term: Node) -> bool:
    if term.op in ("add", "neg", "mul", "div", "pow", "E", "sum", "sum_over"):
        is_form = term.op == "mul" and term.args[0].op in ("transpose", "prime") and len(term.args) > 1
        is_form = is_form and not any(map(is_capital, (term.args[0].args[0], term.args[-1])))
        is_form = is_form and is_variable(term.args[0].args[0]) and is_variable(term.args[-1])
        return is_form or all(map(_is_number, term.args[:1] if term.op[0] in "dps" else term.args))
    return term.op in _NUMBERS or term.op == "const"


def _spread(node: Node, is_under_total: bool = False) -> Node:
    """A derivative, or a mean under another law, is linear, whatever else it is. It passes under an integral."""
    if node.ops.isdisjoint((*_DERIVATIVES, "opaque")):
        return node
    node = node.map(_spread)
    is_mean = node.op == "opaque" and node in subscripted(node)[:1] and unsubscripted(node).op == "E"
    if not is_mean and not (node.op in _DERIVATIVES and len(node.args) == 2):
        return node
    place = int(is_mean)
    body, others = node.args[place], node.args[1 - place]

    def of(term: Node) -> Node:
        inner = node.with_args((others, term) if is_mean else (term, others))
        return _spread(inner, is_under_total or body.op in ("integral", "integral_over"))

    if body.op in ("add", "neg") and "dots" not in body.ops:
        return body.map(of)
    if body.op in (*_TOTALS, "integral") and others.free.isdisjoint(free_in(*body.args[1:])):
        return body.with_args([of(body.args[0]), *body.args[1:]])
    if is_mean or not others.free <= body.free or "call" not in body.ops:
        return node
    is_explicit = body.ops <= _SMOOTH and all(others not in call.free for call in outermost(body, ["call"]))
    if is_under_total and node.op == "derivative" and others.op == "sym" and is_explicit:
        return derivative(body, others)
    if body.op == "log" and len(body.args) == 1 and body.args[0].op in ("call", "integral", *_TOTALS):
        return of(body.args[0]) / body.args[0]
    moving = [x for x in body.args if others.free & x.free]
    if node.op == "derivative" and not body.ops.isdisjoint(("integral", "integral_over")):
        if body.op == "div":
            top, bottom = body.args
            return of(top) / bottom - top * of(bottom) / bottom**2
        if body.op == "exp":
            return body * of(body.args[0])
    is_weighted = body.op == "mul" and len(moving) == 1 and all(x.op in ("call", "num") for x in body.args)
    return body.map(lambda x: of(x) if x in moving else x) if is_weighted else node


def _abstracted(step: Recast, moving: Facts) -> Recast:
    """If every term with some operator is carried along, then nothing that is known of that operator can matter."""
    kinds = [_FOREIGN | _EVALUATED] * (step.claim.op == "eq" and not step.premises) + [_FOREIGN]
    for choice, foreign in product((step.map(_spread), step), kinds):
        groups = (*choice.claim.args, make("tuple", *(premise for premise, _ in choice.premises)))
        left, right, told = (set(outermost(group, foreign)) for group in groups)
        changed = {x.op for x in (left ^ right) - told} | {x.op for x in left | right if _is_understood(x)}
        carried = [x for x in ordered(left | right) if x.op not in changed]
        is_last = foreign is _FOREIGN and choice.claim == step.claim
        if is_last or changed.isdisjoint((*_DERIVATIVES, "opaque", *_EVALUATED)):
            break
    bound = _moving(*groups).union(moving, *(x.bound for x in subterms(groups[2]) if x.op == "forall"))
    stated = set(outermost(make("tuple", *(fact.formula for fact in step.facts)), foreign))
    names = {}
    for number, x in enumerate(x for x in carried if x not in stated):
        name, arguments = sym(f"W^{{{number}}}"), ordered(x.free & bound)
        names[x] = make("call", name, *arguments) if arguments else name
    if not names and choice.claim == step.claim:
        return step

    def named(node: Node) -> Node:
        return names.get(node, node) if node.op in foreign else node.map(named)

    is_scalar = not any(map(has_arrays, (step.claim, *step.extra, *(fact.formula for fact in step.facts))))
    arrays = [x for x in names if not _is_number(x) and (not is_scalar or (x.op == "opaque" and not subscripted(x)))]
    extra = [has(names[x], EITHER if x in arrays else "scalar") for x in names if arrays]
    definitions = tuple(make("define", name, x) for x, name in names.items())
    is_exchanged = choice.claim != step.claim and not step.claim.ops.isdisjoint(("integral", "integral_over", "const"))
    proviso = step.proviso + ", and the order of the operations may be changed" * is_exchanged
    return replace(
        choice.map(named),
        proviso=proviso,
        extra=(*step.extra, *extra),
        shown=lambda node: step.shown(expand(node, definitions)),
    )


def _is_understood(term: Node) -> bool:
    """An order of growth is another term each time, and lemmas speak of the gradient of a named function."""
    is_named = term.op == "gradient" and len(term.args) == 1 and term.args[0].op == "call" and not term.args[0].args[2:]
    return is_named or "order" in term.ops
