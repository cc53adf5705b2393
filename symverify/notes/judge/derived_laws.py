"""Laws that an argument derives: one is recognised by the kernel of its density, and then gives moments."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from symverify.notes.densities.density_notation import density_at, density_of, slot
from symverify.notes.judge.rewritings import relation_of
from symverify.notes.names import MOMENTS, head
from symverify.notes.tasks import Fact, Kind, Task
from symverify.syntax.tree import Facts, Node, make, substitute


class Reduction(NamedTuple):
    """The step follows from the `line` if this `task` holds, and if the `proviso` does."""

    task: Task
    line: Fact
    proviso: str = ""


def reductions(task: Task) -> Iterator[Reduction]:
    lines = [fact for fact in task.facts if fact.kind is Kind.LINE]
    if task.claim.op == "sim" and task.claim.args[1].op == "law":
        yield from filter(None, (_by_kernel(task, line) for line in lines))
    elif not task.claim.ops.isdisjoint(MOMENTS):
        yield from filter(None, (_by_law(task, line) for line in lines if line.formula.op == "sim"))


def _parts(subject: Node) -> tuple[Node, Facts]:
    return (subject.args[0], subject.args[1:]) if subject.op == "given" else (subject, ())


def _by_kernel(task: Task, line: Fact) -> Reduction | None:
    (x, given), relation = _parts(task.claim.args[0]), relation_of(line.formula)
    density = density_of(relation.args[0]) if relation.op in ("eq", "propto") else None
    is_plain = line.formula == relation or (line.formula.op == "forall" and not line.formula.args[2].args)
    if density is None or not is_plain or len(density.subjects) != 1 or density.parameters:
        return None
    (subject,), law = density.subjects, task.claim.args[1]
    is_same = subject.key == slot(x).key and subject.args[:-1] == slot(x).args[:-1]
    if not is_same or set(density.conditions) != set(map(slot, given)) or (point := subject.args[-1]).op != "sym":
        return None
    if (kernel := density_at(law, point) or _normal_kernel(law, point)) is None or point in law.free:
        return None
    facts = tuple(replace(fact, direct=True) for fact in task.facts if fact.kind is not Kind.LINE)
    claim, wording = make("propto", relation.args[1], kernel), replace(task.wording, variables=(point,))
    reduced = replace(task, claim=claim, facts=facts, wording=wording, before=None, after=None)
    return Reduction(reduced, line, "that density has the support of this law")


def _normal_kernel(law: Node, x: Node) -> Node | None:
    if law.name != "Normal" or len(law.args) != 2:
        return None
    gap = x - law.args[0]
    return make("exp", -make("mul", make("transpose", gap), law.args[1] ** -1, gap) / 2)


def _by_law(task: Task, line: Fact) -> Reduction | None:
    """The variable is known by this law alone, and all its moments are taken given the same things."""
    x, given = _parts(line.formula.args[0])
    means = [part for part in task.claim.walk() if part.op in MOMENTS and x in part.walk()]
    if x.op not in ("sym", "index") or not means or any(_parts(mean.args[-1])[1] != given for mean in means):
        return None
    others = (fact for fact in task.facts if fact.kind is not Kind.LINE)
    facts = [replace(f, direct=True) for f in others if not f.formula.args or head(x) not in f.formula.args[0].free]
    plain = {mean: mean.with_args([*mean.args[:-1], _parts(mean.args[-1])[0]]) for mean in means}
    if given and any(not mean.free <= x.free for mean in plain.values()):
        return None
    law = replace(line, formula=line.formula.with_args([x, line.formula.args[1]]), kind=Kind.HYPOTHESIS)
    # What is given is held fixed.
    facts = [fact for fact in facts if not given or fact.formula.op not in ("sim", "iid", "indep", "random")]
    return Reduction(replace(task, claim=substitute(task.claim, plain), facts=(*facts, law)), line)
