"""What a proof may take for granted from the letters alone, at the price of being called conditional."""

import re
from collections.abc import Iterator, Mapping

from symverify.core.parts import INDEX_LETTERS, bundled, free_in, in_range, subterms
from symverify.notes.names import (
    MATRIX_OPERATORS,
    MOMENTS,
    arrays,
    contains,
    head,
    is_capital,
    is_variable,
    members,
    variables,
)
from symverify.syntax.tree import (
    EXTREMA,
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    NATURALS,
    ONE,
    TRUE,
    Facts,
    Node,
    make,
    ordered,
    substitute,
    sym,
)

_STARRED = re.compile(r"(?:theta|beta|w|x|mu)[_^](?:\*|\\star)")
_COUNTS = frozenset(map(sym, "mkMT"))
_UNRANGED = {"sum_over": "sum", "product_over": "product"}
_RATES = frozenset({"eta", "gamma", "lambda", "epsilon", "varepsilon", "delta", "tau", "kappa", "L", "T"})


def conventions(claim: Node, facts: Facts, premises: Facts = ()) -> Facts:
    whole = make("tuple", claim, *premises, *(fact for fact in facts if fact.op in ("sim", "iid", "indep", "in")))
    random = {head(x) for fact in facts if fact.op == "sim" for x in members(fact.args[0]) or fact.args[:1]}
    listed = {head(fact.args[0]) for fact in facts if fact.op == "in" and fact.args[1].op == "set"}
    found = [
        *_counts(whole, arrays(claim, facts), random),
        *_parameters(whole, random, listed),
        *_steps(claim, facts, premises),
        *_places(claim, facts),
        *_means(make("tuple", claim, *premises), facts),
        *_weights(claim),
        *_targets(claim, facts),
        *_optimum(make("tuple", claim, *premises), facts),
        *_members(claim, facts),
        *_typical(claim, facts),
    ]
    return tuple(dict.fromkeys([*found, *_bold(claim, facts)]))


def _counts(whole: Node, arrays: set[Node], random: set[Node]) -> Iterator[Node]:
    """Sample sizes and the limits of sums are positive integers, and so is the argument of a factorial, or it is 0."""
    sizes = [x for x in variables(whole) if head(x).name in ("n", "N") and head(x) not in arrays]
    whole_numbers: list[Node] = []
    for part in whole.walk():
        if part.op in ("sum", "product"):
            sizes += variables(part.args[3])
            whole_numbers += variables(part.args[2])
            if all(end.free and end.free <= whole.free - random for end in part.args[2:]):
                yield make("le", part.args[2], part.args[3] + 1)
        elif part.op in ("factorial", "binomial"):
            whole_numbers += variables(part)
        elif part.op in ("tuple", "set") and len(part.args) > 2 and part.args[-2].op == "dots":
            last = part.args[-1]
            sizes += variables(last.args[-1] if last.op == "index" else last)
        elif part.op == "law" and part.name == "Binomial":
            sizes += variables(part.args[0])
    yield from (make("in", n, NATURALS) for n in sizes if head(n) in whole.free - random)
    for k in whole_numbers:
        if head(k) in whole.free - random and k not in sizes:
            yield from (make("in", k, INTEGERS), make("ge", k, 0))


def _parameters(whole: Node, random: set[Node], listed: set[Node]) -> Iterator[Node]:
    """A \\sigma is positive, and a p that is subtracted from 1 is a probability."""
    for x in variables(whole):
        name = head(x).name
        if name in ("sigma", "\\hat{sigma}") and head(x) not in listed:
            # With two subscripts it is a covariance, and if it is drawn it may be a sign.
            is_pair = x.op == "index" and (len(x.args) > 2 or x.args[1].value > 10)
            yield from [make("gt", x, 0)] * (not is_pair and (x.op == "sym" or head(x) not in random))
        elif name in ("p", "q", "pi", "\\hat{p}") and head(x) not in random and contains(whole, ONE - x):
            yield from (make("gt", x, 0), make("lt", x, 1))


