"""Stating a derivation or a problem sheet in Python."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from math import isclose, isfinite
from os import PathLike
from typing import Any, TypeAlias, Unpack

from symverify.api import variants
from symverify.api.claims import listed
from symverify.api.places import place_of
from symverify.api.result import Options, Result
from symverify.api.statistics import compute
from symverify.core.figure import Figure
from symverify.core.logic import elementary
from symverify.core.proof import Phrase, joined, say
from symverify.engine import verify
from symverify.engine.derivation_record import Chain, Claim, Item, Premise, Section, Table, Task
from symverify.engine.step import Step
from symverify.syntax import latex
from symverify.syntax.errors import FormulaError, InputError
from symverify.syntax.printer import plain
from symverify.syntax.reading import is_latex, read_together
from symverify.syntax.tree import COMPARISONS, CONNECTIVES, RELATIONS, TRUE, Facts, Node, conjuncts, is_formula

Names: TypeAlias = str | Sequence[str]
_MATHS = re.compile(r"(?<!\\)\$")
_LINK = re.compile(r"[\s$]*[=<>!≤≥≠≈\\]")
# What Python makes of \alpha, \beta, \frac, \varphi, \theta and \rho outside a raw string.
_EATEN = re.compile(r"[\a\b\f\v]|\t(?:heta|au|ext|ilde|imes|frac|o\b)|\r(?:ho|ight)")
_CONDITIONS = COMPARISONS | CONNECTIVES | {"in", "notin"}
_MOST_PARTS = 26
# While a file is run: the derivations that it has stated, and the seed that overrides theirs.
STATED: ContextVar[list["Derivation"] | None] = ContextVar("stated", default=None)
SEED: ContextVar[int | None] = ContextVar("seed", default=None)


class Derivation:
    """A chapter, written call by call. Nothing is decided until it is checked or written out.

    A formula is LaTeX, plain notation or SymPy, as for `check`. Prose is plain text with LaTeX between dollar signs.
    The `seed` picks the constants that its exercises draw.
    """

    def __init__(self, title: str, seed: int = 0) -> None:
        self._seed = seed if (asked := SEED.get()) is None else asked
        if not isinstance(self._seed, int) or self._seed < 0:
            raise InputError("a seed is a whole number, 0 or more")
        self._values: Mapping[Node, Node] = {}
        self._has_drawn = False
        self._kinds: list[str] = []
        self._facts: Facts = ()
        self._items: list[Item] = []
        self._lemmas: dict[str, Claim] = {}
        self._unopened: list[Step] = []
        self._title = self._phrase(title)
        if (stated := STATED.get()) is not None:
            stated.append(self)

    @property
    def outline(self) -> Section:
        if self._unopened:
            place = self._unopened[0]
            raise InputError(f"{place.file}:{place.line}: a section must be opened by `with`, or it scopes nothing")
        variant = say("(variant {})", str(self._seed)) if self._has_drawn and self._seed else None
        return Section(joined((self._title, variant)), tuple(self._items))

    def section(self, title: str) -> AbstractContextManager[None]:
        """For use in `with`. What is assumed or defined inside holds only there."""
        return self._opening(title, "")

    def example(self, title: str) -> AbstractContextManager[None]:
        return self._opening(title, "Example")

    def theorem(self, title: str) -> AbstractContextManager[None]:
        return self._opening(title, "Theorem")

    def exercise(
        self,
        wording: str = "",
        *,
        title: str = "",
        points: float = 0,
        hint: Names = (),
        draw: Mapping[str, Iterable[object]] | None = None,
        where: object = (),
    ) -> AbstractContextManager[dict[str, Any]]:
        """For use in `with`. The arguments go on the sheet, and what is stated inside goes in the key alone.

        Each symbol in `draw` stands for one of its choices, such that `where` holds. `with ... as` gives the values.
        """
        if "Exercise" in self._kinds:
            raise InputError("an exercise cannot stand inside another: use part()")
        chosen = self._drawn(draw or {}, where, title)
        values = {self._read(name)[0]: self._read(value)[0] for name, value in chosen.items()}
        self._unopened.append(place_of(TRUE, wording))
        return self._exercise(title, chosen, values, lambda: self._task(wording, points, hint))

    def part(self, wording: str, *, points: float = 0, hint: Names = ()) -> AbstractContextManager[None]:
        """For use in `with`, inside an exercise."""
        if self._kinds[-1:] != ["Exercise"]:
            raise InputError("a part stands directly inside `with d.exercise(...)`")
        return self._opening("", "Part", self._task(wording, points, hint))

    def text(self, prose: str) -> None:
        """Paragraphs, with blank lines between them. Their formulas are typeset but not checked."""
        self._items += self._paragraphs(prose)

    def assume(self, *formulas: object) -> None:
        for position, source in enumerate(formulas):
            formula, declared = self._statement(source)
            self._suppose(formula, declared, place_of(formula, source, position))

    def define(self, *formulas: object) -> None:
        """Name a term or a function: `R(t) := t^2`. A plain `=` will do."""
        for position, source in enumerate(formulas):
            formula, declared = self._statement(source)
            if formula.op not in ("eq", "define") or _named(formula).op not in ("sym", "index"):
                raise InputError("a definition is written name := term, or f(x) := term")
            self._suppose(Node("define", formula.args), declared, place_of(formula, source, position))

    def claim(self, formula: object, *, because: str = "", given: object = (), using: Names = ()) -> None:
        """A formula, or the result of a question, that must be proved. `given` holds for this claim alone.

        It may follow from the lemmas that are named in `using`.
        """
        self._items.append(replace(self._claim(formula, because, given), using=self._lemmas_named(using)))

    def solve(self, question: object) -> None:
        """A claim to prove, a term to compute or a result, printed with the worked solution that symverify writes."""
        if not isinstance(question, Result) and not is_formula(term := self._read(question)[0]):
            question = compute(term, self._facts)
        self._items.append(replace(self._claim(question, "", ()), worked=True))

    def lemma(self, name: str, formula: object, *, because: str = "", given: object = (), using: Names = ()) -> None:
        """A claim that later ones may use by its name, at any values that meet its hypotheses."""
        if not isinstance(name, str) or not name or name in self._lemmas:
            raise InputError("a lemma needs a name of its own, before its formula")
        self._lemmas[name] = replace(self._claim(formula, because, given), name=name, using=self._lemmas_named(using))
        self._items.append(self._lemmas[name])

    def value(self, formula: object, result: Result, *, because: str = "", given: object = ()) -> None:
        """`name = value` or `name ≈ decimal`, where the name stands for what a tool has computed."""
        self._items.append(_with_value(self._claim(formula, because, given), result))

    def mistake(self, formula: object, result: Result | None = None, *, because: str = "", given: object = ()) -> None:
        """As `claim` or, with a result, as `value`, but it must be refuted by a counterexample."""
        claim = replace(self._claim(formula, because, given), mistake=True)
        self._items.append(claim if result is None else _with_value(claim, result))

    def chain(self, start: object, *links: str | tuple[str, str], using: Names = ()) -> None:
        """A term, then links such as `"= x + 1"` or `("<= 2*x", "the reason")`. Each is checked on its own."""
        if not links:
            raise InputError("a chain needs at least one link after its first term")
        (left, declared), claims = self._read(start), []
        for position, link in enumerate(links, 1):
            text, reason = link if isinstance(link, tuple) else (link, "")
            if not isinstance(text, str) or not _LINK.match(text):
                raise InputError(f"a link starts with its sign, as in '= x + 1', and {text!r} does not")
            relation = self._read(f"$0 {text.strip().strip('$')}$" if is_latex(text) else f"0 {text}")[0]
            if relation.op not in RELATIONS or relation.args[0].op != "num" or relation.args[0].value:
                raise InputError(f"a link is one sign and one term, as in '= x + 1', not {text!r}")
            formula = relation.with_args([left, relation.args[1]])
            place = place_of(relation, text, position, skipped=3 if is_latex(text) else 2)
            claim = Claim(formula, self._facts + declared, place, self._phrase(reason), declared)
            claims.append(replace(claim, using=self._lemmas_named(using)))
            left = relation.args[1]
        self._items.append(Chain(tuple(claims)))

    def show(self, item: Figure | Table, caption: str = "") -> None:
        """A table or a figure that a tool has made."""
        if not isinstance(item, Figure | Table):
            raise InputError("show() takes what a table() or figure() method returns")
        self._items.append(
            replace(item, caption=self._phrase(caption)) if caption and isinstance(item, Figure) else item
        )

    def plot(self, *curves: object, over: object, caption: str = "", log: bool = False) -> None:
        r"""Draw terms in one variable, with the definitions put in. `over` is written `x \in [0, 1]`."""
        from symverify.engine.prepare import expand
        from symverify.solutions import plots

        span = self._statement(over)[0]
        if not curves or span.op != "in" or span.args[1].op != "interval":
            raise InputError(r"write plot(term, ..., over='x \in [low, high]')")
        terms = {term: expand(term, self._facts) for term, _ in map(self._read, curves)}
        low, high = span.args[1].args
        self.show(plots.curves(terms, span.args[0], low, high, log), caption)

    def check(self, timeout: float = 5) -> list[Step]:
        """A row for each premise and claim, as `symverify check` reports them."""
        return verify.steps(verify.verified(self.outline, timeout))

    def write(self, path: str | PathLike[str], timeout: float = 5, **options: Unpack[Options]) -> None:
        """Check and typeset, in the form that the file's ending names."""
        from symverify.solutions import documents

        documents.write(verify.verified(self.outline, timeout), path, **options)

    def _opening(self, title: str, kind: str, task: Task | None = None) -> AbstractContextManager[None]:
        self._unopened.append(place_of(TRUE, title))
        return self._scope(self._phrase(title), kind, task)

    @contextmanager
    def _scope(self, heading: Phrase, kind: str, task: Task | None) -> Iterator[None]:
        self._unopened.pop()
        facts, start = self._facts, len(self._items)
        self._kinds.append(kind)
        try:
            yield
        finally:
            self._items[start:] = [Section(heading, tuple(self._items[start:]), self._kinds.pop(), task)]
            self._facts = facts

    @contextmanager
    def _exercise(
        self, title: str, chosen: dict[str, Any], values: Mapping[Node, Node], task: Callable[[], Task]
    ) -> Iterator[dict[str, Any]]:
        self._values = values
        self._has_drawn |= bool(values)
        try:
            with self._scope(self._phrase(title), "Exercise", task()):
                yield chosen
        finally:
            self._values = {}
        if isinstance(whole := self._items[-1], Section):
            _check_parts(whole)

    def _task(self, wording: str, points: float, hints: Names) -> Task:
        if not isinstance(points, int | float) or not isfinite(points) or points < 0:
            raise InputError("points are a number, 0 or more")
        if not all(isinstance(text, str) for text in (wording, *listed(hints))):
            raise InputError("the wording and each hint are strings")
        return Task(self._paragraphs(wording), points, tuple(self._phrase(str(hint)) for hint in listed(hints)))

    def _drawn(self, draw: Mapping[str, Iterable[object]], where: object, salt: str) -> dict[str, Any]:
        if not isinstance(draw, Mapping):
            raise InputError("draw maps each symbol to a list or a range of its choices, as in {'a': range(2, 9)}")
        lists = {name: variants.choices_in(each) for name, each in draw.items()}
        choices = {self._read(name)[0]: [self._read(value)[0] for value in each] for name, each in lists.items()}
        if len(choices) < len(lists) or any(name.op not in ("sym", "index") for name in choices):
            raise InputError("each key of draw is a symbol of its own, such as 'a' or 'lambda'")
        if any(value.free or is_formula(value) for values in choices.values() for value in values):
            raise InputError("each choice in draw is a number, such as 3, 0.25 or '1/3'")
        for name in choices:
            if any(name in fact.walk() for fact in self._facts):
                raise InputError(f"{plain(name)} cannot be drawn, since a hypothesis outside the exercise speaks of it")
        constraints = [self._statement(each)[0] for each in listed(where)]
        picks = variants.drawn(choices, constraints, self._seed, f"{salt} {list(lists)}")
        return {name: lists[name][pick] for name, pick in zip(lists, picks, strict=True)}

    def _paragraphs(self, prose: str) -> tuple[Phrase, ...]:
        return tuple(self._phrase(paragraph) for paragraph in re.split(r"\n\s*\n", prose) if paragraph.strip())

    def _suppose(self, formula: Node, declared: Facts, place: Step) -> None:
        if formula.op == "define" and _named(formula) in [_named(f) for f in self._facts if f.op == "define"]:
            raise InputError("this name is already defined here: give each meaning a section of its own")
        formulas = (*_unstated(declared, self._facts), formula)
        self._facts += formulas
        self._items.append(Premise(formulas, place))

    def _claim(self, source: object, because: str, given: object) -> Claim:
        computed = source.verdict if isinstance(source, Result) else None
        if computed is None:
            formula, local = self._statement(source)
        elif computed.claim is None:
            raise InputError(f"this result states no claim: {computed.reason}")
        else:
            formula, local = computed.claim, computed.facts
        for hypothesis in listed(given):
            node, declared = self._statement(hypothesis)
            local += (*declared, node)
        local = _unstated(local, self._facts)
        verify.exact(formula)
        place = place_of(formula, source if computed is None else Phrase("{}", (formula,)))
        return Claim(formula, self._facts + local, place, self._phrase(because), local, computed=computed)

    def _lemmas_named(self, names: Names) -> tuple[Claim, ...]:
        wanted = [names] if isinstance(names, str) else list(names)
        for name in wanted:
            if name not in self._lemmas:
                raise InputError(f"no lemma named {name!r} has been stated before this")
        return tuple(self._lemmas[name] for name in wanted)

    def _statement(self, source: object) -> tuple[Node, Facts]:
        formula, declared = self._read(source)
        if formula.op == "const" and formula.name in ("true", "false"):
            raise InputError("Python or SymPy has already turned this formula into True or False: write it as a string")
        if not is_formula(formula):
            raise InputError("this is a term, not a statement: it has no sign such as = or <=")
        return formula, declared

    def _read(self, source: object) -> tuple[Node, Facts]:
        """The tree, and what its SymPy symbols assume of themselves."""
        if isinstance(source, str) and is_latex(_raw(source)):
            return self._latex(source), ()
        try:
            reading = read_together([source, *self._facts])
        except FormulaError as error:
            hint = f"{error.message} (LaTeX without a backslash goes between dollar signs)"
            raise FormulaError(hint, error.source, error.span) from None
        return variants.with_values(reading.nodes[0], self._values), reading.declared

    def _latex(self, source: str) -> Node:
        return variants.with_values(latex.parse(source, latex.notation_of(self._facts)), self._values)

    def _phrase(self, prose: str) -> Phrase:
        pieces = _MATHS.split(" ".join(_raw(prose).split()))
        if len(pieces) % 2 == 0:
            raise InputError(r"a dollar sign is never closed; write \$ for the sign itself")
        words = [piece.replace(r"\$", "$").replace("{", "{{").replace("}", "}}") for piece in pieces[::2]]
        return Phrase("{}".join(words), tuple(map(self._latex, pieces[1::2])))


