"""How one step was read, what it assumed, and why it has its status."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symverify.core.status import RAISED, VERIFIED, Status
from symverify.engine.step import Step, seen_from
from symverify.notes.judge.examine import examine
from symverify.notes.judge.findings import Finding
from symverify.notes.names import MOMENTS, is_capital, variables
from symverify.notes.tasks import Entry, Fact, Kind, Reach, Source, Stance, Task
from symverify.solutions.recital import proof_lines
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import Node, all_of, make


def explain(entry: Entry, step: Step, seconds: float = 5) -> str:
    """`step` is the entry's row as it stands in the report."""
    return "\n".join(_lines(entry, step, seconds))


def _lines(entry: Entry, step: Step, seconds: float) -> Iterator[str]:
    task = entry.task
    finding = Finding(step.status, step.message) if task is None else examine(task, seconds)
    yield f"{step.file}:{step.line}:{step.column}: {step.status}: {step.message}" + f" [{step.rule}]" * bool(step.rule)
    yield f"  written: {' '.join(step.text.split())}"
    if entry.reading is not None:
        yield f"  read as: {plain(entry.reading)}"
    if task is not None:
        yield f"  role: {task.stance.value}"
        yield from (
            f"  {_title(fact)}: {plain(fact.formula)}" for fact in task.facts if fact.direct or fact in finding.used
        )
        yield from (f"  taken for granted: {plain(condition)}" for condition in finding.conditions)
    if step.follows_from:
        yield f"  follows from: {seen_from(step.file, step.follows_from)}"
    verdict = finding.verdict
    if verdict is not None and verdict.proof is not None:
        yield "  proof:"
        yield from proof_lines(verdict.proof, 2)
    elif verdict is not None and verdict.status in RAISED:
        yield f"  as read it fails: {verdict.reason}"
    if finding.hint:
        yield f"  {finding.hint}"
    if advice := _advice(entry, finding, seconds):
        yield f"  {advice}"


def _title(fact: Fact) -> str:
    if fact.source is Source.DIRECTIVE:
        return "declared"
    if fact.kind in (Kind.LINE, Kind.QUALIFIED):
        return "another statement" if fact.kind is Kind.LINE else "said, but not used"
    return f"from {'a convention' if fact.source is Source.CONVENTION else 'the text'} ({fact.reach})"


def _advice(entry: Entry, finding: Finding, seconds: float) -> str:
    """The one directive that would settle the step."""
    task = entry.task
    comment = "% symverify: {}" if entry.step.file.endswith((".tex", ".ltx")) else "<!-- symverify: {} -->"
    if finding.status is Status.CONDITIONAL and finding.assumption:
        return "to have it proved outright, add " + comment.format(f"assume {finding.assumption}")
    if finding.status in RAISED and not (task and task.required):
        return "if the step is right as it stands, put " + comment.format("ignore") + " before it"
    if finding.status not in (Status.UNDECIDED, Status.ASSUMED, Status.NUMERIC) or entry.reading is None:
        return ""
    if assumption := missing_assumption(entry, seconds):
        return "it is proved with " + comment.format(f"assume {assumption}")
    if task is None or task.stance is not Stance.CHECKED:
        return "to have it decided as a claim, with the full time limit, put " + comment.format("check") + " before it"
    return ""


def missing_assumption(entry: Entry, seconds: float = 5) -> str:
    """The LaTeX of one hypothesis with which an undecided step is proved, or an empty string."""
    task = entry.task
    found = None if task is None else next(filter(partial(_settles, task, seconds), _assumptions(task)), None)
    return "" if found is None else latex(found)


def _settles(task: Task, seconds: float, assumption: Node) -> bool:
    assumed = Fact(assumption, Kind.HYPOTHESIS, Source.DIRECTIVE, Reach.ARGUMENT)
    return examine(replace(task, facts=(*task.facts, assumed)), seconds).status in VERIFIED


def _assumptions(task: Task) -> Iterator[Node]:
    """What the text said in passing, and what authors most often leave unsaid."""
    yield from task.formulas(Kind.QUALIFIED)
    names = variables(task.claim)
    yield from (make("gt", x, 0) for x in names[:4])
    if len(names) > 1:
        yield all_of(make("gt", x, 0) for x in names)
    random = [x for x in names if is_capital(x)]
    if len(random) == 2 and task.claim.ops & MOMENTS:
        yield make("indep", *random)
