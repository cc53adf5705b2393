"""A claim with its definitions put in, and only the hypotheses that bear on it."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache
from typing import NamedTuple

from symverify.budget import memo
from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.parts import bound_in, free_in, subterms
from symverify.elaboration.subscripted_means import unsubscripted
from symverify.elaboration.symbols import OPERATORS, has_operator, stem, symbols
from symverify.elaboration.variation import motions
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import (
    BINDERS,
    DERIVATIVES,
    EULER,
    EXTREMA,
    INTEGERS,
    NATURALS,
    Facts,
    Node,
    conjuncts,
    make,
    substitute,
    sym,
)

MAX_NODES = 50_000
_ERROR = sym("e")


class _Definition(NamedTuple):
    parameters: tuple[Node, ...]
    body: Node


def _head(defined: Node) -> Node:
    """The symbol that a definition is about."""
    return _head(defined.args[0]) if defined.args else defined


class _Definitions:
    """A definition is an abbreviation: in `d/dx Y` and in `min_x Y`, the x of Y's formula is the one that varies."""

    def __init__(self, facts: Facts) -> None:
        self.terms: dict[Node, Node] = {}
        self.families: dict[tuple[str, str, Node], _Definition] = {}
        self.used: list[Node] = []
        self.heads: set[Node] = set()
        for fact in facts:
            if fact.op == "define" and self._add(*fact.args):
                self.used.append(fact)
                self.heads |= fact.args[0].free

    def _add(self, defined: Node, written: Node) -> bool:
        parameters = defined.args[1:] if defined.op in ("call", "index") else ()
        # The x of f(x) := x^2 is not that of x := 2.
        body = _bounded(self.expand(written, frozenset(parameters if defined.op == "call" else ())))
        family = (
            parameters and all(p.op in ("sym", "index") for p in parameters) and len(set(parameters)) == len(parameters)
        )
        family = family and (defined.op == "call" or body.free.issuperset(parameters))
        if defined.op == "num" or (_head(defined) in body.free if family else defined in body.walk()):
            return False
        if family:
            definition = _Definition(parameters, body)
            first = self.families.setdefault((defined.op, defined.name, defined.args[0]), definition)
            if defined.op == "call" and (labels := _running_labels(defined, body)):
                self.families.setdefault(_key_of_all(defined.args[0]), _Definition((*labels, *parameters), body))
            if defined.op == "call" and len(first.parameters) == len(parameters):
                renamed = substitute(first.body, dict(zip(first.parameters, parameters, strict=True)))
                if canonical(renamed) != canonical(body):
                    raise InputError(f"{plain(defined)} has two different definitions")
            return first is definition
        return self.terms.setdefault(defined, written) is written

    def expand(self, node: Node, bound: frozenset[Node] = frozenset(), depth: int = 0) -> Node:
        if self.heads.isdisjoint(node.free) or depth > len(self.terms) + len(self.families):
            return node
        if node in self.terms and bound.isdisjoint(node.free):
            return _bounded(self.expand(self.terms[node], bound, depth + 1))
        node = self._with_variable(node)
        if node.op in ("call", "index") and _head(node) not in bound:
            # The head is a name, not a term: defining x does not change x_i.
            arguments = [self.expand(argument, bound, depth) for argument in node.args[1:]]
            applied = self._applied(node, arguments, bound, depth)
            if applied is None:
                return node if node.op == "index" else node.with_args([node.args[0], *arguments])
            return _bounded(self.expand(applied, bound, depth + 1))
        if node.op in DERIVATIVES and (x := node.args[-1]) in self.terms and x not in bound:
            # With x := 2, differentiate first and put in the value afterwards.
            body = self.expand(node.body, bound | {x}, depth)
            if node.args[1:] and x in body.free:
                return make("at", node.with_args([body, x]), x, self.expand(x, bound, depth))
        inner = bound.union(node.bound)
        keep = 1 if node.bound or node.op in DERIVATIVES else -1
        return node.with_args(
            arg if i == keep else self.expand(arg, inner if node.binds_in(i) else bound, depth)
            for i, arg in enumerate(node.args)
        )

    def _with_variable(self, node: Node) -> Node:
        """In grad L(w), in f(x)' and in df/dx, the variable is understood."""
        operand = node.args[0] if node.op in ("gradient", "prime", "derivative") else node
        if operand is node:
            return node
        if len(node.args) == 1 and operand.op == "call" and ("call", "", operand.args[0]) in self.families:
            x, *others = self.families["call", "", operand.args[0]].parameters
            if len(operand.args) == 2 and not others:
                deriv = make("gradient" if node.op == "gradient" else "derivative", make("call", operand.args[0], x), x)
                if node.op == "gradient" or operand.args[1].op == "sym":
                    return self._at(deriv, x, operand.args[1])
        elif (
            (family := self.families.get(("call", "", operand))) and node.args[1:] and node.args[1] in family.parameters
        ):
            return node.with_args([make("call", operand, *family.parameters), node.args[1]])
        return node

    def _at(self, deriv: Node, x: Node, point: Node) -> Node:
        """A symbol that stands for nothing else can simply be the variable."""
        if point.op == "sym" and point not in self.terms and (point == x or point not in self.expand(deriv).free):
            return substitute(deriv, {x: point}) if point != x else deriv
        return make("at", deriv, x, point)

    def _applied(self, node: Node, arguments: list[Node], bound: frozenset[Node], depth: int) -> Node | None:
        head, order = node.args[0], 0
        while head.op == "prime" and (node.op, node.name, head) not in self.families:
            head, order = head.args[0], order + 1
        family = self.families.get((node.op, node.name, head))
        if family is None and node.op == "call" and head.op == "index" and not order:
            family, arguments = self.families.get(_key_of_all(head)), [*head.args[1:], *arguments]
        if family is None or len(family.parameters) != len(arguments) or (order and len(arguments) > 1):
            return None
        # With R(t) := t - m, the m of `min_m R(m)` could be either.
        if any(x in family.body.free and x not in family.parameters for a in arguments for x in a.free & bound):
            return None
        # With R(f) := f(y), the f(y, t) of R(f(y, t)) names a function in a way that cannot be applied again.
        applied = {part.args[0] for part in family.body.walk() if part.op == "call"}
        if any(p in applied and a.op == "call" for p, a in zip(family.parameters, arguments, strict=True)):
            return None
        # The formula may use a name that was defined after it.
        body = _bounded(self.expand(family.body, bound.union(family.parameters), depth + 1))
        for _ in range(order):
            body = make("derivative", body, family.parameters[0])
        values = {p: a for p, a in zip(family.parameters, arguments, strict=True) if p != a}
        drawn = {p: a for p, a in values.items() if _is_drawn(a, p, body)}
        body = _given_variables(body, drawn)
        if any(p in mean.free for mean in _means(body) for p in drawn):
            # With m(x) := E[x Y], the mean in m(X) is not taken over X.
            return None
        # An argument that the formula ignores still has to be defined.
        ignored = [0 * a for p, a in values.items() if p.free.isdisjoint(body.free) and conditions(a)]
        return sum(ignored, substitute(body, values))