def _check_parts(exercise: Section) -> None:
    parts = [item for item in exercise.items if isinstance(item, Section) and item.task]
    if len(parts) > _MOST_PARTS:
        raise InputError(f"an exercise has {_MOST_PARTS} parts at most")
    if (total := sum(part.points for part in parts)) and not isclose(total, exercise.points):
        raise InputError(f"the exercise has {exercise.points:g} points, but its parts have {total:g}")


def _with_value(claim: Claim, result: Result) -> Claim:
    """The conditions under which the value was computed become the claim's own."""
    if claim.formula.op not in COMPARISONS | {"approx"} or not isinstance(result, Result):
        raise InputError("give one relation, with a name on its left, and then the result that the name stands for")
    if result.verdict.value is None and result.verdict.decided:
        raise InputError("this result has no value: pass it alone to claim() or mistake()")
    needed = _unstated([fact for fact in result.verdict.facts if fact.op in _CONDITIONS and fact.free], claim.facts)
    return replace(claim, facts=claim.facts + needed, given=claim.given + needed, computed=result.verdict)


def _raw(text: str) -> str:
    if _EATEN.search(text):
        raise InputError('Python has taken a backslash for an escape here: write a raw string, r"..."')
    return text


def _named(definition: Node) -> Node:
    left = definition.args[0]
    return left.args[0] if left.op == "call" else left


def _unstated(formulas: Sequence[Node], facts: Facts) -> Facts:
    known = set(conjuncts(*map(elementary, facts)))
    return tuple(formula for formula in dict.fromkeys(formulas) if not known.issuperset(conjuncts(elementary(formula))))
