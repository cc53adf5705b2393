"""The lemmas, which are data: one TOML file for each subject, in `lemmas`. The manual gives their form."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from symverify.budget import uncounted
from symverify.core import reasoning_rules
from symverify.core.parts import MIRRORED, ascending, bound_in, free_in, made_strict, replaced, subterms
from symverify.reasoning.clauses import Clause, notable
from symverify.reasoning.contexts import Context
from symverify.reasoning.instantiation import SCOPE
from symverify.reasoning.monomials import COLUMN, MATRIX, UNCONDITIONAL, array, closed_parts
from symverify.reasoning.patterns import Captured
from symverify.reasoning.typed_step import spelt_out, with_scopes
from symverify.syntax import latex
from symverify.syntax.tree import Facts, Node, conjuncts, make, substitute, sym

FOLDER = Path(__file__).with_name("lemmas")
# A lemma with one of these among its conditions is about the law itself, and may fail for a conditional one.
_OF_THE_LAW = frozenset({"indep", "iid", "sim", "to"})
_MOST_ROUNDS = 3
_NORMS = {"op": "operator"}


@dataclass(frozen=True, eq=False)
class Lemma:
    """`entry` is its table in the file, over the defaults of that file."""

    title: str
    entry: dict[str, Any]

    def formulas(self, key: str) -> Facts:
        """As they are written."""
        found = self.entry.get(key, [])
        heads = tuple(make("maps", name, name, name) for name in self.symbols("functions"))
        with uncounted():
            return tuple(
                latex.parse(text, latex.notation_of(heads)) for text in ([found] if isinstance(found, str) else found)
            )

    def symbols(self, key: str) -> frozenset[Node]:
        return frozenset(map(latex.parse, self.entry.get(key, "").split()))

    @cached_property
    def clauses(self) -> list[Clause]:
        """One for each relation that it concludes. What it is used `from` is the first condition."""
        with uncounted():
            return list(self._clauses())

    def _clauses(self) -> Iterator[Clause]:
        results, conditions = conjuncts(*self.formulas("then")), conjuncts(*self.formulas("from"), *self.formulas("if"))
        random, arrays = self.symbols("random"), dict.fromkeys(self.symbols("vectors"), COLUMN)
        arrays |= dict.fromkeys(self.symbols("matrices"), MATRIX)
        is_of_law = any(
            c.ops & _OF_THE_LAW or (c.op == "property" and c.args[0].free & random) for c in conditions + results
        )
        free = free_in(*results, *conditions) - self.symbols("literal")
        names = {x: sym(f"?{x.name}{'~' * (x in random)}") for x in free}

        def typed(node: Node) -> Node:
            node = with_scopes(_with_arrays(spelt_out(node, {}), arrays), UNCONDITIONAL if is_of_law else SCOPE)
            return substitute(node, names)

        needed, on = tuple(map(typed, conditions)), tuple(map(typed, self.formulas("on")))
        sources, free = (reasoning_rules.Lemma(self.title),), frozenset(names[x] for x in random & free) | {SCOPE}
        for result in map(typed, results):
            variables = frozenset(x for x in free_in(result, *needed) if x.name[0] == "?")
            own = on or (() if "from" in self.entry else tuple(x for x in result.args if x.args))
            yield Clause(result, variables, needed, sources, free, own)
            if result.op == "le" and (chance := result.args[0]).op == "P" and chance.args[0].op in ("ge", "le"):
                # A bound on a probability holds for the smaller event too.
                strict = {chance: chance.with_args([made_strict(chance.args[0]), chance.args[1]])}
                yield Clause(
                    replaced(result, strict), variables, needed, sources, free, tuple(replaced(x, strict) for x in own)
                )


def _with_arrays(node: Node, arrays: dict[Node, str]) -> Node:
    if node.bound:
        return node.with_args([arg if i == 1 else _with_arrays(arg, arrays) for i, arg in enumerate(node.args)])
    if node.op == "norm":
        label = node.args[-1] if len(node.args) > 1 else None
        return make("norm", _with_arrays(node.args[0], arrays), name=_NORMS.get(name := repr(label or 2), name))
    if node.op in ("call", "index"):
        head = node.args[0].args[0] if node.args[0].op == "index" else node.args[0]
        return array(
            node.with_args([node.args[0], *(_with_arrays(x, arrays) for x in node.args[1:])]), arrays.get(head, "")
        )
    return array(node, arrays.get(node, "")) if node.op == "sym" else node.map(lambda arg: _with_arrays(arg, arrays))


@cache
def subjects() -> dict[str, tuple[frozenset[str], list[Lemma]]]:
    """By file: the operators of which a step must have one, and the lemmas, whose formulas are not yet read."""
    found = {}
    for path in sorted(FOLDER.glob("*.toml")):
        table = tomllib.loads(path.read_text("utf-8"))
        entries, operators = table.pop("lemma"), frozenset(table.pop("operators").split())
        found[path.stem] = operators, [Lemma(entry["name"], table | entry) for entry in entries]
    return found


def relevant(formulas: Facts, facts: list[Clause], root: Context) -> tuple[list[Clause], list[Clause]]:
    """What the lemmas make of these facts, and the other lemmas that bring in no operator that the step lacks."""
    ops = frozenset().union(*(notable(x) | x.ops for x in formulas))
    lemmas = [lemma for operators, own in subjects().values() if operators & ops for lemma in own]
    forward = [clause for lemma in lemmas if "from" in lemma.entry for clause in lemma.clauses]
    derived: list[Clause] = []
    heads = {x.args[0] for x in subterms(*formulas) if x.op == "call"}
    found = [x for formula in formulas if "sup" in notable(formula) for x in closed_parts(root.form()(formula))]
    facts = facts + [
        Clause(x) for x in dict.fromkeys(found) if x.op == "sup" and not any(y.name[0] == "!" for y in x.free)
    ]
    for _ in range(_MOST_ROUNDS):
        facts = [new for fact in facts for lemma in forward for new in _specialized(lemma, fact, root)]
        facts = [fact for fact in facts if _applies_only(fact, heads)]
        derived += facts
        facts = [fact for fact in facts if fact.formula.op == "property" or "sup" in fact.formula.ops]
    ops |= frozenset().union(*(notable(clause.formula) for clause in derived))
    lemmas = [lemma for operators, own in subjects().values() if operators & ops for lemma in own]
    backward = [clause for lemma in lemmas if "from" not in lemma.entry for clause in lemma.clauses]
    return derived, [clause for clause in backward if notable(clause.formula) <= ops | {"abs"}]


def _letter(applied: Node) -> Node:
    return _letter(applied.args[0]) if applied.args else applied


def _applies_only(clause: Clause, heads: set[Node]) -> bool:
    """Whether it has no function but these. A convex K is a set if it is never applied, and else has no projection."""
    loose = clause.variables | bound_in(clause.formula)
    own = {x.args[0] for x in clause.formula.walk() if x.op == "call" and _letter(x) not in loose}
    return all(any(_letter(x) == _letter(y) and x.free - loose <= y.free for y in heads) for x in own)


def _specialized(lemma: Clause, fact: Clause, root: Context) -> Iterator[Clause]:
    """The lemma with the fact for its first condition. A comparison is matched side by side."""
    pattern, stated, form = lemma.conditions[0], fact.formula, root.form()
    if pattern.op in MIRRORED:
        if stated.op not in (*MIRRORED, "eq"):
            return
        choices = [stated.args, stated.args[::-1]] if stated.op == "eq" else [ascending(stated)]
        wanted = ascending(pattern)
        choices = [
            sides for sides in choices if all(notable(a) <= notable(b) for a, b in zip(wanted, sides, strict=True))
        ]
        choices = [
            sides
            for sides in choices
            if all(
                b.op == "pow" and b.args[1] == a.args[1]
                for a, b in zip(wanted, sides, strict=True)
                if a.op == "pow" and a.args[1].op == "num"
            )
        ]
        pairs = [(make("tuple", *wanted), make("tuple", *sides)) for sides in choices]
    else:
        pairs = [(pattern, stated)] if (pattern.op, pattern.name) == (stated.op, stated.name) else []
    for wanted_form, found in pairs:
        for values in lemma.matcher(form).match(form(wanted_form), form(found), {}):
            with suppress(Captured):
                rest = replace(
                    lemma, conditions=lemma.conditions[1:] + fact.conditions, random=lemma.random | fact.random
                )
                is_instance = form(replace(lemma, formula=wanted_form).at(values, root.sorts).formula) == form(found)
                yield from [rest.at(values, root.sorts, fact.sources)] if is_instance else []
            break
