"""Other ways to write the same thing, brought to the forms that the rules know."""

from symverify.core.algebra import canonical
from symverify.core.parts import subterms
from symverify.elaboration.symbols import OPERATORS, entry, family, has_operator, is_symbol, letter, position, symbols
from symverify.prover.calculus.written import sizes, standard
from symverify.stats.random.hypotheses import listed
from symverify.syntax.tree import INTEGERS, ONE, TRUE, Facts, Node, all_of, conjuncts, fresh, make, substitute, sym

_MOMENTS = OPERATORS - {"P"}
_UNIONS = {r"\bigcup_{#1}^{#2} #3": "max_over", r"\bigcap_{#1}^{#2} #3": "min_over"}
_EXTREMES = {r"\max": "max_over", r"\min": "min_over"}


def standardized(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    claim, facts = _without_equations(claim, conjuncts(*facts))
    spans = {key: ends for node in subterms(*facts) for keys, ends in [listed(node)] for key in keys}
    gaussian = any(part.name == "Normal" for part in subterms(*facts)) and not any(
        sym("Phi") in fact.free for fact in facts
    )
    notation = _Notation(spans, gaussian=gaussian)
    claim = standard(notation(claim)) if has_operator(claim) else claim
    return claim, (*(_regression(notation(fact)) for fact in facts), *sizes(claim))


def _without_equations(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """Y = X + Z, or Y_i = a + X_i, defines a variable that stands under an expectation."""
    inside = {family(x) for part in subterms(claim, *facts) if part.op in _MOMENTS for x in symbols(part)}
    described = {family(x) for fact in facts if fact.op in ("sim", "iid", "indep") for x in symbols(fact)}
    for fact in facts:
        if fact.op != "eq" or has_operator(fact) or not is_symbol(x := fact.args[0]) or x.op == "call":
            continue
        sources = {family(y) for y in symbols(fact.args[1])}
        if family(x) in inside - described - sources and sources & (described | inside):
            rest = [_replaced(node, x, fact.args[1]) for node in (claim, *facts) if node is not fact]
            if all(family(y) != family(x) for node in rest for y in symbols(node)):
                return _without_equations(rest[0], tuple(rest[1:]))
    return claim, facts


def _replaced(node: Node, x: Node, value: Node) -> Node:
    i = position(x)
    if i is None or i.name not in tuple("ijk"):
        return substitute(node, {x: value})
    if is_symbol(node) and family(node) == family(x) and (j := position(node)) is not None:
        return substitute(value, {i: j})
    return node.map(lambda arg: _replaced(arg, x, value))


def _regression(fact: Node) -> Node:
    """A hypothesis that holds given X = x, for every x, is one that holds given X."""
    points = {
        item.args[1]: item.args[0]
        for node in fact.walk()
        if node.op == "given"
        for item in node.args[1:]
        if item.op == "eq" and all(map(is_symbol, item.args)) and letter(item.args[0]).lower() == letter(item.args[1])
    }
    return substitute(fact, {make("eq", x, point): x for point, x in points.items()} | points) if points else fact


class _Notation:
    def __init__(self, spans: dict[Node, tuple[Node, ...]], *, gaussian: bool) -> None:
        self.spans, self.gaussian = spans, gaussian

    def __call__(self, node: Node) -> Node:
        if not node.args:
            return node
        node = node.map(self)
        op, args = node.op, node.args
        if op == "call" and args[0] == sym("Phi") and len(args) == 2 and self.gaussian:
            return (1 + make("erf", args[1] / make("sqrt", 2))) / 2
        if op == "opaque" and node.name[:4] in _EXTREMES:
            keys, ends = listed(make("tuple", *args))
            return _extreme(_EXTREMES[node.name[:4]], keys[0], ends) if len(keys) == 1 and ends[1:] else node
        if op == "opaque" and node.name in _UNIONS and args[0].op == "eq":
            i, first = args[0].args
            return make("ge", _over(_UNIONS[node.name], make("indicator", args[2]), i, (first, args[1])), 1)
        if op == "index" and len(args) == 2 and args[1].name == "(#1)":
            return self.order_statistic(node)
        if op in ("max_over", "min_over", "sum_over") and "in" not in args[2].ops:
            return self.over_sample(node)
        return node

    def order_statistic(self, node: Node) -> Node:
        ends, rank = self.spans.get(family(node), ()), canonical(node.args[1].args[0])
        if len(ends) != 2 or ends[0] != ONE or rank not in ends:
            return node
        return _extreme("min_over" if rank == ONE else "max_over", family(node), ends)

    def over_sample(self, node: Node) -> Node:
        """A subscript whose range is left out runs over the whole sample."""
        body, condition, bound = node.args[0], node.args[2], node.bound
        spans = {self.spans.get(family(x)) for x in symbols(body) if not x.free.isdisjoint(bound)} - {None}
        ends = spans.pop() if len(spans) == 1 else None
        if ends is None or len(ends) != 2:
            return node
        if condition == TRUE and len(bound) == 1:
            return make("sum", body, *bound, *ends) if node.op == "sum_over" else _over(node.op, body, bound[0], ends)
        if node.op == "sum_over" and condition.op == "lt" and condition.args == bound:
            return make("sum", make("sum", body, bound[0], ends[0], bound[1] - 1), bound[1], *ends)
        if node.op == "sum_over" and condition.op == "ne" and condition.args == bound:
            off = body * (1 - make("indicator", make("eq", *bound)))
            return make("sum", make("sum", off, bound[1], *ends), bound[0], *ends)
        return node


def _extreme(op: str, key: Node, ends: tuple[Node, ...]) -> Node:
    i = fresh("i", key, *ends)
    return _over(op, entry(key, i), i, ends)


def _over(op: str, body: Node, i: Node, ends: tuple[Node, ...]) -> Node:
    return make(op, body, i, all_of([make("in", i, INTEGERS), make("le", ends[0], i), make("le", i, ends[1])]))
