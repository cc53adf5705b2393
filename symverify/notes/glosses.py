"""What the prose says of the notation itself: that a superscript is a label, or that a letter is no number."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from symverify.notes.allowances import allowances
from symverify.notes.conventions import arrays
from symverify.notes.laws import Terms
from symverify.notes.names import head, is_capital, is_variable
from symverify.notes.nouns import listed
from symverify.notes.redefinitions import Redefinitions
from symverify.notes.scopes import Life, Scopes
from symverify.notes.sentences import LIST, MARK, Sentence
from symverify.notes.tasks import Entry, Stance, Task
from symverify.syntax.tree import TRUE, Node, make, num, ordered, sym

_NOUNS = {
    "label": r"iterates?|iterations?|potential outcomes?|counterfactuals?|superscripts?"
    r"|(?:initial|starting|current|previous) (?:value|guess|point|estimate|parameter)s?"
    r"|(?:training|data) (?:point|example|sample|input)s?|observations?"
    r"|(?:parameter|weight|estimate|value|state|vector)s? (?:at|after) (?:step|time|round)",
    "transpose": r"transpos\w+",
    "operator": r"operators?|backshift",
    "matrix": r"hessians?|jacobians?|(?:transition|markov) kernels?|rotations?|reflections?|permutations?"
    r"|class covariances|linear (?:map|transformation)s?|weights (?:of|in) (?:\w+ ){0,2}layers?",
}
_GLOSSES = {
    kind: re.compile(
        rf"({LIST}) (?:be|is|are|denotes?|for|the)(?: (?:{MARK}-?)?(?!of )[a-z-]+){{0,4}}? (?:{noun})\b"
        rf"|\b(?:{noun}),? ({LIST})"
    )
    for kind, noun in _NOUNS.items()
}
_RUNS_OVER = re.compile(rf"{MARK} (?:runs?|ranges?|running|ranging) (?:over|through)")
_OTHER_PRODUCT = re.compile(r"(?:(?:element|entry|component)-?wise|hadamard|cross|kronecker) product\b|convolution")
_T, _TWO = sym("t"), num(2)


class Glosses:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._said: dict[tuple[str, Node], Life] = {}
        self._redefinitions = Redefinitions(scopes)

    def notice(self, sentence: Sentence, terms: Terms) -> None:
        self._redefinitions.notice(sentence)
        for kind, pattern in _GLOSSES.items() if terms else ():
            life = self._scopes.document if kind == "transpose" else self._scopes.section
            for match in pattern.finditer(sentence.text):
                self._said |= {(kind, x): life for x in listed(match[1] or match[2], terms)}

    def review(self, entries: list[Entry], sentence: Sentence, number: int, following: str) -> list[Entry]:
        """The rows of one formula, in the light of the words around it."""
        if not any(entry.task for entry in entries):
            return entries
        fields = (formula.text.lower() for formula in sentence.formulas if len(formula.text) < 30)
        words, after = " ".join((sentence.text, *fields)), sentence.text[sentence.position(number) + 1 :]
        return [
            self._reviewed(entry, allowances(words, after if entry is entries[-1] else "", following), sentence.text)
            for entry in entries
        ]

    def _reviewed(self, entry: Entry, said: tuple[str, ...], text: str) -> Entry:
        task = entry.task
        if task is None or task.required or task.stance is Stance.SOLVED:
            return entry
        if reason := self._doubt(task, text) or self._redefinitions.doubt(task):
            status, message = task.stance.unproved(reason)
            return Entry(replace(entry.step, status=status, message=message), None, entry.reading)
        labelled = {x for x in self._called("label") if x.op == "pow" and is_variable(x.args[0])}
        # "The observations x^2" are squares, but not in the list x^1, x^2.
        labelled = {x for x in labelled if any(y.args[0] == x.args[0] and y.args[1] != _TWO for y in labelled)}
        if labelled and (claim := _relabelled(task.claim, labelled)) != task.claim:
            context = task.context
            stated, rewrites, values, presumed = (
                tuple(_relabelled(fact, labelled) for fact in facts)
                for facts in (context.stated, context.rewrites, context.values, context.presumed)
            )
            context = replace(context, stated=stated, rewrites=rewrites, values=values, presumed=presumed)
            return Entry(entry.step, replace(task, claim=claim, context=context, allowances=("labels",)), claim)
        return replace(entry, task=replace(task, allowances=said)) if said else entry

    def _called(self, kind: str) -> set[Node]:
        return {x for (said, x), life in self._said.items() if said == kind and not life.over}

    def _doubt(self, task: Task, text: str) -> str:
        claim, context = task.claim, task.context
        if any(map(_has_t, self._called("transpose"))) and any(
            _has_t(part) and any(map(is_capital, part.args[0].free)) for part in claim.walk()
        ):
            return "the superscript t may be a transpose; write it as \\top"
        if _RUNS_OVER.search(text) and len({p.bound for p in claim.walk() if p.bound and p.args[2] == TRUE}) > 1:
            return "the ranges of its sums are given in words"
        if _OTHER_PRODUCT.search(text) and any(p.op == "mul" and p.style for p in claim.walk()):
            return "its product sign may not stand for the usual product"
        operators = self._called("operator")
        matrices = operators | set(filter(is_capital, self._called("matrix")))
        if not matrices:
            return ""
        if any(
            p.op == "mul" and operators & set(p.args) and len(_outer(p)) > 2 and "add" not in p.ops
            for p in claim.walk()
        ):
            return "it is not clear on which factors its operator acts"
        typed = arrays(claim, context.declared + context.stated + context.presumed)
        pairs = set(_in_order(claim))
        for a, b in (pair.args for pair in ordered(make("tuple", *pair) for pair in pairs if pair[::-1] in pairs)):
            if head(a) not in typed and a != b and (a in operators or {a, b} <= matrices):
                return "it changes the order of factors that may not commute"
        return ""


def _has_t(node: Node) -> bool:
    return node.op == "pow" and node.args[1] == _T


def _in_order(claim: Node) -> Iterator[tuple[Node, Node]]:
    """Each two variables of which the first stands before the second in some product."""
    for part in claim.walk():
        for left, right in combinations(part.args, 2) if part.op == "mul" else ():
            yield from ((a, b) for a in _outer(left) for b in _outer(right))


def _outer(node: Node) -> list[Node]:
    return [node] if is_variable(node) else [x for arg in node.args for x in _outer(arg)]


def _relabelled(node: Node, labelled: set[Node]) -> Node:
    """x^{k+1} as a member of a family. A square or an inverse stays one, unless the text lists it as a member."""
    if "pow" not in node.ops:
        return node
    node = node.map(lambda arg: _relabelled(arg, labelled))
    if node.op != "pow" or not any(x.args[0] == node.args[0] for x in labelled):
        return node
    mark = node.args[1]
    is_power = mark == _TWO or (not mark.free and mark.op != "num")
    return node if is_power and node not in labelled else make("index", *node.args, name="super")
