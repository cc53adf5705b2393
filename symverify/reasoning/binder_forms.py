"""The normal form of means, sums, integrals, products and suprema: what does not vary is taken out."""

from collections.abc import Callable

from symverify.core.algebra import add, factors, mul, negate, split_power, terms
from symverify.core.parts import bundled
from symverify.elaboration.named_events import is_event
from symverify.prover.region import NEGATIVE
from symverify.reasoning.monomials import UNCONDITIONAL, array, at, bind, kind, primitive
from symverify.reasoning.normal_form import Form, form_of
from symverify.reasoning.ranges import is_finite, measure, with_condition
from symverify.syntax.tree import ONE, ZERO, Node, all_of, conjuncts, make, num


def _apart(term: Node, is_fixed: Callable[[Node], bool]) -> tuple[list[Node], list[Node]]:
    """The factors of a monomial that are fixed, and the others."""
    pieces = []
    for factor in factors(term):
        exponents = terms(factor.args[0]) if factor.op == "exp" else ()
        fixed = [x for x in exponents if is_fixed(x)]
        if 0 < len(fixed) < len(exponents):
            pieces += [make("exp", add(*fixed)), make("exp", add(*[x for x in exponents if x not in fixed]))]
        else:
            pieces.append(factor)
    return [x for x in pieces if is_fixed(x)], [x for x in pieces if not is_fixed(x)]


def _linear(form: Form, body: Node, is_fixed: Callable[[Node], bool], operator: Callable[[Node], Node]) -> Node:
    found = []
    for term in terms(body):
        fixed, moving = _apart(term, is_fixed)
        rest = mul(*moving)
        found.append(
            form.product(*fixed, _linear(form, rest, is_fixed, operator) if rest.op == "add" else operator(rest))
        )
    return add(*found)


def _opened(form: Form, node: Node) -> tuple[Node, Node, Node, Form]:
    """The normal body, the variable, the normal condition, and the form inside."""
    x, condition, inside = form.context.entering(node)
    inner = inside.form(form.expands)
    return inner(at(node, x)), x, condition, inner


def _is_readable(node: Node) -> bool:
    """A body that is written without its variable may depend on it unseen, unless the variable only counts."""
    body, x, condition = node.args
    counts = node.op in ("sum_over", "product_over") and x in condition.free
    return x.op == "sym" and (x in body.free or not body.free or counts or x.name[0] in "@$")


def _unread(form: Form, node: Node) -> Node:
    return array(make("unread", node), kind(form(node.args[0])))


@form_of("sum", "sum_over", "integral", "integral_over")
def _total(form: Form, node: Node) -> Node:
    node = with_condition(node)
    if not _is_readable(node):
        return _unread(form, node)
    body, x, condition, _ = _opened(form, node)
    size = measure(node.op, x, condition)
    if condition.op == "range" and size is not None and form(size) in (ZERO, ONE):
        return form(at(node, condition.args[1])) if form(size) == ONE else ZERO

    def total(moving: Node) -> Node:
        if (
            form.expands
            and condition.op == "range"
            and size is not None
            and split_power(moving) in ((x, ONE), (x, num(2)))
        ):
            low, high = condition.args[1:]
            return form(_power_sum(high, moving != x) - _power_sum(low - 1, moving != x))
        return form(size) if moving == ONE and size is not None else bind(node.op, moving, x, condition)

    return _linear(form, body, lambda factor: x not in factor.free, total)


def _power_sum(n: Node, is_square: bool) -> Node:
    return n * (n + 1) * (2 * n + 1) / 6 if is_square else n * (n + 1) / 2


@form_of("product", "product_over")
def _running_product(form: Form, node: Node) -> Node:
    node = with_condition(node)
    if not _is_readable(node):
        return _unread(form, node)
    body, x, condition, _ = _opened(form, node)
    count = measure(node.op, x, condition)
    if condition.op == "range" and count is not None and not kind(body) and form(count) in (ZERO, ONE):
        return form(at(node, condition.args[1])) if form(count) == ONE else ONE
    if kind(body) or not is_finite(condition):
        return _unread(form, node) if kind(body) else bind(node.op, body, x, condition)
    found = []
    for factor in [y for part in primitive(body) for y in factors(part) if y != ONE]:
        base, exponent = split_power(factor)
        if factor.op == "exp" or (x not in base.free and x in exponent.free and form.is_positive(base)):
            found.append(form(base ** make("sum_over", exponent, x, condition)))
        elif x not in factor.free and count is not None:
            found.append(form.power(factor, form(count)))
        else:
            found.append(bind(node.op, factor, x, condition))
    return form.product(*found)


