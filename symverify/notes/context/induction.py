"""What is supposed at one value of a subscript, as in an induction, says nothing of the next."""

from symverify.core.parts import free_in
from symverify.notes.context.lines import is_recurrence, subscripts_of
from symverify.notes.context.scopes import Scopes
from symverify.notes.names import PROBABILITY_OPERATORS
from symverify.notes.prose.grammar import Mood, Usage
from symverify.syntax.tree import Node, sym

STEP_LETTERS = frozenset(map(sym, "kmnt"))


def is_instance(link: Node, usage: Usage, scopes: Scopes) -> bool:
    """Whether an equation that looks like a definition or a model, as a_k = 2^k does, is supposed for one k."""
    if link.op != "eq" or not usage.hypothetical or usage.universal or scopes.in_theorem:
        return False
    left, right = link.args
    steps = STEP_LETTERS & _places(left)
    if scopes.in_proof:
        return not steps.isdisjoint(scopes.pinned | right.free)
    is_point = left.op == "call" and not subscripts_of(left).isdisjoint(steps) and left.free.isdisjoint(right.free)
    return is_point or not steps.isdisjoint(scopes.passage.pinned)


def _places(term: Node) -> frozenset[Node]:
    return free_in(*(x for part in term.walk() if part.op in ("index", "call") for x in part.args[1:]))


def is_of_one_value(hypothesis: Node, usage: Usage, scopes: Scopes) -> bool:
    """Outside a proof, a law, a moment or a recurrence is meant for all subscripts."""
    if usage.mood not in (Mood.SUPPOSE, Mood.CHOOSE) or usage.universal or scopes.in_theorem:
        return False
    is_model = hypothesis.op == "sim" or not hypothesis.ops.isdisjoint(PROBABILITY_OPERATORS)
    return scopes.in_proof or not (is_model or is_recurrence(hypothesis))
