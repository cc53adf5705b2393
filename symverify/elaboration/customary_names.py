"""Notation that means more to a reader than the hypotheses say. A counterexample that ignores it would be none."""

import re
from collections.abc import Iterator

from symverify.core.parts import INDEX_LETTERS, bound_in, free_in, outermost, subterms
from symverify.core.proof import Phrase, say
from symverify.elaboration.array_readings import Reading
from symverify.elaboration.array_terms import SCALAR, SEMIDEFINITE, has, shape, transposed
from symverify.elaboration.law_notation import INVERSE
from symverify.elaboration.named_events import named_events
from symverify.elaboration.randomness import Roles, is_estimate
from symverify.elaboration.spaces import is_cardinal
from symverify.elaboration.symbols import (
    OPERATORS,
    family,
    has_operator,
    is_symbol,
    letter,
    operands,
    stem,
    subscripts,
    symbols,
)
from symverify.elaboration.unification import SQUARE, is_anonymous
from symverify.syntax.letters import LETTERS
from symverify.syntax.tree import (
    COMPARISONS,
    EXTREMA,
    INEQUALITIES,
    ONE,
    OPERATIONS,
    ZERO,
    Facts,
    Node,
    make,
    num,
    ordered,
    substitute,
    sym,
)

# Z and its like in another font, and the n of [n].
_NUMBERS = re.compile(r"[NZQRnmd]|\\math(bf|rm)\{[NZQR]\}.*")
_ARITHMETIC = COMPARISONS | OPERATIONS
_DELTA, _TWO_SUBSCRIPTS = sym("delta"), re.compile(r"delta_([i-n1-9])([i-n1-9])")
_KNOWN_FUNCTIONS = frozenset({"Phi", "phi", "Gamma", "sigma", "chi", "zeta", "Re", "Im"})
PHI, MGF = sym("Phi"), sym("M")
_COUNTS = frozenset(map(sym, "ndpkmqrvN"))
_VARIABLES = frozenset(map(sym, "TUVWXYZ"))


def objection(claim: Node, facts: Facts, roles: Roles) -> Phrase | None:
    """Why values that meet the hypotheses and break the claim may not be a counterexample to what was meant."""
    found = _undefined_names(claim, facts), _loose_ranges(claim, facts), _on_chance(claim, facts, roles)
    return next((phrase for phrases in found for phrase in phrases), None)


def undefined_statistics(claim: Node, facts: Facts) -> Iterator[Phrase]:
    """Letters whose bar or hat says that they are made from something else."""
    sequences = {part.args[0] for part in subterms(claim, *facts) if part.op in ("index", "call")}
    # In a = b it is a that is described, whatever b is.
    named = [fact for fact in facts if fact.op == "eq" and fact.args[0].op == "sym"]
    described = free_in(*(fact.args[0] if fact in named else fact for fact in facts))
    used = claim.free | {x for x in free_in(*named) if x.name.startswith(r"\bar")}
    for name in ordered(used - described):
        is_mean = name.name.startswith(r"\bar{") and sym(name.name[5:-1]) in sequences
        if is_mean or name.name.endswith(("^+", "^-", "_+", "_-", "dagger")):
            yield say("it fails if {} is any number; define it with :=", name)
        is_sampled = any("dots" in fact.ops for fact in facts)
        if is_sampled and (is_estimate(name) or name.name in ("S", "s")) and name not in sequences:
            yield say("it fails if {} is unrelated to the sample; define it with :=", name)


