"""Events as formulas. An event known only by its name A is the formula A = 1, about a variable that is 0 or 1."""

import re
from collections.abc import Iterable

from symverify.core.logic import elementary
from symverify.core.no_method import NoMethod
from symverify.core.parts import subterms
from symverify.elaboration.symbols import OPERATORS, family, is_symbol, operands
from symverify.syntax.tree import COMPARISONS, CONNECTIVES, FALSE, ONE, TRUE, Node, all_of, any_of, make, sym

_BARRED = re.compile(r"\\(?:bar|overline)\{(.+)\}")
_COMPLEMENTS = {"#1^{c}", "#1^{C}", r"#1^{\complement}", r"\overline{#1}", r"\bar{#1}"}
_STATEMENTS = COMPARISONS | {"in", "notin"}
SET_OPERATORS = frozenset({"union", "intersection", "setminus"})


def formula_of(event: Node) -> Node:
    """The formula that holds on the event."""
    op, args = event.op, event.args
    if op in _STATEMENTS or event in (TRUE, FALSE):
        return elementary(event)
    if (inner := _complemented(event)) is not None:
        return elementary(make("not", formula_of(inner)))
    if event == sym("Omega"):
        return TRUE
    if op in ("intersection", "tuple", "mul"):
        return all_of(map(formula_of, args))
    if op == "union" or (op == "set" and not args):
        return any_of(map(formula_of, args))
    if op == "set" and all(is_event(arg) for arg in args):
        return all_of(map(formula_of, args))
    if op == "setminus":
        return elementary(all_of([formula_of(args[0]), make("not", formula_of(args[1]))]))
    if op in CONNECTIVES:
        return elementary(event.map(formula_of))
    if is_symbol(event) and op != "call":
        return make("eq", event, ONE)
    raise NoMethod("{} is not read as an event", event)


def _complemented(event: Node) -> Node | None:
    if event.op == "prime" or (event.op == "opaque" and event.name in _COMPLEMENTS):
        return event.args[0]
    if event.op == "sym" and (match := _BARRED.fullmatch(event.name) or re.fullmatch(r"(.+)\^\{?c\}?", event.name)):
        return sym(match[1])
    if event.op == "index" and (base := _complemented(event.args[0])) is not None:
        return event.with_args([base, *event.args[1:]])
    return None


def is_event(node: Node) -> bool:
    """Whether its form alone shows that this is no variable."""
    if node.op == "opaque":
        return node.name in _COMPLEMENTS
    return node.op in _STATEMENTS | CONNECTIVES | SET_OPERATORS | {"set"}


def names_in(event: Node) -> list[Node]:
    """The named events that an event is made of."""
    if (inner := _complemented(event)) is not None:
        return names_in(inner)
    if is_symbol(event):
        return [] if event == sym("Omega") else [event]
    return [] if event.op in _STATEMENTS else [name for arg in event.args for name in names_in(arg)]


def named_events(formulas: Iterable[Node]) -> frozenset[Node]:
    """The families of the symbols that stand for events."""
    found: list[Node] = []
    for node in subterms(*formulas):
        if node.op == "indicator":
            found += names_in(node.args[0])
        elif node.op in OPERATORS:
            args, given = operands(node)
            named = [name for arg in args for name in names_in(arg)] if node.op == "P" else []
            found += named + [name for item in given if named or is_event(item) for name in names_in(item)]
    return frozenset(map(family, found))


def relation_of(fact: Node) -> Node | None:
    """An inclusion or an equality of events, as what it says of each outcome."""
    if fact.op not in ("subset", "eq"):
        return None
    left, right = map(formula_of, fact.args)
    return elementary(make("implies" if fact.op == "subset" else "iff", left, right))
