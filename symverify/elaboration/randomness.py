"""Which symbols are random.

A constant is a special random variable. So where a symbol could be either, a proof takes it to be random and a
counterexample takes it to be constant, and the verdict stands under both readings.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.core.parts import subterms
from symverify.elaboration.array_terms import shape
from symverify.elaboration.named_events import is_event, named_events
from symverify.elaboration.symbols import OPERATORS, family, has_operator, is_symbol, letter, operands, stem, symbols
from symverify.syntax.tree import BINDERS, COMPARISONS, ONE, Facts, Node, conjuncts, make, ordered, sym

_ESTIMATE = re.compile(r"\\(?:wide)?(?:hat|bar|tilde|overline)\b")
_LISTS = ("random", "indep", "iid", "tuple", "set", "given")
_DATA = frozenset("xyz")
_NOISE = frozenset({"e", "u", "epsilon", "varepsilon", "xi"})
_RARER = frozenset({"f", "g", "r", "v", "w", "delta", "ell", "eta", "nu", "zeta"})


class Roles(NamedTuple):
    """Families of symbols. All the others are constant."""

    random: frozenset[Node] = frozenset()
    doubtful: frozenset[Node] = frozenset()

    @property
    def possibly(self) -> frozenset[Node]:
        return self.random | self.doubtful

    @property
    def letters(self) -> frozenset[Node]:
        """The symbols, without subscripts or arguments, of all that may be random."""
        return frozenset(sym(letter(key)) for key in self.possibly)


@dataclass(slots=True)
class _Uses:
    """Where each family occurs. `bodies` has the families that stand directly under one E, Var, Cov or P."""

    stated: set[Node] = field(default_factory=set)
    fixed: set[Node] = field(default_factory=set)
    outside: set[Node] = field(default_factory=set)
    typed: set[Node] = field(default_factory=set)
    designs: set[Node] = field(default_factory=set)
    compared: set[Node] = field(default_factory=set)
    bodies: list[frozenset[Node]] = field(default_factory=list)
    subjects: list[frozenset[Node]] = field(default_factory=list)


def _families(*nodes: Node) -> frozenset[Node]:
    return frozenset(family(x) for node in nodes for x in symbols(node))


def _exposed(node: Node) -> frozenset[Node]:
    """The families that stand outside every operator."""
    if node.op in OPERATORS:
        return frozenset()
    if not has_operator(node):
        return _families(node)
    return frozenset().union(*map(_exposed, node.args)) - frozenset(node.bound)


def _bodies(node: Node, bound: frozenset[Node] = frozenset()) -> Iterator[frozenset[Node]]:
    if node.op in OPERATORS:
        for arg in operands(node)[0]:
            if _conditional_inside(arg):
                continue
            yield _exposed(arg) - bound
    for arg in node.args:
        if has_operator(arg):
            yield from _bodies(arg, bound.union(node.bound))


def _conditional_inside(node: Node) -> bool:
    return "given" in node.ops and not _exposed(node)


def _structure(node: Node, uses: _Uses) -> None:
    """What conditioning, independence, differentiation and the limits of a sum say of their symbols."""
    if node.op == "given":
        uses.stated |= _families(*(item for item in node.args[1:] if not is_event(item)))
    elif node.op == "indep":
        # Constants are independent of everything, so no one says it of them.
        uses.bodies += (_exposed(arg) for arg in node.args if "given" not in arg.ops)
    elif (node.op in ("in", "subset") and is_symbol(node.args[1])) or node.op in ("derivative", "grad"):
        uses.fixed |= _families(node.args[1])
    elif node.op == "block" and shape(node).columns != ONE:
        uses.designs.add(family(node.args[0]))
    elif node.op in BINDERS and len(node.args) == 4:
        uses.typed |= _families(*node.args[2:])
        uses.outside |= _families(*node.args[2:])


def _members(node: Node) -> list[Node]:
    """The symbols that are listed, as opposed to those in a formula that is."""
    if is_symbol(node):
        return [node]
    if node.op in ("block", "entry"):
        return _members(node.args[0])
    return [x for arg in node.args for x in _members(arg)] if node.op in _LISTS else []


def _declaration(fact: Node, uses: _Uses) -> None:
    if fact.op == "forall":
        for part in conjuncts(fact.body):
            _declaration(part, uses)
    elif fact.op in ("random", "indep", "iid"):
        uses.stated |= {family(x) for x in _members(fact)}
    elif fact.op == "property" and fact.name.startswith("sub-"):
        uses.stated |= _families(fact.args[0])
        uses.outside |= _families(*fact.args[1:])
    elif fact.op == "sim":
        uses.stated |= _families(fact.args[0].args[0] if fact.args[0].op == "given" else fact.args[0])
        uses.outside |= _families(fact.args[1])
    elif fact.op == "constant":
        uses.fixed |= _families(fact)
    elif has_operator(fact):
        uses.outside |= _exposed(fact)
        uses.subjects += [body - _exposed(fact) for body in _bodies(fact)]
    elif fact.op == "in" and fact.args[1].op == "const":
        uses.typed |= _families(fact.args[0])
    else:
        uses.compared |= _families(fact)


def _uses(claim: Node, facts: Facts) -> _Uses:
    uses = _Uses(stated=set(named_events((claim, *facts))), outside=set(_exposed(claim)))
    for formula in (claim, *facts):
        uses.bodies += _bodies(formula)
        for node in formula.walk():
            _structure(node, uses)
    for fact in facts:
        _declaration(fact, uses)
    return uses


def is_estimate(key: Node) -> bool:
    return _ESTIMATE.match(letter(key)) is not None


def may_be_variable(key: Node) -> bool:
    """Whether a symbol of which nothing is said is spelt as a random variable may be."""
    return _may_be_random(key) or "\\" in letter(key) or stem(key) in ("v", "w", "zeta")


def _looks_random(key: Node) -> bool:
    """An estimate, or a capital from the end of the alphabet."""
    return is_estimate(key) or (stem(key) in tuple("STUVWXYZ") and key.op != "call")


def _may_be_random(key: Node) -> bool:
    return _looks_random(key) or stem(key)[:1].isupper() or stem(key) in _DATA | _NOISE or key.op == "call"


def _role(key: Node, uses: _Uses, random: frozenset[Node]) -> str:
    """Of a family that no hypothesis makes random. `random` are those that are so by hypothesis or by their look."""
    name, company = stem(key), [body & random - {key} for body in uses.bodies if key in body]
    alone, declared = not all(company), key in uses.typed or (key in uses.compared and name.islower())
    if not company:
        is_loose = (_looks_random(key) or name in _NOISE) and not (key in uses.outside or declared)
        return "doubtful" if is_loose else "constant"
    if key in uses.designs and not alone:
        return "constant"
    if key in uses.outside:
        is_loose = (_looks_random(key) or (alone and _may_be_random(key))) and key not in uses.typed
        return "doubtful" if is_loose or (alone and _looks_random(key)) else "constant"
    if declared:
        return "doubtful" if _looks_random(key) or (alone and _may_be_random(key)) else "constant"
    if _looks_random(key) or (alone and name in _DATA | _NOISE and key.op != "call"):
        return "random"
    # Beside capitals a small letter is a number, unless it is a usual name for noise.
    among_capitals = all(any(stem(other).isupper() for other in others) for others in company)
    is_number = (
        name.islower() and key.op != "call" and name not in (_NOISE if among_capitals else _NOISE | _DATA | _RARER)
    )
    return "constant" if is_number and not alone else "doubtful"


def _applied_to_random(formulas: Facts, random: frozenset[Node]) -> set[Node]:
    """The functions, such as g in E g(X), whose randomness all comes from their arguments."""
    calls = [node for node in subterms(*formulas) if node.op == "call" and is_symbol(node)]
    return {family(f) for f in calls if not _looks_random(f) and not random.isdisjoint(_families(*f.args[1:]))}


def roles_of(claim: Node, facts: Facts, declared: frozenset[Node] = frozenset()) -> Roles:
    """Of typed formulas. `declared` are the families whose declarations were used up in typing them."""
    uses = _uses(claim, facts)
    uses.typed |= declared
    uses.designs |= declared & {family(x.args[0]) for x in subterms(claim, *facts) if x.op == "block"}
    keys = _families(claim, *facts).union(*uses.bodies) - uses.fixed
    free = keys - uses.outside - uses.typed
    usual = frozenset(key for key in free if _looks_random(key) or (stem(key) in _DATA | _NOISE and key.op != "call"))
    keys -= _applied_to_random((claim, *facts), usual | uses.stated) - uses.stated
    stated = frozenset(uses.stated).union(*(_subject(body & keys, uses) for body in uses.subjects))
    random = stated | {key for key in keys if _looks_random(key)} | (usual - uses.compared)
    roles = {key: _role(key, uses, random) for key in keys - stated}
    chosen = [frozenset(key for key in roles if roles[key] == role) for role in Roles._fields]
    return _closed(Roles(stated | chosen[0], chosen[1]), claim, facts, uses)


def _closed(roles: Roles, claim: Node, facts: Facts, uses: _Uses) -> Roles:
    """With all that a hypothesis ties to something random."""
    arrays = {part.args[0] for part in subterms(claim, *facts) if part.op == "block"}
    members = {key for key in _families(claim, *facts) if key.op == "index" and key.args[0] in arrays}
    before = None
    while before != (before := roles):
        for fact in facts:
            surely, perhaps = _tied(fact.body if fact.op == "forall" else fact, roles, uses)
            random = roles.random | (surely - uses.fixed)
            roles = Roles(random, (roles.doubtful | (perhaps - uses.fixed)) - random)
        # The rows and blocks of an array are not told from it.
        related = {x for key in members for x in (key, key.args[0]) if {key, key.args[0]} & roles.possibly}
        roles = Roles(roles.random, (roles.doubtful | related) - roles.random - uses.fixed)
    return roles


def _tied(fact: Node, roles: Roles, uses: _Uses) -> tuple[frozenset[Node], frozenset[Node]]:
    """The families that are random, and those that may be, since this holds at every outcome."""
    nothing = frozenset[Node]()
    if (
        fact.op in ("sim", "iid", "indep", "random", "constant", "maps", "define", "subset", "property")
        or not fact.args
    ):
        return nothing, nothing
    exposed = _exposed(fact)
    random, others = exposed & roles.possibly, exposed - roles.possibly
    if fact.op == "eq" and _is_conditional_moment(fact.args[1]):
        # b = E[X | Y] may give a name to the moment, rather than say that it is constant.
        return nothing, frozenset(map(family, _members(fact.args[0]))) & others
    if not random or not fact.ops.isdisjoint(("to", "order", "given")):
        return nothing, nothing
    left, right = (frozenset(map(family, _members(side))) & others for side in (fact.args[0], fact.args[-1]))
    subject = frozenset(map(family, _members(fact.args[0]))) - roles.random
    if fact.op in ("eq", "in") and subject and (left or (random - subject) & roles.random):
        return (subject, nothing) if random & roles.random else (nothing, subject)
    if fact.op not in COMPARISONS and fact.op != "in":
        return nothing, others
    is_number = all(stem(key).islower() and not _looks_random(key) for key in right)
    # Where a small letter is declared random, smallness says nothing of the letter that it equals.
    is_alike = is_symbol(fact.args[0]) and family(fact.args[0]) in uses.stated and stem(fact.args[0]).islower()
    if fact.op != "eq" or (right and is_number and not is_alike):
        # A bound is a number, as in a <= X <= b, unless it is spelt as a variable is.
        return nothing, frozenset(key for key in others - uses.typed if _looks_random(key) and key.op != "call")
    if len(random) == 1:
        # Nothing else can keep the equation true while that one varies.
        unknowns = frozenset(key for key in others if key.op != "call")
        return (unknowns, nothing) if len(unknowns) == 1 and random & roles.random else (nothing, unknowns)
    terms = [] if _members(fact.args[0]) else [x for side in fact.args if side.op == "add" for x in side.args]
    return nothing, right | (others & {family(y) for x in terms for y in _members(x.args[0] if x.op == "neg" else x)})


def _is_conditional_moment(node: Node) -> bool:
    return any(not is_event(x) for part in node.walk() if part.op in OPERATORS for x in operands(part)[1])


def _subject(body: frozenset[Node], uses: _Uses) -> frozenset[Node]:
    """What a hypothesis about one expectation is about, if only one of its symbols can be meant."""
    likely = frozenset(key for key in body - uses.outside if _may_be_random(key) or key in uses.stated)
    return body if len(body) == 1 else likely if len(likely) == 1 and body.isdisjoint(uses.stated) else frozenset()


def given_its_parameters(fact: Node, facts: Facts) -> Node:
    """A law whose parameter is random is the law given that parameter, and so is the independence of a sample."""
    if fact.op != "sim" or fact.args[0].op == "given":
        return fact
    uses = _Uses()
    for other in facts:
        _declaration(other, uses)
    stated = uses.stated - _families(fact.args[0])
    parents = ordered(x for x in symbols(fact.args[1]) if family(x) in stated and x != fact.args[1])
    return fact.with_args([make("given", fact.args[0], *parents), fact.args[1]]) if parents else fact
