"""The page on which a method writes. A formula gets on it only if it is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple, TypeVar

from symverify.budget import within
from symverify.core.algebra import canonical, factors
from symverify.core.named_laws import Law, law_of
from symverify.core.parts import MIRRORED, ascending, chained, coordinates, free_in, outermost, subterms
from symverify.core.proof import Phrase, framed, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.customary_names import PHI, with_normal_cdf
from symverify.elaboration.law_notation import statement_of
from symverify.engine import computation
from symverify.engine.decide import decide
from symverify.engine.prepare import expand, prepare
from symverify.prover import normal_forms
from symverify.prover.conditions import evident
from symverify.prover.region import Region
from symverify.solutions.blocks import NEW, Block, Directive, Paragraph
from symverify.solutions.displays import Line, display
from symverify.solutions.wording import Wording, bounded
from symverify.stats.customary import about_numbers, customary, factorized
from symverify.stats.random.compute import compute
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, REALS, TRUE, ZERO, Facts, Node, conjuncts, fresh, make, sym

T = TypeVar("T")
_SECONDS_FOR_A_LINE = 2.0
_CONNECTIVES = ("Hence", "Therefore", "So")


class Inapplicable(Exception):
    """The claim is not of the method's form, or a line of it was not proved."""


def need(condition: object) -> None:
    if not condition:
        raise Inapplicable


def required(value: T | None) -> T:
    """The value, without which the method does not apply."""
    if value is None:
        raise Inapplicable
    return value


class Link(NamedTuple):
    sign: str
    term: Node
    note: Phrase


def eq(term: Node, note: str = "", *terms: Node) -> Link:
    return Link("eq", term, say(note, *terms))


def le(term: Node, note: str = "", *terms: Node) -> Link:
    return Link("le", term, say(note, *terms))


