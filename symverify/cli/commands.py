"""`symverify prove`, `compute`, `analyze` and `render`"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from symverify.cli.settings import DEFAULT_TIMEOUT, cores
from symverify.core.parts import replaced, subterms
from symverify.core.status import Status
from symverify.solutions.recital import proof_lines
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.reading import read_together
from symverify.syntax.tree import Node, fresh

if TYPE_CHECKING:
    from symverify.core.verdict import Verdict
    from symverify.solutions.documents import Subject

_MOST_VARIANTS = 1000


def prove(options: Namespace) -> int:
    from symverify.api.claims import check

    _check_output(options)
    verdict = check(options.claim.strip(), _stripped(options.assume), _timeout(options)).verdict
    return _answered(verdict, options.claim, options)


def compute(options: Namespace) -> int:
    from symverify.api import statistics

    _check_output(options)
    verdict = statistics.compute(options.term.strip(), _stripped(options.assume), _timeout(options)).verdict
    return _answered(verdict, options.term, options)


def _answered(verdict: Verdict, question: str, options: Namespace) -> int:
    print(f"{verdict.status}: {plain(verdict.claim) if verdict.claim else question}")
    shown = verdict.proof if verdict.status is Status.PROVED else None
    print(*(proof_lines(shown) if shown else [f"  {verdict.reason}"]), sep="\n")
    _write(verdict, options)
    return int(verdict.status is not Status.PROVED)


def analyze(options: Namespace) -> int:
    """That a risk is not separated is an answer, and not a failure."""
    from symverify.api.risk import Risk

    _check_output(options)
    formula = options.risk.strip()
    parameters = [name.strip() for names in options.param for name in names.split(",")] or [_parameter(formula)]
    risk = Risk(formula, parameters, _stripped(options.domain), _stripped(options.assume), timeout=_timeout(options))
    results = risk.analysis(options.target and options.target.strip())
    names = _root_names([result.verdict.value for _, result in results if result.verdict.value], risk.problem.risk)
    named = partial(replaced, values=names)
    for root, name in names.items():
        print(f"Write {plain(name)} for {plain(root)[1:-1]}.")
    for title, result in results:
        value, reason = result.verdict.value, result.verdict.reason.map(named)
        print(f"{title} ({result.status}){'' if value is None else f': {plain(named(value))}'}\n  {reason}")
    options.title = options.title or "Analysis of a risk"
    _write([(title, result.verdict) for title, result in results], options)
    return 0


def _root_names(values: Sequence[Node], risk: Node) -> dict[Node, Node]:
    """A root in the constants would be spelt out many times in each answer."""
    names: dict[Node, Node] = {}
    for part in subterms(*values):
        if part.op == "zero" and part.free and part not in names:
            names[part] = fresh("r", risk, *values, *names.values())
    return names


def _parameter(formula: str) -> str:
    names = sorted(symbol.name for symbol in read_together([formula]).nodes[0].free)
    if "theta" in names or len(names) == 1:
        return "theta" if "theta" in names else names[0]
    raise InputError(f"say with --param what the risk is minimized over. Its symbols are: {', '.join(names) or 'none'}")


def render(options: Namespace) -> int:
    _check_output(options)
    if options.derivation.suffix.lower() != ".py":
        raise InputError(f"{options.derivation}: a derivation is a Python file")
    if options.variants is None:
        return _render(options, options.seed)
    if not 1 <= options.variants <= _MOST_VARIANTS:
        raise InputError(f"--variants is a number from 1 to {_MOST_VARIANTS}")
    first, output = 1 if options.seed is None else options.seed, options.output
    statuses = []
    for seed in range(first, first + options.variants):
        options.output = output.with_stem(f"{output.stem}-{seed}")
        statuses.append(_render(options, seed))
    return max(statuses)


def _render(options: Namespace, seed: int | None) -> int:
    from symverify.api.derivation_files import load
    from symverify.cli.formats.text import text
    from symverify.cli.report import Report
    from symverify.engine.verify import steps, verified

    derivation = verified(load(options.derivation, seed), _timeout(options), cores())
    report = Report([str(options.derivation)], steps(derivation), [])
    print(text(report) + report.totals)
    if report.failures:
        print(f"{options.output} was not written")
    else:
        _write(derivation, options)
    return report.exit_status


def _stripped(formulas: Sequence[str]) -> list[str]:
    return [formula.strip() for formula in formulas]


def _timeout(options: Namespace) -> float:
    return float(options.timeout or DEFAULT_TIMEOUT)


def _check_output(options: Namespace) -> None:
    """Before the work, so that none is lost."""
    if options.output is not None:
        from symverify.solutions.documents import FORMS

        if options.output.suffix.lower() not in FORMS:
            raise InputError(f"{options.output}: the ending must be one of {', '.join(FORMS)}")


def _write(subject: Subject, options: Namespace) -> None:
    if options.output is not None:
        from symverify.solutions.documents import write

        forms = {name: getattr(options, name) for name in ("title", "exercise", "fragment", "templates")}
        write(subject, options.output, **forms, method=getattr(options, "method", ""))
        print(f"wrote {options.output}")
