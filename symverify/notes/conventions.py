"""The conditions that a proof may take for granted, at the price of being called conditional.

They make the formula defined, or they come from the closed list below.
"""

from collections.abc import Iterator

from symverify.core.domain import requirements
from symverify.notes.names import MOMENTS, contains, head, is_abstract, is_capital, is_variable, members, symbols
from symverify.syntax.tree import (
    BINDERS,
    EXTREMA,
    INFINITY,
    INTEGERS,
    NATURALS,
    ONE,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    substitute,
    sym,
)

MATRIX_OPERATORS = frozenset({"transpose", "trace", "det", "rank", "diag", "norm", "inner", "matrix", "gradient"})


def arrays(claim: Node, facts: Facts) -> set[Node]:
    """The symbols that are declared, set in bold or used as vectors or matrices."""
    declared = {
        head(fact.args[0])
        for fact in facts
        if fact.op == "in"
        and (fact.args[1].op == "pow" or (fact.args[1].op == "text" and fact.args[1].name != "scalar"))
    }
    operands = [part.args[0] for part in claim.walk() if part.op in MATRIX_OPERATORS - {"matrix"}]
    used = {s for operand in operands for s in symbols(_without_entries(operand))}
    return (declared | used | {s for s in claim.free if "\\mathbf" in s.name}) & claim.free


def _without_entries(term: Node) -> Node:
    return ONE if term.op == "matrix" else term.map(_without_entries) if "matrix" in term.ops else term


def oblong(facts: Facts) -> set[Node]:
    """The matrices that are declared with two different sizes."""
    sizes = [(fact.args[0], fact.args[1].args[1]) for fact in facts if fact.op == "in" and fact.args[1].op == "pow"]
    return {head(x) for x, size in sizes if size.op == "cartesian" and len(set(size.args)) > 1}


def variables(node: Node) -> list[Node]:
    """The free variables, each with its subscripts. Functions and labels are left out."""
    found: list[Node] = []

    def visit(part: Node) -> None:
        if is_variable(part):
            found.append(part)
        else:
            for arg in part.args[1:] if part.op in ("call", "index") else part.args:
                visit(arg)

    visit(node)
    return [x for x in dict.fromkeys(found) if head(x) in node.free]


def conventions(claim: Node, facts: Facts) -> Facts:
    whole = make("tuple", claim, *(fact for fact in facts if fact.op in ("sim", "iid", "indep", "in")))
    random = {head(x) for fact in facts if fact.op == "sim" for x in members(fact.args[0]) or fact.args[:1]}
    listed = {head(fact.args[0]) for fact in facts if fact.op == "in" and fact.args[1].op == "set"}
    found = [
        *_counts(whole, arrays(claim, facts), random),
        *_parameters(whole, random, listed),
        *_means(claim, facts),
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


def definedness(claim: Node, facts: Facts) -> Facts:
    """What the scalars of a claim must satisfy for it to make sense. Each family of operators reports its own."""
    skipped = arrays(claim, facts) if claim.ops.isdisjoint(MATRIX_OPERATORS) else _array_like(claim, facts)
    skipped |= {head(f.args[0]) for f in facts if f.op in ("sim", "random")}
    counts = {fact.args[0] for fact in facts if fact.op == "in" and fact.args[1] in (INTEGERS, NATURALS)}
    found = [
        c
        for c in _conditions(claim, frozenset(), counts)
        if c.free and c.free.isdisjoint(skipped) and "matrix" not in c.ops
    ]
    for part in claim.walk() if is_abstract(claim) else ():
        if part.op in ("sup", "inf") and "call" in part.ops and part.free <= claim.free:
            found.append(make("lt", part, INFINITY) if part.op == "sup" else make("gt", part, -INFINITY))
    return tuple(dict.fromkeys(found))


def _array_like(claim: Node, facts: Facts) -> set[Node]:
    return arrays(claim, facts) | {s for s in claim.free if is_capital(s)}


def _conditions(node: Node, bound: frozenset[Node], counts: set[Node]) -> Iterator[Node]:
    for condition, term in requirements(node):
        # Whether a power is defined at all is clearest from its base, unless the exponent counts something.
        if term.op == "pow" and condition.op == "or" and condition.args[0] == make("gt", term.args[0], 0):
            if set(variables(term.args[1])) <= counts | bound and not term.args[1].ops & {"div", "pow"}:
                continue
            condition = condition.args[0]
        if term.op in ("gamma", "beta") and condition.op == "or":
            condition = all_of(make("gt", arg, 0) for arg in term.args)
        yield from (part for part in conjuncts(condition) if _is_entrywise(part, bound))
    for binder in _outer_binders(node):
        yield from _conditions(binder.args[0], bound | set(binder.bound), counts)


def _outer_binders(node: Node) -> Iterator[Node]:
    if node.op in BINDERS:
        yield node
    elif node.op != "piecewise" and not node.ops.isdisjoint(BINDERS):
        for arg in node.args:
            yield from _outer_binders(arg)


def _is_entrywise(condition: Node, bound: frozenset[Node]) -> bool:
    """Whether bound variables occur only as subscripts or arguments, so that this is a condition on the entries."""
    return bound.isdisjoint(condition.free) or (
        condition.op in ("index", "call")
        or (bool(condition.args) and all(_is_entrywise(arg, bound) for arg in condition.args))
    )
