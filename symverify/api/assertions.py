"""Claims in users' own tests."""

from symverify.api.claims import check
from symverify.api.result import Result
from symverify.core.status import Status
from symverify.syntax.printer import plain


def assert_proved(claim: object, assuming: object = (), timeout: float = 5) -> Result:
    """Fail, with the counterexample if there is one, unless the claim is proved. The arguments are those of `check`."""
    __tracebackhide__ = True
    return _expect(Status.PROVED, check(claim, assuming, timeout))


def assert_refuted(claim: object, assuming: object = (), timeout: float = 5) -> Result:
    """Fail unless the claim has a counterexample."""
    __tracebackhide__ = True
    return _expect(Status.REFUTED, check(claim, assuming, timeout))


def _expect(status: Status, result: Result) -> Result:
    __tracebackhide__ = True
    if result.status is not status:
        claim, facts = result.verdict.claim, result.verdict.facts
        assuming = f", assuming {', '.join(map(plain, facts))}" if facts else ""
        subject = "the claim" if claim is None else plain(claim)
        raise AssertionError(f"{result.status}, and not {status}: {subject}{assuming}\n  {result.message}")
    return result
