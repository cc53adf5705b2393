"""The questions that go to `calculation`, which is imported only when one may be its own."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.core.algebra import canonical, factors
from symverify.core.parts import ascending, free_in, replaced, subterms
from symverify.core.proof import Phrase, say
from symverify.core.status import Status
from symverify.core.verdict import Decider, Verdict, proved
from symverify.elaboration.customary_names import undefined_statistics
from symverify.elaboration.law_notation import OF_A_PARAMETER, is_statistical_term, statement_of
from symverify.elaboration.symbols import OPERATORS, has_operator
from symverify.elaboration.typed_problem import Alternative, elaborate, other_convention
from symverify.engine.prepare import connected, prepare
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INEQUALITIES, TRUE, Facts, Node, conjuncts, make, sym

_ENTROPY = sym("H")


def _described(facts: Facts) -> frozenset[Node]:
    """The letters that have a law, or are defined from one that has."""
    stated = [name for found in filter(None, map(statement_of, facts)) for name in found.names]
    letters = free_in(*stated, *(fact.args[0] for fact in facts if fact.op == "sim"))
    for fact in facts * 2:
        if fact.op in ("define", "eq") and fact.args[0].op == "sym" and fact.args[1].free & letters:
            letters |= fact.args[0].free
    return letters


def _with_entropies(node: Node, facts: Facts) -> Node:
    """H(X + Y) is read as a product, but outside every mean and with no hypothesis on H it is an entropy."""
    if _ENTROPY not in node.free or node.op in OPERATORS or _ENTROPY in free_in(*facts):
        return node
    if node.op == "mul" and node.args[-2] == _ENTROPY and node.args[-1].free & _described(conjuncts(*facts)):
        entropy = make("call", *node.args[-2:])
        return make("mul", *node.args[:-2], entropy) if node.args[2:] else entropy
    return node.map(lambda arg: _with_entropies(arg, facts))


def has_laws(node: Node, facts: Facts) -> bool:
    facts = conjuncts(*facts)
    definitions = connected(node.free, tuple(fact for fact in facts if fact.op == "define"))
    return "law" in node.ops or not _described(facts).isdisjoint(free_in(node, *definitions))


def needs_calculation(node: Node, facts: Facts) -> bool:
    """Whether it is about a variable with a stated density, or has notation that only `calculation` reads."""
    if all(part.ops.isdisjoint(("call", "opaque", "P")) for part in (node, *facts)) and _ENTROPY not in node.free:
        return False
    facts = conjuncts(*facts)
    is_stated = any(found and found.is_formula for found in map(statement_of, facts))
    return has_derived_terms(node, facts) or (is_stated and has_laws(node, facts))


def has_derived_terms(node: Node, facts: Facts) -> bool:
    """Such as H(X), or the constant of a density, which the theories would take for arbitrary."""
    node, facts = _with_entropies(node, facts), conjuncts(*facts)
    stated = (found for found in map(statement_of, facts) if found and found.is_formula and found.support)
    constants = {
        x for found in stated for x in factors(canonical(found.formula)) if x.op == "sym" and x not in found.points
    }
    if not constants.isdisjoint((node, *node.args) if node.op == "eq" else (node,)):
        return True
    own = {fact.args[0].args[0] for fact in facts if fact.op == "define" and fact.args[0].op == "call"}
    own |= {fact.args[0] for fact in facts if fact.op in ("maps", "property")}
    terms, letters = subterms(node, *(fact.args[1] for fact in facts if fact.op == "define")), _described(facts)
    return any(is_statistical_term(part, letters) and part.args[0] not in own for part in terms)


def by_generating_function(claim: Node, facts: Facts, decide: Decider) -> Verdict | None:
    """A proof of a bound of the kind that Chernoff's method gives. That the hypotheses can hold is left open."""
    is_bound = claim.op in INEQUALITIES and any(side.op in ("P", "E", "call") for side in claim.args)
    if not (is_bound or (claim.name == "sub-Gaussian" and claim.args[1:])) or not facts:
        return None
    problem = elaborate(*prepare(claim, facts))
    shape = canonical(make("tuple", problem.claim, *(fact for fact in problem.facts if fact.op in INEQUALITIES)))
    is_exponential = not shape.ops.isdisjoint(("exp", "log", "property")) or any(
        part.op == "pow" and part.args[1].free for part in shape.walk()
    )
    small, large = ascending(problem.claim) if problem.claim.op in INEQUALITIES else (TRUE, TRUE)
    is_bound = small.op in ("P", "E") or large.op == "P" or problem.claim.op == "property"
    is_exponential |= any(fact.name == "sub-Gaussian" for fact in facts)
    if not is_exponential or not is_bound or problem.has_arrays or problem.doubt is not None:
        return None
    from symverify.calculation.chernoff_bounds import proof_of

    proof = proof_of(problem, decide)
    return None if proof is None else proved(replace(proof, statement=claim))


