"""Whether a claim follows from hypotheses, earlier results and the library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from symverify.budget import share, with_allowance
from symverify.core import rules
from symverify.core.logic import involves_infinity
from symverify.core.parts import ARITHMETIC, INDEX_LETTERS, bound_in, counting, in_range, made_weak, subterms
from symverify.core.proof import Proof, by
from symverify.core.reasoning_rules import EarlierResult, Hypothesis, Lemma, Presumption
from symverify.core.status import Status
from symverify.core.verdict import Decider, Verdict, conditional, proved, undecided
from symverify.elaboration.named_events import is_event
from symverify.elaboration.running_subscripts import listed, one_by_one, quantified
from symverify.elaboration.symbols import OPERATORS, family
from symverify.elaboration.typed_problem import elaborate
from symverify.elaboration.variation import INDEX
from symverify.prover import smt
from symverify.reasoning import library
from symverify.reasoning.clauses import Clause, clauses, is_arithmetic
from symverify.reasoning.contexts import Context, is_range, is_scalar
from symverify.reasoning.definedness import Need, needs
from symverify.reasoning.goals import Goal, Knowledge, goal_of
from symverify.reasoning.monomials import UNCONDITIONAL, atoms, closed_parts
from symverify.reasoning.proof_search import Search
from symverify.reasoning.relevance import useful
from symverify.reasoning.typed_step import Sorts, readings_of, spelt_out
from symverify.reasoning.written_form import with_letters, written
from symverify.syntax.tree import TRUE, Facts, Node, all_of, conjuncts, make, substitute

_SECONDS_TO_FINISH = 0.06
NO_PROOF = "it does not follow from the hypotheses, the earlier results and the lemmas by the methods known"


def prove(claim: Node, hypotheses: Facts, premises: Facts, decide: Decider) -> Verdict:
    """Proved or undecided. The definitions are already put in, and `decide` settles what one theory can.

    The proof cites each hypothesis and premise by its position. One that narrows a symbol may be used unseen.
    A verdict that is undecided only for want of what is `undefined` has the proof that would then stand.
    """
    if any(fact.op == "eq" and involves_infinity(fact) for fact in hypotheses):
        return undecided("a term is said to be infinite")
    if (kept := useful(claim, hypotheses, premises)) is None:
        return undecided(NO_PROOF)
    premises = tuple(
        premise if position in kept or _is_tie(premise, claim) else TRUE for position, premise in enumerate(premises)
    )
    verdict = undecided("the shapes of its terms do not fit")
    proofs, lacking = [], list[Node]()
    for sorts in readings_of(claim, hypotheses, tuple(premise for premise in premises if premise != TRUE)):
        verdict = _Step(claim, hypotheses, premises, sorts, decide).verdict()
        if verdict.proof is None:
            return verdict
        proofs.append(verdict.proof)
        lacking += conjuncts(verdict.undefined or TRUE)
    if lacking:
        verdict = conditional("it holds provided that {}", all_of(dict.fromkeys(lacking)))
        return replace(verdict, proof=proofs[0].provided(*proofs[1:]))
    return proved(proofs[0].provided(*proofs[1:])) if proofs else verdict


def _is_tie(premise: Node, claim: Node) -> bool:
    """A line that is of no use may still show that a symbol moves with a variable."""
    return premise.op == "eq" and premise.args[0] in claim.free and not premise.free.isdisjoint(bound_in(claim))


def cited(proof: Proof, kind: type[Hypothesis | EarlierResult]) -> tuple[int, ...]:
    """The positions of the hypotheses, or of the premises, that a proof cites."""
    return tuple(sorted({step.rule.position for step in proof.walk() if isinstance(step.rule, kind)}))


class _Step:
    def __init__(self, claim: Node, hypotheses: Facts, premises: Facts, sorts: Sorts, decide: Decider) -> None:
        self.claim, self.hypotheses, self.premises, self.sorts, self.decide = claim, hypotheses, premises, sorts, decide

    def verdict(self) -> Verdict:
        claim = self.sorts.typed(self.claim, is_fact=False)
        if claim is None:
            return undecided("the shapes of its terms do not fit")
        knowledge = self._knowledge(claim)
        search, goal = Search(knowledge), goal_of(claim, knowledge.root)
        proof = share(1 / 3, lambda: _from_the_text(goal, knowledge)) or search.prove(goal)
        if proof is None:
            return undecided(NO_PROOF)
        return with_allowance(_SECONDS_TO_FINISH, lambda: self._finished(claim, proof, search))

    def _finished(self, claim: Node, proof: Proof, search: Search) -> Verdict:
        """A proof stands if the step has one meaning, what it cites can hold, and its terms are defined."""
        knowledge = search.knowledge
        used = [self.premises[i] for i in cited(proof, EarlierResult)]
        ties = [fact for fact in self.premises if _is_tie(fact, self.claim)]
        if (
            doubt := elaborate(
                spelt_out(all_of([self.claim, *used]), self.sorts.marks), (*self.hypotheses, *used, *ties)
            ).doubt
        ) is not None:
            return Verdict(Status.UNDECIDED, doubt)
        if not _can_hold(proof, knowledge.root, len(used)):
            return undecided("the hypotheses and the earlier results that would give it contradict each other")
        lacking, conditions = [], []
        # A claim takes its own terms to be finite, unless that is what it claims.
        own = () if involves_infinity(claim) else (claim,)
        for step in proof.walk():
            if isinstance(step.rule, Presumption) and not self._is_told(step.statement.args[0], proof, knowledge, *own):
                lacking.append(written(step.statement, self.sorts.marks))
        for need in needs(claim, knowledge.root):
            if need.term is None and (
                found := share(1 / 2, partial(search.prove, goal_of(need.formula, need.context), 2))
            ):
                conditions += [found] if cited(found, EarlierResult) or cited(found, Hypothesis) else []
            elif need.term is None or not self._is_finite(need, proof, knowledge):
                lacking.append(written(need.stated, self.sorts.marks))
        adapted = [make("property", *pair, name="adapted") for pair in self.sorts.adapted]
        lacking += [fact for fact in adapted if fact not in self.hypotheses]
        verdict = proved(by(rules.Rearrangement(), self.claim, self._readable(proof.provided(*conditions))))
        return replace(verdict, undefined=all_of(lacking) if lacking else None)

    def _stated(self) -> Iterator[Clause]:
        origins = {part: i for i, fact in enumerate(self.hypotheses) for part in (*one_by_one(fact), fact)}
        for fact in quantified(self.claim, self.hypotheses, strict=False):
            position = origins[fact] if fact in origins else origins[fact.args[0]]
            typed = self.sorts.typed(self.sorts.at_its_laws(fact if fact in origins else self._over_its_list(fact)))
            if typed is not None:
                yield from clauses(typed, self.sorts, (Hypothesis(position),), self.sorts.random_variables(fact))

    def _over_its_list(self, general: Node) -> Node:
        """What is said of X_i beside X_1, ..., X_n is said of those. What is said of R_n is said of one n."""
        fact, _, condition = general.args
        if not INDEX_LETTERS.issuperset(general.bound):
            return fact
        lists = [listed(part) for part in subterms(*self.hypotheses) if part.op == "tuple"]
        members = [x for x in fact.walk() if x.op == "index" and x.args[-1] in general.bound]
        ranges = [
            in_range(x.args[-1], ends[0], ends[-1])[: 1 + len(ends)]
            for x in members
            for keys, ends in lists
            if family(x) in keys
        ]
        return general.with_args(
            [fact, general.args[1], all_of([condition, *(part for own in ranges[:2] for part in own)])]
        )

    def _with_averages(self, stated: Iterable[Clause]) -> Iterator[Clause]:
        """What holds of conditional means holds of their means."""
        for clause in stated:
            yield clause
            scopes = [x for x in clause.formula.walk() if x.op == "scope" and x.args]
            if is_arithmetic(clause) and scopes and not any(x.name or any(map(is_event, x.args)) for x in scopes):
                sides = [make("E", x, UNCONDITIONAL) if self.sorts.is_random(x) else x for x in clause.formula.args]
                yield replace(clause, formula=made_weak(clause.formula.with_args(sides)))

    def _knowledge(self, claim: Node) -> Knowledge:
        stated = list(self._with_averages(self._stated()))
        ground = [
            c.formula for c in stated if not c.variables and not c.conditions and not involves_infinity(c.formula)
        ]
        ground += counting(INDEX) if claim.op == "to" else ()
        root = Context(self.sorts)
        # The plain hypotheses come first, since the normal form of the others depends on signs.
        for is_plain in (True, False):
            own = [fact for fact in ground if all(x.ops <= ARITHMETIC for x in fact.args) == is_plain]
            root = Context(self.sorts, root, conjuncts(*map(root.form(), own)))
            root.general = tuple(clause for clause in stated if clause.variables)
        root = root.with_means([c for c in stated if c.formula.op == "eq" and c.formula.args[0].op in ("E", "Var")])
        facts = [c for c in stated if c.conditions or not is_range(c.formula, self.sorts)]
        earlier: list[Clause] = []
        for position, premise in enumerate(self.premises):
            typed = self.sorts.typed(premise := self.sorts.at_its_laws(premise))
            earlier += (
                []
                if typed is None
                else self._with_averages(
                    clauses(typed, self.sorts, (EarlierResult(position),), self.sorts.random_variables(premise))
                )
            )
        facts = [
            clause
            for clause in (*earlier, *facts)
            if not involves_infinity(clause.formula) or not is_arithmetic(clause)
            # What has a law but was not seen to be random would equal its mean.
            if clause.formula.op != "sim" or self.sorts.is_random(clause.formula.args[0])
        ]
        derived, lemmas = library.relevant((claim, *(clause.formula for clause in facts)), facts, root)
        self._finite = [root.form()(c.formula) for c in stated if c.formula.op == "lt" and not c.conditions]
        return Knowledge(root, facts + derived, lemmas, self.hypotheses, self.decide, claim)

    def _is_told(self, value: Node, proof: Proof, knowledge: Knowledge, *others: Node) -> bool:
        """Whether a hypothesis, or an earlier result that is used, speaks of all its atoms."""
        cites = [
            step
            for step in proof.walk()
            if any(isinstance(x.rule, Hypothesis | EarlierResult) for x in (step, *step.conditions))
        ]
        facts = (
            *(step.statement for step in cites),
            *knowledge.root.assumed,
            *self._finite,
            *map(knowledge.root.form(), others),
        )
        told = {x for fact in facts for x in closed_parts(make("tuple", fact))}
        return told.issuperset((value,) if value.op == "abs" else atoms(value))

    def _is_finite(self, need: Need, proof: Proof, knowledge: Knowledge) -> bool:
        assert need.term is not None
        own = [need.context.form()(x) for x in (need.term, *(x for x in need.formula.args[:1] if x.op == "E"))]
        is_stated = written(need.stated, self.sorts.marks) in self.hypotheses
        if is_stated or any(self._is_told(value, proof, knowledge) for value in own):
            return True
        term = written(need.term, self.sorts.marks)
        has_law = any(fact.op == "sim" and fact.args[0].free & term.free for fact in self.hypotheses)
        if need.context is not knowledge.root or not (has_law or term.ops.isdisjoint(("call", "index", *OPERATORS))):
            return False
        found = share(1 / 3, lambda: self.decide(make("eq", term, term), self.hypotheses))
        return found is not None and found.status is Status.PROVED

    def _readable(self, proof: Proof) -> Proof:
        letters = with_letters(*(x for step in proof.walk() for x in (step.statement, *step.given)))
        return proof.map(lambda node: written(substitute(node, letters), self.sorts.marks))


def _from_the_text(goal: Goal, knowledge: Knowledge) -> Proof | None:
    """Most steps follow from the lines above in a move or two, and the library only multiplies the choices."""
    stated = [c for c in knowledge.clauses if not any(isinstance(source, Lemma) for source in c.sources)]
    if not any(isinstance(source, EarlierResult) for clause in stated for source in clause.sources):
        return None
    return Search(replace(knowledge, clauses=stated, lemmas=[]), is_thorough=False).prove(goal, 2)


def _can_hold(proof: Proof, root: Context, count: int) -> bool:
    """One false line only carries its slip forward, but several that contradict each other would prove anything."""

    def outer(step: Proof) -> Iterator[Node]:
        if not step.given:
            yield from [step.statement] if isinstance(step.rule, EarlierResult) and is_scalar(step.statement) else []
            for other in (*step.premises, *step.conditions):
                yield from outer(other)

    facts = [root.form(True)(fact) for fact in outer(proof)] if count > 1 else []
    facts += filter(is_scalar, root.assumed)
    return not facts or smt.satisfiable(root.region(*facts), map(root.abstract, facts), 0.02) is not False
