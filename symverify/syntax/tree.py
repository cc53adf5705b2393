r"""The one tree that every layer reads. Building a node never simplifies, so `x/x` keeps its hole at 0.

Leaves
    num (`value`), sym (`name`), const (`name`: pi, e, oo, true, false, Reals, Integers, Naturals, Rationals),
    text (`name`: words), dots.
    A Greek letter is named without its backslash (`theta`); decorations are part of the name, in one spelling
    (`\hat{theta}`, `theta^*`, `\mathbf{X}`, `k_\text{post}`).
Arithmetic
    add(a, b, ...), neg(a), mul(a, b, ...) in written order, div(a, b), pow(a, b), and each name in FUNCTIONS.
    `a - b` is add(a, neg(b)). piecewise(value, condition, value, condition, ...); indicator(condition).
Names with arguments
    index(base, subscript, ...) for `x_i`, `\theta_0` and, with the name "super", `x^{(i)}`;
    call(head, argument, ...); prime(head) for `f'` and `X'`.
Binders, whose first two arguments are the body and the bound variable (a sym, or a tuple of them)
    with limits: sum, product, integral (body, k, low, high); limit(body, x, point), named "+", "-" or "" by side;
    at(body, x, value); zero(body, x, low, high), the only zero of the body between the ends. Unless these
    are rationals at which it is defined, the body rises through it.
    with a condition on the variable (TRUE if none is written): sum_over, product_over, integral_over, inf, sup,
    min_over, max_over, argmin, argmax, forall, exists, setof (body, x, condition).
Calculus
    derivative(body, x), nested for higher orders; gradient(body, x), without x where none is written.
Relations and logic
    each name in RELATIONS; and (a chain has the style "chain"), or, not, implies, iff.
    `to` is named by its mode: "", "p", "d" or "a.s."; `sim` is named "iid" for an i.i.d. sample.
    iid(sample) stands alone; maps(f, domain, codomain); property(subject) or property(subject, parameter), named
    as in PROPERTIES, for `f \text{ is } L\text{-smooth}`. What is said of a matrix is in(A, text).
    `claim \text{ for } x > 1` is implies(x > 1, claim), and this is also how a density is given with its support.
Sets and lists
    set(a, ...), interval(low, high) named by its brackets ("[)"), union, intersection, setminus, cartesian,
    tuple(a, ...); `X_1, \dots, X_n` is tuple(X_1, dots, X_n).
Probability
    E(x), Var(x), Cov(x, y) or Cov(x), Corr(x, y), P(event), whose last argument may be given(x, condition, ...);
    law(parameter, ...) named Normal, Bernoulli, Binomial, Poisson, Uniform, Exponential, Gamma, Beta, ...;
    order(x) named o, O, o_p or O_p. `X_1, \dots, X_n \mid \theta \sim L` is sim(given(sample, theta), L).
    Densities, MLE, median and the like are calls: `f_{X \mid Y}(x \mid y)` is call(index(f, given(X, Y)), given(x, y)).
    Every spelling of a KL divergence is call(KL, P, Q), where P and Q may be laws. `X_{(k)}` is index(X, opaque(k)),
    with the opaque named "(#1)". An unspecified additive constant is the symbol `const`.
Linear algebra
    transpose(a), trace(a), det(a), rank(a), diag(a, ...), norm(a) or norm(a, p), inner(a, b),
    matrix(tuple, ...) by rows. An inverse is a pow, and `\mathbb{R}^{n \times d}` is pow(Reals, cartesian(n, d)).
Anything else that can be read but has no meaning here is opaque(argument, ...), named by its LaTeX.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from operator import is_
from typing import Any, TypeAlias
from zlib import crc32

from symverify.budget import meter

Span: TypeAlias = tuple[int, int]
Term: TypeAlias = "Node | int | Fraction"

# The least and greatest number of arguments. log(x, b) has base b, and root(x, n) is the real n-th root.
# betainc(a, b, x) is the beta integral from 0 to x, which is written betainc(a, b, 0, x).
FUNCTIONS: dict[str, tuple[int, int]] = {
    **dict.fromkeys(("exp", "sqrt", "abs", "sign", "floor", "ceil", "factorial", "LambertW", "zeta"), (1, 1)),
    **dict.fromkeys(("sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan"), (1, 1)),
    **dict.fromkeys(("sinh", "cosh", "tanh", "coth", "sech", "asinh", "acosh", "atanh"), (1, 1)),
    **dict.fromkeys(("erf", "erfc", "erfinv", "gamma", "loggamma", "digamma", "harmonic"), (1, 1)),
    **dict.fromkeys(("root", "binomial", "beta", "polygamma", "mod", "lowergamma", "uppergamma"), (2, 2)),
    **dict.fromkeys(("min", "max"), (1, 1000)),
    "log": (1, 2),
    "betainc": (3, 3),
}
INEQUALITIES = frozenset({"lt", "le", "gt", "ge"})
COMPARISONS = INEQUALITIES | {"eq", "ne"}
RELATIONS = COMPARISONS | {"approx", "define", "propto", "sim", "to", "in", "notin", "subset", "indep"}
CONNECTIVES = frozenset({"and", "or", "not", "implies", "iff"})
QUANTIFIERS = frozenset({"forall", "exists"})
DECLARATIONS = frozenset({"iid", "maps", "property", "random", "constant"})
# Whether each property takes a parameter. That of "sub-Gaussian" is the one that is written, as in σ²-sub-Gaussian.
PROPERTIES = {
    **dict.fromkeys(("smooth", "Lipschitz", "strongly convex", "strongly concave", "sub-Gaussian"), True),
    **dict.fromkeys(("convex", "concave", "strictly convex", "strictly concave", "continuous", "bounded"), False),
    **dict.fromkeys(("differentiable", "twice differentiable", "continuously differentiable"), False),
    **dict.fromkeys(("increasing", "decreasing", "strictly increasing", "strictly decreasing"), False),
    **dict.fromkeys(("non-increasing", "non-decreasing"), False),
}
LIMITED_BINDERS = frozenset({"sum", "product", "integral", "limit", "at", "zero"})
EXTREMA = frozenset({"inf", "sup", "min_over", "max_over", "argmin", "argmax"})
CONDITIONED_BINDERS = EXTREMA | QUANTIFIERS | {"sum_over", "product_over", "integral_over", "setof"}
BINDERS = LIMITED_BINDERS | CONDITIONED_BINDERS
LEAVES = frozenset({"num", "sym", "const", "text", "dots"})
OPERATIONS = frozenset({"add", "neg", "mul", "div", "pow"})
BY_CASES = frozenset({"piecewise", "indicator"})
APPLICATIONS = frozenset({"index", "call", "prime"})
DERIVATIVES = frozenset({"derivative", "gradient"})
COLLECTIONS = frozenset({"set", "interval", "union", "intersection", "setminus", "cartesian", "tuple"})
MOMENTS = frozenset({"E", "Var", "Cov", "Corr"})
PROBABILITY = MOMENTS | {"P", "given", "law", "order"}
LINEAR_ALGEBRA = frozenset({"transpose", "trace", "det", "rank", "diag", "norm", "inner", "matrix"})
# No tree that is read has these. Each is private to the modules named, which say what it means.
_INTERNAL = {
    "elaboration": {"block", "entry", "entries in", "grad", "half", "has", "vector norm", "zeros"},
    "stats.matrices": {"basis", "centred", "identity", "inverse", "normal", "ones", "provided", "stack"},
    "stats.classes": {"attained", "bounded", "nonempty"},
    "stats.rates": {"sample"},
    "syntax.latex": {"definite"},
    "reasoning": {"array", "between", "finite", "holds", "nabla", "range", "scope", "unread", "word"},
    "prover.ring": {"kernel"},
}
_FORMULAS = RELATIONS | CONNECTIVES | QUANTIFIERS | DECLARATIONS
# Every operator. The type checker holds whatever is called `op` or `ops` to it (tools/mypy_operators.py).
OPS = (LEAVES | OPERATIONS | BY_CASES | APPLICATIONS | DERIVATIVES | BINDERS | _FORMULAS).union(
    FUNCTIONS, COLLECTIONS, PROBABILITY, LINEAR_ALGEBRA, {"opaque"}, *_INTERNAL.values()
)

_ZERO = Fraction(0)
_NONE: frozenset[Any] = frozenset()
# A node stands for all the work that goes into choosing it.
_NODE_UNITS = 8


@cache
def _codes(op: str, name: str) -> tuple[int, ...]:
    """Hashes that are the same on every run, so that no verdict depends on the hash seed."""
    return crc32(op.encode()), crc32(name.encode("utf-8", "replace"))


@lru_cache(maxsize=1 << 13)
def _shared(members: frozenset[Any]) -> frozenset[Any]:
    """Most nodes have the same few sets of operators and symbols, and a set is larger than a node."""
    return members


def _joined(first: frozenset[Any], second: frozenset[Any]) -> frozenset[Any]:
    return first if second <= first else second if first <= second else _shared(first | second)


class Node:
    """An operator and its arguments. Never changed once built.

    `span` (offsets in the source) and `style` (how it was typed: "0.30", "ln", "cdot") are no part of equality.
    """

    __slots__ = ("_free", "_hash", "_key", "_ops", "_size", "args", "name", "op", "span", "style", "value")

    def __init__(
        self,
        op: str,
        args: tuple[Node, ...] = (),
        name: str = "",
        value: Fraction = _ZERO,
        style: str = "",
        span: Span | None = None,
    ) -> None:
        self.op, self.args, self.name = op, args, name
        self.value, self.style, self.span = value, style, span
        codes = [*(value.as_integer_ratio() if op == "num" else _codes(op, name))]
        for arg in args:  # a comprehension would cost a call
            codes.append(arg._hash)
        self._hash: int = hash(tuple(codes))
        self._free: frozenset[Node] | None = None
        self._ops: frozenset[str] | None = None
        self._size = 0
        self._key: tuple[Any, ...] | None = None
        if args:
            # This is `spend`, written out for speed.
            meter.spent += _NODE_UNITS
            if meter.spent > meter.due:
                meter.check()

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Node
            and self._hash == other._hash
            and self.op == other.op
            and self.name == other.name
            and self.args == other.args
            and (self.value is other.value or self.value.as_integer_ratio() == other.value.as_integer_ratio())
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, self.args, self.name, self.value, self.style, self.span)

    def __repr__(self) -> str:
        if self.op == "num":
            return str(self.value)
        if self.op in ("sym", "const"):
            return self.name
        return f"{self.op}{f'[{self.name}]' if self.name else ''}({', '.join(map(repr, self.args))})"

    @property
    def key(self) -> tuple[Any, ...]:
        """A total order on nodes: numbers, constants, symbols, then the rest."""
        if self._key is None:
            rank = {"num": 0, "const": 1, "sym": 2}.get(self.op, 3)
            self._key = (rank, self.op, self.name, self.value if rank == 0 else 0, *[arg.key for arg in self.args])
        return self._key

    @property
    def body(self) -> Node:
        """What a binder or a derivative acts on."""
        return self.args[0]

    @property
    def variable(self) -> Node:
        """Of a binder or a derivative: a symbol, or a tuple of them."""
        return self.args[1]

    @property
    def limits(self) -> tuple[Node, ...]:
        """Of a binder with limits: the low and the high one, or the one point of `limit` and `at`."""
        return self.args[2:]

    @property
    def condition(self) -> Node:
        """Of a binder with a condition: what its variable must satisfy."""
        return self.args[2]

    @property
    def bound(self) -> tuple[Node, ...]:
        """The variables that this node itself binds."""
        if self.op not in BINDERS:
            return ()
        return self.variable.args if self.variable.op == "tuple" else (self.variable,)

    @property
    def free(self) -> frozenset[Node]:
        """The free symbols, the bases of index and the heads of call among them."""
        if self._free is None:
            if self.op == "sym":
                self._free = frozenset((self,))
            elif self.op in BINDERS:
                bound = self.bound
                self._free = frozenset().union(
                    *[arg.free.difference(bound) if self.binds_in(i) else arg.free for i, arg in enumerate(self.args)]
                )
            else:
                free = _NONE
                for arg in self.args:
                    free = _joined(free, arg._free or arg.free)
                self._free = free
        return self._free

    @property
    def ops(self) -> frozenset[str]:
        """Every operator in the tree."""
        if self._ops is None:
            ops = _NONE
            for arg in self.args:
                ops = _joined(ops, arg._ops or arg.ops)
            self._ops = ops if self.op in ops else _shared(ops | {self.op})
        return self._ops

    @property
    def size(self) -> int:
        """The number of nodes."""
        if not self._size:
            self._size = 1 + sum([arg.size for arg in self.args])
        return self._size

    def binds_in(self, position: int) -> bool:
        """Whether this binder's variable is in scope in that argument."""
        return position < 2 or self.op in CONDITIONED_BINDERS

    def with_args(self, args: Iterable[Node]) -> Node:
        """The node itself if they are its own, so that what it has worked out is kept."""
        args = tuple(args)
        if len(args) == len(self.args) and all(map(is_, args, self.args)):
            return self
        return Node(self.op, args, self.name, self.value, self.style, self.span)

    def map(self, change: Callable[[Node], Node]) -> Node:
        """This node with `change` applied to each argument."""
        args, is_same = [], True
        for arg in self.args:
            args.append(new := change(arg))
            is_same = is_same and new is arg
        return self if is_same else Node(self.op, tuple(args), self.name, self.value, self.style, self.span)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first, left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.args:
                stack += node.args[::-1]

    def __add__(self, other: Term) -> Node:
        return make("add", self, other)

    def __radd__(self, other: Term) -> Node:
        return make("add", other, self)

    def __sub__(self, other: Term) -> Node:
        return make("add", self, make("neg", other))

    def __rsub__(self, other: Term) -> Node:
        return make("add", other, -self)

    def __neg__(self) -> Node:
        return make("neg", self)

    def __mul__(self, other: Term) -> Node:
        return make("mul", self, other)

    def __rmul__(self, other: Term) -> Node:
        return make("mul", other, self)

    def __truediv__(self, other: Term) -> Node:
        return make("div", self, other)

    def __rtruediv__(self, other: Term) -> Node:
        return make("div", other, self)

    def __pow__(self, other: Term) -> Node:
        return make("pow", self, other)


