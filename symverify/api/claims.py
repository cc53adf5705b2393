"""Deciding one claim."""

from collections.abc import Iterable
from dataclasses import replace

from symverify.api.result import Result
from symverify.engine import worker
from symverify.engine.questions import decide_alike
from symverify.syntax.errors import InputError
from symverify.syntax.reading import other_readings, read_together
from symverify.syntax.tree import FALSE, TRUE, is_formula


def listed(items: object) -> list[object]:
    """One formula may stand for a list of one."""
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def check(claim: object, assuming: object = (), timeout: float = 5) -> Result:
    """Prove or refute a claim for all real values that the assumptions allow, within `timeout` seconds.

    Each formula is a SymPy relation, LaTeX, or plain notation such as "log(1 + x) <= x".
    """
    items = [claim, *listed(assuming)]
    (statement, *assumptions), declared, symbols = read_together(items)
    if statement in (TRUE, FALSE) and not isinstance(claim, str):
        raise InputError(
            f"the claim had become {claim} before symverify saw it, and SymPy can be wrong about that: "
            "pass it as a string, or build it with evaluate=False, as in sympy.Eq(a, b, evaluate=False)"
        )
    for item, assumption in zip(items[1:], assumptions, strict=True):
        if not is_formula(assumption):
            raise InputError(f"the assumption {item} needs a relation sign, such as > or in")
    facts = (*declared, *assumptions)
    others = tuple((text, other, (*declared, *rest)) for text, (other, *rest) in other_readings(items))
    verdict = worker.ask(decide_alike, statement, facts, others, timeout=timeout)
    return Result(replace(verdict, claim=statement, facts=facts), symbols)
