"""Short ways to write of a sample: X_(1), max(X_1, ..., X_n), a union of events, a sum with no range."""

from symverify.core.algebra import canonical
from symverify.core.parts import subterms
from symverify.elaboration.running_subscripts import listed
from symverify.elaboration.symbols import entry, family, symbols
from symverify.syntax.tree import INTEGERS, ONE, TRUE, Facts, Node, all_of, fresh, make, ordered, sym

_UNIONS = {r"\bigcup_{#1}^{#2} #3": "max_over", r"\bigcap_{#1}^{#2} #3": "min_over"}
_EXTREMES = {r"\max": "max_over", r"\min": "min_over"}


def with_samples_spelt_out(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """With binders over the subscripts."""
    notation = _Notation({key: ends for node in subterms(*facts) for keys, ends in [listed(node)] for key in keys})
    return notation(claim), tuple(map(notation, facts))


def sample_means(claim: Node, facts: Facts) -> Facts:
    """Beside a sample X_1, ..., X_n, the definition of an X with a bar of which no hypothesis says what it is."""
    found = []
    samples = (fact.args[0] for fact in facts if fact.op in ("sim", "iid"))
    for keys, ends in map(listed, samples):
        for key in keys if len(ends) == 2 and ends[0] == ONE else ():
            bar, i = sym(rf"\bar{{{key.args[0].name}}}"), fresh("i", claim, *ends)
            uses = {x for node in (claim, *facts) for x in symbols(node) if bar in x.free}
            is_described = any(fact.args and bar in fact.args[0].free and "E" not in fact.ops for fact in facts)
            if not is_described and uses <= {bar, make("index", bar, ends[1])}:
                mean = make("div", 1, ends[1]) * make("sum", entry(key, i), i, *ends)
                found += [make("define", x, mean) for x in ordered(uses)]
    return tuple(dict.fromkeys(found))


class _Notation:
    def __init__(self, spans: dict[Node, tuple[Node, ...]]) -> None:
        self.spans = spans

    def __call__(self, node: Node) -> Node:
        if not node.args:
            return node
        node = node.map(self)
        op, args = node.op, node.args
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