# The hypotheses of a claim, each a formula.
Facts: TypeAlias = tuple[Node, ...]


_SMALL = {n: Node("num", value=Fraction(n)) for n in range(-64, 65)}


def num(value: int | Fraction) -> Node:
    # Small integers are shared, so that comparing them stops at identity.
    top, bottom = value.as_integer_ratio()
    if bottom == 1 and -64 <= top <= 64:
        return _SMALL[top]
    return Node("num", value=value if type(value) is Fraction else Fraction(value))


@lru_cache(maxsize=1 << 12)
def sym(name: str) -> Node:
    return Node("sym", name=name)


def make(op: str, *args: Term, name: str = "") -> Node:
    """A node as written: make("le", x, 1), make("log", x)."""
    for arg in args:
        if type(arg) is not Node:
            return Node(op, tuple([x if isinstance(x, Node) else num(x) for x in args]), name)
    return Node(op, args, name)  # type: ignore[arg-type]


ZERO, ONE, MINUS_ONE, HALF = num(0), num(1), num(-1), num(Fraction(1, 2))
PI, EULER, INFINITY, TRUE, FALSE = (Node("const", name=name) for name in ("pi", "e", "oo", "true", "false"))
REALS, INTEGERS, NATURALS = (Node("const", name=name) for name in ("Reals", "Integers", "Naturals"))


