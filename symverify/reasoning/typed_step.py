"""The formulas of a step with their sorts written into them, as the normal form takes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symverify.budget import UNITS_PER_SECOND, within
from symverify.core.algebra import canonical
from symverify.core.parts import NAMES, bundled, free_in, in_range, subterms
from symverify.elaboration.array_readings import Reading, has_arrays
from symverify.elaboration.array_terms import EITHER, SCALAR, shape
from symverify.elaboration.named_events import formula_of, is_event, named_events, names_in
from symverify.elaboration.randomness import roles_of
from symverify.elaboration.running_subscripts import DECLARATIONS
from symverify.elaboration.spaces import is_set_of_numbers, sizes
from symverify.elaboration.subscripted_means import subscripted, unsubscripted
from symverify.elaboration.symbols import (
    OPERATORS,
    family,
    has_operator,
    is_symbol,
    letter,
    operands,
    operator,
    position,
    stem,
    symbols,
)
from symverify.elaboration.typed_problem import TypedProblem, elaborate
from symverify.reasoning.monomials import COLUMN, MATRIX, ROW, UNCONDITIONAL, array, at, bare, kind
from symverify.reasoning.written_form import written
from symverify.syntax.printer import plain
from symverify.syntax.tree import (
    BINDERS,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    all_of,
    conjuncts,
    is_formula,
    make,
    sym,
)

# The operators whose value is an array if an argument is.
_COMPOSED = frozenset({"add", "neg", "mul", "div", "transpose", "E", "given", "sum", "sum_over"})
_COMPOSED |= {"integral", "integral_over"}
# A function with one of these for its subscript is made from a sample.
_SIZES = frozenset(map(sym, "nmN"))
# Units of work for each node.
_TRIES = 40
_FILTRATIONS = (r"\mathcal{F}", r"\mathcal{G}", r"\mathcal{H}", r"\mathscr{F}")
_BIG_SET = re.compile(r"\\big(cup|cap)_\{#1\}(?:\^\{#2\} #3| #2)")


@dataclass(eq=False)
class Sorts:
    """One reading of a step. `random` has the families that may be random, and `marks` the subscripts of its means."""

    reading: Reading
    random: frozenset[Node]
    events: frozenset[Node]
    sequences: frozenset[Node]
    awaited: frozenset[tuple[Node, Node]]
    marks: dict[str, Node]
    known: frozenset[Node] | None = None
    adapted: dict[tuple[Node, Node], None] = field(default_factory=dict)
    _varies: dict[Node, bool] = field(default_factory=dict)

    def typed(self, formula: Node, *, is_fact: bool = True) -> Node | None:
        """None if its shapes do not fit, or cannot be told."""
        if (
            self.known is not None
            and not formula.free <= self.known
            and (has_arrays(formula) or _has_capitals(formula.free - self.known))
        ):
            return None
        if any(x.op in ("add", "mul") and any(y.op == "dots" for y in x.args) for x in _outside_opaque(formula)):
            return None
        if self.reading.typing is None and self.known is not None and has_arrays(formula):
            return None
        found = self.reading.typed(spelt_out(formula, self.marks))
        if found is None:
            return None
        found = self._unshadowed(_with_arrays(found) if self.reading.typing else found)
        if is_fact and formula.op == "forall" and not has_arrays(formula) and _multiplies_arrays(found):
            # It may be a result on numbers, whose letters here are matrices.
            return None
        is_general = is_fact and found.op == "forall"
        return with_scopes(found.map(self._guarded) if is_general else self._guarded(found))

    def at_its_laws(self, fact: Node) -> Node:
        """A result for all values of a parameter of the law, at the one value that the means of the step have."""
        if fact.op != "forall" or "opaque" not in fact.ops:
            return fact
        body, _, condition = fact.args
        others = [x for x in fact.bound if x not in free_in(*(mean.args[0] for mean in subscripted(fact)))]
        body = self.at_its_laws(body)
        if others:
            return make("forall", body, bundled(others), condition)
        return body if condition == TRUE else make("implies", condition, body)

    def random_variables(self, fact: Node) -> frozenset[Node]:
        """Those of its variables that stand for random variables: capitals and estimates, or any so declared."""
        if fact.op != "forall" or not has_operator(fact):
            return frozenset()
        conditions = conjuncts(fact.args[2])
        random = roles_of(fact.args[0], conditions).random
        return frozenset(
            x
            for x in fact.bound
            if make("random", x) in conditions or (x in random and (stem(x).isupper() or stem(x) != x.name))
        )

    def _unshadowed(self, node: Node) -> Node:
        """A binder of x does not bind the x_0 or the x_t that also stands outside it."""
        if node.ops.isdisjoint(BINDERS) or not self.sequences:
            return node
        node = node.map(self._unshadowed)
        for x in self.sequences.intersection(node.bound):
            if (body := _renamed(node.args[0], x, other := sym(f"{x.name}^b"))) != node.args[0]:
                rest = [_renamed(arg, x, other) if node.binds_in(i) else arg for i, arg in enumerate(node.args) if i]
                node = node.with_args([body, *rest])
        return node

    def _guarded(self, node: Node, bound: frozenset[Node] = frozenset()) -> Node:
        """With named events as formulas in a condition. A mean over a bound variable, as in P(x), is not read."""
        if node.ops.isdisjoint(OPERATORS):
            return node
        if node.op in OPERATORS and (loose := bound & symbols(node)):
            roles = elaborate(make("eq", written(node), 0)).roles
            if loose & roles.random or roles.possibly <= loose:
                return make("unread", node)
        node = node.map(lambda arg: self._guarded(arg, bound.union(node.bound)))
        if node.op not in OPERATORS or node.args[-1].op != "given":
            return node
        own, given = operands(node)
        events = [formula_of(x) if names_in(x) and {*map(family, names_in(x))} <= self.events else x for x in given]
        return operator(node.op, *own, given=tuple(events))

    def is_random(self, node: Node) -> bool:
        """Whether it may vary with the outcome. A variable of a pattern does if its name ends with a tilde."""
        if node not in self._varies:
            self._varies[node] = self._is_random(node)
        return self._varies[node]

    def _is_random(self, node: Node) -> bool:
        if node.op in OPERATORS and node.args[-1].op == "scope":
            scope = node.args[-1]
            return any(map(self.is_random, node.args)) if scope.name else not all(map(is_event, scope.args))
        return self.is_source(node) or any(map(self.is_random, inputs(node)))

    def is_source(self, node: Node) -> bool:
        """Whether it is a random symbol in its own right, and not only by its arguments."""
        if node.op == "call" and node.args[0].op == "nabla":
            return self.is_source(make("call", *node.args[0].args))
        return is_symbol(node) and (family(node) in self.random or letter(node).endswith("~"))

    def is_known(self, node: Node, scope: Node) -> bool:
        """Whether a mean with this scope may treat it as a constant."""
        if not self.is_random(node) or (node in scope.args and not is_formula(node)):
            return True
        if node.op == "E":
            inner = node.args[1]
            is_coarser = all(x in scope.args or self._is_past(x, scope, is_field=True) for x in inner.args)
            return inner.name == scope.name and is_coarser
        if node.op in ("sum_over", "product_over") and node.args[2].op == "range":
            node = make("tuple", at(node, node.args[2].args[2]), node.args[2].args[2])
        if self.is_source(node):
            return self._is_past(node, scope, is_field=False)
        return all(self.is_known(x, scope) for x in inputs(node))

    def _is_past(self, node: Node, scope: Node, *, is_field: bool) -> bool:
        """Given a member of a filtration, the earlier members of a sequence are presumed to be known."""
        field = bare(scope.args[0]) if len(scope.args) == 1 and not scope.name else scope
        node, now = bare(node), position(field) if is_symbol(field) and letter(field) in _FILTRATIONS else None
        if now is None or node.op != "index" or (then := position(node)) is None:
            return False
        lag = canonical(now - then)
        if lag.op != "num" or lag.value < 0 or is_field != (family(node) == family(field)):
            return False
        if not is_field and lag == ZERO and (family(node), family(field)) in self.awaited:
            return False
        self.adapted.update(() if is_field else {(node.args[0], field.args[0]): None})
        return True


def inputs(node: Node) -> Facts:
    """The arguments, and the subscripts of the head, but not the name of a function or a sequence."""
    if node.op in ("call", "index", "prime", "nabla"):
        head = node.args[0]
        return (*(inputs(head) if is_symbol(head) or head.op == "nabla" else (head,)), *node.args[1:])
    return node.args


def readings_of(claim: Node, hypotheses: Facts, premises: Facts) -> list[Sorts]:
    """A proof must be found in each. Premises whose shapes do not fit those of the rest are left out."""
    marks = _marks((claim, *hypotheses, *premises))
    claim, facts = spelt_out(claim, marks), [_as_declaration(spelt_out(x, marks)) for x in (*hypotheses, *premises)]
    stated = tuple(facts[: len(hypotheses)])
    declared = tuple(fact for fact in stated if fact.op in ("in", "maps", "subset") and fact.args[0].op in NAMES)
    tiers = (facts, declared, tuple(map(_without_sizes, declared)))
    choices = dict.fromkeys((*own, *hints) for own in tiers for hints in (_points((claim, *own)), ()))
    chosen = next((own for own in choices if _is_typed(claim, own)), tiers[-1])
    if not (problem := elaborate(claim, chosen)).readings or any(reading.unread for reading in problem.readings):
        return []
    if any(_has_shrunk(reading, stated) for reading in problem.readings):
        return []
    known = None if set(facts) <= set(chosen) else free_in(claim, *chosen)
    random = _roles(problem, claim, stated, tuple(facts[len(hypotheses) :]), is_whole=known is None)
    counters = frozenset(x for part in subterms(claim, *facts) if part.op in ("exists", "forall") for x in part.bound)
    counters -= free_in(claim, *facts) | {x for x in counters if not x.name.islower()}
    random = random - counters | _averaged(marks.values(), claim)
    events, sequences = named_events((claim, *facts)), frozenset().union(*map(_sequences, (claim, *facts)))
    awaited = frozenset(pair for x in subterms(claim, *facts) if x.op == "given" for pair in _awaited(x))
    return [Sorts(reading, random, events, sequences, awaited, marks, known) for reading in problem.readings]


def _has_shrunk(reading: Reading, hypotheses: Facts) -> bool:
    """Whether the shapes fit only because arrays were read as numbers, which commute."""
    is_foreign = not reading.claim.ops.isdisjoint(("opaque", "text"))
    arrays = {
        family(fact.args[0])
        for fact in hypotheses
        if fact.op == "in" and is_symbol(fact.args[0]) and family(fact.args[0]) in reading.declared
        if set(sizes(fact.args[1])) - {ONE} or (is_foreign and not is_set_of_numbers(fact.args[1]))
        if fact.args[1].name != "scalar"
    }
    blocks = {family(x.args[0]) for x in reading.claim.walk() if x.op == "block" and shape(x) != SCALAR}
    return bool(arrays) and len(arrays.intersection(map(family, symbols(reading.claim))) - blocks) > 1


def _without_sizes(declaration: Node) -> Node:
    """What holds for arrays of all sizes needs none, and sizes are the likeliest thing to be out of date."""
    count = len(sizes(declaration.args[1])) if declaration.op == "in" else 0
    kind = Node("text", name="vector" if count == 1 else EITHER)
    return declaration.with_args([declaration.args[0], kind]) if count else declaration


def _awaited(given: Node) -> Iterator[tuple[Node, Node]]:
    """In E[g_t | F_t], the g_t is yet to be drawn. Where there are several such, any may be."""
    field = given.args[-1]
    own = [x for x in given.args[0].walk() if x.op == "index" and x.args[1:] == field.args[1:]]
    yield from [(family(own[0]), family(field))] if len({family(x) for x in own}) == 1 else []


def _points(formulas: Facts) -> Facts:
    """That the arguments of a function with a gradient are vectors."""
    heads = {letter(x.args[0]) for x in subterms(*formulas) if x.op == "gradient" and x.args[0].op == "call"}
    calls = (
        [x for x in subterms(*formulas) if x.op == "call" and len(x.args) == 2 and letter(x) in heads] if heads else []
    )
    names = [y for x in calls for y in (x.args[1].args if x.args[1].op == "add" else x.args[1:]) if y.op in NAMES]
    return tuple(make("in", x, Node("text", name="vector")) for x in dict.fromkeys(names))


def _roles(
    problem: TypedProblem, claim: Node, hypotheses: Facts, premises: Facts, *, is_whole: bool
) -> frozenset[Node]:
    """What may be random.

    A symbol outside the means of an earlier line is a constant only if that line has means, and no conditional one.
    """
    if not any(has_operator(x) or x.op in DECLARATIONS for x in (claim, *hypotheses, *premises)):
        return frozenset()
    roles = problem.roles if is_whole else roles_of(claim, (*hypotheses, *premises))
    telling = tuple(x for x in premises if has_operator(x) and "given" not in x.ops)
    declared = frozenset(family(x.args[0]) for x in hypotheses if x.op == "in") & problem.readings[0].declared
    own = roles_of(_flattened(claim), (*map(_flattened, hypotheses), *telling), declared)
    surely = roles.random | own.random
    doubtful = own.doubtful | (roles.doubtful - frozenset(map(family, symbols(all_of((claim, *hypotheses))))))
    parts = list(subterms(claim, *hypotheses, *premises))
    # The limit of a sum is a number.
    doubtful -= {x for part in parts if part.op in ("sum", "product") for end in part.args[-2:] for x in end.free} - {
        part.args[0] for part in parts if part.op in OPERATORS
    }
    # So is a set that a variable runs over.
    doubtful -= {
        x
        for part in parts
        if part.bound
        for fact in conjuncts(*part.args[2:])
        if fact.op == "in"
        for x in fact.args[1:]
    }
    random = surely | doubtful | {family(x) for x in parts if x.op == "call" and position(x.args[0]) in _SIZES}
    means = [part.args[0] for part in parts if part.op in OPERATORS and not has_operator(part.args[0])]
    random = _with_subjects(random, means, "index")
    for x in (x for x in parts if x.op == "call" and x.args[0].op == "sym" and stem(x) == letter(x)):
        # A function of something random owes its randomness to that.
        if family(x) not in surely and random & {family(y) for arg in x.args[1:] for y in symbols(arg)}:
            random -= {family(x)}
    return _with_subjects(random, means, "call")


def _with_subjects(random: frozenset[Node], bodies: list[Node], op: str) -> frozenset[Node]:
    """No one takes the mean of a constant. Where nothing else in it is random, its sequences or functions are."""
    for body in bodies:
        if random.isdisjoint(family(x) for x in symbols(body) if op == "call" or x.op != "call"):
            random |= {family(x) for x in body.walk() if x.op == op and is_symbol(x) and free_in(*x.args[1:])}
    return random


def _flattened(node: Node, is_inside: bool = False) -> Node:
    """A conditional mean under a mean is random company for what stands beside it."""
    if "given" not in node.ops:
        return node
    if is_inside and node.op in OPERATORS and node.args[-1].op == "given" and not any(map(is_event, operands(node)[1])):
        return make("add", node, *(x for x in operands(node)[1] if x.op != "text"))
    return node.map(lambda arg: _flattened(arg, is_inside or node.op in OPERATORS))


def _has_capitals(names: frozenset[Node]) -> bool:
    return any(stem(x).isupper() for x in names)


def _multiplies_arrays(general: Node) -> bool:
    products = [[x for x in part.args if kind(x)] for part in general.walk() if part.op == "mul"]
    return any(len(own) > 1 and free_in(*own) & {*general.bound} for own in products)


def _outside_opaque(node: Node) -> Iterator[Node]:
    """Those parts that hold dots, which need not mean the same twice."""
    if "dots" in node.ops and node.op != "opaque":
        yield node
        for arg in node.args:
            yield from _outside_opaque(arg)


def _sequences(node: Node) -> frozenset[Node]:
    """The free symbols that have a subscript."""
    own = node.args[:1] if node.op == "index" else ()
    return (
        frozenset(own).union(*map(_sequences, node.args)).difference(node.bound) if "index" in node.ops else frozenset()
    )


def _renamed(node: Node, old: Node, new: Node) -> Node:
    if node.op == "index" and node.args[0] == old:
        return node.with_args([old, *(_renamed(arg, old, new) for arg in node.args[1:])])
    return new if node == old else node.map(lambda arg: _renamed(arg, old, new))


def _as_declaration(fact: Node) -> Node:
    """A property says nothing of the sort of its parameter, nor a finite mean of which of its symbols is random."""
    if fact.op == "lt" and fact.args[1] == INFINITY and has_operator(fact):
        return fact if len({family(x) for x in symbols(fact)}) == 1 else TRUE
    if fact.op == "constant" and fact.args[0].op == "index" and not free_in(*fact.args[0].args[1:]):
        # A fixed start does not fix the rest of a sequence.
        return TRUE
    if fact.op != "property":
        return fact.with_args([_as_declaration(fact.args[0]), *fact.args[1:]]) if fact.op == "forall" else fact
    return make("random", fact.args[0]) if fact.name == "sub-Gaussian" else TRUE


def _is_typed(claim: Node, facts: Facts) -> bool:
    """Where the usual shapes do not fit, the search for others is costly, and gets the work of a few tries."""
    seconds = _TRIES * sum(node.size for node in (claim, *facts)) / UNITS_PER_SECOND
    found = within(seconds + 0.001, lambda: elaborate(claim, facts).readings)
    return bool(found) and not any(reading.unread for reading in found or ())


def _averaged(marks: Iterable[Node], claim: Node) -> frozenset[Node]:
    """The subscript of a mean is what it averages over, or a parameter, which also stands outside the means."""

    def outside(node: Node) -> frozenset[Node]:
        return frozenset() if node.op in OPERATORS else frozenset([node]).union(*map(outside, node.args))

    subjects = [mark.args[0] if mark.op in ("sim", "given") else mark for mark in marks]
    names = {x for subject in subjects for x in (subject.args if subject.op == "tuple" else (subject,))}
    return frozenset(family(x) for x in names if is_symbol(x) and x not in outside(claim))


def _marks(formulas: Facts) -> dict[str, Node]:
    found = [mean.args[0] for formula in formulas for mean in subscripted(formula)]
    return {plain(mark): mark for mark in found}


def spelt_out(node: Node, marks: dict[str, Node]) -> Node:
    """With the subscript of a mean as one of its conditions, and a union of many events as a quantifier.

    A mean whose subscript holds a bound variable stays opaque.
    """
    if "opaque" not in node.ops:
        return node
    if moving := free_in(*(node.args[1:] if node.op in ("derivative", "gradient") else node.bound)):
        marks = {label: mark for label, mark in marks.items() if moving.isdisjoint(mark.free)}
    is_mean = node.op == "opaque" and node in subscripted(node)[:1] and plain(node.args[0]) in marks
    label = Node("text", name=plain(node.args[0]), style="mark") if is_mean else ZERO
    node = node.map(lambda arg: spelt_out(arg, marks))
    if is_mean:
        *first, last = node.args[1:]
        given = make("given", *(last.args if last.op == "given" else (last,)), label)
        return Node(unsubscripted(node.with_args([ZERO, ZERO])).op, (*first, given))
    if node.op == "opaque" and (match := _BIG_SET.fullmatch(node.name)):
        where, *top, body = node.args
        quantifier = "exists" if match[1] == "cup" else "forall"
        if top and where.op == "eq" and where.args[0].op == "sym":
            return make(quantifier, body, where.args[0], all_of(in_range(*where.args, *top)))
        if not top and (where.op == "sym" or (where.op == "in" and where.args[0].op == "sym")):
            return make(quantifier, body, (*where.args, where)[0], where if where.args else all_of(()))
    return node


def _with_arrays(node: Node) -> Node:
    size = shape(node)
    if node.op == "zeros":
        return ZERO
    inner = (node.args[0] if node.op == "block" else node).map(_with_arrays)
    if size == SCALAR or node.op in _COMPOSED:
        return inner
    return array(inner, COLUMN if size.columns == ONE else ROW if size.rows == ONE else MATRIX)


def with_scopes(node: Node, default: Node = UNCONDITIONAL) -> Node:
    """With a scope as the last argument of each mean, variance and probability."""
    if node.ops.isdisjoint(OPERATORS):
        return node
    node = node.map(lambda arg: with_scopes(arg, default))
    if node.op not in OPERATORS:
        return node
    own, given = operands(node)
    labels = [x.name for x in given if x.style == "mark"]
    conditions = sorted({x for x in given if x.style != "mark"}, key=lambda x: x.key)
    return Node(node.op, (*own, Node("scope", tuple(conditions), "".join(labels)) if given else default))
