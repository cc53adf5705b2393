"""Arithmetic, judged at the precision with which it is printed."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine.printed import Printed, printed
from symverify.notes.names import is_closed
from symverify.numeric.balls import Undefined, Unknown, ends
from symverify.numeric.evaluate import evaluate, holds
from symverify.syntax.tree import ZERO, Node, make, num, substitute

# Below this, a whole number after `=` is meant exactly: 7/2 = 4 is a slip, and 1000/7 = 143 is rounded.
_LEAST_ROUNDED_INTEGER = 10
_TRANSCENDENTAL = frozenset({"exp", "log", "const"})


class NumericComparison(NamedTuple):
    status: Status
    message: str
    correction: str = ""


def is_decimal(node: Node) -> bool:
    return node.op == "num" and ("." in node.style or "%" in node.style)


def decimals(node: Node) -> list[Node]:
    return list(dict.fromkeys(part for part in node.walk() if is_decimal(part)))


def got_by_rounding(claim: Node) -> list[Node]:
    """The decimals that this step brings in, unless it is exact."""
    if claim.op not in ("eq", "approx") or not (
        new := [d for d in decimals(claim.args[1]) if d not in decimals(claim.args[0])]
    ):
        return []
    inexact = claim.op == "approx" or (is_closed(claim) and canonical(claim.args[0] - claim.args[1]) != ZERO)
    return new if inexact else []


def _result(claim: Node) -> tuple[Node, Printed] | None:
    """The side that is worked out, and the other one if it may be a rounded number."""
    found = [(other, shown) for other, side in (claim.args, claim.args[::-1]) if (shown := printed(side))]
    if not found:
        return None
    other, shown = max(found, key=lambda pair: pair[1].unit)
    exact = "floor" in other.ops or "ceil" in other.ops or abs(shown.value) < _LEAST_ROUNDED_INTEGER * shown.unit
    if claim.op == "eq" and shown.unit >= 1 and exact:
        return None
    while (
        claim.op == "approx"
        and shown.unit >= 1
        and shown.value % (10 * shown.unit) == 0
        and abs(shown.value) >= 100 * shown.unit
    ):
        shown = Printed(shown.value, 10 * shown.unit)
    return other, shown


def to_precision(claim: Node) -> Node | None:
    """The claim that one side rounds to the other."""
    if claim.op not in ("eq", "approx") or (result := _result(claim)) is None:
        return None
    term, (value, unit) = result
    if claim.op == "eq" and unit >= 1:
        return None
    return Node("and", (make("le", value - unit / 2, term), make("le", term, value + unit / 2)), style="chain")


def as_printed(claim: Node, rounding: Node, verdict: Verdict) -> Verdict:
    """With the values of the claim's own sides, in place of those of the bound of `to_precision` that fails."""
    low, term = rounding.args[0].args
    sides, reason = verdict.sides, verdict.reason
    if len(sides) != 2 or reason.terms[-2:] != sides:
        return verdict
    value = sides[1] if canonical(sides[0] - low) == ZERO else sides[0]
    sides = tuple(value if side == term else side for side in claim.args)
    return replace(verdict, sides=sides, reason=replace(reason, terms=reason.terms[:-2] + sides))


def _value(node: Node) -> Fraction:
    return sum(ends(evaluate(node)), Fraction(0)) / 2


def show(value: Fraction, digits: int = 6) -> str:
    return (
        f"{(Decimal(value.numerator) / value.denominator).normalize():.{digits}g}"
        if value.denominator > 1 or abs(value) > 10**15
        else str(value)
    )


def compare_numbers(claim: Node, rounded: tuple[Node, ...] = ()) -> NumericComparison | None:
    """The status of a comparison of numbers, or None if it takes more than evaluating them."""
    try:
        left, right = map(_value, claim.args)
    except Undefined:
        return NumericComparison(Status.UNDECIDED, "one side is undefined, unless by a convention such as 0 log 0 = 0")
    except Unknown:
        return None
    exact = holds(make("eq", *claim.args) if claim.op == "approx" else claim)
    if exact is None:
        return None
    if exact:
        return NumericComparison(Status.PROVED, "by arithmetic")
    sides = f"the left side is {show(left)} and the right side is {show(right)}"
    gap = abs(left - right)
    if claim.op in ("eq", "approx"):
        return _inexact(claim, left, right, rounded, sides)
    if gap <= _play(claim, decimals(claim)) and gap * 20 < abs(left):
        return NumericComparison(Status.UNDECIDED, f"this holds only up to rounding: {sides}")
    return NumericComparison(Status.REFUTED, sides)