@form_of("sup", "max_over", "inf", "min_over")
def _extremum(form: Form, node: Node) -> Node:
    if node.op in ("inf", "min_over"):
        return negate(form(make("sup", -node.args[0], *node.args[1:])))
    node = with_condition(node)
    if not _is_readable(node):
        return _unread(form, node)
    body, x, condition, _ = _opened(form, node)
    fixed = add(*[term for term in terms(body) if x not in term.free])
    moving = add(body, negate(fixed))
    if moving == ZERO:
        return fixed
    scalar, core = primitive(moving)
    scalars, rest = _apart(scalar, lambda factor: x not in factor.free)
    scale = [y if not form.context.signs(y) & NEGATIVE else form.size(y) if y.op == "num" else ONE for y in scalars]
    signs = [ONE if y == z else -ONE if y.op == "num" else y for y, z in zip(scalars, scale, strict=True)]
    core = form.product(*map(form, signs), *rest, core)
    if core.op == "exp":
        return add(fixed, form.product(*scale, form(make("exp", make("sup", core.args[0], x, condition)))))
    return add(fixed, form.product(*scale, bind("sup", core, x, condition)))


@form_of("argmin", "argmax", "forall", "exists")
def _other_binder(form: Form, node: Node) -> Node:
    if node.op in ("forall", "exists") and len(node.bound) > 1 and all(x.op == "sym" for x in node.bound):
        *others, last = node.bound
        own = [fact for fact in conjuncts(node.args[2]) if last in fact.free]
        rest = all_of(fact for fact in conjuncts(node.args[2]) if fact not in own)
        return form(make(node.op, make(node.op, node.args[0], last, all_of(own)), bundled(others), rest))
    if node.args[1].op != "sym":
        return make("unread", node)
    body, x, condition, _ = _opened(form, with_condition(node))
    return (
        body
        if node.op in ("forall", "exists") and body.name == {"forall": "true", "exists": "false"}[node.op]
        else bind(node.op, body, x, condition)
    )


@form_of("E")
def _mean(form: Form, node: Node) -> Node:
    inner, sorts = form.context.almost_surely().form(form.expands), form.context.sorts
    scope = inner(node.args[1])

    def is_fixed(factor: Node) -> bool:
        return sorts.is_known(factor, scope)

    def mean(moving: Node) -> Node:
        if moving == ONE:
            return ONE
        totals = [x for x in factors(moving) if x.op == "sum_over" and is_finite(x.args[2]) and is_fixed(x.args[2])]
        if len(totals) == 1 or (totals and form.expands):
            body = make("mul", totals[0].args[0], *[x for x in factors(moving) if x != totals[0]])
            return form(totals[0].with_args([make("E", body, scope), *totals[0].args[1:]]))
        if (
            moving.op == "E"
            and scope == UNCONDITIONAL
            and not moving.args[1].name
            and not any(map(is_event, moving.args[1].args))
        ):
            return form(make("E", moving.args[0], scope))
        if moving.op == "transpose":
            return form(make("transpose", make("E", moving.args[0], scope)))
        found = _with_arrays_out(moving, is_fixed, scope, form) or make("E", moving, scope)
        return found if (value := form.context.value_of(found)) is found else form(value)

    return _linear(form, inner(node.args[0]), is_fixed, mean)


def _with_arrays_out(moving: Node, is_fixed: Callable[[Node], bool], scope: Node, form: Form) -> Node | None:
    """A fixed array at either end of a product comes out of its mean."""
    cores = list(moving.args) if moving.op in ("word", "inner") else []
    if moving.op == "inner" and kind(cores[0]) == "column":
        cores = [make("transpose", cores[0]), *(cores[1].args if cores[1].op == "word" else cores[1:])]
    elif moving.op != "word":
        return None
    places = [i for i, core in enumerate(cores) if not is_fixed(core)]
    first, last = places[0], places[-1] + 1
    if last - first == len(cores):
        return None
    return form(make("word", *cores[:first], make("E", make("word", *cores[first:last]), scope), *cores[last:]))


@form_of("Var", "Cov", "Corr")
def _covariance(form: Form, node: Node) -> Node:
    *own, scope = node.args
    if any(kind(form(x)) for x in own):
        return node.with_args([*map(form.context.almost_surely().form(), own), scope])
    if node.op == "Corr":
        return form(
            make("Cov", *node.args)
            / make("sqrt", make("Var", own[0], scope))
            / make("sqrt", make("Var", own[-1], scope))
        )
    a, b = (x - make("E", x, scope) for x in (own[0], own[-1]))
    return form(make("E", a * b, scope))
