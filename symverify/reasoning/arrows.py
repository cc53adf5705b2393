"""Arrows of convergence as steps. The theory of rates gets the earlier results, with foreign terms as sequences."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from symverify.budget import share
from symverify.core.parts import free_in, replaced
from symverify.core.proof import Proof, all_proved, by
from symverify.core.reasoning_rules import Combination
from symverify.elaboration.symbols import letter, stem
from symverify.elaboration.typed_problem import TypedProblem, elaborate
from symverify.elaboration.variation import INDEX
from symverify.reasoning.clauses import Clause, is_arithmetic
from symverify.reasoning.contexts import is_scalar
from symverify.reasoning.goals import EASY, Attempt, Citing, Goal, Knowledge, Solver, goal_of
from symverify.reasoning.instantiation import completions
from symverify.reasoning.monomials import atoms, closed_parts, collected, kind, original
from symverify.reasoning.patterns import Values
from symverify.reasoning.replacement import citing_of
from symverify.reasoning.written_form import written
from symverify.stats.rates.judgement import proof_alone
from symverify.syntax.tree import ZERO, Node, make, sym

_FOREIGN = frozenset({"sup", "call", "norm", "inner", "integral_over", "product_over", "unread", "opaque", "array"})
_MOST_FACTS = 10


def by_rates(goal: Goal, knowledge: Knowledge) -> Iterator[Attempt]:
    if goal.formula.op == "to" and INDEX in goal.formula.free and goal.context is knowledge.root:
        yield Attempt(EASY, partial(_proof, goal, knowledge))


def _instances(clause: Clause, goal: Goal, knowledge: Knowledge) -> Iterator[Citing]:
    """At the terms of the goal, or else as it stands."""
    form = goal.context.form()
    nearby = list(closed_parts(make("tuple", goal.formula, *knowledge.root.assumed)))
    choices: list[Values] = [{}] if not clause.variables or not clause.on else []
    for trigger in closed_parts(make("tuple", form(clause.formula.args[0]))) if clause.variables else ():
        for term in closed_parts(goal.formula) if trigger.free & clause.variables and trigger.op != "pow" else ():
            choices[:0] = islice(clause.matcher(form).match(trigger, term, {}), 1)
    for values in choices[:2]:
        for whole in islice(completions(clause, values, form, knowledge, lambda: nearby), 1):
            yield from filter(None, [citing_of(clause, frozenset(whole.items()), goal.context, False)])


def _proof(goal: Goal, knowledge: Knowledge, solve: Solver) -> Proof | None:
    form = goal.context.form()
    known: dict[Node, list[Proof]] = {}
    for clause in (*knowledge.clauses, *knowledge.lemmas):
        is_bound = is_arithmetic(clause) and len(clause.sources) == 1 and not clause.on
        if (clause.formula.op == "to" or is_bound) and len(known) < _MOST_FACTS:
            for citing in _instances(clause, goal, knowledge) if INDEX in clause.formula.free or not is_bound else ():
                known |= _stated(citing, goal, solve, knowledge)
    term = goal.formula.args[0]
    if not kind(term) and (sign := solve(goal_of(make("ge", term, 0), goal.context))) is not None:
        known[sign.statement] = [sign]
    ranges = [fact for fact in goal.context.assumed if is_scalar(fact) and INDEX not in fact.free]
    moving = TypedProblem(written(goal.formula), knowledge.hypotheses).moving_with(INDEX)
    names = _sequences((goal.formula, *known, *ranges), moving)
    values = {
        x: form(x - fact.args[0] / size)
        for fact in ranges
        if fact.op == "eq"
        for x in atoms(fact)
        if x in names and len(atoms(fact)) == 1 and (size := collected(fact.args[0], x)[0]).op == "num" and size != ZERO
    }

    def ask(facts: list[Node]) -> Proof | None:
        signs = [fact for atom in names for fact in goal.context.about(atom)]
        claim, *stated = (replaced(x, names | values) for x in (goal.formula, *facts, *signs, *ranges))
        declared = [
            make("random" if name.args else "constant", name)
            for name in names.values()
            if name.free <= free_in(claim, *stated)
        ]
        stated = [x for x in stated if x.free]
        claim, *stated = (written(x, goal.context.sorts.marks) for x in (claim, *stated, *declared))
        return share(1 / 3, lambda: proof_alone(claim, tuple(stated)))

    facts = [fact for fact in known if "to" in fact.ops]
    if (found := ask(facts)) is None and len(facts) < len(known):
        found = ask(facts := list(known))
    if found is None:
        return None
    for fact in reversed(facts):
        if (proof := ask(fewer := [other for other in facts if other != fact])) is not None:
            found, facts = proof, fewer
    restored = found.map(lambda node: replaced(node, {name: atom for atom, name in names.items()}))
    return by(Combination(), goal.formula, *(proof for fact in facts for proof in known[fact]), restored)


def _stated(citing: Citing, goal: Goal, solve: Solver, knowledge: Knowledge) -> dict[Node, list[Proof]]:
    """The instance, if its conditions hold. What holds for each tolerance that the goal does not name stays general."""
    if citing.statement.op not in ("to", "ge", "gt", "eq") or kind(citing.statement.args[0]):
        return {}
    own = set(map(original, citing.clause.variables))
    loose = [x for x in own & citing.statement.free if x not in goal.formula.free and citing.statement.op == "to"]
    if len(loose) == 1 and [c.formula for c in citing.conditions] in ([], [make("gt", loose[0], 0)]):
        return {make("forall", citing.statement, loose[0], make("gt", loose[0], 0)): [citing.proof(goal.context)]}
    proofs = all_proved(map(solve, citing.conditions))
    return {} if proofs is None else {citing.statement: [citing.proof(goal.context, *proofs)]}


def _sequences(formulas: tuple[Node, ...], moving: frozenset[Node]) -> dict[Node, Node]:
    """A name for each foreign term: a constant if nothing in it can move, and otherwise a random sequence.

    The `moving` symbols are sequences too, though they have no subscript.
    """
    names: dict[Node, Node] = {}

    def visit(node: Node, bound: frozenset[Node]) -> None:
        is_foreign = node.op in _FOREIGN or (node.op == "sum_over" and not node.ops.isdisjoint(_FOREIGN))
        is_foreign = is_foreign or (node.op == "E" and not node.ops.isdisjoint(_FOREIGN) and _is_still(node))
        is_foreign = is_foreign or node in moving or _multiplies_arrays(node)
        if not is_foreign or not bound.isdisjoint(node.free):
            for arg in node.args[node.op == "index" :]:
                visit(arg, bound.union(node.bound))
        elif node not in names:
            name = sym(f"W^{{{len(names)}}}")
            is_still = moving.isdisjoint(node.free) and _is_still(node)
            names[node] = sym(f"c^{{{len(names)}}}") if is_still else make("index", name, INDEX)

    for formula in formulas:
        visit(formula, frozenset())
    return names


def _multiplies_arrays(node: Node) -> bool:
    """The rules for rates would let the factors commute."""
    arrays = [arg for arg in node.args if "array" in arg.ops]
    return (node.op == "mul" and len(arrays) > 1) or (node.op == "pow" and bool(arrays))


def _is_still(term: Node) -> bool:
    subscripts = [i for part in term.walk() if part.op == "index" for i in part.args[1:]]
    if INDEX in term.free or any(i.free & term.free for i in subscripts):
        return False
    random = elaborate(make("E", written(term))).roles.random
    # The mean of an estimate moves with the size of the sample.
    return all(stem(x) == letter(x) for x in random) if term.op == "E" else not random