def _definitions(facts: Facts) -> _Definitions:
    own = tuple(fact for fact in facts if fact.op == "define")
    return _remembered(own, tuple(map(id, own)))


@memo
def _remembered(facts: Facts, _: tuple[int, ...]) -> _Definitions:
    """By identity, since 0.30 is printed to another precision than 0.3."""
    return _Definitions(facts)


def _running_labels(signature: Node, body: Node) -> Facts:
    """The k of f_k(x) := x + m_k, which defines f_1 too."""
    labels = signature.args[0].args[1:] if signature.args[0].op == "index" else ()
    is_running = all(x.op == "sym" and x in body.free and x not in signature.args[1:] for x in labels)
    return labels if is_running and len(set(labels)) == len(labels) else ()


def _key_of_all(head: Node) -> tuple[str, str, Node]:
    return "call", f"{head.name} {len(head.args)}", head.args[0]


def _means(node: Node) -> list[Node]:
    return [part for part in unsubscripted(node).walk() if part.op in OPERATORS]


def _is_drawn(argument: Node, parameter: Node, body: Node) -> bool:
    """Whether a random variable takes the place of a number in a formula that has a mean."""
    if not stem(parameter).islower() or not (means := _means(body)):
        return False
    averaged = frozenset().union(*(mean.free for mean in means))
    capitals = [x for x in symbols(argument) if x.op != "call" and stem(x).isupper()]
    return any(stem(x) in "XYZ" or _head(x) in averaged for x in capitals)


