"""A claim and its hypotheses with shapes, definitions put in, and the law of each random vector."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from symverify.stats.matrices.optimum import as_definiteness
from symverify.stats.matrices.readings import Reading, may_be_related, readings
from symverify.stats.matrices.shapes import Mismatch, Typing, sizes, special
from symverify.stats.matrices.typed import (
    SCALAR,
    SEMIDEFINITE,
    Shape,
    Unsupported,
    block,
    has,
    name_of,
    shape,
    symbols,
    transposed,
    zeros,
)
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, Facts, Node, all_of, conjuncts, make, substitute, sym

MOMENTS = ("E", "Var", "Cov")
_NAMES = ("sym", "index")
_MAX_READINGS = 4


class Law(NamedTuple):
    mean: Node
    covariance: Node
    gaussian: bool = False


@dataclass
class Problem:
    """`complete` says that every hypothesis is here, as a counterexample needs; `merged` that sizes were equated.

    `unstated` maps each mean or covariance that is a new symbol to the condition that it exists.
    """

    claim: Node
    facts: Facts
    complete: bool
    merged: bool
    narrow: frozenset[Node]
    laws: dict[Node, Law] = field(default_factory=dict)
    cross: dict[tuple[Node, Node], Node] = field(default_factory=dict)
    independent: list[set[Node]] = field(default_factory=list)
    unstated: dict[Node, Node] = field(default_factory=dict)

    def covariance(self, x: Node, y: Node) -> Node:
        if x == y:
            return self.laws[x].covariance
        return self.cross[x, y] if (x, y) in self.cross else transposed(self.cross[y, x])

    @property
    def sizes(self) -> list[Node]:
        parts = [part for formula in (self.claim, *self.facts) for part in formula.walk()]
        found = [size for part in parts for size in (part.args[3:] if part.op == "sum" else shape(part))]
        return [size for size in dict.fromkeys(found) if size.op != "num"]


def problems(claim: Node, facts: Facts) -> list[Problem]:
    """One for each reading of the undeclared symbols."""
    while claim.op in ("implies", "forall") and (claim.op == "implies" or all_of(facts).free.isdisjoint(claim.bound)):
        claim, facts = claim.args[claim.op == "implies"], (*facts, claim.args[0 if claim.op == "implies" else 2])
    claim, *given = _without_definitions(_unconditioned([_plain(part) for part in (claim, *conjuncts(*facts))]))
    given = [part for fact in conjuncts(*given) for part in _one_by_one(fact)]
    random = _stated_random(claim, given)
    finite = [fact for fact in given if fact.op == "lt" and fact.args[1] == INFINITY]
    given = [fact for fact in given if fact not in finite and fact.op not in ("random", "constant")]
    readable = [fact for fact in given if _is_readable(fact)]
    declarations = [fact for fact in readable if fact.op == "in" and fact.args[0].op in _NAMES]
    for kept, merging in ((readable, False), (readable, True), (declarations, False)):
        if found := readings((*kept, claim), merging=merging):
            if len(found) > _MAX_READINGS:
                break
            return [_problem(reading, len(kept) == len(given), random, finite) for reading in found]
    return []


def _plain(node: Node) -> Node:
    if node.op == "call" and node.args[0].op == "prime":
        return node
    return make("transpose", _plain(node.args[0])) if node.op == "prime" else node.map(_plain)


def _unconditioned(formulas: list[Node]) -> list[Node]:
    """If every moment and law is conditional on the same things, these are constants."""
    parts = [part for formula in formulas for part in formula.walk() if part.op in (*MOMENTS, "sim")]
    subjects = [part.args[0 if part.op == "sim" else -1] for part in parts]
    if len({x.args[1:] if x.op == "given" else () for x in subjects}) != 1 or subjects[0].op != "given":
        return formulas
    if any(condition.op not in _NAMES or x.args[0] == condition for x in subjects for condition in x.args[1:]):
        return formulas
    constants = [make("constant", condition) for condition in subjects[0].args[1:]]
    return [*[substitute(formula, {x: x.args[0] for x in subjects}) for formula in formulas], *constants]


def _without_definitions(formulas: list[Node]) -> list[Node]:
    """A hypothesis `symbol = term` is put into the rest."""
    parts = [part for formula in formulas for part in formula.walk()]
    dimensions = {x for part in parts for size in sizes(part) for x in size.free}
    bound = {x for part in parts for x in part.bound}
    moving = {part.args[1] for part in parts if part.op in ("gradient", "derivative") and len(part.args) == 2}
    subscripted = {part: part for part in parts if part.op == "index" and bound.isdisjoint(part.args[1:])}
    for i, fact in enumerate(formulas):
        for x, value in (fact.args, fact.args[::-1]) if i and fact.op == "eq" else ():
            if (
                x.op not in _NAMES
                or special(x)
                or x in value.walk()
                or x in moving
                or not value.ops.isdisjoint(MOMENTS)
            ):
                continue
            if x in dimensions and value.op not in ("sym", "num", "add"):
                continue
            entries = any(name.args[0] == x for name in subscripted) and x not in dimensions
            if (x.op == "index" and not x.args[-1].free.isdisjoint(bound)) or (
                entries and "sum" in all_of(formulas).ops
            ):
                continue
            values = {**({} if x in dimensions else subscripted), x: value}
            return _without_definitions([substitute(other, values) for other in (*formulas[:i], *formulas[i + 1 :])])
    return formulas


def _one_by_one(fact: Node) -> Iterator[Node]:
    """x_1, ..., x_n in S says x_i in S, and so does a declaration under `for all i`."""
    if fact.op == "forall" and fact.args[0].op == "in" and (sizes(space := fact.args[0].args[1]) or space.op == "text"):
        member = fact.args[0].args[0]
        if member.op == "index" and member.args[1:] == fact.bound and space.name in ("", "vector", "scalar"):
            yield make("in", make("index", member.args[0], sym("i")), space)
            return
    if fact.op not in ("in", "random", "constant") or fact.args[0].op != "tuple":
        yield fact
        return
    members = fact.args[0].args
    if "dots" in fact.args[0].ops and members[0].op == "index":
        members = (make("index", members[0].args[0], sym("i")),)
    whole = fact.op == "in" and sizes(fact.args[1]) and fact.args[0].style != "list" and len(members) > 1
    yield from [fact] if whole else (fact.with_args([member, *fact.args[1:]]) for member in members)


def _is_readable(fact: Node) -> bool:
    """Whether every operator has a rule, whatever the shapes."""
    typing = Typing(lambda name: "special" if special(name) else "matrix", lambda name: name, [])
    typing.unify = lambda a, b: None  # type: ignore[method-assign]
    try:
        typing.formula(fact)
    except (Unsupported, Mismatch):
        return False
    return True


def _stated_random(claim: Node, facts: list[Node]) -> set[Node]:
    """What has a law or a moment of its own, and what stands only under E without being declared."""
    parts = [part for formula in (claim, *facts) for part in formula.walk()]
    subjects = [arg for part in parts if part.op in (*MOMENTS, "indep", "random", "iid") for arg in part.args]
    subjects += [part.args[0] for part in parts if part.op == "sim"]
    subjects += [arg for part in subjects if part.op in ("tuple", "given") for arg in part.args]
    random = {x for x in subjects if x.op in _NAMES}
    outside = {x for formula in (claim, *facts) for x in _outside_moments(formula)}
    declared = {fact.args[0] for fact in facts if fact.op == "in"}
    for moment in (part for part in parts if part.op in MOMENTS):
        inside = [x for x in symbols(moment) if x not in outside and not special(x)]
        vague = [x for x in inside if x not in declared]
        random.update(vague if random.intersection(symbols(moment)) else inside)
    return random - {fact.args[0] for fact in facts if fact.op == "constant"}


def _outside_moments(node: Node) -> Iterator[Node]:
    if node.op in _NAMES:
        yield node
    elif node.op == "in":
        yield from node.args[1].free
        yield from node.args[0].free if node.args[1].op != "text" and not sizes(node.args[1]) else ()
    elif node.op not in MOMENTS:
        for arg in node.args:
            yield from _outside_moments(arg)


def _problem(reading: Reading, complete: bool, random: set[Node], finite: list[Node]) -> Problem:
    *facts, claim = reading.formulas
    complete = complete and not may_be_related(reading.formulas) and "call" not in all_of(reading.formulas).ops
    problem = Problem(
        claim, conjuncts(*map(as_definiteness, facts), *reading.merged), complete, bool(reading.merged), reading.narrow
    )
    if not all_of(reading.formulas).ops.isdisjoint(("E", "Cov", "normal")):
        _gather_laws(problem, random, finite)
    counts = [part for size in problem.sizes for part in (make("in", size, INTEGERS), make("ge", size, 1))]
    problem.facts = (*problem.facts, *counts)
    return problem


def _gather_laws(problem: Problem, random: set[Node], finite: list[Node]) -> None:
    everything = all_of((problem.claim, *problem.facts))
    bases = {x.args[0] for x in random if x.op == "index"} & {name_of(part.args[0]) for part in _entries(everything)}
    variables = [x for x in symbols(everything) if name_of(x) in random | bases]
    for x in variables:
        name = name_of(x)
        if name.op == "index" and "sum" in everything.ops:
            raise Unsupported(name)
        if shape(x).columns != ONE:
            # A matrix that merely stands under E is a fixed design.
            if any(part.op in ("E", "Cov") and x in part.args for part in everything.walk()):
                raise Unsupported(name)
            continue
        square = Shape(shape(x).rows, shape(x).rows)
        problem.laws[x] = Law(block(_named("E", name), shape(x)), block(_named("Cov", name), square))
        if not any(_bounds_second_moment(fact, name) for fact in finite):
            size = make("norm", name) if shape(x) != SCALAR else make("abs", name)
            problem.unstated[problem.laws[x].mean] = make("lt", make("E", size**2), INFINITY)
            problem.unstated[problem.laws[x].covariance] = make("lt", make("E", size**2), INFINITY)
    for x, y in combinations(problem.laws, 2):
        problem.cross[x, y] = block(_named("Cov", name_of(x), name_of(y)), Shape(shape(x).rows, shape(y).rows))
    others = [fact for fact in problem.facts if not _absorbed(fact, problem)]
    kept = [
        fact for fact in others if not set(_unaveraged(fact)) & set(problem.laws) and fact.op not in ("normal", "indep")
    ]
    problem.complete &= kept == others
    spreads = [law.covariance for law in problem.laws.values()]
    symmetric = [make("eq", transposed(spread), spread) for spread in spreads if shape(spread) != SCALAR]
    problem.facts = (*kept, *symmetric, *[has(spread, SEMIDEFINITE) for spread in spreads])


def _entries(node: Node) -> list[Node]:
    return [part for part in node.walk() if part.op == "entry"]


def _named(op: str, *names: Node) -> Node:
    """A moment as a symbol of its own."""
    return sym(f"{op}({', '.join(map(repr, names))})")


def _unaveraged(node: Node) -> Iterator[Node]:
    if node.op in ("block", *_NAMES):
        yield node
    elif node.op not in MOMENTS:
        for arg in node.args:
            yield from _unaveraged(arg)


def _bounds_second_moment(fact: Node, x: Node) -> bool:
    squares = [make("norm", x) ** 2, make("norm", x, 2) ** 2, make("transpose", x) * x, x**2, make("abs", x) ** 2]
    return fact.args[0] in [make("E", square) for square in squares] + [make("Var", x)]


def _absorbed(fact: Node, problem: Problem) -> bool:
    """Record a hypothesis that gives a law, a first moment, a covariance or independence."""
    laws, args = problem.laws, fact.args
    if fact.op == "indep" and set(args) <= set(laws) and len(set(args)) == len(args) > 1:
        pairs = [pair for pair in problem.cross if set(pair) <= set(args)]
        if all(_is_open(problem.cross[pair]) for pair in pairs):
            problem.cross.update({pair: zeros(shape(problem.cross[pair])) for pair in pairs})
            problem.independent.append(set(args))
            return True
    if fact.op == "normal":
        x, mean, spread = args
        if (
            x.op == "entry"
            and len(x.args) == 2
            and fact.name == "iid"
            and x.args[1].free.isdisjoint(mean.free | spread.free)
        ):
            x, size = x.args[0], shape(x.args[0]).rows
            mean, spread = mean * make("ones", size), spread * make("identity", size)
        if x in laws and all(map(_is_open, laws[x][:2])) and _is_constant(mean, laws) and _is_constant(spread, laws):
            laws[x] = Law(mean, spread, gaussian=True)
            return True
    for moment, value in (args, args[::-1]) if fact.op == "eq" else ():
        if moment.op in MOMENTS and set(moment.args) <= set(laws) and _is_constant(value, laws):
            x, y = moment.args[0], moment.args[-1]
            part = "mean" if moment.op == "E" else "covariance"
            if x == y and _is_open(getattr(laws[x], part)):
                if part == "covariance":
                    problem.unstated.pop(laws[x].mean, None)
                laws[x] = laws[x]._replace(mean=value) if part == "mean" else laws[x]._replace(covariance=value)
                return True
            pair = (x, y) if (x, y) in problem.cross else (y, x)
            if x != y and _is_open(problem.cross[pair]):
                problem.cross[pair] = value if pair == (x, y) else transposed(value)
                return True
    return False


def _is_open(moment: Node) -> bool:
    return name_of(moment).name.startswith(("E(", "Cov("))


def _is_constant(node: Node, laws: dict[Node, Law]) -> bool:
    return node.ops.isdisjoint(MOMENTS) and laws.keys().isdisjoint(symbols(node))
