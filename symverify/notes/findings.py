"""What was found about a step, before it is put into words."""

from dataclasses import dataclass, replace

from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.notes.attempts import Attempt, needed
from symverify.notes.tasks import Outcome, Task
from symverify.solutions.recital import proof_lines
from symverify.syntax.printer import plain
from symverify.syntax.tree import Facts, Node

_PROOF_LINES = 6


@dataclass(frozen=True, slots=True)
class Finding:
    """`used` is what the text or its directives supplied, and `conditions` is what they did not."""

    status: Status
    message: str
    verdict: Verdict | None = None
    used: Facts = ()
    conditions: Facts = ()
    hint: str = ""
    timed_out: bool = False
    rule: str = "counterexample"

    @property
    def outcome(self) -> Outcome:
        verdict, details = self.verdict, []
        decided = self.status in (Status.PROVED, Status.CONDITIONAL, Status.SUSPECT, Status.REFUTED)
        if decided and verdict is not None and verdict.proof is not None and verdict.proof.name != "evaluation":
            details += [line for _, line in zip(range(_PROOF_LINES), proof_lines(verdict.proof, 0), strict=False)]
        elif decided and verdict is not None and str(verdict.reason) not in self.message:
            details.append(str(verdict.reason))
        details += [self.hint] if self.hint else []
        details += [f"using {listed(self.used)}"] if decided and self.used else []
        rule = self.rule if self.status in (Status.DOUBTFUL, Status.SUSPECT, Status.REFUTED) else ""
        return Outcome(self.status, self.message, tuple(details), self.timed_out, rule)


def listed(formulas: Facts) -> str:
    return "; ".join(map(plain, formulas))


def unproved(task: Task, reason: str, verdict: Verdict | None = None) -> Finding:
    return Finding(*task.stance.unproved(reason), verdict)


def failure(claim: Node, verdict: Verdict) -> str:
    if verdict.undefined is not None:
        return "a term is undefined"
    if claim.op in ("eq", "approx"):
        return "the two sides differ"
    return "the inequality fails" if claim.op in ("lt", "le", "gt", "ge") else "this is false"


def verified(found: Attempt) -> Finding:
    finding = Finding(Status.PROVED, str(found.verdict.reason), found.verdict, found.question.used, needed(found))
    if finding.conditions:
        return replace(finding, status=Status.CONDITIONAL, message=f"holds if {listed(finding.conditions)}")
    return finding