def _prepared(node: Node, facts: Facts) -> tuple[Node, Facts]:
    """With the definitions put in, but for densities and for names of random variables, which the lines use."""
    facts = conjuncts(*facts)
    letters = _described(facts)

    def is_kept(fact: Node) -> bool:
        name, body = fact.args
        is_variable = name.op == "sym" and name in letters and not has_operator(body) and "call" not in body.ops
        return is_variable or statement_of(fact) is not None

    facts = tuple(make("eq", *f.args) if f.op == "define" and is_kept(f) else f for f in facts)
    formulas = {
        f for f in _ties(node, facts) if f.args[0].op == "sym" and f.args[0] not in f.args[1].free | _estimated(node)
    }
    return prepare(_with_entropies(node, facts), tuple(make("define", *f.args) if f in formulas else f for f in facts))


def _estimated(node: Node) -> frozenset[Node]:
    """The parameters that move in a likelihood."""
    calls = (part for part in node.walk() if part.op == "call" and part.args[0].name in OF_A_PARAMETER)
    return free_in(*(x for call in calls for x in call.args[1:]))


def _ties(node: Node, facts: Facts) -> Facts:
    """The equations by which another parameter of a law moves with one that is estimated, as in v = theta^2."""
    letters, estimated = _described(facts), _estimated(node)
    equations = (f for f in facts if f.op == "eq" and f.free.isdisjoint(letters) and not statement_of(f))
    ties = connected(estimated, tuple(f for f in equations if len(f.free) > 1))
    parameters = free_in(*(fact for fact in facts if fact.op == "sim" or statement_of(fact)))
    return ties if len(free_in(*ties) & (parameters | estimated)) > 1 else ()


def _doubt(node: Node, facts: Facts) -> Phrase | None:
    for tie in _ties(node, facts):
        return say("it is not clear what moves under {}; define one of its symbols with :=", tie)
    return None


def _units(claim: Node) -> Iterator[Node]:
    """Information is in nats, unless a logarithm to base 2 is written. The other readings follow."""
    measures = {part for part in claim.walk() if part.op == "call" and part.args[0].name in ("H", "I", "KL")}
    bit = make("log", 2)
    in_bits = replaced(claim, {measure: measure / bit for measure in measures})
    is_binary = any(part.op == "log" and part.args[1:] == bit.args for part in claim.walk())
    logarithms = {part: part / bit for part in claim.walk() if part.op == "log" and not part.args[1:]}
    throughout = replaced(claim, {**logarithms, **{measure: measure / bit for measure in measures}})
    yield from dict.fromkeys((in_bits, claim) if is_binary else (claim, in_bits, throughout) if measures else (claim,))


def judged(claim: Node, facts: Facts, decide: Decider) -> Verdict:
    from symverify.calculation.posed_questions import judge

    prepared = _prepared(claim, facts)
    if (doubt := elaborate(*prepared).doubt_of_laws or _doubt(*prepared)) is not None:
        return Verdict(Status.UNDECIDED, doubt, claim=claim, facts=facts)
    units = list(_units(prepared[0]))
    verdict = judge(units[0], prepared[1], decide)
    if verdict.status == Status.REFUTED and (objection := next(undefined_statistics(*prepared), None)) is not None:
        verdict = Verdict(Status.UNDECIDED, objection)
    why = say("the answer depends on whether information is in nats or in bits")
    others = [other_convention(units[0], prepared[1]), *(Alternative(why, other, prepared[1]) for other in units[1:])]
    for other in filter(None, others):
        if verdict.status != Status.REFUTED and not (verdict.decided and other.binds_proofs):
            continue
        try:
            is_alike = judge(other.claim, other.facts, decide).status == verdict.status
        except InputError:
            is_alike = True
        verdict = verdict if is_alike else Verdict(Status.UNDECIDED, other.reason)
    proof = verdict.proof
    if proof is not None and proof.statement.op != "iff":
        proof = replace(proof, statement=claim)
    return replace(verdict, claim=claim, facts=facts, proof=proof)


def calculated(term: Node, facts: Facts, decide: Decider) -> Verdict:
    from symverify.calculation.posed_questions import compute

    plain, hypotheses = _prepared(term, facts)
    if (doubt := _doubt(plain, hypotheses)) is not None:
        return Verdict(Status.UNDECIDED, doubt)
    verdict = compute(plain, hypotheses, decide)
    if verdict.proof is None or verdict.claim is None:
        return verdict
    claim = make("eq", term, verdict.claim.args[1]) if verdict.claim.args[0] == plain else verdict.claim
    added = tuple(fact for fact in verdict.facts if fact not in hypotheses)
    return replace(verdict, claim=claim, facts=(*facts, *added), proof=replace(verdict.proof, statement=claim))