def is_formula(node: Node) -> bool:
    """Something that is true or false, as opposed to a term."""
    return node.op in _FORMULAS or (node.op == "const" and node in (TRUE, FALSE))


def conjuncts(*formulas: Node) -> Facts:
    """The formulas with every `and` taken apart."""
    parts: list[Node] = []
    for formula in formulas:
        if formula.op == "and":
            parts += conjuncts(*formula.args)
        elif formula != TRUE:
            parts.append(formula)
    return tuple(parts)


def all_of(formulas: Iterable[Node]) -> Node:
    parts = conjuncts(*formulas)
    return parts[0] if len(parts) == 1 else Node("and", parts) if parts else TRUE


def any_of(formulas: Iterable[Node]) -> Node:
    parts = tuple(formula for formula in formulas if formula != FALSE)
    return parts[0] if len(parts) == 1 else Node("or", parts) if parts else FALSE


def ordered(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node._key or node.key)


def fresh(stem: str, *nodes: Node) -> Node:
    """A symbol that occurs in none of the nodes, free or bound."""
    taken = {part.name for node in nodes for part in node.walk() if part.op == "sym"}
    names = (stem, *(f"{stem.partition('_')[0]}_{i}" for i in range(1, len(taken) + 1)))
    return sym(next(name for name in names if name not in taken))


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """Replace subtrees, all at once and without capture. Nothing is simplified."""
    if node in values:
        return values[node]
    if not node.args:
        return node
    if node.op in DERIVATIVES and len(node.args) == 2:
        return _substitute_in_derivative(node, values)
    if node.op not in BINDERS:
        return node.with_args([substitute(arg, values) for arg in node.args])
    bound = node.bound
    inner = {
        old: new
        for old, new in values.items()
        if old.free <= node.free and old.free.isdisjoint(bound) and old not in bound
    }
    for variable in bound:
        if any(variable in new.free for new in inner.values()):
            inner[variable] = fresh(variable.name or "u", node, *inner.values())
    return node.with_args([substitute(arg, inner if node.binds_in(i) else values) for i, arg in enumerate(node.args)])


def _substitute_in_derivative(node: Node, values: Mapping[Node, Node]) -> Node:
    """Differentiation comes first, so a value that involves the variable is put in afterwards."""
    x = node.variable
    inside = {old: new for old, new in values.items() if old.free <= node.free}
    if x not in inside and not any(x in new.free and x not in old.free for old, new in inside.items()):
        return node.with_args([substitute(node.body, inside), x])
    renamed = inside.get(x, x)
    if renamed.op == "sym" and renamed not in node.free and len(inside) == 1:
        return node.with_args([substitute(node.body, inside), renamed])
    u = fresh("u", node, *inside.values())
    body = substitute(node.body, {**inside, x: u})
    return make("at", node.with_args([body, u]), u, inside.get(x, x))