def _given_variables(node: Node, values: dict[Node, Node]) -> Node:
    """At x = X, a mean given X = x is the mean given X."""
    if not values or "given" not in node.ops:
        return node
    if node.op == "given" and (own := {x: y for x, y in values.items() if make("eq", y, x) in node.args[1:]}):
        return substitute(node, {make("eq", y, x): y for x, y in own.items()} | own)
    return node.map(lambda arg: _given_variables(arg, values))


def _bounded(node: Node) -> Node:
    if node.size > MAX_NODES:
        raise InputError(f"with its definitions put in, the formula has more than {MAX_NODES} parts")
    return node


def expand(node: Node, facts: Facts) -> Node:
    """The term or formula with the definitions among the facts put in."""
    node, *stated = _in_one_spelling([node, *conjuncts(*facts)])
    return _bounded(_definitions(tuple(stated)).expand(node))


def expander(facts: Facts) -> Callable[[Node], Node]:
    """`expand` for many variants of one formula. What they share is expanded once, whatever its style."""
    definitions = copy(_definitions(conjuncts(*facts)))
    definitions.expand = cache(definitions.expand)  # type: ignore[method-assign]
    return lambda node: _bounded(definitions.expand(node))


def _running_bases(claim: Node, names: set[Node]) -> set[Node]:
    """The x of a plain x_i, if the claim has another entry of x and the hypotheses speak of x_i alone or of i."""
    return {
        sym(x.name[:-2])
        for x in names
        if x.name[-2:] in ("_i", "_j", "_k", "_n")
        and (x not in claim.free or sym(x.name[-1]) in names)
        and any(y.name.startswith(x.name[:-1]) for y in claim.free - {x})
    }


def _with_error_term(node: Node) -> Node:
    """Beside E[e], the e of u + e is that symbol too. Only the base of a power stays Euler's number."""
    if node.op == "pow" and node.args[0] == EULER:
        return node.with_args([EULER, _with_error_term(node.args[1])])
    return _ERROR if node == EULER else node.map(_with_error_term)


def _in_one_spelling(nodes: list[Node]) -> list[Node]:
    """The plain name `x_i` is an entry of x where LaTeX has made x a sequence, or where i is bound or runs."""
    if any(_ERROR in node.free for node in nodes):
        nodes = list(map(_with_error_term, nodes))
    names = {x for node in nodes for x in node.free}
    if not any(x.name.partition("_")[2].isalnum() for x in names):
        return nodes
    parts = [part for node in nodes if "index" in node.ops or node.ops & BINDERS for part in node.walk()]
    bound = {x for part in parts for x in part.bound}
    bases = {part.args[0] for part in parts if part.op == "index"} | _running_bases(nodes[0], names)
    entries = {}
    for x in (x for x in names if "_" in x.name):
        base, _, subscript = x.name.partition("_")
        places = subscript if set(subscript) <= set("ijkl") else [subscript]
        if subscript.isalnum() and (sym(base) in bases or not bound.isdisjoint(map(sym, places))):
            entries[x] = make("index", sym(base), *(int(i) if i.isdecimal() else sym(i) for i in places))

    def respelt(node: Node) -> Node:
        # Not `substitute`: the subscript is meant to be captured.
        return entries.get(node) or node.map(respelt)

    return list(map(respelt, nodes)) if entries else nodes


