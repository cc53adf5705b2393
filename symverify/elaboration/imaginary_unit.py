"""A bare i, which is an ordinary symbol here and the imaginary unit to many readers."""

from symverify.core.parts import ARITHMETIC, free_in
from symverify.core.proof import Phrase, say
from symverify.syntax.tree import COMPARISONS, EULER, Facts, Node, sym

_UNITS = tuple(map(sym, ("i", "I", r"\mathrm{i}", "imath")))
_ENGINEERS = sym("j")
_SAMPLES = 8


def complex_reading(claim: Node, facts: Facts, *, refuted: bool) -> Phrase | None:
    """Why the claim may fail, or if it is `refuted` may hold, for one who reads it so."""
    if (i := _bare_unit(claim, facts, (*_UNITS, _ENGINEERS) if refuted else _UNITS)) is None:
        return None
    seems = _seems_true(claim, facts, i)
    if not refuted:
        differs = seems is False and _seems_true(claim, facts)
    elif seems is None:
        # Where it cannot be evaluated, as in E exp(itX), the sign of that reading is an i in an exponent of e.
        powers = (part for part in claim.walk() if part.op == "exp" or (part.op == "pow" and part.args[0] == EULER))
        differs = claim.op == "eq" and any(i in power.args[-1].free for power in powers)
    else:
        differs = seems
    template = "the answer depends on whether {} is the imaginary unit, which is not covered; if it is real, say so"
    return say(template, i) if differs else None


def _bare_unit(claim: Node, facts: Facts, units: Facts) -> Node | None:
    """An i that is no subscript or limit, and of which nothing is said."""
    if claim.free.isdisjoint(units):
        return None
    counting = [arg for part in claim.walk() if part.op in ("index", "sum", "product") for arg in part.args[1:]]
    bare = claim.free - free_in(*facts, *counting)
    return next((i for i in units if i in bare), None)


def _seems_true(claim: Node, facts: Facts, unit: Node | None = None) -> bool | None:
    """At a few points, with this symbol as the imaginary unit. None if that cannot be told."""
    if not claim.ops <= ARITHMETIC | COMPARISONS | {"and"}:
        return None
    from symverify.numeric.complexes import seems_to_hold
    from symverify.numeric.floats import compile_float
    from symverify.prover.counterexample_search import samples

    found = set()
    for point in samples(facts, [claim], _SAMPLES):
        values = {x: complex(compile_float(value, ())(())) for x, value in point.items()}
        found.add(seems_to_hold(claim, values | ({unit: 1j} if unit else {})))
    return False if False in found else True if True in found else None