def _undefined_names(claim: Node, facts: Facts) -> Iterator[Phrase]:
    yield from undefined_statistics(claim, facts)
    parts, described = list(subterms(claim, *facts)), free_in(*facts)
    has_matrix = any(part.op == "cartesian" or part.name in SQUARE for part in parts)
    for part in (part for part in claim.walk() if part.op == "index" and part.args[0] not in described):
        is_quantile = stem(part) in ("z", "t", "q") and any(i.value % 1 or "alpha" in repr(i) for i in part.args[1:])
        if is_quantile or (has_matrix and stem(part) in ("lambda", "sigma", "e")):
            yield say("it fails if {} has no special meaning; define it with :=", part)
    for part in (part for part in claim.walk() if part.name == "super" and part.args[1:] == (ZERO,)):
        if [other for other in parts if other.name == "super" and other.args[0] == part.args[0]] == [part]:
            yield say("it fails if {} is a name and not a power", part)
    for part in (part for part in parts if part.op == "index" and len(part.args) == 3 and part.args[1].op == "num"):
        if make("index", part.args[0], part.args[2]) in parts and part.args[2].op == "sym":
            yield say("it fails if {} has two subscripts, but their product may be meant", part)
    heads = [part.args[0] for part in parts if part.op == "call"]
    named_by = {x for head in heads for x in subscripts(head) if x in _VARIABLES}
    for part in (part for part in claim.walk() if part.op == "call" and part.args[0].free - described - named_by):
        if not named_by.isdisjoint((*part.args[1:], *subscripts(part.args[0]))):
            yield say("it fails if {} is unrelated to the random variables; define it with :=", part)
    declared = {fact.args[0] for fact in facts if fact.op == "maps"}
    for part in parts:
        word = stem(part) if part.op == "call" and part.args[0] not in declared else ""
        if word in _KNOWN_FUNCTIONS or (word[1:] and word not in LETTERS) or (word and "text" in letter(part)):
            yield say("it fails if {} is any function; define it with :=", part.args[0] if part.args else part)
        if part.op == "opaque" and part.name.startswith("#1_") and part.args[0].op == "prime":
            yield say("it fails if the prime in {} is part of a name, but it may be a transpose", part)
        if part.op == "sym" and is_cardinal(part):
            yield say("it fails if {} is a number", part)


def _loose_ranges(claim: Node, facts: Facts) -> Iterator[Phrase]:
    numbers = _numbers(claim)
    for part in subterms(claim, *facts):
        if part.op == "in" and _NUMBERS.fullmatch(part.args[1].name) and part.args[0] in numbers:
            yield say("it fails if {} is any set; say which numbers it holds", part.args[1])
        if (
            part.op == "in"
            and is_symbol(space := part.args[1])
            and (stem(space) == "Delta" or "mathbb" in letter(space))
        ):
            yield say("it fails if {} is any set; say what it holds", space)
        if part.op in EXTREMA and _may_count(part):
            yield say("it fails if {} is real; say so if it is an integer", part.variable)
    for fact in facts:
        if fact.op in (*COMPARISONS, "implies") and has_operator(fact) and _may_be_general(fact, claim, facts):
            yield say("it fails if {} holds at one value only, but that may be meant for all", fact)


def _numbers(*nodes: Node) -> set[Node]:
    """The terms that are computed with, compared, or used as subscripts."""
    parts = (part for part in subterms(*nodes) if part.op in _ARITHMETIC or part.op == "index")
    return {arg for part in parts for arg in part.args[part.op == "index" :]}


def _may_count(extremum: Node) -> bool:
    """The k of a maximum over 1 <= k <= n."""
    body, k, condition = extremum.args
    closed = condition.op == "and" and condition.ops.isdisjoint(("in", "lt"))
    return k.name in ("i", "j", "k") and closed and body.ops.isdisjoint(("index", "call"))


def _may_be_general(fact: Node, claim: Node, facts: Facts) -> bool:
    """As P(X > t) <= exp(-t) is in a t that nothing else mentions."""
    moments = list(outermost(fact, OPERATORS))
    outside = substitute(fact, dict.fromkeys(moments, ZERO))
    others = free_in(claim, *(other for other in facts if other is not fact and len(other.free) > 1))
    places = free_in(*(i for part in subterms(*moments) if part.op == "index" for i in part.args[1:]))
    return any(x.name.islower() for x in (_numbers(*moments) & outside.free) - others - places)


