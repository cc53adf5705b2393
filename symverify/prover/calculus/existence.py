"""That a formula is defined, where some of its sums and integrals have no closed form."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.core import calculus_rules as rules
from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.parts import outermost
from symverify.core.proof import Proof, by
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import OPERATORS, closed, opened
from symverify.prover.calculus.convergence import require_convergent
from symverify.prover.calculus.elementwise import depends_on_entry, instances
from symverify.prover.calculus.integrals import orientation
from symverify.prover.calculus.pieces import continuous_pieces, require_defined
from symverify.prover.normal_forms import region_of
from symverify.prover.provisos import Provisos, Unsettled, by_cases
from symverify.syntax.tree import Facts, Node, all_of, make

CONVERGENT = Node("text", name="absolutely convergent, term by term")


def operators(node: Node) -> Iterator[Node]:
    """The outermost sums, products, integrals and limits."""
    return outermost(node, OPERATORS)


def is_abstract(operator: Node) -> bool:
    """Whether it runs over the values of an unknown sequence or function."""
    return depends_on_entry(operator.args[0], operator.args[1])


def presumptions(*nodes: Node) -> Facts:
    """What cannot be proved of an unknown function: that its series and integrals converge."""
    found = (
        make("in", operator, CONVERGENT)
        for node in nodes
        for operator in operators(node)
        if any(_is_infinite(part) and is_abstract(part) for part in operator.walk())
    )
    return tuple(dict.fromkeys(found))


def _is_infinite(node: Node) -> bool:
    return node.op == "integral" or (node.op == "sum" and not Range.of(node).finite)


def _runs_forward(over: Range, given: Provisos) -> bool:
    return over.whole or (given.holds(make("ge", over.length, 0)) if over.finite else orientation(over, given) > 0)


def forward(node: Node, given: Provisos) -> tuple[Node, Range, Provisos]:
    """As `opened`, for a range that is shown not to run backwards."""
    body, over, bound = opened(node, given)
    if not _runs_forward(over, bound):
        raise NoMethod
    return body, over, bound


def with_signs(node: Node, given: Provisos) -> Provisos:
    """The hypotheses, and the sign of each operator whose terms have one."""
    given = given.under(*instances([node], given))
    for operator in dict.fromkeys(part for part in operators(node) if part.op != "limit"):
        with suppress(NoMethod):
            fact = make(_sign(operator, given.aside()), operator, 0)
            given.cite(by(rules.SignOfTerms(), fact))
            given = replace(given, facts=(*given.facts, fact))
    return given


def _sign(operator: Node, given: Provisos) -> str:
    body, over, bound = forward(operator, given)
    inside = with_signs(body, over.inside(bound, body))
    # Sampling and solving are slow on a term that holds a sum, and seldom show more.
    shows = region_of(inside.facts).shows if any(operators(body)) else inside.holds
    for weak, strict in [("ge", "gt")] if operator.op == "product" else [("ge", "gt"), ("le", "lt")]:
        if shows(make(weak, body, 0)):
            full = operator.op == "product" or not over.finite or bound.holds(make("gt", over.length, 0))
            infinite_product = operator.op == "product" and not over.finite
            return strict if full and not infinite_product and shows(make(strict, body, 0)) else weak
    raise NoMethod


def require_exists(node: Node, given: Provisos) -> None:
    """Raises NoMethod, or Unsettled with a condition that is missing. Its `presumptions` are taken for granted."""
    for operator in dict.fromkeys(operators(node)):
        _require_operator(operator, given)
    if needed := conditions(node):
        require_defined(
            node, with_signs(node, given) if any(operators(all_of(needed))) else given.under(*instances([node], given))
        )


def _require_operator(node: Node, given: Provisos) -> None:
    if node.op == "limit":
        closed(node, given)
        return
    body, over, bound = opened(node, given)
    if node.op == "product" and not over.finite:
        _require_product(node, over.operator(make("log", body)), given)
        return
    if is_abstract(node) or (over.whole and over.finite):
        _require_on_range(body, over, bound)
        return
    for _, outcome in by_cases(lambda case: _require_convergent(body, over, case), bound.facts, node.free, 2):
        if isinstance(outcome, NoMethod):
            _require_convergent(body, over, bound)
        else:
            for step in outcome:
                given.cite(step)


def _require_product(node: Node, logarithm: Node, given: Provisos) -> None:
    """An infinite product converges if its logarithm does, and may tend to 0 if that does not."""
    try:
        if is_abstract(node):
            raise NoMethod
        _require_operator(logarithm, given)
    except NoMethod:
        closed(node, given)


def _require_convergent(body: Node, over: Range, given: Provisos) -> list[Proof]:
    if not over.whole and orientation(over, given) < 0:
        over = over.between(over.high, over.low)
    for piece in continuous_pieces(closed(body, over.inside(given, body)), over, given):
        require_convergent(piece, given)
    return given.steps


def _require_on_range(body: Node, over: Range, given: Provisos) -> None:
    ordered = _runs_forward(over, given)
    try:
        require_exists(body, over.inside(given, body) if ordered else given)
    except Unsettled as doubt:
        if over.x not in (condition := doubt.cases[0]).free:
            raise
        raise Unsettled(make("forall", canonical(condition), over.x, all_of(over.facts if ordered else ()))) from None