def _steps(claim: Node, facts: Facts, premises: Facts) -> Iterator[Node]:
    """A running subscript counts, and in a bound a parameter that is divided by is positive."""
    described = {head(x) for fact in facts if fact.op != "define" for x in members(fact.args[0] if fact.args else fact)}
    subscripts = free_in(*(i for part in subterms(claim, *premises) if part.op == "index" for i in part.args[1:]))
    for x in variables(claim):
        if x in subscripts & INDEX_LETTERS - described:
            yield make("in", x, NATURALS)
    exponents = {part.args[1] for part in subterms(claim, *premises) if part.op == "pow" and claim.op in INEQUALITIES}
    yield from (make("in", m, NATURALS) for m in ordered(exponents & _COUNTS & claim.free - described))
    divisors = (part.args[1] for part in claim.walk() if part.op == "div" and claim.op in INEQUALITIES)
    for x in (x for divisor in divisors for x in (divisor.args if divisor.op == "mul" else (divisor,))):
        if is_variable(x) and head(x).name in _RATES and x.free <= claim.free and head(x) not in described:
            yield make("gt", x, 0)


def _places(claim: Node, facts: Facts) -> Iterator[Node]:
    """In a bound, an x_j beside a sum of the x_i is one of its terms."""
    totals = [part for part in claim.walk() if part.op in ("sum", "product")] if claim.op in INEQUALITIES else []
    entries = [part for part in claim.walk() if part.op == "index"] if totals else []
    limited = free_in(*(fact.args[0] for fact in facts if fact.op in (*INEQUALITIES, "in") and "index" not in fact.ops))
    for j in ordered(claim.free & INDEX_LETTERS - limited):
        own = [x for x in entries if j in x.args[1:]]
        ends = {
            total.args[2:]
            for total in totals
            if j not in total.free and any(contains(total.args[0], substitute(x, {j: total.args[1]})) for x in own)
        }
        yield from in_range(j, *ends.pop())[1:] if len(ends) == 1 and INFINITY not in next(iter(ends)) else ()


def implicit_ranges(claim: Node, facts: Facts) -> dict[Node, Node]:
    """The condition on each index that is summed with no limits: those that it has elsewhere, or else 1, ..., n."""
    whole = make("tuple", claim, *facts)
    parts = list(whole.walk()) if not whole.ops.isdisjoint(_UNRANGED) else []
    found = {}
    for i in dict.fromkeys(part.args[1] for part in parts if part.op in _UNRANGED and part.args[2] == TRUE):
        limits = {part.args[2:] for part in parts if part.op in _UNRANGED.values() and part.args[1] == i}
        listed = (fact.args[1].args for fact in facts if fact.op == "in" and fact.args[0] == i)
        limits |= {(items[0], items[-1]) for items in listed if len(items) > 2 and items[-2].op == "dots"}
        limits = limits or {(ONE, n) for n in variables(claim) if n.name in ("n", "N") and i == sym("i")}
        if len(limits) == 1 and i in INDEX_LETTERS and free_in(*(ends := limits.pop())) <= whole.free:
            found[i] = make("in", i, make("set", ends[0], Node("dots"), ends[1]))
    return found


def with_ranges(node: Node, ranges: Mapping[Node, Node]) -> Node:
    """With the limits that `implicit_ranges` found."""
    if not ranges or node.ops.isdisjoint(_UNRANGED):
        return node
    node = node.map(lambda arg: with_ranges(arg, ranges))
    if node.op not in _UNRANGED or node.args[2] != TRUE or node.args[1] not in ranges:
        return node
    low, _, high = ranges[node.args[1]].args[1].args
    return make(_UNRANGED[node.op], *node.args[:2], low, high)


def _means(claim: Node, facts: Facts) -> Iterator[Node]:
    """A bar over a letter whose entries are summed is their mean."""
    sums = [part for part in claim.walk() if part.op == "sum" and part.args[2] == ONE and is_variable(part.args[3])]
    samples = [
        (p.args[0].args[0], p.args[-1].args[-1])
        for f in facts
        for p in f.args
        if p.op == "tuple" and "dots" in p.ops and p.args[0].op == p.args[-1].op == "index"
    ]
    samples += [
        (p.args[0], s.args[3])
        for s in sums
        for p in s.args[0].walk()
        if p.op == "index" and p.args[1:] == (s.args[1],) and not p.name
    ]
    for x, n in dict(samples).items():
        bar, i = sym(f"\\bar{{{x.name}}}"), sym("i")
        for mean in (bar, make("index", bar, n)):
            if mean in variables(claim) and not any(fact.op == "define" and fact.args[0] == mean for fact in facts):
                yield make("define", mean, make("sum", make("index", x, i), i, 1, n) / n)