class Working:
    """`claim` is what the solution must end in. `facts` grow by its own definitions.

    `named` are definitions that the reader has met.
    """

    def __init__(self, verdict: Verdict, named: Facts = ()) -> None:
        assert verdict.claim is not None
        self.verdict, self.named = verdict, named
        self.claim = Wording((), named).term(verdict.claim) if named else verdict.claim
        self.facts = conjuncts(*verdict.facts, *named)
        self.facts += tuple(need for fact in self.facts if fact.op == "sim" for need in _presupposed(fact))
        self.blocks: list[Block] = []
        self.wording = Wording((verdict.claim, *verdict.facts))
        self.told: set[Node] = set()
        self.granted: set[Node] = set()
        self.is_concluded, self.inferences = False, 0

    def sides(self, *signs: str) -> tuple[Node, Node]:
        """Those of the claim, the smaller first if it is an inequality."""
        sign, sides = self.claim.op, self.claim.args
        if sign in ("ge", "gt"):
            sign, sides = MIRRORED[sign], sides[::-1]
        need(sign in signs and len(sides) == 2)
        return sides[0], sides[1]

    def answer(self) -> Node:
        """The right side: as the author wrote it, or in its customary form if it was to be found."""
        right = self.claim.args[1]
        return right if self.verdict.value is None else self.tidy(right)

    def say(self, template: str, *terms: Node | Phrase) -> None:
        """A formula in a sentence is not checked, so the caller must have done that."""
        if template == "Hence":
            template, self.inferences = _CONNECTIVES[self.inferences % len(_CONNECTIVES)], self.inferences + 1
        parts = [term if isinstance(term, Phrase) else say("{}", term) for term in terms]
        phrase = Phrase(template.format(*(part.template for part in parts)), joined(parts).terms)
        self.blocks.append(Paragraph(phrase.map(self.wording.term)))

    def qualify(self, clause: Phrase) -> None:
        """Add to the words before a display how its work is done: "Integrate, by parts:"."""
        lead = self.blocks[-1]
        if clause.template and isinstance(lead, Paragraph):
            words, stop = lead.text.template.rstrip(",:"), ":" if lead.text.template.endswith(":") else ","
            whole = joined((Phrase(words, lead.text.terms), framed("", clause.map(self.wording.term), stop)), ", ")
            self.blocks[-1] = Paragraph(whole, lead.lead)

    def paragraph(self) -> None:
        self.blocks.append(Paragraph(Phrase(), NEW))

    def unused(self, *names: str) -> Node:
        """The letter in which a density is stated may be used again."""
        facts = [node for fact in self.facts for node in (_parameters(fact) if statement_of(fact) else (fact,))]
        taken = {part.name for part in subterms(self.claim, *facts) if part.op == "sym"}
        return next((sym(name) for name in names if name not in taken), fresh(names[0], self.claim, *self.facts))

    def define(self, name: Node, term: Node) -> Node:
        """The definition, for the caller to state."""
        definition = make("define", name, term)
        self.facts += (definition,)
        self.blocks.append(Directive("assume", self.wording.term(definition)))
        return definition

    def assume(self, *facts: Node) -> None:
        self.facts += facts
        self.blocks += [Directive("assume", fact) for fact in facts]

    def conclude(self, name: Node, *values: Node) -> None:
        """The answer, under a name of its own."""
        self.lines(Line(shown_chain(name, *values)), checked=False)
        self.is_concluded = True

    def state(self, definition: Node) -> None:
        self.lines(Line(definition))

    def expanded(self, term: Node) -> Node:
        return expand(term, self.facts)

    def prepared_facts(self, *given: Node) -> Facts:
        return prepare(self.claim, self.facts + given)[1]

    def scalar_facts(self, *given: Node) -> Facts:
        return about_numbers(self.prepared_facts(*given))

    def region(self, *given: Node) -> Region:
        return normal_forms.region_of(self.scalar_facts(*given))

    def is_evident(self, formula: Node, *given: Node) -> bool:
        return evident(self.expanded(formula), self.region(*given)) is not None

    def are_equal(self, one: Node, other: Node, *given: Node) -> bool:
        """By algebra on real numbers."""
        return normal_forms.is_zero(self.expanded(one - other), self.region(*given))

    def holds(self, formula: Node, *given: Node, if_finite: bool = False) -> bool:
        """With `if_finite`, the means in it may be taken to be finite, which the next lines must show."""
        if formula == self.claim or formula in self.granted:
            return True
        if PHI in formula.free and PHI not in free_in(*self.facts):
            formula = with_normal_cdf(formula)
        verdict = _for_a_line(lambda: decide(formula, self.facts + conjuncts(*given)))
        if verdict is not None and if_finite and verdict.undefined is not None and verdict.status != Status.REFUTED:
            return INFINITY in verdict.undefined.walk() and "E" in verdict.undefined.ops
        return verdict is not None and verdict.status == Status.PROVED

    def grant(self, formula: Node, *premises: Node, given: Facts = ()) -> None:
        """A formula that follows at once from the premises, as a bound on a sum does from bounds on its terms."""
        need(all(self.holds(premise, *given, if_finite=True) for premise in premises))
        self.granted.add(formula)

    def tidy(self, term: Node, *given: Node) -> Node:
        return customary(term, self.facts + conjuncts(*given))

    def factored(self, term: Node, *given: Node) -> Node:
        return factorized(term, self.facts + conjuncts(*given))

    def simplified(self, term: Node, *given: Node) -> Node:
        """As `tidy`, once all that can be cancelled has been."""
        return self.tidy(normal_forms.simplify(term, self.region(*given)), *given)

    def coefficients(self, term: Node, x: Node, *given: Node, degree: int | None = None) -> list[Node]:
        """Of 1, x, x^2, ... The method applies only to a polynomial, and of this degree if one is given."""
        found = required(normal_forms.coefficients(term, x, self.region(*given)))
        need(degree is None or len(found) == degree + 1)
        return found

    def name_of(self, term: Node) -> Node | None:
        """The name that a definition gives it."""
        definitions = (fact.args for fact in self.facts if fact.op == "define")
        return next((name for name, own in definitions if canonical(own) == canonical(term)), None)

    @staticmethod
    def product(*parts: Node) -> Node:
        """Side by side, in this order, with any sign in front."""
        sizes = [part.args[0] if part.op == "neg" else part for part in parts]
        flat = [factor for size in sizes for factor in factors(size) if factor != ONE]
        whole = Node("mul", tuple(flat), span=(0, 0)) if flat[1:] else flat[0] if flat else ONE
        return -whole if sum(part.op == "neg" for part in parts) % 2 else whole

    @staticmethod
    def sum(*parts: Node) -> Node:
        """In this order."""
        kept = tuple(part for part in parts if part != ZERO)
        return Node("add", kept, span=(0, 0)) if kept[1:] else kept[0] if kept else ZERO

    def computed(self, term: Node, *given: Node) -> Verdict:
        """By the rules for means."""
        return required(_for_a_line(lambda: compute(*prepare(term, self.facts + conjuncts(*given)))))

    def derived(self, term: Node, *given: Node, way: Callable[[Node, Facts], Verdict] = computation.compute) -> Verdict:
        """As `computed`, by a textbook's method where there is one."""
        facts = tuple(fact for fact in self.facts if fact.op != "define" or fact.args[0].op != "call")
        return required(_for_a_line(lambda: way(term, facts + conjuncts(*given))))

    def value(self, term: Node, *given: Node) -> Node:
        """The customary form of a mean or the like. The method does not apply unless that is proved."""
        is_stated = any(map(statement_of, self.facts))
        verdict = self.derived(term, *given) if is_stated else self.computed(term, *given)
        if verdict.value is None and not is_stated:
            verdict = self.derived(self.expanded(term), *given)
        if verdict.value is None or verdict.status != Status.PROVED:
            raise Inapplicable
        return self.tidy(verdict.value, *given)

    def show(self, *formulas: Node, given: Iterable[Node] = (), stop: str = ".") -> None:
        """Short formulas share a row."""
        self.lines(self.checked(make("and", *formulas) if formulas[1:] else formulas[0], given), stop=stop)

    def checked(self, formula: Node, given: Iterable[Node] = ()) -> Line:
        conditions = conjuncts(*given)
        need(all(self.holds(part, *conditions) for part in conjuncts(formula)))
        return Line(formula, given=conditions)

    def line(self, first: Node, *links: Link, given: Iterable[Node] = (), if_finite: bool = False) -> Line:
        """A checked chain, without the links that would repeat the term before them."""
        conditions, relations, notes = conjuncts(*given), list[Node](), list[Phrase]()
        for sign, term, note in links:
            if latex(self.wording.term(term)) == latex(self.wording.term(first)):
                continue
            relation = make(sign, first, term)
            if note.template == "" and relations and notes[-1].template == "" and _is_reordered(first, term):
                relation = make(relations[-1].op, relations.pop().args[0], term)
                notes.pop()
            need(self.holds(relation, *conditions, if_finite=if_finite))
            relations.append(relation)
            notes.append(note)
            first = term
        need(relations)
        return Line(chained(*relations), tuple(notes) if any(note.template for note in notes) else (), conditions)

    def chain(
        self, first: Node, *links: Link, given: Iterable[Node] = (), stop: str = ".", if_finite: bool = False
    ) -> None:
        """Display a `line`."""
        self.lines(self.line(first, *links, given=given, if_finite=if_finite), stop=stop)

    def close(self, first: Node, links: Sequence[Link], bound: Node) -> None:
        """The chain, carried on to the bound that is claimed."""
        last = links[-1].term
        if self.are_equal(last, bound) or self.holds(make("eq", last, bound)):
            self.chain(first, *links, eq(bound))
            return
        ratio = self.tidy(last / bound)
        is_short = ratio.size < last.size and self.holds(make("le", ratio, 1))
        self.chain(first, *links, le(bound), stop="," if is_short else ".")
        if is_short:
            self.say("since {}.", make("le", ratio, 1))

    def lines(self, *lines: Line, stop: str = ".", checked: bool = True) -> None:
        """Each must have come from `line` or `checked`, or else restate what has been proved.

        Lines that are not to be `checked` when the page is read are equations to solve, or use a name for the answer.
        """
        worded = (Line(self.wording.term(line.formula), line.notes, self.bounds(line.given)) for line in lines)
        shown = list(display(*worded, stop=stop))
        self.blocks += shown if checked else [Directive("off"), *shown, Directive("on")]

    def bounds(self, conditions: Iterable[Node]) -> Facts:
        """As they are written after a formula: 0 < x < 1, or k in {0, 1, ...}."""
        kept = [
            self.wording.term(c) for c in conditions if c != TRUE and REALS not in c.args and INFINITY not in c.walk()
        ]
        for k in [c.args[0] for c in kept if c.args[1:] == (INTEGERS,)]:
            pairs = [ascending(c) for c in kept if c.op in ("le", "ge")]
            lows, highs = [a for a, b in pairs if b == k], [b for a, b in pairs if a == k]
            if len(lows) == 1 and lows[0].op == "num" and not highs[1:]:
                second = canonical(lows[0] + 1)
                members = make("set", lows[0], second, *([make("dots"), *highs] if highs != [second] else []))
                kept = [make("in", k, members), *(c for c in kept if k not in c.args)]
        return bounded(kept)

    @contextmanager
    def optionally(self) -> Iterator[None]:
        """What is written inside is left out if any of it fails."""
        facts, length, told = self.facts, len(self.blocks), set(self.told)
        try:
            yield
        except Inapplicable:
            self.facts, self.blocks[length:], self.told = facts, [], told

    @contextmanager
    def supposing(self, *given: Node, keeping: bool = False) -> Iterator[None]:
        """With `keeping`, the definitions that are made inside outlast it."""
        facts, self.facts = self.facts, self.facts + conjuncts(*given)
        try:
            yield
        finally:
            self.facts = facts + tuple(fact for fact in self.facts[len(facts) :] if keeping and fact.op == "define")

    def law(self, variable: Node) -> Law | None:
        """The named law of a variable, or of each member of the sample that it is in."""
        for fact in self.facts:
            if fact.op == "sim" and variable in members(fact.args[0], variable):
                return law_of(fact.args[1]) if fact.args[1].op == "law" else None
        return None


