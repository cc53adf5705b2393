"""Laws that an argument derives: one is recognised by the kernel of its density, and then gives moments."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from symverify.elaboration.running_subscripts import listed
from symverify.elaboration.symbols import entry, stem
from symverify.notes.densities.density_notation import density_at, density_of, slot
from symverify.notes.judge.rewritings import relation_of
from symverify.notes.names import MOMENTS, head
from symverify.notes.tasks import Fact, Kind, Task
from symverify.syntax.tree import Facts, Node, fresh, make, ordered, substitute, sym


class Reduction(NamedTuple):
    """The step follows from these `facts` if this `task` holds, and if the `proviso` does."""

    task: Task
    facts: tuple[Fact, ...]
    proviso: str = ""


def reductions(task: Task) -> Iterator[Reduction]:
    lines = [fact for fact in task.facts if fact.kind is Kind.LINE]
    if task.claim.op == "sim" and task.claim.args[1].op == "law":
        yield from filter(None, (_by_kernel(task, line) for line in lines))
    elif task.claim.op == "propto" and len(task.wording.variables) == 1:
        yield from filter(None, [_by_bayes(task, task.wording.variables[0])])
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
    if (kernel := _kernel(law, point, point)) is None or point in law.free:
        return None
    facts = tuple(replace(fact, direct=True) for fact in task.facts if fact.kind is not Kind.LINE)
    claim, wording = make("propto", relation.args[1], kernel), replace(task.wording, variables=(point,))
    reduced = replace(task, claim=claim, facts=facts, wording=wording, before=None, after=None)
    return Reduction(reduced, (line,), "that density has the support of this law")


def _by_bayes(task: Task, x: Node) -> Reduction | None:
    """With the prior and the likelihood that the text states, for each density of the parameter x or given it."""
    laws = [f for f in task.facts if f.formula.op == "sim" and f.kind in (Kind.HYPOTHESIS, Kind.NATURE)]
    priors = [fact for fact in laws if fact.formula.args[0] == x]
    models = [fact for fact in laws if x in fact.formula.args[1].free and _parts(fact.formula.args[0])[1] in ((), (x,))]
    if len({fact.formula for fact in priors}) > 1 or len({fact.formula for fact in models}) != 1:
        return None
    model = models[0].formula
    prior = _kernel(priors[0].formula.args[1], x, x) if priors else make("call", sym("p"), x)
    data = _parts(model.args[0])[0]
    families, ends = listed(data)
    is_sample = len(families) == 1 and len(ends) == 2 and model.name == "iid"
    if prior is None or not (is_sample or data.op == "sym"):
        return None
    i = fresh("i", model)
    point = entry(families[0], i) if is_sample else data
    if (single := _kernel(model.args[1], point, x)) is None:
        return None
    likelihood = make("product", single, i, *ends) if is_sample else single
    wholes = [slot(data), *(slot(y) for y in ordered(task.claim.free) if stem(y) == stem(point))]

    def meant(part: Node) -> Node:
        density = density_of(part) if part.op == "call" else None
        if density is None or density.law not in ("p", "f", "pi") or density.parameters or len(density.subjects) != 1:
            return part.map(meant)
        (subject,), given = density.subjects, density.conditions
        if subject == slot(x):
            return prior if not given else prior * likelihood if len(given) == 1 and given[0] in wholes else part
        if given == (slot(x),) and subject in wholes:
            return likelihood
        is_member = is_sample and given == (slot(x),) and subject.key == slot(point).key and len(subject.args) == 2
        return substitute(single, {point: subject.args[-1]}) if is_member else part

    # Factors that are free of x were left out of the kernels, so each side must be a product of them.
    if (claim := task.claim.map(meant)) == task.claim or not all(map(_is_product, task.claim.args)):
        return None
    facts = tuple(fact for fact in task.facts if fact.kind is not Kind.LINE and fact.formula.op != "sim")
    reduced = replace(task, claim=claim, facts=facts, before=None, after=None)
    return Reduction(reduced, (*priors[:1], models[0]), "the laws that are stated are the prior and the likelihood")


def _is_product(term: Node) -> bool:
    factors = term.args if term.op in ("mul", "div") else term.args[:1] if term.op == "product" else ()
    return all(map(_is_product, factors)) if factors else term.op == "call" or "call" not in term.ops


def _kernel(law: Node, point: Node, x: Node) -> Node | None:
    """The density at a point, up to a factor that is free of x."""
    if law.op != "law" or not law.args:
        return None
    return density_at(law, point) or (None if x in law.args[-1].free else _normal_kernel(law, point))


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
    return Reduction(replace(task, claim=substitute(task.claim, plain), facts=(*facts, law)), (line,))
