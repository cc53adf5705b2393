"""Sums, quantifiers, extrema, integrals, limits and derivatives in a model. Each variable runs along its own axis."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import combinations

import numpy as np

from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import ascending, listed_values, outermost
from symverify.elaboration.array_terms import SCALAR, block, name_of, shape
from symverify.elaboration.symbols import OPERATORS, is_symbol, operands
from symverify.models import linear_algebra as linear
from symverify.models.interpreter import MEMBER, Scope, unit
from symverify.models.number_systems import TERMS, Array
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import INEQUALITIES, INFINITY, INTEGERS, ONE, REALS, TRUE, Node, conjuncts, fresh, make, sym

NOT_POLYNOMIAL = 99
_MOST_TERMS, _FAR, _REMOTE, _STEP = 64, 10**7, 1e9, 1e-3
_LINEAR = ("add", "neg", "transpose", "trace", "entry", "matrix", "tuple", "diag", "sum", "sum_over")
_LEAST = ("inf", "min_over", "argmin")
# Central differences of the fourth order, Gauss's rule on (0, 1), and the double-exponential rule.
_STENCIL = _STEP * np.array([-2.0, -1, 1, 2]), np.array([1.0, -8, 8, -1]) / (12 * _STEP)
_GAUSS = 0.5 + math.sqrt(0.15) * np.array([-1.0, 0, 1]), np.array([5.0, 8, 5]) / 18
# Where "for all" is tried, by the number of its bounds. It fails most often at the ends of its range.
_NEAR_AND_FAR = ([-2.5, 0.4, 2.5], [0, 0.2, 0.9, 2.5], [0, 0.3, 0.8, 1])


def degree(node: Node, of_name: Callable[[Node], int]) -> int:
    """A bound on the degree of a term as a polynomial, given that of each name."""
    op = node.op
    if op == "block" or is_symbol(node):
        return of_name(name_of(node))
    if op == "pow" and node.args[1].op == "num" and node.args[1].value in range(1, 9):
        base, power = node.args[0], int(node.args[1].value)
        is_square = base.op == "norm" and base.name in ("", "2") and power % 2 == 0
        return min(power * degree(base.args[0] if is_square else base, of_name), NOT_POLYNOMIAL)
    degrees = [degree(arg, of_name) for arg in (operands(node)[0] if op in OPERATORS else node.args)]
    if op in ("mul", "inner", "Cov", "Var", "Corr"):
        return min(sum(degrees) * (2 if op in ("Var", "Corr") else 1), NOT_POLYNOMIAL)
    if op in _LINEAR[:7] or (op in (*_LINEAR, "div", "E", "grad", "derivative") and not any(degrees[1:])):
        return max(degrees)
    return NOT_POLYNOMIAL if any(degrees) else 0


def domain(scope: Scope, binder: Node) -> tuple[Scope, Array]:
    """The scope of the body, and where in it the condition holds."""
    if (key := (binder.args[1:], binder.op in ("sum", "product") or binder.body)) not in scope.kept:
        inner, condition = scope, binder.args[2]
        if binder.op in ("sum", "product"):
            condition = make("le", binder.variable, binder.args[3])
        for x in binder.bound:
            inner = Scope(scope.model, {x: _points(inner, binder, x)}, inner, binder.body)
        spanned = np.broadcast_arrays(inner.value(condition), *[inner.given[x][..., :1, :1] for x in binder.bound])
        scope.kept[key] = inner, spanned[0]
    return scope.kept[key]  # type: ignore[no-any-return]


def _points(scope: Scope, binder: Node, x: Node) -> Array:
    if binder.op in ("sum", "product"):
        return _counted(scope, *binder.limits)
    parts = conjuncts(elementary(binder.args[2]))
    later = {y for y in binder.bound if y not in scope.moved}
    for part in parts:
        if (values := listed_values(part, x)) and later.isdisjoint(make("tuple", *values).free):
            points = np.broadcast_arrays(scope.along([0]), *map(scope.value, values))[1:]
            if binder.op in ("sum_over", "product_over") and (
                len({*map(canonical, values)}) < len(values) or make("tuple", *values).free
            ):
                raise Unknown
            return np.concatenate(points)
        if _is_in_named_set(part, x):
            if scope.model.shape(x) != (ONE, ONE) and any(scope.size(size) > 1 for size in scope.model.shape(x)):
                break
            return scope.along(scope.model.universe())
    pairs = [ascending(part) for part in parts if part.op in INEQUALITIES]
    ends = [[pair[up] for pair in pairs if pair[not up] == x and later.isdisjoint(pair[up].free)] for up in (0, 1)]
    is_subscript = any(part.op in ("index", "entry") and x in part.args[1:] for part in binder.body.walk())
    if all(ends) and (make("in", x, INTEGERS) in parts or is_subscript or binder.op.endswith(("m_over", "t_over"))):
        return _counted(scope, make("ceil", ends[0][0]), make("floor", ends[1][0]))
    if (own := scope.model.points(scope, binder, x)) is not None:
        return scope.along(own)
    scope.model.approximate()
    rows, columns = map(scope.size, scope.model.shape(x))
    spread = _NEAR_AND_FAR[sum(map(bool, ends))] if binder.op == "forall" else _GAUSS[0].tolist()
    if binder.op == "forall" and not all(ends) and any(x in event.free for event in outermost(binder.body, ("P",))):
        # Else a law with a few values could put them all beyond the points at which its tail is bounded.
        spread = [*spread, _REMOTE, *[-_REMOTE] * (not any(ends))]
    shares = scope.along(spread if make("in", x, INTEGERS) not in parts else range(3))
    shares = shares * (1 + np.arange(rows * columns).reshape(rows, columns) / 3)
    low, high = (scope.value(side[0]) if side else None for side in ends)
    if low is not None and high is not None:
        return np.asarray(low + (high - low) * shares)
    return np.asarray(low + shares if low is not None else high - shares if high is not None else shares)


def _is_in_named_set(part: Node, x: Node) -> bool:
    if part.op in ("and", "or"):
        return (any if part.op == "and" else all)(_is_in_named_set(arg, x) for arg in part.args)
    if part.op != "in" or part.args[0] != x:
        return False
    space = name_of(part.args[1])
    if space.op in ("argmin", "argmax") or (space.op == "setof" and space.body == space.variable):
        return _is_in_named_set(elementary(space.args[2]), space.args[1])
    return space.op in ("sym", "index")


def _counted(scope: Scope, low: Node, high: Node) -> Array:
    """The integers from low to as far as high ever is. Too many are cut short."""
    first, last = (scope.numbers.floats(scope.value(end)) for end in (low, high))
    if np.isinf(first).any() or (first % 1 > 0).any() or (last % 1 > 0).any():
        scope.model.approximate()
    count = float(np.nanmax(last - first + 1, initial=1))
    if count > _MOST_TERMS:
        scope.model.approximate()
        scope.model.approximate(1e-4)
    start = scope.number(-_MOST_TERMS // 2) if np.isinf(first).any() else scope.value(low)
    return scope.apply("add", start, scope.along(range(int(min(count, _MOST_TERMS)))))


def _accumulated(scope: Scope, node: Node) -> Array:
    """A sum, a product or a quantifier."""
    op, neutral = {"sum": ("add", 0), "pro": ("mul", 1), "for": ("min", 1), "exi": ("max", 0)}[node.op[:3]]
    inner, within = domain(scope, node)
    terms = scope.numbers.where(within, inner.value(node.args[0]), scope.number(neutral))
    return scope.folded_over(op, terms, inner, within)


def _extremum(scope: Scope, node: Node) -> Array:
    """Over no points it is undefined, and so is a minimizer that is not the only one."""
    if (point := _vertex(scope, node)) is not None:
        is_place = node.op in ("argmin", "argmax")
        return point if is_place else Scope(scope.model, {node.args[1]: point}, scope).value(node.args[0])
    inner, within = domain(scope, node)
    values, op = inner.value(node.args[0]), "min" if node.op in _LEAST else "max"
    sign = scope.number(1 if op == "min" else -1)
    # Outside the region stands a value that is beyond all those inside.
    largest = scope.folded_over(
        "max", scope.numbers.where(within, scope.apply("abs", values), scope.number(0)), inner, within
    )
    best = scope.folded_over(op, scope.numbers.where(within, values, scope.apply("mul", sign, largest)), inner, within)
    best = scope.only_if(scope.folded_over("max", within, inner, within), best)
    if node.op not in ("argmin", "argmax"):
        return best
    if len(node.bound) > 1:
        raise Unknown
    is_best = scope.numbers.where(within, scope.apply("eq", values, best), scope.number(0))
    places = scope.numbers.where(is_best, inner.given[node.variable], scope.number(-_FAR))
    last = scope.folded_over("max", places, inner, within)
    is_alone = scope.apply("eq", scope.folded_over("add", is_best, inner, within), scope.number(1))
    return last if node.name == "any" else scope.only_if(is_alone, last)


def is_quadratic(node: Node, body: Node | None = None) -> bool:
    """Whether it binds a polynomial of degree 2, its own body unless another is given, over a whole space."""
    body, (x, condition) = body or node.args[0], node.args[1:]
    if x.op != "sym" or condition not in (TRUE, make("in", x, REALS)):
        return False
    return degree(body, lambda name: 1 if name == x else NOT_POLYNOMIAL * (x in name.free and name.op != "sym")) == 2


def _vertex(scope: Scope, node: Node) -> Array | None:
    """It is undefined unless the Hessian is definite."""
    if (found := _quadratic(scope, node, node.args[0] if node.op in _LEAST else -node.args[0])) is None:
        return None
    _, descent, hessian = found
    signs = [scope.apply("gt", value, scope.number(0)) for value in linear.invariants(scope.numbers, hessian)[0]]
    point = linear.product(scope.numbers, linear.inverse(scope.numbers, hessian), descent)
    return scope.only_if(reduce(partial(scope.apply, "min"), signs), point)


def _for_all(scope: Scope, node: Node) -> Array:
    """A quadratic is nowhere negative if the matrix of all its coefficients is semidefinite."""
    is_weak = node.args[0].op in ("le", "ge")
    gap = ascending(node.args[0])[1] - ascending(node.args[0])[0] if is_weak else ONE
    if (found := _quadratic(scope, node, gap)) is None:
        return _accumulated(scope, node)
    start, descent, hessian = found
    size, cells, edge = hessian.shape[-1], linear.entries(hessian), linear.entries(descent)
    rows = [[*cells[i * size : (i + 1) * size], edge[i]] for i in range(size)]
    bordered = linear.assembled([*rows, [*edge, scope.apply("add", start, start)]])
    signs = [scope.apply("ge", value, scope.number(0)) for value in linear.invariants(scope.numbers, bordered)[0]]
    return reduce(partial(scope.apply, "min"), signs)


def _quadratic(scope: Scope, binder: Node, body: Node) -> tuple[Array, Array, Array] | None:
    """The value, the negative gradient and the Hessian at 0, from a few values."""
    x = binder.variable
    if not is_quadratic(binder, body) or x in scope.model.parameters or scope.model.shape(x)[1] != ONE:
        return None
    size, apply = scope.size(scope.model.shape(x)[0]), scope.apply
    steps, pairs = np.eye(size, dtype=int), list(combinations(range(size), 2))
    points = np.array([0 * steps[0], *steps, *-steps, *(steps[i] + steps[j] for i, j in pairs)])
    probes = scope.numbers.array(points.ravel().tolist()).reshape(len(points), *(1,) * (scope.axes - 2), size, 1)
    values = Scope(scope.model, {x: probes}, scope).value(body)

    def combined(*signed: int) -> Array:
        """Values less that at 0; a negative place subtracts."""
        parts = [apply("add", values[abs(k)], apply("neg", values[0])) for k in signed]
        return reduce(
            partial(apply, "add"), [p if k > 0 else apply("neg", p) for k, p in zip(signed, parts, strict=True)]
        )

    curvature = {(i, i): combined(1 + i, 1 + size + i) for i in range(size)}
    for place, (i, j) in enumerate(pairs, 1 + 2 * size):
        curvature[i, j] = curvature[j, i] = combined(place, -1 - i, -1 - j)
    hessian = linear.assembled([[curvature[i, j] for j in range(size)] for i in range(size)])
    descent = apply("div", linear.assembled([[combined(1 + size + i, -1 - i)] for i in range(size)]), scope.number(2))
    return values[0], descent, hessian


def _member(scope: Scope, space: Node) -> Array:
    """Whether MEMBER is in a set of minimizers, or in one that a condition gives."""
    body, x, condition = space.args
    if space.op == "setof" and name_of(body) != x:
        return scope.value(make("exists", make("eq", body, MEMBER), x, condition))
    if x.op == "tuple":
        raise Unknown
    there = Scope(scope.model, {x: scope.value(MEMBER)}, scope)
    if space.op == "setof":
        return there.value(condition)
    best = scope.value(make("inf" if space.op == "argmin" else "sup", *space.args))
    is_best = scope.apply("le" if space.op == "argmin" else "ge", there.value(body), best)
    return scope.numbers.where(there.value(condition), is_best, scope.number(0))


def double_exponential(
    count: int, low: Array, high: Array, axis: tuple[int, ...], reach: float = 3.6
) -> tuple[Array, Array]:
    """Points and weights for an integral, which bear singularities at the ends."""
    times = np.linspace(-reach, reach, count).reshape(axis)
    inner, speed = math.pi / 2 * np.sinh(times), math.pi / 2 * np.cosh(times) * 2 * reach / (count - 1)
    if np.isinf(low).all() and np.isinf(high).all():
        return np.sinh(inner), np.cosh(inner) * speed
    if np.isinf(low).all() or np.isinf(high).all():
        return low + np.exp(inner) if np.isinf(high).all() else high - np.exp(inner), np.exp(inner) * speed
    return low + (high - low) / (1 + np.exp(-2 * inner)), (high - low) * speed / (2 * np.cosh(inner) ** 2)


def _integral(scope: Scope, node: Node) -> Array:
    """One of an unknown function need only be linear, so three points will do."""
    body, x = node.args[:2]
    scope.model.approximate(1e-4)
    is_abstract = node.op == "integral_over" and node.condition != make("in", x, REALS)
    is_abstract |= any(part.op in ("call", *OPERATORS) and x in part.free for part in body.walk())
    if x.op != "sym" or scope.model.shape(x) != (ONE, ONE):
        scope.model.approximate()
        return scope.value(make("sum_over", body, x, TRUE))
    if (key := (node.args[1:], is_abstract, x in scope.model.parameters and body)) not in scope.kept:
        low, high = map(scope.value, node.limits if node.op == "integral" else (-INFINITY, INFINITY))
        if is_abstract:
            # Each range gets a rule of its own, which knows nothing of the others, nor of derivatives.
            scope.model.first_range = scope.model.first_range or node.args[2:]
            if scope.model.first_range != node.args[2:] or not body.ops.isdisjoint(("derivative", "prime", *OPERATORS)):
                scope.model.approximate()
            low, high = (np.zeros(1), np.ones(1)) if np.isinf(high - low).any() else (low, high)
            points, weights = (
                low + (high - low) * scope.along(_GAUSS[0].tolist()),
                (high - low) * scope.along(_GAUSS[1].tolist()),
            )
        else:
            # Kinks and narrow peaks defeat the rule.
            scope.model.approximate()
            points, weights = double_exponential(145, low, high, scope.along(range(145)).shape)
        scope.kept[key] = Scope(scope.model, {x: points}, scope, body), weights
    inner, weights = scope.kept[key]
    terms = inner.value(body) * weights
    # Far out, a product of 0 and infinity stands for a term that is too small to matter.
    total = np.sum(np.where(np.isfinite(terms), terms, 0), axis=0)
    return np.where(np.isfinite(terms[len(terms) // 2]), total, math.nan)


def _at(scope: Scope, node: Node) -> Array:
    body, x, place = node.args
    return Scope(scope.model, {x: scope.value(place)}, scope, body).value(body)


def _limit(scope: Scope, node: Node) -> Array:
    """The value close to the point. There is none unless it has settled, since rounding can swamp it there."""
    body, x, place = node.args
    scope.model.approximate()
    scope.model.approximate(1e-4)

    def near(scale: int) -> Array:
        step = make("div", -1 if node.name == "-" else 1, scale)
        point = make("mul", make("sign", place), scale) if INFINITY in place.walk() else place + step
        return _at(scope, make("at", body, x, point))

    nearest = near(_FAR)
    return np.where(np.isclose(nearest, near(_FAR // 3), rtol=1e-4, atol=1e-6), nearest, np.nan)


def _derivative(scope: Scope, node: Node) -> Array:
    """A gradient has the shape of its variable, and the derivative of a vector has a row for each of its entries."""
    if len(node.args) == 1:
        return scope.value(_with_variable(node))
    body, x = node.args[:2]
    rows, columns = scope.value(x).shape[-2:]
    if rows == columns == 1:
        return _differential(scope, body, x, scope.number(1))
    directions = linear.identity(scope.numbers, rows * columns).reshape(-1, 1, 1, rows, columns)
    derivs = [_differential(scope, body, x, direction, place) for place, direction in enumerate(directions)]
    if linear.is_scalar(derivs[0]):
        return linear.assembled([derivs[i * columns : (i + 1) * columns] for i in range(rows)])
    jacobian = linear.assembled([list(row) for row in zip(*map(linear.entries, derivs), strict=True)])
    if jacobian.shape[-2] != rows or columns > 1:
        raise Unknown
    # Authors lay it out in two ways, which agree only if it is symmetric.
    return scope.only_if(linear.total(scope.numbers, scope.apply("eq", *_rounded(scope, jacobian)), "min"), jacobian)


def _rounded(scope: Scope, a: Array) -> tuple[Array, Array]:
    a = a if scope.numbers is TERMS else np.round(a, 3)
    return a, linear.transposed(a)


def _with_variable(gradient: Node) -> Node:
    """The gradient, or the Hessian, of f(x), or the value of f' at x."""
    inner = name_of(gradient.args[0])
    orders, value = (2, inner.body) if inner.op == "gradient" else (1, gradient.args[0])
    call = name_of(value)
    if call.op != "call" or len(call.args) != 2 or shape(value) != SCALAR:
        raise Unknown
    u = fresh("@u", gradient)
    body, x = call.with_args([call.args[0], block(u, shape(call.args[1]))]), block(u, shape(call.args[1]))
    for _ in range(orders):
        body = make("derivative", body, x)
    return make("at", body, u, call.args[1])