def _on_chance(claim: Node, facts: Facts, roles: Roles) -> Iterator[Phrase]:
    """sigma_X, M_X(t), H(X), a bar over X, a bare X beside X_i, a density p(x), or P(x) for a mass function."""
    if not roles.possibly and not has_operator(claim):
        return
    formulas = (claim, *facts)
    events = named_events(formulas)
    described = {family(x) for fact in facts for x in symbols(fact)} | events
    means = [node for node in subterms(*formulas) if node.op in OPERATORS]
    inside = {family(x) for node in means for x in symbols(node)} | {family(f.args[0]) for f in facts if f.op == "maps"}
    random = {letter(x) for x in roles.random - events}
    for x in ordered(frozenset().union(*map(symbols, formulas))):
        labels = {letter(x).partition("_")[2], *(letter(y) for i in subscripts(x) for y in i.free)}
        labels |= {y.name for y in free_in(*subscripts(x.args[0]))} if x.op == "call" else set()
        is_derived = (stem(x) != letter(x) and stem(x) in random) or not labels.isdisjoint(random)
        is_apart = x.op == "call" and family(x) not in inside and x.args[0] not in inside
        is_generic = x.op == "sym" and {x, make("index", x)} <= roles.random
        if (is_derived and (family(x) not in described or x.op == "call")) or is_generic or is_apart:
            yield say("it fails if {} is unrelated to the random variables; define it with :=", x)
    if has_operator(claim):
        for mean in means:
            bodies = operands(mean)[0] if mean.op != "P" else ()
            if any(
                is_symbol(body) and random.isdisjoint(map(letter, symbols(body))) and family(body) not in events
                for body in bodies
            ):
                yield say("it fails if the argument of {} is a constant", mean)
    yield from (say("it fails if {} is an event", key) for key in ordered(events) if stem(key).islower())
    named = free_in(*(fact.args[0] for fact in facts if fact.op == "sim"))
    for total in (part for part in claim.walk() if part.op in ("sum", "integral", "sum_over", "integral_over")):
        chances = [part for part in total.args[0].walk() if part.op == "P" and symbols(part) & {*total.bound}]
        if (free_in(*chances) & roles.letters) - named:
            yield say("it fails if {} leaves out some values of the variable", total)


def array_objection(reading: Reading) -> Phrase | None:
    """The same for what only the shapes show."""
    parts = list(subterms(reading.claim, *reading.facts))
    bound = bound_in(*parts[:1], *reading.facts) | INDEX_LETTERS
    whole = {stem(part).lower() for part in parts if part.op == "block" and part.args[0].op == "sym"}
    arrays = {part.args[0] for part in parts if part.op == "block"}
    # Only its spelling makes an array of any other, and beside the vector x an x_1 may as well be an entry.
    sure = set(subterms(*(part for part in parts if part.op in ("transpose", "norm", "inner", "trace", "det"))))
    sure = {
        x for x in arrays if x in sure or family(x) in reading.declared or x.op != "index" or x.args[0] not in arrays
    }
    for part in parts:
        if part.op == "index" and stem(part).lower() in whole and (part not in sure or bound & {*part.args[1:]}):
            return say("it fails if {} is no part of the array of that name", part)
        if part.op == "call" and any(ONE not in shape(arg) for arg in part.args[1:]) and stem(part) not in "fgFL":
            return say("it fails if {} is any function of a matrix; define it with :=", part.args[0])
        if part.op == "grad" and part.name == "derivative" and ONE not in shape(part.args[1]):
            return say("authors lay out the derivative in a matrix in two ways")
        if part.name.startswith(r"\bar{") and sym(part.name[5:-1]) in arrays and part not in free_in(*reading.facts):
            return say("it fails if {} is any number; define it with :=", part)
    for fact in (fact for fact in reading.facts if fact.op in INEQUALITIES):
        others = free_in(
            reading.claim, *(other for other in reading.facts if len(_arrays_in(other)) > 1 and other != fact)
        )
        vectors = [x for x in _arrays_in(fact) if shape(x).columns == ONE and x.args[0].free.isdisjoint(others)]
        if vectors and any(ONE not in shape(x) for x in _arrays_in(fact)):
            return say("it fails if {} holds at one value only, but that may be meant for all", fact)
    return None