def members(subject: Node, like: Node) -> tuple[Node, ...]:
    """The variables of a list. If it is a sample X_1, ..., X_n and `like` is an X_i, that one."""
    parts = coordinates(subject)
    return (like,) if "dots" in subject.ops and like.op == "index" and parts[0].args[:1] == like.args[:1] else parts


def _for_a_line(ask: Callable[[], Verdict]) -> Verdict | None:
    try:
        return within(_SECONDS_FOR_A_LINE, ask)
    except InputError:
        return None


def _parameters(statement: Node) -> Facts:
    """The symbols of a stated density, but for its arguments."""
    points = (
        part.args[1:] if part.op == "call" else part.args[0].args[1:] for part in outermost(statement, ("call", "P"))
    )
    return tuple(statement.free - free_in(*next(points, ())))


def _presupposed(fact: Node) -> Facts:
    law = law_of(fact.args[1]) if fact.args[1].op == "law" and fact.args[0].op != "given" else None
    return () if law is None or law.node.name == "Normal" else tuple(c for c in law.valid if c.free)


def _is_reordered(one: Node, other: Node) -> bool:
    return (
        "transpose" not in one.ops and sorted(latex(one)) == sorted(latex(other)) and canonical(one) == canonical(other)
    )


def shown_chain(*sides: Node) -> Node:
    """a = b = c, without a side that would look like the next."""
    kept = [a for a, b in pairwise(sides) if latex(a) != latex(b) and (a is sides[0] or not _is_reordered(a, b))]
    return chained(*(make("eq", *pair) for pair in pairwise((*(kept or sides[:1]), sides[-1]))))


def call(function: Node, point: Node, primes: int = 0) -> Node:
    """The function at the point, or its derivative of this order."""
    for _ in range(primes):
        function = make("prime", function)
    return make("call", function, point)


def dotted(*parts: Node) -> Node:
    """A product that is shown with a dot between its factors, in this order."""
    return Node("mul", parts, style="cdot", span=(0, 0))
