"""Words beside a step that make it right, though its two sides differ: a unit, a rounding, an approximation."""

import math
import operator
import re
from collections.abc import Callable
from functools import partial

from symverify.engine.printed import printed
from symverify.notes.names import CHANCE
from symverify.notes.rounding import decimals
from symverify.notes.tasks import Task
from symverify.numeric.floats import approximate
from symverify.syntax.tree import ZERO, Node, make, sym

_BYTES = tuple(bits * base**k for bits in (1, 8) for base in (1000, 1024) for k in range(5))
_TIMES = (7, 12, 24, 52, 60, 365, 1000, 1440, 3600, 86400)
# The factors by which a number in each unit may differ from what was worked out.
_UNITS: dict[str, tuple[float, ...]] = {
    r"%|per ?cent\w*|pct|cents?": (100,),
    r"‰|per mille|thousand|k": (1e3,),
    r"million|mn|ppm": (1e6,),
    r"billion|bn|b": (1e9,),
    r"trillion": (1e12,),
    r"basis points?|bps?": (100, 1e4),
    r"[kmgt]i?b|(?:kilo|mega|giga|tera)?(?:byte|bit)s?": _BYTES,
    r"(?:milli)?seconds?|m?s|secs?|minutes?|mins?|hours?|h|hrs?|days?|weeks?|months?|years?": _TIMES,
    r"°|degrees?(?! of)|radians?": (180 / math.pi,),
    r"[kcm]?m|[km]?g|m?l|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))s?": (10, 100, 1e3, 1e6),
}
_AFTER = {unit: re.compile(rf"[ ,(-]*(?:in )?(?:{unit})(?![a-z])") for unit in _UNITS}
_PERCENT = next(iter(_UNITS))
_IN_PERCENT = re.compile(r"\bin (?:per ?cent|%)|\bpercentage")
_ABSURD = re.compile(r"contradict|\babsurd|\bimpossible|\bnonsense|\bwould (?:get|have|give|mean|imply|follow|yield)")
_VERDICT = re.compile(r"(?:\w+ ){0,4}(?:contradiction|absurd|impossible)\b")
_WORDS = {
    "whole": re.compile(
        r"\bround(?:ed|ing|s?(?: it| this)? (?:up|down|to))\b|integer (?:division|part)|nearest (?:integer|whole)"
        r"|\bfloor|ceiling"
    ),
    "method": re.compile(
        r"approximation|central limit|\bclt\b|empirical rule|68.95|simulations?\b|monte carlo|stirling|trapezoid"
        r"|simpson's rule|midpoint rule|delta method"
    ),
    "unrounded": re.compile(r"unrounded|before rounding"),
    "sign at zero": re.compile(r"si?gn\}?\(0\)"),
    "correlated": re.compile(r"\bcorrelat"),
    "degrees": re.compile(r"\bdegrees\b(?! of)"),
    "modular": re.compile(r"\bmod(?:ulo|ular)?\b|\bboolean|\bxor\b|\bin binary|finite field|\bgf\(|\{[fz]\}_\{?\d"),
}
_ORDERS: dict[str, Callable[[float, float], bool]] = {op: getattr(operator, op) for op in ("lt", "le", "gt", "ge")}
_APPROXIMATED = CHANCE | {"integral", "factorial"}
_CONSTANTS = frozenset({sym("c"), sym("C")})
_CORRELATIONS = frozenset({sym("rho"), sym("r")})
_ANGLES = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan"})
_REFERENCES = re.compile(r"\(\d+(?:\.\d+)?\) ?= ?\(\d+(?:\.\d+)?\)")


def allowances(sentence: str, after: str, following: str) -> tuple[str, ...]:
    """What a sentence allows for. `after` is the part of it that follows the step."""
    found = [unit for unit, pattern in _AFTER.items() if pattern.match(after)]
    found += [_PERCENT] if _IN_PERCENT.search(sentence) else []
    found += ["absurd"] if _ABSURD.search(sentence) or _VERDICT.match(following) else []
    return (*found, *(kind for kind, pattern in _WORDS.items() if pattern.search(sentence)))


def meant_otherwise(task: Task) -> str:
    """Why any failing step may be what the author means, or an empty string."""
    claim, said, stated = task.claim, task.allowances, task.context.stated
    if "unrounded" in said and decimals(claim):
        return "the text says that it was worked out from unrounded numbers"
    if "method" in said and sum(not side.ops.isdisjoint(_APPROXIMATED) for side in claim.args) == 1:
        return "the text names a method of approximation"
    ends = [side.args[-1] if side.op == "add" else None for side in claim.args]
    if ("absorbing" in task.customs and claim.free & _CONSTANTS) or ends == [sym("C")] * 2:
        return "its constant may change from one place to the next"
    if "sign" in claim.ops and ("sign at zero" in said or make("sign", ZERO) in claim.args):
        return "the sign of 0 is a convention"
    is_sample = any(fact.op == "iid" or fact.name == "iid" for fact in stated)
    if (
        "correlated" in said
        and is_sample
        and claim.ops & CHANCE
        and claim.free.difference(*(f.free for f in stated)) & _CORRELATIONS
    ):
        return "the text speaks of correlated variables here"
    meanings = {fact.args[0]: fact.args[1] for fact in stated if fact.op == "define"}
    call = claim.args[0]
    for left in (left for left in meanings if call.op == left.op == "call" and left.args[0] == call.args[0]):
        old, new = left.args[1], call.args[1]
        if len(old.name) > 1 and new != old and (new == old**2 or meanings.get(new, ZERO).free == {old}):
            return "the function may be meant in a new parametrisation"
    return ""


def allowed(task: Task, claim: Node) -> str:
    """Why this false comparison of numbers may be what the author means, or an empty string."""
    said = task.allowances
    if "absurd" in said and not task.claim.free and task.claim.ops <= {task.claim.op, "num", "neg"}:
        return "the text presents it as a contradiction"
    if _REFERENCES.fullmatch(task.wording.text):
        return "these seem to be the numbers of equations"
    if "degrees" in said and claim.ops & _ANGLES:
        return "its angles may be in degrees"
    if "modular" in said and all(part.value.denominator == 1 for part in claim.walk()):
        return "it may be meant in another arithmetic than that of the real numbers"
    left, right = map(approximate, claim.args)
    is_equation = claim.op in ("eq", "approx")
    if "whole" in said and is_equation and right % 1 == 0 and abs(left - right) < 1:
        return "the text says that the result is rounded"
    shown = printed(claim.args[1])
    play = float(shown.unit) / 2 if shown else 0
    factors = (factor for unit in said for factor in _UNITS.get(unit, ()) if factor != 1)
    converted = (value for factor in factors for value in (left * factor, left / factor))
    holds = _ORDERS.get(claim.op, partial(math.isclose, abs_tol=min(play, abs(right) / 10)))
    if any(holds(value, right) for value in converted):
        return "it holds if only the result is in the unit that the text gives"
    return ""
