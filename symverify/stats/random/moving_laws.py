"""A mean with no closed form, as a sum or an integral, so that it shows how it moves with a parameter of its law."""

from symverify.core.algebra import add, canonical, mul
from symverify.core.derivative import derivative
from symverify.core.named_laws import POINT
from symverify.core.no_method import NoMethod
from symverify.stats.random.random_variables import Model
from symverify.stats.random.unknowns import Moment
from symverify.syntax.tree import COMPARISONS, Node, fresh, make, substitute

# None of these grows faster than a polynomial, nor has a pole.
_TAME = {"num", "sym", "const", "add", "mul", "neg", "pow", "abs", "sign", "min", "max", "sin", "cos", "tanh", "atan"}
_TAME |= COMPARISONS | {"erf", "piecewise", "and", "or", "floor"}


def as_integral(moment: Moment, model: Model, parameter: Node | None = None) -> Node:
    """The mean or, with a parameter, its derivative in that. Raises NoMethod.

    The derivative passes under the sign since the density is smooth in the parameter, its support is fixed, the law
    has all its moments, and the function is bounded by a polynomial.
    """
    body, variables = moment.monomial, model.variables(moment.monomial)
    x = next(iter(variables))
    law = model.law(x) if len(variables) == 1 and not moment.given and not model.given(x) and x.op == "sym" else None
    powers = [part.args[1] for part in body.walk() if part.op == "pow" and x in part.free]
    is_tame = body.ops <= _TAME and all(power.op == "num" and power.value > 0 for power in powers)
    if law is None or (density := law.formula("density")) is None or not law.has_all_moments or not is_tame:
        raise NoMethod("it is not known how {} moves with its law", make("E", body))
    if parameter is not None:
        is_kinked = "abs" in density.ops or not all(parameter not in c.free or c.op in ("gt", "lt") for c in law.valid)
        if is_kinked or any(parameter in part.free for part in (body, *law.ends)):
            raise NoMethod("it is not known how {} moves with {}", make("E", body), parameter)
        density = derivative(canonical(density), parameter)
    u = fresh("u", body, law.node)
    return make(
        "sum" if law.discrete else "integral", substitute(body, {x: u}) * substitute(density, {POINT: u}), u, *law.ends
    )


def chain_rule(body: Node, parameter: Node, moments: dict[Node, Moment], model: Model) -> Node:
    """The derivative of a polynomial in unknown moments and the parameter."""
    powers = [part.args[1] for part in body.walk() if part.op == "pow" and part.free & {parameter, *moments}]
    if not body.ops <= {"num", "sym", "add", "mul", "pow"} or not all(
        p.op == "num" and p.value in range(99) for p in powers
    ):
        raise NoMethod("the derivative of {} is not known", body)
    through = [mul(derivative(body, name), as_integral(moment, model, parameter)) for name, moment in moments.items()]
    total = add(derivative(body, parameter), *through)
    return substitute(total, {name: as_integral(moment, model) for name, moment in moments.items()})
