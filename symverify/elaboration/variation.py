"""What moves when a variable of the claim does: in a derivative, a limit, a sum, an integral or an extremum.

A symbol is held constant only if the hypotheses can go on holding while it is.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from symverify.core.parts import ascending, free_in, outermost, replaced, subterms
from symverify.core.proof import Phrase, say
from symverify.elaboration.randomness import is_estimate
from symverify.elaboration.symbols import OPERATORS, has_operator
from symverify.syntax.tree import (
    BINDERS,
    DERIVATIVES,
    EXTREMA,
    INEQUALITIES,
    INFINITY,
    TRUE,
    Facts,
    Node,
    conjuncts,
    make,
    num,
    ordered,
    sym,
)

INDEX = sym("n")
_MOVING = (BINDERS - {"forall", "exists", "setof", "at", "zero"}) | {"derivative", "gradient", "to", "order"}
# As in dy/dx.
_DEPENDENT = frozenset(map(sym, "fghy"))


class Motion(NamedTuple):
    """`variable` moves in `body`. The kind is "derivative", "partial", "limit" (to infinity) or "range"."""

    variable: Node
    body: Node
    kind: str


class Variation(NamedTuple):
    """The symbols that move with a variable: `surely`, or `perhaps`. Of a random one, it may be only the law."""

    surely: frozenset[Node] = frozenset()
    perhaps: frozenset[Node] = frozenset()

    @property
    def symbols(self) -> frozenset[Node]:
        return self.surely | self.perhaps


def motions(claim: Node) -> Iterator[Motion]:
    if claim.ops.isdisjoint(_MOVING):
        return
    if not claim.ops.isdisjoint(("to", "order")):
        yield Motion(INDEX, claim, "limit")
    for node in claim.walk():
        if node.op in DERIVATIVES and len(node.args) == 2:
            kind = "partial" if node.style == "partial" or node.op == "gradient" else "derivative"
            yield Motion(node.variable, node.body, kind)
        elif node.op in _MOVING:
            kind = "limit" if node.op == "limit" and node.args[2] == INFINITY else "range"
            yield from (Motion(x, node.args[0], kind) for x in node.bound)


def solved(equation: Node, x: Node) -> Node | None:
    """The value of a term that stands once in an equation, if it can be got by undoing sums and products by numbers."""
    if sum(part == x for part in equation.walk()) != 1:
        return None
    side, value = equation.args if x in equation.args[0].walk() else equation.args[::-1]
    while side != x:
        inner = next(arg for arg in side.args if x in arg.walk())
        others = [arg for arg in side.args if arg is not inner]
        rest = others[0] if len(others) == 1 else side.with_args(others)
        if side.op in ("add", "neg"):
            value = -value if side.op == "neg" else value - rest
        elif side.op == "mul" and any(part.op == "num" and part.value for part in (rest, value)):
            value = value / rest
        elif side.op == "div" and inner is side.args[0]:
            value = value * rest
        else:
            return None
        side = inner
    return value


def variation(motion: Motion, facts: Facts, random: frozenset[Node]) -> Variation:
    """Closed over the hypotheses. `random` are the symbols, without subscripts, that are or may be random."""
    surely, perhaps = {motion.variable}, set[Node]()
    pinned = free_in(*(fact.args[0] for fact in facts if fact.op == "sim"))
    size = 0
    while size != (size := len(surely) + len(perhaps)):
        for fact in facts:
            moved, is_sure = _moved_by(fact, surely | perhaps, motion, random)
            if has_operator(fact) and fact.free & (surely | perhaps) <= random - pinned:
                # A law that is not given can move in any way that keeps its stated moments.
                moved &= random | {fact.args[0]}
            is_sure = is_sure and fact.free.isdisjoint(perhaps - moved)
            (surely if is_sure else perhaps).update(moved - surely - perhaps)
    return Variation(frozenset(surely - {motion.variable}), frozenset(perhaps))


def _unlisted(fact: Node) -> Node:
    """Without the n that only counts the members of a sample."""
    if fact.op in ("tuple", "set") and "dots" in fact.ops:
        return _unlisted(fact.args[0])
    return _unlisted(fact.body) if fact.op == "forall" else fact.map(_unlisted)


def _moved_by(fact: Node, moving: set[Node], motion: Motion, random: frozenset[Node]) -> tuple[frozenset[Node], bool]:
    """What has to move for the hypothesis to go on holding, and whether all of it has to."""
    v, nothing = motion.variable, (frozenset[Node](), True)
    if fact.op in ("define", "constant", "random", "indep") or v in fact.bound:
        return nothing
    fact = _unlisted(fact) if "dots" in fact.ops or fact.op == "forall" else fact
    is_rate = motion.kind == "limit" and not fact.ops.isdisjoint(("to", "order", "limit"))
    if fact.op == "eq" and fact.args[0].op == "sym" and v.op == "index" and _may_hold_entry(fact.args[1], v):
        return frozenset(fact.args[:1]), False
    if not is_rate and moving.isdisjoint(fact.free):
        return nothing
    if fact.op == "sim":
        subject = fact.args[0].args[0] if fact.args[0].op == "given" else fact.args[0]
        is_own = v in subject.free or (moving.isdisjoint(fact.args[1].free) and subject is fact.args[0])
        is_own |= motion.kind == "range" and any(p.op == "index" and v in p.args[1:] for p in fact.args[1].walk())
        return nothing if is_own else (subject.free & random or subject.free, True)
    if is_rate:
        fact = fact.args[0].body if fact.args[0].op == "limit" else fact.args[0]
    elif fact.op == "eq" and fact.args[0].op == "sym" and fact.args[0] not in moving:
        return frozenset(fact.args[:1]), True
    elif fact.op == "eq" and motion.kind == "derivative" and fact.args[0].op == "call" and fact.args[1].op == "sym":
        return fact.args[1].free, False
    parts = list(fact.walk())
    if any(p.op in ("index", "call") and not moving.isdisjoint(free_in(*p.args[1:])) for p in parts):
        return nothing
    if any(part.op in DERIVATIVES and part.args[-1] == v for part in parts):
        return nothing
    others, is_equation = fact.free - moving, is_rate or fact.op == "eq"
    if is_rate and any(part.bound and v in part.free for part in parts):
        return nothing
    if motion.kind == "limit" and any(map(is_estimate, fact.free)):
        return frozenset(filter(is_estimate, others)), False
    if free := others & random:
        return free, is_equation and len(free) == 1
    if is_rate and not fact.free.isdisjoint(moving - {v}):
        return nothing
    if not is_equation and (motion.kind != "limit" or _stays(fact, motion) or moving & fact.free <= random):
        return nothing
    # Beside the variable itself, an equation says where a partial derivative is taken, or any if it is solved for it.
    is_place = motion.kind == "partial" or (motion.kind == "derivative" and fact.args[:1] == (v,))
    return nothing if is_place and v in motion.body.walk() else (others, is_equation and len(others) == 1)


def _may_hold_entry(term: Node, entry: Node) -> bool:
    """A sum over the x_i has x_1 in it, and so has a term in the whole of x."""
    others = {
        p: INFINITY for p in term.walk() if p.op == "index" and p != entry and not free_in(*p.args[1:], *entry.args[1:])
    }
    return entry.args[0] in replaced(term, others).free


def _stays(fact: Node, motion: Motion) -> bool:
    """An arrow does not say what is held fixed, so the m of m <= n may be n/2."""
    is_arrow = not motion.body.ops.isdisjoint(("to", "order"))
    return _lasts(fact, motion.variable) and not (is_arrow and fact.op in INEQUALITIES)


def _lasts(fact: Node, n: Node) -> bool:
    """Whether a hypothesis stays true, or says nothing of the others, as n grows."""
    if fact.op not in INEQUALITIES:
        return fact.op == "ne" or (fact.op == "in" and n not in fact.args[1].free) or _is_upper_end(fact, n)
    small, large = ascending(fact)
    return n in fact.free and _trend(small, n) in (0, -1) and _trend(large, n) in (0, 1)


def _is_upper_end(fact: Node, n: Node) -> bool:
    return fact.op == "in" and fact.args[1].op in ("set", "interval") and fact.args[1].args[-1:] == (n,)


def _trend(term: Node, n: Node) -> int | None:
    """1 if it rises with n and -1 if it falls, for positive constants."""
    if n not in term.free or term == n:
        return int(term == n)
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].value > 0:
        return _trend(term.args[0], n)
    signs = {"neg": [-1], "div": [1, -1]}.get(term.op, [1] * len(term.args))
    found = {trend and sign * trend for sign, trend in zip(signs, (_trend(a, n) for a in term.args), strict=True)} - {0}
    is_monotone = term.op in ("add", "mul", "neg", "div", "sqrt", "log", "exp")
    return found.pop() if is_monotone and len(found) == 1 else None


def with_ties_put_in(claim: Node, facts: Facts, random: frozenset[Node]) -> tuple[Node, Facts]:
    """With v = n beside a limit in n, v stands for n.

    Where the variable is also written beside such a symbol, and does not tend to infinity, either could be meant.
    """
    for motion in motions(claim):
        v, found = motion.variable, variation(motion, facts, random)
        if v.op != "sym" or not found.surely or (motion.kind != "limit" and v in motion.body.free):
            continue
        is_also_free = motion.kind == "range" and v in claim.free
        for fact in facts:
            is_direct = v in fact.free and not has_operator(fact)
            if fact.op != "eq" or is_also_free or not (is_direct or (has_operator(fact) and fact.args[0].op == "sym")):
                continue
            if any(part.op == "index" and v in part.free for part in fact.walk()):
                # y = a_k may also say that every entry is y.
                continue
            squares = [part for part in fact.walk() if part.op == "pow" and part.args[1].value == 2]
            # In p = c/n it is p that stands for a formula, and not c.
            tied = found.surely & fact.free - (random - _only_averaged(fact.args[0], claim, facts))
            for x in fact.args[:1] if fact.args[0] in tied else ordered(tied):
                quantity = next((square for square in squares if square.args[0] == x), x)
                if (value := solved(fact, quantity)) is not None and not any(
                    x in p.args[:1] for p in _named(claim, facts)
                ):
                    new, *rest = (replaced(node, {quantity: value}) for node in (claim, *facts) if node is not fact)
                    if x not in free_in(new, *(other for other in rest if other.free != {x})):
                        return with_ties_put_in(new, tuple(rest), random)
    return claim, facts


def _only_averaged(x: Node, claim: Node, facts: Facts) -> set[Node]:
    """The variable, if it has no law of its own and only its means are taken. With Y = tX, these move with t."""
    exposed = replaced(claim, dict.fromkeys(outermost(claim, OPERATORS), INFINITY)).free
    return {x} - exposed - free_in(*(fact for fact in facts if fact.op in ("sim", "iid", "indep")))


def boundary_cases(facts: Facts, variations: Mapping[Motion, Variation]) -> Iterator[tuple[Node, Node, Node]]:
    """Each symbol that has to grow with some n since it is at least a formula in n, with that formula and the n."""
    for (n, _, kind), found in variations.items():
        for bound, x in (ascending(fact) for fact in facts if fact.op in ("le", "ge") and kind == "limit"):
            if x in found.symbols and x not in bound.free and _trend(bound, n) == 1 and "neg" not in bound.ops:
                yield x, bound, n


def _named(claim: Node, facts: Facts) -> Iterator[Node]:
    return (part for part in subterms(claim, *facts) if part.op in ("index", "call"))


def over_its_entries(claim: Node, facts: Facts) -> Node:
    """An extremum over beta of a formula in beta_0 and beta_1 alone is one over these."""
    if claim.ops.isdisjoint(EXTREMA) or "index" not in claim.ops:
        return claim
    claim = claim.map(lambda arg: over_its_entries(arg, facts))
    if claim.op not in EXTREMA or conjuncts(claim.condition) or claim.variable in free_in(*facts):
        return claim
    body, x, condition = claim.args
    own = ordered({part for part in body.walk() if part.op == "index" and part.args[0] == x})
    names = {
        part: sym(f"{x.name}_{{{part.args[1]!r}}}") for part in own if len(part.args) == 2 and not part.args[1].free
    }
    if len(names) < 2 or "call" in body.ops or x in (renamed := replaced(body, names)).free:
        return claim
    return claim.with_args([renamed, make("tuple", *names.values()), condition])


def with_bound_entries(node: Node) -> Node:
    """Under a sum over x_1, the x_i of a product over i is that variable where i is 1."""
    if not node.ops & BINDERS or "index" not in node.ops:
        return node
    node = node.map(with_bound_entries)
    for x in node.bound:
        stem, _, place = x.name.removesuffix("}").partition("_{")
        if place.isalnum():
            body, at = node.args[0], num(int(place)) if place.isdecimal() else sym(place)
            own = [p for p in body.walk() if p.op == "index" and p.args[0] == sym(stem) and not p.free <= body.free]
            cases = {part: make("piecewise", x, make("eq", part.args[1], at), part, TRUE) for part in own}
            node = node.with_args([replaced(body, cases), *node.args[1:]])
    return node


def hidden_dependence(motion: Motion, found: Variation, random: frozenset[Node]) -> Phrase | None:
    """Why the body may depend on the variable in a way that is not written. The laws under E are left to the rules."""
    v, body, kind = motion
    is_derivative = kind in ("derivative", "partial")
    if is_derivative and body in _DEPENDENT and body != v:
        return say("it is not said how {} depends on {}; define it with :=", body, v)
    means = list(outermost(body, OPERATORS))
    # An observation is held fixed while the parameter of its law moves, but a limit is that of a sequence.
    exposed = replaced(body, dict.fromkeys(means, INFINITY)).free if kind == "limit" else frozenset()
    if tied := ordered(found.symbols & ((body.free - random) | exposed)):
        return say("it is not clear how {} moves with {}; if it does, define it with :=", tied[0], v)
    inside = free_in(*means)
    if not found.symbols.isdisjoint(inside & random) and (tied := ordered(found.symbols - random)):
        return say("it is not clear how {} moves with {}; if it does, define it with :=", tied[0], v)
    if v in inside and not found.symbols.isdisjoint(inside & random):
        return say("{} moves here and is also a parameter of a law; rename one of them", v)
    parts = list(body.walk())
    members = [part for part in parts if part.op == "index" and part.args[0] == v]
    if members and sum(part == v for part in parts) == len(members):
        return say("it is not clear how {} moves with {}; declare {} to be a vector", members[0], v, v)
    stem, _, place = v.name.partition("_{")
    wholes = sum(part == sym(stem) for part in parts) - sum(p.op == "index" and p.args[0] == sym(stem) for p in parts)
    if place and wholes and not is_derivative:
        return say("{} is bound here, and is also an entry of {}", v, sym(stem))
    return None
