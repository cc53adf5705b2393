"""One verdict, or several about one risk, each as a problem and its answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core.proof import Phrase, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine import questions, worker
from symverify.solutions.answers import answer
from symverify.solutions.blocks import NEW, Block, Directive, Heading, Paragraph, Picture
from symverify.solutions.displays import Line, display
from symverify.solutions.illustrations import illustration
from symverify.solutions.narration import Narrator
from symverify.solutions.passages import passage
from symverify.solutions.problems import problem, suppositions, unknown
from symverify.solutions.wording import Wording
from symverify.syntax.tree import Facts, Node, fresh, make

_SECONDS = 20


def report(parts: Sequence[tuple[str, Verdict]], exercise: bool, pictures: bool) -> Iterator[Block]:
    """What the parts share is stated once, at the top."""
    asked = [verdict for _, verdict in parts if verdict.claim is not None]
    written = [formula for verdict in asked for formula in (verdict.claim, *verdict.facts) if formula is not None]
    shared = tuple(fact for fact in asked[0].facts if all(fact in each.facts for each in asked)) if asked[1:] else ()
    named = _risk(asked[0], fresh("R", *written)) if asked[1:] else ()
    yield from suppositions((*shared, *named))
    narrator = Narrator()
    drawn: set[Phrase] = set()
    for heading, verdict in parts:
        wording = Wording(written, named)
        if heading:
            yield Heading(1, say("{}", heading))
        yield from problem(verdict, wording, shared, exercise and any(v.status == Status.REFUTED for v in asked))
        if exercise:
            continue
        yield from answer(_readable(verdict), wording, narrator)
        if pictures and (figure := illustration(verdict)) is not None and figure.caption not in drawn:
            drawn.add(figure.caption)
            yield Picture(figure)


def worked(verdict: Verdict, given: Facts) -> Iterator[Block]:
    """The solution of an exercise that its author has posed. It holds for what is `given`."""
    wording = Wording([formula for formula in (verdict.claim, *verdict.facts) if formula is not None])
    yield Paragraph(Phrase(), NEW)
    yield from suppositions(given, silently=True)
    if verdict.claim is not None and unknown(verdict) is None and verdict.status == Status.PROVED:
        yield from (Paragraph(say("We show that")), Directive("check"), *display(Line(wording.term(verdict.claim))))
    yield from answer(_readable(verdict), wording, Narrator(), labelled=False)


def _risk(first: Verdict, name: Node) -> Facts:
    """The definition of the function that the first question minimizes, if it is long enough to need a name."""
    extremum = unknown(first)
    if extremum is None or extremum.op != "inf" or extremum.args[0].size < 4:
        return ()
    return (make("define", make("call", name, *extremum.bound), extremum.args[0]),)


def _readable(verdict: Verdict) -> Verdict:
    """A solver's step is done again by an argument that a person would give, where a short one is found."""
    if verdict.proof is None or all(step.kind != "solver" for step in passage(verdict.proof).walk()):
        return verdict
    try:
        return worker.run(questions.readable, verdict, timeout=_SECONDS)
    except worker.Overrun:
        return verdict