def abbreviations(facts: Facts) -> dict[Node, Node]:
    """The defined names for suprema and infima, which read better than their formulas."""
    definitions = _Definitions(conjuncts(*facts))
    return {body: fact.args[0] for fact in definitions.used if (body := definitions.expand(fact.args[1])).op in EXTREMA}


def prepare(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """The claim and the hypotheses, expanded. A definition stays if what it names is still there in another form."""
    claim, *stated = _in_one_spelling([claim, *conjuncts(*facts)])
    facts = _with_moving_laws(claim, tuple(stated))
    definitions = _definitions(facts)
    claim = _bounded(definitions.expand(claim))
    rest = [_stated(fact, definitions) for fact in facts if fact not in definitions.used]
    named = {part for node in (claim, *rest) for part in _names(node)} if definitions.used else set()
    for fact in definitions.used:
        defined = fact.args[0]
        is_entry = defined.op == "index" and defined in definitions.terms
        single = is_entry and _stands_alone(defined, (claim, *rest, *definitions.used))
        if (defined if single else _head(defined)) in named:
            rest.append(
                make("eq" if defined in definitions.terms else "define", defined, definitions.expand(fact.args[1]))
            )
    return claim, tuple(rest)


def _with_moving_laws(claim: Node, facts: Facts) -> Facts:
    """A parameter that moves under a mean stays in its law, so its definition is only an equation."""
    if all(fact.op != "define" for fact in facts):
        return facts
    moving = {motion.variable for motion in motions(claim) if has_operator(motion.body) and motion.body is not claim}
    moving &= free_in(*(fact.args[1] for fact in facts if fact.op == "sim"))
    return tuple(make("eq", *fact.args) if fact.op == "define" and fact.args[0] in moving else fact for fact in facts)


def _stands_alone(entry: Node, nodes: Facts) -> bool:
    """So it is with theta_0, but not with a_{n+1}, w_i, or the x_1 of a vector or of a sum over x_i."""
    head, running = entry.args[0], bound_in(*nodes).union(map(sym, "ijk"))
    return not entry.args[1].args and not any(
        (part.op == "index" and part.args[0] == head and any(i in running or i.args for i in part.args[1:]))
        or (part.op == "in" and head in part.args[0].free and part.args[1].op == "pow")
        for part in subterms(entry, *nodes)
    )


def _names(node: Node) -> Iterable[Node]:
    return (*node.free, *(part for part in node.walk() if part.op == "index"))


def _stated(fact: Node, definitions: _Definitions) -> Node:
    """A second definition of the same term is an equation."""
    if fact.op == "define" and fact.args[0] in definitions.terms:
        fact = make("eq", *fact.args)
    return fact if fact.op == "define" else _bounded(definitions.expand(fact))


def connected(symbols: Iterable[Node], facts: Facts) -> Facts:
    """The hypotheses that are tied to these symbols, directly or through others."""
    reached, size = set(symbols), -1
    while size != len(reached):
        size = len(reached)
        for fact in facts:
            if not reached.isdisjoint(fact.free):
                reached |= fact.free
    return tuple(fact for fact in facts if not reached.isdisjoint(fact.free))


def relevant(claim: Node, facts: Facts) -> Facts:
    """A hypothesis on a bound variable says nothing, except that an integer makes a limit that of a sequence."""
    kept = set(connected(claim.free, facts))
    counters = {part.variable for part in claim.walk() if part.op == "limit"} if "limit" in claim.ops else set()
    return tuple(
        fact
        for fact in facts
        if fact in kept or (fact.op == "in" and fact.args[0] in counters and fact.args[1] in (INTEGERS, NATURALS))
    )