def _arrays_in(node: Node) -> set[Node]:
    return {part for part in node.walk() if part.op == "block"}


def bars_beside_norms(claim: Node, reading: Reading) -> Phrase | None:
    """Where norms have double bars, single bars round a vector may act on each of its entries."""
    for part in (part for part in claim.walk() if part.op == "abs" and "norm" in claim.ops):
        if (typed := reading.typed(part.args[0])) is not None and shape(typed) != SCALAR:
            return say("it fails if {} is a number, but the bars may act on each entry", part)
    return None


def customs(reading: Reading) -> Iterator[Node]:
    """What a counterexample keeps to, although no hypothesis says it.

    A square Sigma, or a V of no stated size, is nearly always a covariance. Where a trace shows a size that has no
    name, any count in the claim may be meant as its name.
    """
    blocks = list(dict.fromkeys(part for part in reading.claim.walk() if part.op == "block"))
    for x in blocks:
        rows, columns = shape(x)
        is_covariance = stem(x) in ("Sigma", "Lambda", "Omega") or (stem(x) in "PVW" and is_anonymous(rows))
        if rows == columns and is_covariance and is_symbol(x.args[0]):
            yield from (make("eq", transposed(x), x), has(x, SEMIDEFINITE))
    anonymous = ordered({size for x in blocks for size in shape(x) if is_anonymous(size)} - reading.narrow)
    if anonymous and not reading.claim.ops.isdisjoint(("trace", "det", "ones")):
        counts = ordered(_COUNTS & reading.claim.free - {x.args[0] for x in blocks})
        yield from (make("eq", size, anonymous[0]) for size in (*anonymous[1:], *counts))


def with_normal_cdf(node: Node) -> Node:
    """With Phi as the distribution function of the standard normal law."""
    node = node.map(with_normal_cdf) if PHI in node.free else node
    is_cdf = node.op == "call" and node.args[0] == PHI and len(node.args) == 2
    if node.name == INVERSE and node.args[0] == PHI:
        return make("sqrt", 2) * make("erfinv", 2 * node.args[1] - 1)
    return (1 + make("erf", node.args[1] / make("sqrt", 2))) / 2 if is_cdf else node


def with_generating_functions(node: Node, random: frozenset[Node]) -> Node:
    """With M_X(t) as the mean of exp(tX), for these symbols X."""
    node = node.map(lambda arg: with_generating_functions(arg, random)) if MGF in node.free else node
    head = node.args[0] if node.op == "call" and len(node.args) == 2 else node
    if head is node or head.op != "index" or head.args[0] != MGF or len(head.args) != 2 or head.args[1] not in random:
        return node
    return make("E", make("exp", node.args[1] * head.args[1]))


def possible_events(claim: Node, facts: Facts) -> list[Node]:
    """An A or a B that a hypothesis is conditional on, and that is nowhere computed with."""
    given = [x for part in subterms(*facts) if part.op == "given" for x in part.args[1:] if x.name in ("A", "B")]
    uses = [arg for part in subterms(claim, *facts) for arg in (part.args[:1] if part.op == "given" else part.args)]
    return [x for x in dict.fromkeys(given) if x not in uses and x not in named_events((claim, *facts))]


def kronecker_deltas(claim: Node, facts: Facts) -> dict[Node, Node]:
    """Each delta with two subscripts, with its customary value, unless a hypothesis is about it alone."""
    deltas = {}
    for part in subterms(claim, *facts):
        if (places := _two_places(part)) is not None:
            deltas[part] = make("indicator", make("eq", *places))
    described = deltas and any(fact.free <= free_in(*deltas) and deltas.keys() & fact.args for fact in facts)
    return {} if described else deltas


def _two_places(node: Node) -> tuple[Node, ...] | None:
    name = node.name
    if node.op == "index" and node.args[0] == _DELTA:
        if len(node.args) == 3:
            return node.args[1:]
        name = f"delta_{node.args[1]!r}"
    found = _TWO_SUBSCRIPTS.fullmatch(name)
    return found and tuple(num(int(i)) if i.isdecimal() else sym(i) for i in found.groups())
