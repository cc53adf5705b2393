"""The ways in which a step that fails as read may be right after all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from symverify.core.parts import made_strict
from symverify.engine.printed import printed
from symverify.notes.attempts import Attempt, Question, attempt, in_base, with_facts
from symverify.notes.conventions import MATRIX_OPERATORS, arrays, oblong, variables
from symverify.notes.findings import listed
from symverify.notes.models.model import models, seems_true
from symverify.notes.names import MOMENTS, contains, family, head, is_capital, is_variable, members
from symverify.notes.repairs import Repair
from symverify.notes.rounding import decimals
from symverify.notes.tacit import tacit
from symverify.notes.tasks import Task
from symverify.numeric.floats import approximate
from symverify.syntax import latex
from symverify.syntax.printer import plain
from symverify.syntax.tree import EULER, ZERO, Node, make, num, ordered, substitute

_MOST_READINGS = 8
_LONG = 16
_SIGN_SENSITIVE = frozenset({"abs", "sqrt", "root", "sign", "min", "max", "piecewise", "indicator", "floor", "ceil"})


def excuse(task: Task, found: Attempt, repair: Repair | None) -> str:
    """Why the step may be right after all, or an empty string."""
    question = found.question
    if not found.arithmetic and _is_rounding(found):
        return "the two sides differ by no more than the rounding of their decimals"
    # A step that is one sign or digit from an identity was not meant to hold only where some equation does.
    slight = repair is not None and repair.slight
    if task.restricted and found.expanded.free and (repair is None or task.claim.op != "eq"):
        return "it may hold under the condition that the sentence gives in words"
    if not found.arithmetic and (custom := tacit(task, found, repair)):
        return f"it seems to hold {custom}, which no formula states"
    if _is_scalar(found):
        return "it holds for numbers, and nothing in it is said to be a matrix"
    is_long = task.claim.op == "eq" and task.claim.size > _LONG
    doubts = [
        d
        for d in task.context.doubts
        if d.op != "eq" or not slight or (contains(task.claim, d.args[0]) and not is_long)
    ]
    for why, other in _other_questions(task, found, doubts, with_values=not slight):
        if attempt(other).proved:
            return why
    for bounds in () if found.arithmetic else _natural_ranges(found):
        narrowed = attempt(replace(question, presumed=question.presumed + bounds))
        if narrowed.proved or (found.failed and not narrowed.failed and not (slight and task.claim.op == "eq")):
            return f"it may hold for {', '.join(map(plain, bounds))}, and the text gives no range"
    return ""


def _is_scalar(found: Attempt) -> bool:
    """Whether only a trace or a determinant makes matrices of some small letters."""
    claim = found.expanded
    is_inferred = claim.ops & MATRIX_OPERATORS in ({"trace"}, {"det"}) and not any(map(is_capital, claim.free))
    declared = arrays(make("tuple", *claim.free), found.question.facts)
    return is_inferred and not declared and bool(seems_true(claim, found.given))


def _is_rounding(found: Attempt) -> bool:
    shown = filter(None, map(printed, decimals(found.question.claim)))
    play = float(sum(number.unit / abs(number.value) for number in shown if abs(number.value) > 10 * number.unit))
    if not play:
        return False
    model = models(found.expanded, found.given)[-1]
    pairs = zip(*model.sides(found.expanded), strict=True) if model.exact else iter(())
    sides = next(pairs, None) or tuple(map(approximate, found.verdict.sides))
    return len(sides) == 2 and bool(abs(sides[0] - sides[1]) <= 0.55 * play * abs(sides[0]))


def _other_questions(
    task: Task, found: Attempt, doubts: list[Node], *, with_values: bool
) -> Iterator[tuple[str, Question]]:
    question = found.question
    shaped = {fact.args[0] for fact in question.facts if fact.op == "in" and fact.args[1].name != "matrix"}
    square = ordered(filter(is_capital, arrays(found.expanded, found.hypotheses) - oblong(found.hypotheses)))
    if symmetric := [make("in", x, Node("text", name="symmetric")) for x in square if task.hedged or x not in shaped]:
        yield "it holds for symmetric matrices", with_facts(question, *symmetric)
    if with_values and (values := task.context.values) and not task.context.values_are_near:
        yield f"it holds for {listed(values)}, the values of an earlier example", with_facts(question, *values)
    if (rightward := _from_the_right(question.claim)) != question.claim:
        yield "it holds for the limit from the right", replace(question, claim=rightward)
    if question.claim.op in ("lt", "gt") and (inner := tuple(map(_open, question.facts))) != question.facts:
        yield "it holds but at the ends of the range", replace(question, facts=inner)
    for doubt in doubts:
        compatible = tuple(fact for fact in question.presumed if fact.free != doubt.free)
        yield (
            f"it holds if {plain(doubt)}, which stands earlier in the text",
            with_facts(replace(question, presumed=compatible), doubt),
        )
        if (
            doubt.op == "eq"
            and (rewritten := substitute(question.claim, {doubt.args[0]: doubt.args[1]})) != question.claim
        ):
            yield f"it follows from {plain(doubt)}, which was not verified", replace(question, claim=rewritten)
    bases = (num(2), num(10))[: 1 + (task.claim.op == "eq")] if task.base is None and not found.expanded.free else ()
    for base in (EULER,) if task.base == num(2) and found.expanded.free else bases:
        if (other := in_base(question, base)) != question:
            yield f"it holds if log has base {plain(base)}", other
    for kind, claim in islice(_other_readings(task), _MOST_READINGS):
        yield f"it holds if it is read as {plain(claim)} (the {kind} is ambiguous)", replace(question, claim=claim)


def _from_the_right(node: Node) -> Node:
    if "limit" not in node.ops:
        return node
    node = node.map(_from_the_right)
    return (
        make("limit", *node.args, name="+") if node.op == "limit" and node.args[2] == ZERO and not node.name else node
    )


def _open(fact: Node) -> Node:
    return fact if head(fact.args[0]).name in "ijkmnN" else made_strict(fact)


def _other_readings(task: Task) -> Iterator[tuple[str, Node]]:
    notation = latex.Notation(frozenset(task.wording.functions), frozenset(task.wording.values))

    def link(notation: latex.Notation) -> tuple[Node | None, list[latex.Guess]]:
        statement = next((s for s in latex.read(task.wording.text, notation) if s.signs), None)
        return (statement.step(0), [g for side in statement.sides for g in side.guesses]) if statement else (None, [])

    first, guesses = link(notation)
    guesses = [guess for guess in guesses if guess.kind != "base"]
    kinds = dict.fromkeys((guess.kind, guess.name) for guess in guesses)
    groups = [[guess for guess in guesses if (guess.kind, guess.name) == kind] for kind in kinds]
    singles = [[guess] for alike in groups if len(alike) > 1 and not alike[0].name for guess in alike]
    for group in groups + singles:
        claim = link(notation.overruling(*group))[0]
        if claim is not None and claim != first and claim.op == task.claim.op:
            yield "notation" if group[0].kind in ("call", "product", "constant", "word") else group[0].kind, claim


def _natural_ranges(found: Attempt) -> Iterator[tuple[Node, ...]]:
    """Where the text gives no range, the step must fail on each that an author might leave unsaid."""
    claim = found.expanded
    bounds = [fact for fact in found.hypotheses if fact.op in ("lt", "le", "gt", "ge", "in", "sim")]
    ranged = {family(x) for fact in bounds for side in fact.args for x in members(side)}
    moments = [fact.args[0] for fact in found.hypotheses if fact.op == "eq" and fact.args[0].op in MOMENTS]
    sets = [part.args[1] for part in claim.walk() if part.op == "in" and is_variable(part.args[1])]
    skipped = arrays(claim, found.hypotheses).union(*(node.free for node in (*moments, *sets)))
    free = [x for x in variables(claim) if family(x) not in ranged and head(x) not in skipped]
    roots = any(part.op == "pow" and part.args[1].op not in ("num", "neg") for part in claim.walk())
    spans = [part.args[2:] for part in claim.walk() if part.op == "sum" and part.free <= claim.free]
    if filled := tuple(make("le", low, high) for low, high in spans if len(low.free | high.free) > 1):
        yield filled
    if choices := tuple(
        make("le", *part.args[::-1])
        for part in claim.walk()
        if part.op == "binomial" and part.free <= claim.free and part.args[1].free
    ):
        yield choices
    # A count such as m_0 is a part of m.
    if parts := tuple(
        make("le", x, head(x)) for x in variables(claim) if x.op == "index" and head(x) in variables(claim)
    ):
        yield (*parts, *(make("gt", x, 0) for x in free))
    if not free:
        return
    if claim.op in ("eq", "approx"):
        if roots or not claim.ops.isdisjoint(
            _SIGN_SENSITIVE | {"integral", "inf", "sup", "min_over", "max_over", "limit"}
        ):
            yield tuple(make("gt", x, 0) for x in free)
        if any(part.op == "sum" and part.args[3].op == "const" for part in claim.walk()):
            yield tuple(bound for x in free for bound in (make("gt", x, 0), make("lt", x, 1)))
        return
    yield tuple(bound for x in free for bound in (make("gt", x, 0), make("lt", x, 1)))
    yield tuple(make("gt", x, 1) for x in free)
