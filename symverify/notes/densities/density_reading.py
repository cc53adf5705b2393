"""A step read as one about densities: conditional densities, marginals, means as totals, entropy and divergences."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.parts import subterms
from symverify.elaboration.randomness import is_estimate
from symverify.elaboration.running_subscripts import listed
from symverify.elaboration.subscripted_means import subscripted, unsubscripted
from symverify.elaboration.symbols import (
    entry,
    family,
    has_operator,
    is_symbol,
    letter,
    operands,
    stem,
    subscripts,
    symbols,
)
from symverify.notes.densities.density_atoms import Slot, joint
from symverify.notes.densities.density_notation import (
    DOT,
    Density,
    density_at,
    density_of,
    is_whole,
    slot,
)
from symverify.notes.names import members
from symverify.syntax.tree import ONE, TRUE, Facts, Node, fresh, make, substitute, sym

# Bayes' rule is written with any of these letters for the densities of one law.
_OF_THE_MODEL = ("p", "P", "f", "pi")
_CUSTOMARY = frozenset({"p", "P", "q"})
_TOTALS = ("sum", "integral", "sum_over", "integral_over")
_INFORMATION = ("KL", "H", "I")
_SIGNS = frozenset({"call", "P", "opaque"})


def _information(node: Node) -> str:
    """The name of a divergence, an entropy or a mutual information."""
    name = node.args[0].name if node.op == "call" else ""
    return name if name in _INFORMATION and (name != "I" or ";" in node.style) else ""


def _law_in(mean: Node) -> tuple[Node | None, Node]:
    """The variable, if it is named, and the law in the subscript of a mean."""
    mark = mean.args[0]
    return (mark.args[0], mark.args[1]) if mark.op == "sim" else (None, mark)


class DensityReading:
    """`laws` has the letters that are read as densities, each with that of its joint law. Empty if none is."""

    def __init__(self, claim: Node, others: Facts) -> None:
        self.laws: dict[str, str] = {}
        self.is_meant = False
        self.drawn = {
            family(x): fact.args[1]
            for fact in others
            if fact.op == "sim" and is_symbol(fact.args[1]) and fact.args[1].op != "call"
            for x in members(fact.args[0])
        }
        if claim.ops.isdisjoint(_SIGNS) or claim.op not in ("eq", "le", "ge", "propto"):
            return
        self.parts = list(subterms(claim, *others))
        found = [own for part in self.parts if (own := density_of(part)) and not _is_reserved(part)]
        given = [x for part in self.parts if _information(part) == "KL" for x in part.args[1:]]
        given += [_law_in(mean)[1] for x in (claim, *others) for mean in subscripted(x) if mean.name[8] == "E"]
        named = {letter(x) for x in given if is_symbol(x) and stem(x) in (*_OF_THE_MODEL, "q", "Q", "g", "rho", "nu")}
        letters = named | {own.law for own in found if own.is_marked and stem(sym(own.law)) in (*_OF_THE_MODEL, "q")}
        letters |= {letter(law) for law in self.drawn.values() if not claim.ops.isdisjoint(("E", "Var", "opaque"))}
        has_total = not claim.ops.isdisjoint(_TOTALS)
        has_customary = any(own.law in _CUSTOMARY for own in found)
        if letters or (has_total and (has_customary or "E" in claim.ops)) or any(map(_information, self.parts)):
            is_only = "E" in claim.ops and not has_customary
            letters |= _CUSTOMARY | ({"pi"} if "f" in letters else {"f"} if is_only else set())
        # A letter with the same arguments in two orders is a kernel.
        orders = {(own.law, own.subjects) for own in found if not own.conditions}
        kernels = {law for law, own in orders if len(own) == 2 and (law, own[::-1]) in orders}
        letters -= kernels if "given" not in claim.ops else set()
        self.densities = [own for own in found if own.law in letters and "tilde" not in own.law]
        self.laws = {law: law for law in sorted(letters) if "tilde" not in law}
        model = {(own.law, own.subjects, own.conditions) for own in self.densities if own.law in _OF_THE_MODEL}
        if len(model) == len({own[1:] for own in model}) and len(named.intersection(_OF_THE_MODEL)) < 2:
            self.laws |= {law: "p" for law in _OF_THE_MODEL if law in self.laws}
        self.totals = [part for part in self.parts if is_whole(part)]
        self.is_meant = self.read(claim) != claim

    def read(self, node: Node) -> Node:
        if node.ops.isdisjoint((*_SIGNS, "E", "Var")):
            return node
        if (meaning := self._of_information(node) or self._as_total(node)) is not None:
            return self.read(meaning)
        if (own := density_of(node)) is not None and own.law in self.laws:
            return self._quotient(own)
        if node.op in _TOTALS and self._covers(node):
            op, body = "sum_over" if node.op.startswith("sum") else "integral_over", self.read(node.args[0])
            for x in node.bound:
                body = make(op, body, x, TRUE)
            return body
        return node.map(self.read)

    def _quotient(self, own: Density) -> Node:
        law, given = self.laws[own.law], own.parameters + own.conditions
        return (
            joint(law, given + own.subjects) / joint(law, given) if own.conditions else joint(law, given + own.subjects)
        )

    def _covers(self, total: Node) -> bool:
        """A label that runs from 1 to K takes all its values too."""
        x = total.args[1]
        slots = [s for part in total.args[0].walk() if (own := density_of(part)) for s in own.subjects]
        keys = {s.key for s in slots if s.args and s.args[-1] in total.bound}
        is_label = total.op == "sum" and total.args[2] == ONE and total.args[3] == sym(x.name.upper())
        return bool(keys) and (is_whole(total) or (is_label and x.name not in keys))

    def _total(self, body: Node, x: Node) -> Node:
        """A sum or an integral, as the step has it for this variable or for another."""
        like = next((total for total in self.totals if total.args[1].name.lower() == x.name.lower()), None)
        like = like or next(iter(self.totals), None)
        return make("sum_over" if like is not None and like.op == "sum_over" else "integral_over", body, x, TRUE)

    def _totalled(self, body: Node, variables: Facts) -> Node | None:
        if not variables or any(x.op != "sym" for x in variables):
            return None
        for x in reversed(variables):
            body = self._total(body, x)
        return body

    def _at(self, law: Node, variables: Facts) -> tuple[Node, Facts] | None:
        """The density that a law is written as, and its variables, which by default are those that it has elsewhere."""
        own = density_of(law)
        if own is not None and own.law in self.laws and DOT not in law.walk():
            values = tuple(s.args[-1] for s in own.subjects if s.args)
            return (law, values) if len(values) == len(own.subjects) and variables in ((), values) else None
        if not is_symbol(law) or letter(law) not in self.laws:
            return None
        if not variables:
            known = {s.args[-1] for d in self.densities if d.law == letter(law) for s in d.subjects if s.args}
            known = {x for x in known if x.op == "sym"}
            bound = known & {total.args[1] for total in self.totals}
            if len(bound or known) > 1:
                return None
            variables = tuple(bound or known or [fresh("z", *self.parts[:1])])
        if law.op == "call":
            return (substitute(law, {DOT: variables[0]}), variables) if len(variables) == 1 else None
        return make("call", law, *variables), variables

    def _log(self, x: Node) -> Node:
        """To the base that the step uses."""
        bases = {part.args[1:] for part in self.parts if part.op == "log"}
        return make("log", x, *(bases.pop() if len(bases) == 1 else ()))

    def _of_information(self, node: Node) -> Node | None:
        name, args = _information(node), node.args[1:]
        if name in ("KL", "H") and is_symbol(args[0]) and letter(args[0]) in self.laws and len(args) <= 2:
            explicit = next((found for x in args if x.op == "call" and (found := self._at(x, ()))), None)
            first = self._at(args[0], explicit[1] if explicit else ())
            second = first and self._at(args[-1], first[1])
            if first is None or second is None:
                return None
            size = self._log(first[0] / second[0]) if name == "KL" else -self._log(second[0])
            return self._totalled(first[0] * size, first[1])
        if name == "I" and len(args) == 2 and args[1].op != "given":
            entropies = [make("call", sym("H"), *own) for own in (args[:1], args[1:], args)]
            return entropies[0] + entropies[1] - entropies[2]
        own = density_of(node) if name == "H" else None
        names = [s.args[-1] for s in own.subjects + own.conditions if s.args] if own else []
        if own is None or not all(x.op == "sym" and x.name.isupper() for x in names):
            return None
        values = tuple(sorted((sym(x.name.lower()) for x in names), key=lambda x: x.name))
        given = [sym(x.name.lower()) for x in names[len(own.subjects) :]]
        whole = make("call", sym("p"), *values)
        size = self._log(whole / make("call", sym("p"), *given) if given else whole)
        return self._totalled(-whole * size, values)

    def _as_total(self, mean: Node) -> Node | None:
        """Under the law of its subscript, or else by the one density that the step totals for its variable."""
        if mean.op in ("E", "Var") and (found_mean := self._by_stated_density(mean)) is not None:
            return found_mean
        is_marked = mean.op == "opaque" and mean in subscripted(mean)[:1] and mean.name[8] == "E"
        if not is_marked and mean.op != "E":
            return None
        (body,), given = operands(unsubscripted(mean.with_args([*mean.args[:-1], TRUE])).with_args(mean.args[-1:]))
        if is_marked and not given:
            variable, law = _law_in(mean)
            named = () if variable is None else variable.args if variable.op == "tuple" else (variable,)
            if not named and is_symbol(law) and law.op != "call" and len(capitals := self._variables(body)) == 1:
                named = tuple(x for x in capitals if x.op == "sym")
            if (found := self._at(law, named)) is not None:
                others = self._variables(body) - set(found[0].free)
                return None if others else self._totalled(found[0] * body, found[1])
        return self._by_its_density(body, given, mean.args[:1] if is_marked else ())

    def _by_stated_density(self, mean: Node) -> Node | None:
        body = mean.args[0]
        own = [x for x in symbols(body) if family(x) in self.drawn]
        if len(own) != 1 or "given" in body.ops or has_operator(body) or not own[0].free <= body.free:
            return None
        law = self.drawn[family(own[0])]
        bound = [total.args[1] for total in self.totals if make("call", law, total.args[1]) in total.walk()]
        x = next(iter(bound), sym(stem(own[0]).lower()))
        body = substitute(body, {own[0]: x})
        if x in mean.free - own[0].free or self._variables(body) or any(map(is_estimate, body.free)):
            return None
        first, second = (self._total(make("call", law, x) * power, x) for power in (body, body**2))
        return first if mean.op == "E" else second - first**2

    def _variables(self, body: Node) -> set[Node]:
        """What may be random in the body of a mean, outside its densities."""
        if (own := density_of(body)) is not None and own.law in self.laws:
            return set()
        if is_symbol(body) and body.op != "call":
            return {body} if stem(body).isupper() and len(stem(body)) == 1 else set()
        return {x for arg in body.args[body.op == "call" :] for x in self._variables(arg)} - set(body.bound)

    def _by_its_density(self, body: Node, given: Facts, marks: Facts) -> Node | None:
        conditions = set(map(slot, given))
        keys = {s.key for own in self.densities for s in own.subjects}
        free = [x for x in symbols(body) if x.op != "call" and (x in self._variables(body) or slot(x).key in keys)]
        subjects = {x for x in free if slot(x).key not in {s.key for s in conditions}}
        if len(subjects) != 1 or (subject := subjects.pop()).op != "sym":
            return None
        weights = {
            part: own
            for total in self.totals
            for part in total.args[0].walk()
            if (own := density_of(part)) and own.law in self.laws
            if own.subjects == (slot(subject, total.args[1]),)
        }
        fitting = [
            (part, own.subjects[0].args[-1])
            for part, own in weights.items()
            if set(own.conditions) == conditions and (not marks or marks == tuple(s.args[0] for s in own.parameters))
        ]
        if len(fitting) != 1 or len({own.law for own in weights.values()}) > 1:
            return None
        weight, x = fitting[0]
        return None if x != subject and x in body.free else self._total(weight * substitute(body, {subject: x}), x)

    def equations(self, fact: Node) -> Iterator[Node]:
        """What an equation, a law or an independence says of one density, which is the left side."""
        if fact.op in ("eq", "define"):
            left, right = fact.args
            left, right = (left.args[0], make("exp", right)) if left.op == "log" and not left.args[1:] else fact.args
            if (named := density_of(left)) is not None and named.law in self.laws:
                yield make("eq", self._quotient(named), self.read(right))
        elif fact.op == "sim" and fact.args[1].op == "law":
            yield from self._of_law(fact)
        elif fact.op == "indep" and len(fact.args) == 2:
            *pair, last = fact.args
            given = tuple(map(slot, last.args[1:])) if last.op == "given" else ()
            keys = [slot(x).key for x in (*pair, last.args[0] if given else last, *last.args[1 : 1 + len(given)])]
            for own in self.densities if self.laws.get("p") == "p" and len(set(keys)) == len(keys) else ():
                slots = {s.key: s for s in own.subjects + own.conditions if len(s.args) == 1}
                if self.laws[own.law] == "p" and all(key in slots for key in keys):
                    a, b, *rest = (slots[key] for key in keys)
                    whole, first, second, base = (
                        joint("p", (*x, *rest, *own.parameters)) for x in ((a, b), (a,), (b,), ())
                    )
                    yield make("eq", whole, first * second / base)

    def _of_law(self, fact: Node) -> Iterator[Node]:
        (left,), given = operands(make("E", fact.args[0]))
        families, ends = listed(left)
        x = entry(next(iter(families)), sym("i")) if len(families) == 1 else left
        if not is_symbol(x):
            return
        every = [s for own in self.densities for s in own.subjects + own.conditions]
        # A parameter that has a density itself must be given.
        needed = {s for s in every if s.args and s.args[-1] in fact.args[1].free} | set(map(slot, given))
        for own in dict.fromkeys(self.densities):
            if len(own.subjects) != 1 or set(own.conditions) != needed or self.laws[own.law] != "p":
                continue
            (subject,) = own.subjects
            if any(s.args[0] not in fact.args[1].free for s in own.parameters) or subject.key != slot(x).key:
                continue
            is_same = len(subject.args) == len(slot(x).args) and (families or subject.args[:-1] == subscripts(x))
            if is_same and not fact.args[1].free & x.free and (formula := density_at(fact.args[1], subject.args[-1])):
                yield make("eq", self._quotient(own), formula)
            if fact.name == "iid" and len(ends) == 2 and len(subject.args) == 2 and subject.args[0].op == "sym":
                product = make("product", self._quotient(own), subject.args[0], *ends)
                for whole in {s for s in every if _is_sample(s, subject, left)}:
                    yield make("eq", self._quotient(own._replace(subjects=(whole,))), product)


def _is_reserved(node: Node) -> bool:
    return bool(_information(node)) or DOT in node.walk()


def _is_sample(whole: Slot, member: Slot, sample: Node) -> bool:
    """Whether the slot is the list x_1, ..., x_n, or its letter without a subscript."""
    is_letter = len(whole.args) == 1 and whole.args[0].op == "sym" and stem(whole.args[0]).lower() == member.key
    return is_letter or whole.key.lower() == slot(sample).key.lower()
