"""How one step was read, what it assumed, and why it has its status."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symverify.core.status import Status
from symverify.notes.conventions import variables
from symverify.notes.findings import Finding
from symverify.notes.judge import examine
from symverify.notes.names import MOMENTS, is_capital
from symverify.notes.tasks import Entry, Stance, Task
from symverify.solutions.recital import proof_lines
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import Facts, Node, all_of, make


def explain(entry: Entry, seconds: float = 5) -> str:
    return "\n".join(_lines(entry, seconds))


def _lines(entry: Entry, seconds: float) -> Iterator[str]:
    step, task = entry.step, entry.task
    finding = Finding(step.status, step.message) if task is None else examine(task, seconds)
    yield f"{step.file}:{step.line}:{step.column}: {finding.status}: {finding.message}"
    yield f"  written: {' '.join(step.text.split())}"
    if entry.reading is not None:
        yield f"  read as: {plain(entry.reading)}"
    if task is not None:
        yield f"  role: {task.stance.value}"
        yield from _context(task, finding)
    verdict = finding.verdict
    if verdict is not None and verdict.proof is not None:
        yield "  proof:"
        yield from proof_lines(verdict.proof, 2)
    elif verdict is not None and verdict.status in (Status.REFUTED, Status.SUSPECT):
        yield f"  as read it fails: {verdict.reason}"
    if finding.hint:
        yield f"  {finding.hint}"
    if advice := _advice(entry, finding, seconds):
        yield f"  {advice}"


def _context(task: Task, finding: Finding) -> Iterator[str]:
    context = task.context
    groups: dict[str, Facts] = {
        "declared": context.declared,
        "from the text": context.stated + context.rewrites + context.values,
        "taken for granted": finding.conditions,
    }
    for title, facts in groups.items():
        yield from (f"  {title}: {plain(fact)}" for fact in facts)


def _advice(entry: Entry, finding: Finding, seconds: float) -> str:
    """The one directive that would settle the step."""
    task = entry.task
    comment = "% symverify: {}" if entry.step.file.endswith((".tex", ".ltx")) else "<!-- symverify: {} -->"
    if finding.status is Status.CONDITIONAL:
        return "to have it proved outright, add " + comment.format(f"assume {_formulas(finding.conditions)}")
    if finding.status in (Status.SUSPECT, Status.REFUTED) and not (task and task.required):
        return "if the step is right as it stands, put " + comment.format("ignore") + " before it"
    if finding.status not in (Status.UNDECIDED, Status.ASSUMED, Status.NUMERIC) or entry.reading is None:
        return ""
    if task is not None and (assumption := next(filter(partial(_settles, task, seconds), _assumptions(task)), None)):
        return "it is proved with " + comment.format(f"assume {latex(assumption)}")
    if task is None and finding.status is Status.UNDECIDED and entry.reading.free:
        return "to have it decided, define that term with " + comment.format("assume NAME := ...")
    if task is None or task.stance is not Stance.CHECKED:
        return "to have it decided as a claim, with the full time limit, put " + comment.format("check") + " before it"
    return ""


def _settles(task: Task, seconds: float, assumption: Node) -> bool:
    context = replace(task.context, declared=(*task.context.declared, assumption))
    return examine(replace(task, context=context), seconds).status in (Status.PROVED, Status.CONDITIONAL)


def _assumptions(task: Task) -> Iterator[Node]:
    """What the text said in passing, and what authors most often leave unsaid."""
    yield from task.context.doubts
    names = variables(task.claim)
    yield from (make("gt", x, 0) for x in names[:4])
    if len(names) > 1:
        yield all_of(make("gt", x, 0) for x in names)
    random = [x for x in names if is_capital(x)]
    if len(random) == 2 and task.claim.ops & MOMENTS:
        yield make("indep", *random)


def _formulas(facts: Facts) -> str:
    return r", \quad ".join(map(latex, facts))
