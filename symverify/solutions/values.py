"""A value that a tool computed, shown with the term that gives it, so that a reader can work it out again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from symverify.core.parts import chained
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine.derivation_record import Claim, Item, Section, Table
from symverify.engine.verify import verified_claim
from symverify.solutions.wording import Wording
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex
from symverify.syntax.tree import COMPARISONS, Facts, Node, conjuncts, make, substitute

_NAMES = ("sym", "index", "call")
_SIGNS = {*COMPARISONS, "approx"}
_LISTED = {"inf": "min", "sup": "max"}
_LONGEST = 240


def entries(table: Table) -> Iterator[Node]:
    """What a table of `R(h)` against `h` says."""
    variable, *columns = table.header
    for key, *cells in table.rows:
        for column, cell in zip(columns, cells, strict=False):
            if column.op in ("call", "index") and variable in column.args[1:]:
                yield make("eq", substitute(column, {variable: key}), cell)


def definitions(claim: Claim) -> Facts:
    """The name that a spelt-out value leaves for later steps. `C(10, 0.5)`, or a name under conditions, leaves none."""
    links = () if claim.given else conjuncts(claim.formula)
    return tuple(link for link in links if link.op == "define" and link.args[0].op != "call")


def spelt_out(section: Section, shown: Facts = ()) -> Section:
    """A claim stays `computed` only if it does not follow from the page. `shown` is what tables and values add."""
    items: list[Item] = []
    for item in section.items:
        if isinstance(item, Section):
            item = spelt_out(item, shown)
        elif isinstance(item, Table):
            shown = (*_overridden(shown, new := tuple(entries(item))), *new)
        elif isinstance(item, Claim) and item.computed is not None and item.status == Status.PROVED and not item.worked:
            item = _spelt_out(item, item.computed, shown)
            shown = (*_overridden(shown, definitions(item)), *definitions(item))
        items.append(item)
    return replace(section, items=tuple(items))


def _overridden(shown: Facts, new: Facts) -> Facts:
    return tuple(fact for fact in shown if all(fact.args[0] != other.args[0] for other in new))


def _spelt_out(claim: Claim, computed: Verdict, shown: Facts) -> Claim:
    """`name := term = value`, for the first term of the tool's working that means the same on the page."""
    page = replace(claim, facts=claim.facts + shown, computed=None)
    if not _is_new_name(claim):
        again = _proved(page)
        return claim if again is None else again
    name, stated = claim.formula.args
    functions = tuple(fact for fact in claim.facts if fact.op == "define" and fact.args[0].op == "call")
    wording = Wording((claim.formula, *page.facts), functions)
    table = {fact.args[0]: fact.args[1] for fact in shown if fact.op == "eq" and fact.args[0].op == "call"}
    for term in (wording.term(_looked_up(term, table)) for term in _working(computed)):
        if term == stated or len(latex(term)) > _LONGEST or any(entry.args[0] in term.free for entry in table):
            continue
        link = claim.formula.with_args((term, stated))
        spelt = replace(claim, formula=chained(make("define", name, term), link))
        if _proved(replace(page, formula=link)) is not None:
            return replace(spelt, computed=None)
        if not term.free:
            return spelt
    return _under_its_laws(claim, computed, shown)


def _under_its_laws(claim: Claim, computed: Verdict, shown: Facts) -> Claim:
    """The laws that the tool was given become conditions of the step, unless the page has its own use for a letter."""
    taken = {x for fact in (*claim.facts, *shown) for x in fact.free}
    laws = tuple(fact for fact in computed.facts if fact.op == "sim" and taken.isdisjoint(fact.args[0].free))
    if not laws:
        return claim
    stated = replace(claim, facts=claim.facts + laws, given=claim.given + laws)
    spelt = _spelt_out(stated, computed, shown)
    return claim if spelt is stated else spelt


def _is_new_name(claim: Claim) -> bool:
    if claim.mistake or claim.formula.op not in _SIGNS or claim.formula.args[0].op not in _NAMES:
        return False
    name = claim.formula.args[0]
    head = name.args[0] if name.op == "call" else name
    return all(head not in fact.walk() for fact in claim.facts)


def _working(computed: Verdict) -> Iterator[Node]:
    """What was asked, the terms that it was turned into, and the exact value, if that is more than a number."""
    statements = (computed.claim, computed.proof.statement if computed.proof else None)
    links = conjuncts(*(statement for statement in statements if statement is not None))
    terms = [link.args[0] for link in links if link.op in ("eq", "approx")]
    if computed.value is not None and not computed.value.free and computed.value.op not in ("set", "union", "interval"):
        terms.append(computed.value)
    return (term for term in dict.fromkeys(terms) if term.op not in _NAMES and term.size > 1)


def _looked_up(term: Node, table: Mapping[Node, Node]) -> Node:
    """The term in the numbers of the table. An extremum over its rows is the least or greatest of a list."""
    if table and term.op in _LISTED and (rows := term.args[2]).op == "in" and rows.args[1].op == "set":
        term = make(_LISTED[term.op], *(substitute(term.args[0], {rows.args[0]: row}) for row in rows.args[1].args))
    return table[term] if term in table else term.map(lambda part: _looked_up(part, table))


def _proved(claim: Claim) -> Claim | None:
    try:
        checked = verified_claim(claim)
    except InputError:
        return None
    return checked if checked.status == Status.PROVED else None