def _weights(claim: Node) -> Iterator[Node]:
    """In a bound, weights are positive: numbers that are divided by their sum, or whose sum has its log taken."""
    for part in claim.walk() if claim.op in INEQUALITIES else ():
        total = part.args[1] if part.op == "div" else part.args[0] if part.op == "log" else part
        entry = total.args[0] if total is not part and total.op in ("sum", "sum_over") else TRUE
        if entry.op == "index" and entry.args[0] in part.args[0].free and not is_capital(entry):
            places = [i if i in INDEX_LETTERS else sym("tkl"[n]) for n, i in enumerate(entry.args[1:4])]
            positive = make("gt", entry.with_args([entry.args[0], *places]), 0)
            yield make("forall", positive, bundled(places), TRUE) if len(set(places)) > 1 else positive


def _targets(claim: Node, facts: Facts) -> Iterator[Node]:
    """A small letter with a star is the true or the best value, and so is not random."""
    drawn = free_in(*(fact.args[0] for fact in facts if fact.op in ("sim", "random", "iid", "eq")))
    drawn |= free_in(*(fact.args[0] for fact in facts if fact.op == "in" and "index" in fact.ops))
    for x in variables(claim) if not claim.ops.isdisjoint(MOMENTS) else ():
        if _STARRED.fullmatch(x.name) and x not in drawn:
            yield make("constant", x)


def _optimum(whole: Node, facts: Facts) -> Iterator[Node]:
    """Beside f and a point with a star, f^* is the value there."""
    told = {fact.args[0] for fact in facts if fact.op in ("define", "eq")}
    points = [x for x in variables(make("tuple", whole, *facts)) if _STARRED.fullmatch(x.name)]
    for f in map(sym, "fF") if len(points) == 1 else ():
        if (best := sym(f"{f.name}^*")) in variables(whole) and f in whole.free and best not in told:
            yield make("define", best, make("call", f, points[0]))


def _typical(claim: Node, facts: Facts) -> Iterator[Node]:
    """Where X_1, ..., X_n have one law, a bare X has it too."""
    bare = set(variables(claim)) - {x for fact in facts if fact.op != "define" for x in variables(fact)}
    for fact in facts if not claim.ops.isdisjoint(MOMENTS) else ():
        subject = fact.args[0].args[0] if fact.op == "eq" and fact.args[0].op in MOMENTS else fact.args[0]
        for x in members(subject) if fact.op in ("eq", "sim") else ():
            if x.op == "index" and x.args[0] in bare:
                yield make(fact.op, *substitute(fact, {subject: x.args[0]}).args)


def _members(claim: Node, facts: Facts) -> Iterator[Node]:
    """A function that is minimized over one class is applied only to members of that class."""
    whole = make("tuple", claim, *facts)
    extrema = [part for part in whole.walk() if part.op in EXTREMA and part.args[2].op == "in"]
    classes = {part.args[2].args[1] for part in extrema}
    if len(classes) != 1 or not is_variable(domain := classes.pop()):
        return
    # So are the points whose distance is taken, if the class has a diameter.
    if any(fact.op == "forall" and "norm" in fact.ops and domain in fact.free for fact in facts):
        gaps = [part.args[0] for part in claim.walk() if part.op == "norm" and part.args[0].op == "add"]
        ends = [x.args[0] if x.op == "neg" else x for gap in gaps if len(gap.args) == 2 for x in gap.args]
        yield from (make("in", x, domain) for x in ends if x.op == "index" and x.free <= claim.free)
    functions = {p.args[0] for e in extrema for p in e.args[0].walk() if p.op == "call" and p.args[1:] == (e.args[1],)}
    for part in claim.walk():
        x = part.args[-1] if part.op == "call" and part.args[0] in functions and len(part.args) == 2 else None
        if x is not None and is_variable(x) and head(x) in claim.free and make("in", x, domain) not in facts:
            yield make("in", x, domain)


def _bold(claim: Node, facts: Facts) -> Iterator[Node]:
    """Bold letters do not commute. Beside a transpose, shapes are inferred, and a small letter is a column."""
    shaped = {head(fact.args[0]) for fact in facts if fact.op == "in"}
    if claim.ops.isdisjoint(MATRIX_OPERATORS):
        for x in variables(claim):
            if "\\mathbf" in head(x).name and head(x) not in shaped:
                yield make("in", x, Node("text", name="matrix" if is_capital(x) else "vector"))
        return
    for part in claim.walk():
        x = part.args[0] if part.op == "transpose" else part
        if x is not part and is_variable(x) and head(x) not in shaped and not is_capital(x):
            yield make("in", x, Node("text", name="vector"))