def _inexact(claim: Node, left: Fraction, right: Fraction, rounded: tuple[Node, ...], sides: str) -> NumericComparison:
    result, gap = _result(claim), abs(left - right)
    unit = result[1].unit if result else Fraction(0)
    if claim.op == "eq" and result and abs(result[1].value) / 6 <= gap <= unit / 2 and unit < 1:
        return NumericComparison(Status.UNDECIDED, f"this holds only if it is rounded to one digit: {sides}")
    if gap <= unit / 2 or (result is None and _rounds_to(*claim.args)):
        return NumericComparison(Status.PROVED, f"to the printed precision: {sides}")
    inputs = decimals(result[0] if result else claim)
    carried = min(_play(claim, [d for d in inputs if d in rounded and _figures(d) > 1]), abs(left) / 60)
    if gap < unit / 2 + (min(carried, 2 * unit) if result else carried):
        return NumericComparison(Status.PROVED, f"to the precision of the rounded numbers in it: {sides}")
    new = [] if result else [d for d in decimals(claim.args[1]) if d not in decimals(claim.args[0])]
    measured = [d for d in inputs if d in rounded or _figures(d) >= (2 if d in new else 3)]
    if gap <= unit / 2 + _play(claim, measured) and not claim.ops & {"floor", "ceil"}:
        return NumericComparison(Status.UNDECIDED, f"this holds only if the numbers in it were rounded: {sides}")
    value = _value(result[0]) if result else left
    if result and gap < unit and (abs(result[1].value) < abs(value) or unit >= 1):
        return NumericComparison(
            Status.UNDECIDED, f"the result is cut off or rounded up, not rounded to the nearest: {sides}"
        )
    if (
        any("%" in part.style for part in claim.walk())
        and min(abs(left - 100 * right) / 100, abs(100 * left - right)) <= unit / 2
    ):
        return NumericComparison(Status.UNDECIDED, f"the percent sign is used as a unit: {sides}")
    if claim.op == "approx" and (
        result is None
        or (printed(result[0]) and gap * 100 < abs(value))
        or (result[1].value % 10 == 0 and gap * 4 <= max(abs(right), Fraction(1)))
    ):
        return NumericComparison(Status.UNDECIDED, f"no precision is given: {sides}")
    if result is None and decimals(claim) and claim.ops & _TRANSCENDENTAL and gap * 100 < abs(left):
        return NumericComparison(Status.UNDECIDED, f"this holds only up to rounding: {sides}")
    near = gap * 10 < abs(value) and (claim.op == "approx" or bool(new))
    near |= claim.op == "approx" and gap < unit
    return NumericComparison(Status.SUSPECT if near else Status.REFUTED, sides, _corrected(claim, left))


def _corrected(claim: Node, left: Fraction) -> str:
    shown = printed(claim.args[1])
    if shown is None or printed(claim.args[0]):
        return ""
    percent = any("%" in d.style for d in decimals(claim.args[1]))
    unit = shown.unit * (100 if percent else 1)
    value = left * (100 if percent else 1)
    nearest = round(value / unit) * unit
    fits = unit < 1 and abs(nearest - value) * 20 < abs(value) and (value / unit * 10).denominator > 1
    return show(nearest if fits else value, 12 if fits else 6) + "%" * percent


def _figures(number: Node) -> int:
    return len(number.style.rstrip("%").replace(".", "").lstrip("0"))


def _play(claim: Node, numbers: list[Node]) -> Fraction:
    """How far the difference of the sides moves when each of these numbers moves by half a unit."""
    difference = claim.args[0] - claim.args[1]
    try:
        moved = [substitute(difference, {d: num(d.value + shown.unit / 2)}) for d in numbers if (shown := printed(d))]
        return sum((abs(_value(each) - _value(difference)) for each in moved), Fraction(0))
    except (Undefined, Unknown):
        return Fraction(0)


def _rounds_to(exact: Node, shown: Node) -> bool:
    """Whether one term is the other with some of its parts worked out and rounded."""
    number = printed(shown)
    try:
        gap = abs(_value(exact) - _value(shown))
    except (Undefined, Unknown):
        return False
    if gap == 0 or (number is not None and number.unit < 1 and gap <= number.unit / 2 and not printed(exact)):
        return True
    alike = exact.op == shown.op and len(exact.args) == len(shown.args) > 0
    return alike and all(map(_rounds_to, exact.args, shown.args))
