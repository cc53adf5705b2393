"""Steps that plain algebra could prove although they are false, since a symbol in them is no real constant."""

from __future__ import annotations

from symverify.core.parts import INDEX_LETTERS, free_in, subterms
from symverify.notes.names import (
    MOMENTS,
    PROBABILITY_OPERATORS,
    head,
    is_capital,
    is_variable,
    mentions,
    symbols,
    variables,
)
from symverify.notes.tasks import Kind, Task
from symverify.syntax.printer import plain
from symverify.syntax.tree import EXTREMA, ONE, TRUE, ZERO, Node, make, substitute, sym

_ARITHMETIC = ("add", "neg", "mul", "div", "pow")
_FUNCTIONS = (frozenset(map(sym, "fghI")), frozenset(map(sym, "FG")))
_LAWS = frozenset({sym("N"), sym(r"\mathcal{N}")})


def obstacle(task: Task, claim: Node) -> str:
    """Why no verdict on this claim would be safe, or an empty string. It has its definitions put in."""
    parts = list(claim.walk())
    if any(part.op == "add" and sum(map(_has_law, part.args)) > 1 for part in parts):
        return "it calculates with laws as if they were numbers"
    cells = {cell for part in parts if part.op == "matrix" for row in part.args for cell in row.args}
    if claim.op == "eq" and "det" not in claim.ops and sum(map(_is_block, cells)) > 1:
        return "its entries may be blocks, which do not commute"
    if ("order" in claim.ops and claim.free != {sym("n")}) or (claim.op == "to" and sym("n") not in claim.free):
        return "it is not said which variable grows"
    if task.wording.qualified and len({part.bound for part in parts if part.bound and part.args[2] == TRUE}) > 1:
        return "the ranges of its sums may be given in words"
    for part in (part for part in parts if part.op == "derivative" and part.args[0].free):
        if part.args[0].free.isdisjoint(symbols(part.args[1]) - INDEX_LETTERS or part.args[1].free):
            return f"it is not said how {plain(part.args[0])} depends on {plain(part.args[1])}"
    if any(part.op == "mul" and any(map(_is_sum_of_functions, part.args[:-1])) for part in parts):
        return "a sum of functions may be applied here, and not multiplied"
    if (moving := _moving_law(task, parts)) is not None:
        return f"the law of {plain(moving)} may move with the variable of the derivative"
    ties = [fact for fact in task.formulas(Kind.NATURE, Kind.VALUE, Kind.DEFINITION) if fact.op == "define"]
    ties += [fact for fact in task.formulas(Kind.HYPOTHESIS) if fact.op == "in" and fact.args[1].op in EXTREMA]
    for name, body in (tie.args for tie in ties):
        if is_variable(name) and _is_held_constant(name, body, parts):
            return f"it holds {plain(name)} constant, but the text lets that vary"
    for x, nature in (fact.args for fact in task.formulas(Kind.NATURE) if fact.op == "in"):
        if _is_against(x, nature.name, claim, task):
            return f"{plain(x)} is {nature.name}, and may not be calculated with as a real constant"
    return ""


def _is_sum_of_functions(factor: Node) -> bool:
    terms = {x.args[0] if x.op == "neg" else x for x in factor.args} if factor.op == "add" else set()
    return len(terms) > 1 and any(terms <= letters for letters in _FUNCTIONS)


def _moving_law(task: Task, parts: list[Node]) -> Node | None:
    """A variable with a density in θ, whose mean is differentiated in θ."""
    for x, density in (fact.args for fact in task.formulas(Kind.NATURE) if fact.op == "sim"):
        bodies = [part.args[0] for part in parts if part.op == "derivative" and part.args[1] in density.free]
        if any(mean.op in PROBABILITY_OPERATORS and head(x) in mean.free for mean in subterms(*bodies)):
            return x
    return None


def _is_block(cell: Node) -> bool:
    return cell.op == "sym" and (cell.name in tuple("ABCD") or (is_capital(cell) and "mathbf" in cell.name))


def _is_held_constant(name: Node, body: Node, parts: list[Node]) -> bool:
    """With y = y(x) or v = s^2, neither a sum over x leaves y alone, nor a derivative in v leaves s."""
    for part in parts:
        moving = part.args[1:] if part.op in ("derivative", "gradient") else part.bound
        moving = (sym("n"),) if part.op == "to" else moving
        if any(x != name and mentions(body, x) and x not in name.args and mentions(part.args[0], name) for x in moving):
            return True
        if part.op == "derivative" and name in moving and len(body.free) == 1 and body.free <= part.args[0].free:
            return True
    return False


def _is_against(x: Node, nature: str, claim: Node, task: Task) -> bool:
    parts, facts = list(claim.walk()), task.formulas(Kind.HYPOTHESIS, Kind.DEFINITION)
    if nature == "random":
        within = [part for part in parts if part.op in PROBABILITY_OPERATORS and head(x) in part.free]
        is_known = any(fact.args and head(x) in fact.args[0].free and fact.op != "in" for fact in facts)
        is_pulled_out = within and head(x) in substitute(claim, dict.fromkeys(within, ZERO)).free
        is_size = any(x in part.args[-1].args[1:] for f in facts for part in f.walk() if part.op == "tuple")
        is_subscript = any(p.op == "index" and x in p.args[1:] for part in within for p in part.walk())
        laws = free_in(*(fact.args[0] for fact in facts if fact.op == "sim" or _is_moment(fact)))
        # Draws that are independent given a random parameter are not independent.
        mixed = free_in(*(fact.args[0] for fact in facts if fact.op == "sim" and x in fact.args[1].free))
        is_mixed = any(len(_draws(part, mixed)) > 1 for part in parts if part.op in MOMENTS and "given" not in part.ops)
        if is_mixed and any(fact.op == "indep" and fact.free & mixed for fact in facts):
            return True
        is_constant = not is_known and bool(is_pulled_out or any(part.free & laws for part in within))
        return is_constant or (bool(claim.ops & PROBABILITY_OPERATORS) and (is_size or is_subscript))
    if nature == "a design matrix":
        is_square = any(make("in", x, Node("text", name=q)) in facts for q in ("square", "invertible"))
        inverted = {part.args[0] for part in parts if part.op == "pow" and part.args[1] == -ONE}
        return not is_square and not inverted.isdisjoint((x, make("transpose", x)))
    if nature == "an operator":
        return any(part.op == "mul" and x in part.args and len(_outer(part)) > 2 for part in parts)
    if nature == "an event":
        means = (part for fact in facts for part in fact.walk() if part.op in MOMENTS and part.args[-1].op == "given")
        return x not in claim.free and any(x in part.args[-1].args[1:] for part in means)
    if nature == "complex":
        return x in claim.free
    return nature == "a set" and any(x in part.args and part.op in _ARITHMETIC for part in parts)


def _is_moment(fact: Node) -> bool:
    return fact.op == "eq" and fact.args[0].op in MOMENTS


def _draws(mean: Node, letters: frozenset[Node]) -> set[Node]:
    return {x for x in variables(mean) if head(x) in letters}


def _has_law(term: Node) -> bool:
    if term.op in ("neg", "mul"):
        return any(map(_has_law, term.args))
    return term.op == "law" or (term.op == "call" and term.args[0] in _LAWS and len(term.args) == 3)


def _outer(node: Node) -> list[Node]:
    return [node] if is_variable(node) else [x for arg in node.args for x in _outer(arg)]
