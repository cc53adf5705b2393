"""One verdict, or several about one risk, each as a problem and its answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from symverify.core.proof import Phrase, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine import questions, worker
from symverify.solutions.blocks import NEW, Block, Directive, Heading, Paragraph, Picture
from symverify.solutions.conclusions import answer, result_alone
from symverify.solutions.displays import Line, display
from symverify.solutions.illustrations import illustration
from symverify.solutions.methods.catalogue import METHODS, by_method
from symverify.solutions.methods.landscapes import Part, analysis
from symverify.solutions.narration import Narrator
from symverify.solutions.passages import passage
from symverify.solutions.problems import problem, suppositions, unknown
from symverify.solutions.sheets import led
from symverify.solutions.wording import Wording, bounded
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import Facts, Node, conjuncts, fresh, make

T = TypeVar("T")
_SECONDS = 20
_LONGEST_PART = 24


def report(parts: Sequence[tuple[str, Verdict]], exercise: bool, pictures: bool, method: str = "") -> Iterator[Block]:
    """What the parts share is stated once, at the top."""
    asked = [verdict for _, verdict in parts if verdict.claim is not None]
    written = [formula for verdict in asked for formula in (verdict.claim, *verdict.facts) if formula is not None]
    shared = tuple(fact for fact in asked[0].facts if all(fact in each.facts for each in asked)) if asked[1:] else ()
    named = _risk(asked[0], fresh("R", *written)) if asked[1:] else ()
    yield from _setting(asked[0], shared, named[0]) if named else suppositions(shared)
    told = _analysis([verdict for _, verdict in parts], named) if named and not exercise and not method else []
    narrator = Narrator()
    drawn: set[Phrase] = set()
    for place, (heading, verdict) in enumerate(parts):
        wording = Wording(written, named)
        if heading:
            yield Heading(1, say("{}", heading))
        is_open = exercise and any(each.status == Status.REFUTED for each in asked)
        posed, is_solved = told[place] if told else ([], False)
        yield from posed or problem(verdict, wording, shared, is_open)
        if exercise:
            continue
        if not is_solved:
            blocks = _by_method(verdict, method, named) or list(answer(_readable(verdict), wording, narrator))
            if place > 1 and named and verdict.value is not None and len(blocks) > _LONGEST_PART:
                blocks = list(result_alone(verdict, Wording(written, named)))
            yield from led(blocks, "Solution.") if verdict.decided else blocks
        if pictures and (figure := illustration(verdict, named)) is not None and figure.caption not in drawn:
            drawn.add(figure.caption)
            yield Picture(figure)


def worked(verdict: Verdict, given: Facts) -> Iterator[Block]:
    """The solution of an exercise that its author has posed. It holds for what is `given`."""
    wording = Wording([formula for formula in (verdict.claim, *verdict.facts) if formula is not None])
    yield Paragraph(Phrase(), NEW)
    yield from suppositions(given, silently=True)
    if blocks := _by_method(verdict, "", ()):
        yield from blocks
        return
    if verdict.claim is not None and unknown(verdict) is None and verdict.status == Status.PROVED:
        yield from (Paragraph(say("We show that")), Directive("check"), *display(Line(wording.term(verdict.claim))))
    yield from answer(_readable(verdict), wording, Narrator())


def _by_method(verdict: Verdict, method: str, named: Facts) -> list[Block] | None:
    """The solution by a textbook's method, if one applies. It is an error if the one that was asked for does not."""
    if method and method not in METHODS:
        raise InputError(f"there is no method {method!r}. The methods are: {', '.join(METHODS)}")
    if verdict.status != Status.PROVED or verdict.claim is None:
        return None
    blocks = _in_worker(by_method, verdict, method, named)
    if method and blocks is None:
        raise InputError(f"the method {method!r} gave no solution of {plain(verdict.claim)}")
    return blocks


def _analysis(verdicts: Sequence[Verdict], named: Facts) -> list[Part]:
    return _in_worker(analysis, verdicts, named, seconds=_SECONDS * len(verdicts)) or []


def _in_worker(work: Callable[..., T], *args: object, seconds: float = _SECONDS) -> T | None:
    try:
        return worker.run(work, *args, timeout=seconds)
    except worker.Overrun:
        return None


def _setting(first: Verdict, shared: Facts, definition: Node) -> Iterator[Block]:
    """The risk with its domain."""
    domain = conjuncts(first.claim.args[0].args[2]) if first.claim is not None else ()
    yield from (*suppositions(shared), Directive("assume", definition), Paragraph(say("Consider the risk")))
    yield from display(Line(Wording(()).term(definition), given=bounded(domain)))


def _risk(first: Verdict, name: Node) -> Facts:
    """The definition of the function that the first question minimizes, if it is long enough to need a name."""
    extremum = unknown(first)
    if extremum is None or extremum.op != "inf" or extremum.args[0].size < 2:
        return ()
    return (make("define", make("call", name, *extremum.bound), extremum.args[0]),)


def _readable(verdict: Verdict) -> Verdict:
    """A solver's step is done again by an argument that a person would give, where a short one is found."""
    if verdict.proof is None or all(step.kind != "solver" for step in passage(verdict.proof).walk()):
        return verdict
    readable = _in_worker(questions.readable, verdict)
    return verdict if readable is None else readable
