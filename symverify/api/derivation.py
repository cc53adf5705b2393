"""Stating a derivation in Python, and running a file that states one."""

import linecache
import re
import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias, Unpack

from symverify.api.claims import listed
from symverify.api.places import place_of
from symverify.api.result import Options, Result
from symverify.core.figure import Figure
from symverify.core.logic import elementary
from symverify.core.proof import Phrase
from symverify.engine import verify
from symverify.engine.derivation import Chain, Claim, Item, Premise, Section, Table
from symverify.engine.step import Step
from symverify.syntax import latex
from symverify.syntax.errors import FormulaError, InputError
from symverify.syntax.reading import is_latex, read_together
from symverify.syntax.tree import COMPARISONS, CONNECTIVES, RELATIONS, TRUE, Facts, Node, conjuncts, is_formula

Names: TypeAlias = str | Sequence[str]
_MATHS = re.compile(r"(?<!\\)\$")
_LINK = re.compile(r"[\s$]*[=<>!≤≥≠≈\\]")
# What Python makes of \alpha, \beta, \frac, \varphi, \theta and \rho outside a raw string.
_EATEN = re.compile(r"[\a\b\f\v]|\t(?:heta|au|ext|ilde|imes|frac|o\b)|\r(?:ho|ight)")
_CONDITIONS = COMPARISONS | CONNECTIVES | {"in", "notin"}
_stated: ContextVar[list["Derivation"] | None] = ContextVar("stated", default=None)


class Derivation:
    """A chapter, written call by call. Nothing is decided until it is checked or written out.

    A formula is LaTeX, plain notation or SymPy, as for `check`. Prose is plain text with LaTeX between dollar signs.
    """

    def __init__(self, title: str) -> None:
        self._facts: Facts = ()
        self._items: list[Item] = []
        self._lemmas: dict[str, Claim] = {}
        self._unopened: list[Step] = []
        self._title = self._phrase(title)
        if (stated := _stated.get()) is not None:
            stated.append(self)

    @property
    def outline(self) -> Section:
        for place in self._unopened:
            raise InputError(f"{place.file}:{place.line}: a section must be opened by `with`, or it scopes nothing")
        return Section(self._title, tuple(self._items))

    def section(self, title: str) -> AbstractContextManager[None]:
        """For use in `with`. What is assumed or defined inside holds only there."""
        return self._opening(title, "")

    def example(self, title: str) -> AbstractContextManager[None]:
        return self._opening(title, "Example")

    def theorem(self, title: str) -> AbstractContextManager[None]:
        return self._opening(title, "Theorem")

    def text(self, prose: str) -> None:
        """Paragraphs, with blank lines between them. Their formulas are typeset but not checked."""
        self._items += [self._phrase(paragraph) for paragraph in re.split(r"\n\s*\n", prose) if paragraph.strip()]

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
            place = place_of(relation, text, position, skipped=2 + is_latex(text))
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

    def _opening(self, title: str, kind: str) -> AbstractContextManager[None]:
        self._unopened.append(place_of(TRUE, title))
        return self._scope(self._phrase(title), kind)

    @contextmanager
    def _scope(self, heading: Phrase, kind: str) -> Iterator[None]:
        self._unopened.pop()
        facts, start = self._facts, len(self._items)
        try:
            yield
        finally:
            self._items[start:] = [Section(heading, tuple(self._items[start:]), kind)]
            self._facts = facts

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
        return reading.nodes[0], reading.declared

    def _latex(self, source: str) -> Node:
        return latex.parse(source, latex.notation_of(self._facts))

    def _phrase(self, prose: str) -> Phrase:
        pieces = _MATHS.split(" ".join(_raw(prose).split()))
        if len(pieces) % 2 == 0:
            raise InputError(r"a dollar sign is never closed; write \$ for the sign itself")
        words = [piece.replace(r"\$", "$").replace("{", "{{").replace("}", "}}") for piece in pieces[::2]]
        return Phrase("{}".join(words), tuple(map(self._latex, pieces[1::2])))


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


def load(path: str | PathLike[str]) -> Section:
    """Run a Python file and return the derivation that it states, unchecked. Several become sections of one."""
    file = str(path)
    stated: list[Derivation] = []
    token, search, modules = _stated.set(stated), list(sys.path), set(sys.modules)
    sys.path.insert(0, str(Path(file).parent.absolute()))
    linecache.checkcache(file)
    try:
        # What the file prints must not end up inside a JSON report.
        with redirect_stdout(sys.stderr):
            runpy.run_path(file, run_name="__derivation__")
    except (Exception, SystemExit) as error:
        raise InputError(_failure(file, error)) from None
    finally:
        _stated.reset(token)
        sys.path[:] = search
        _forget(set(sys.modules) - modules, Path(file).parent)
    if not stated:
        raise InputError(f"{file}: no derivation is stated here; start one with symverify.Derivation(title)")
    parts = tuple(derivation.outline for derivation in stated)
    return Section(Phrase("{}", (Path(file).stem,)), parts) if parts[1:] else parts[0]


def _forget(modules: set[str], folder: Path) -> None:
    """A helper beside the file may be edited before the next run, or share its name with one in another folder."""
    for name in modules:
        top = name.partition(".")[0]
        if top != "symverify" and any((folder / local).is_file() for local in (f"{top}.py", f"{top}/__init__.py")):
            del sys.modules[name]


def _failure(file: str, error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if isinstance(error, SyntaxError) and not lines:
        return f"{file}:{error.lineno or 1}: {error.msg}"
    if isinstance(error, OSError) and not lines:
        return f"{file}: {error.strerror}"
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{file}:{lines[-1] if lines else 1}: {cause}"