def _differential(scope: Scope, body: Node, x: Node, direction: Array, place: int = 0) -> Array:
    numbers, step = scope.numbers, sym(f"@t{scope.axes}")
    if numbers is not TERMS:
        scope.model.approximate(max(1e-5, 30 * scope.model.accuracy if "derivative" in body.ops else 0))
    if (key := ("derivative", x, place, x.free & scope.model.parameters and body)) not in scope.kept:
        steps = scope.apply("mul", scope.along([step] if numbers is TERMS else _STENCIL[0].tolist()), direction)
        if x.op == "pow" and x.args[1].value == 2:
            given = {x.args[0]: scope.apply("sqrt", scope.apply("add", scope.value(x), steps))}
        elif x.op == "entry" and is_symbol(whole := name_of(x.args[0])):
            given = {whole: scope.apply("add", scope.value(x.args[0]), scope.apply("mul", steps, unit(scope, x)))}
        elif is_symbol(name_of(x)):
            given = {name_of(x): scope.apply("add", scope.value(x), steps)}
        else:
            raise Unknown
        scope.kept[key] = inner = Scope(scope.model, given, scope, body)
        if (name := name_of(x)).op == "index":
            inner.shifts.append((name.args[0], list(map(scope.value, name.args[1:])), steps))
    inner = scope.kept[key]
    values = np.broadcast_arrays(inner.value(body), scope.along([0]))[0]
    if numbers is TERMS:
        return TERMS.derivative(values[0], step)
    return np.asarray(np.sum(values * scope.along(_STENCIL[1].tolist()), axis=0))


def _call(scope: Scope, node: Node) -> Array:
    head = node.args[0]
    if head.op != "prime" or len(node.args) != 2:
        return scope.model.lookup(scope, node, 1, 1)
    u = fresh("@u", node)
    return scope.value(make("at", make("derivative", make("call", head.args[0], u), u), u, node.args[1]))


RULES: dict[str, Callable[[Scope, Node], Array]] = {
    "member": _member,
    "call": _call,
    **dict.fromkeys(("sum", "product", "sum_over", "product_over", "exists"), _accumulated),
    "forall": _for_all,
    **dict.fromkeys(("inf", "sup", "min_over", "max_over", "argmin", "argmax"), _extremum),
    **dict.fromkeys(("integral", "integral_over"), _integral),
    "at": _at,
    "limit": _limit,
    **dict.fromkeys(("derivative", "gradient", "grad"), _derivative),
}
