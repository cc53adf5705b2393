"""What was found about a step, before it is put into words."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import islice

from symverify.core.rules import Evaluation, PrintedNumbers
from symverify.core.status import RAISED, VERIFIED, Status
from symverify.core.verdict import Verdict
from symverify.engine.printed import printed
from symverify.notes.judge.edits import Edit
from symverify.notes.judge.readings import TWIN
from symverify.notes.respelling import Respelling, respelling
from symverify.notes.tasks import Fact, Kind, Outcome, Task
from symverify.solutions.recital import proof_lines
from symverify.syntax.errors import InputError
from symverify.syntax.latex import Notation, parse
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import Facts, conjuncts, is_formula

_PROOF_LINES = 6
_NUMBER_HINT = re.compile(r"did you mean (-?[\d.]+%?)\?")


@dataclass(frozen=True, slots=True)
class Finding:
    """`used` is what the text or its directives supplied, and `conditions` is what a proof took for granted."""

    status: Status
    message: str
    verdict: Verdict | None = None
    used: tuple[Fact, ...] = ()
    conditions: Facts = ()
    hint: str = ""
    rule: str = ""
    timed_out: bool = False
    restates: Fact | None = None
    repair: Edit | None = None

    def outcome(self, task: Task) -> Outcome:
        verdict, details = self.verdict, list[str]()
        is_decided = self.status in VERIFIED | RAISED
        proof = verdict.proof if is_decided and verdict is not None else None
        if proof is not None and not isinstance(proof.rule, Evaluation | PrintedNumbers):
            details += islice(proof_lines(proof, 0), _PROOF_LINES)
        elif is_decided and verdict is not None and str(verdict.reason) not in self.message:
            details.append(str(verdict.reason))
        details += [self.hint] if self.hint else []
        stated = tuple(f.formula for f in self.used if f.kind is not Kind.LINE and f.formula not in self.conditions)
        details += [f"using {listed(stated)}"] if is_decided and stated else []
        details = [line.replace(TWIN, "'") for line in details]
        used = tuple(i for i, fact in enumerate(task.facts) if is_decided and fact in self.used)
        restates = None if self.restates is None else task.facts.index(self.restates)
        outcome = Outcome(self.status, self.message, tuple(details), self.timed_out, self.rule, used, restates)
        return replace(outcome, assume=self.assumption, repair=self._respelt(task))

    def _respelt(self, task: Task) -> Respelling | None:
        claim, wording = task.claim, task.wording
        if self.repair is not None:
            mended = self.repair.claim
        elif (number := _NUMBER_HINT.fullmatch(self.hint)) and printed(claim.args[1]):
            mended = claim.with_args([claim.args[0], parse(number[1].replace("%", r"\%"))])
        else:
            return None
        notation = Notation(frozenset(wording.functions), frozenset(wording.values))
        return respelling(wording.text, claim, mended, notation)

    @property
    def assumption(self) -> str:
        """What an `assume` directive would have to say for the proof to need no conditions, if it can say them all."""
        text = r", \quad ".join(map(latex, self.conditions))
        try:
            return text if text and all(map(is_formula, conjuncts(parse(text)))) else ""
        except InputError:
            return ""


def listed(formulas: Facts) -> str:
    return "; ".join(map(plain, formulas))


def unproved(task: Task, reason: str, verdict: Verdict | None = None) -> Finding:
    return Finding(*task.stance.unproved(reason), verdict)
