"""The normal form of products, transposes, inner products and norms of arrays."""

from itertools import product

from symverify.core.algebra import add, mul, terms
from symverify.reasoning.monomials import COLUMN, MATRIX, ROW, array, kind, primitive
from symverify.reasoning.normal_form import Form, form_of
from symverify.reasoning.ranges import is_finite
from symverify.syntax.tree import ZERO, Node, make, ordered


def _word(cores: list[Node]) -> Node:
    return cores[0] if len(cores) == 1 else Node("word", tuple(cores))


def _flipped(core: Node) -> Node:
    if core.op == "word":
        return _word([_flipped(x) for x in reversed(core.args)])
    return core.args[0] if core.op == "transpose" else core if _is(core, "identity") else make("transpose", core)


def _is(core: Node, op: str) -> bool:
    return core.op == "array" and core.args[0].op == op


def _transposed(x: Node) -> Node:
    return add(*[mul(scalar, _flipped(core)) for scalar, core in map(primitive, terms(x))]) if kind(x) else x


def _split(x: Node) -> tuple[Node, Node]:
    """A sum of rows is kept as the transpose of a sum of columns, so that both have one form."""
    if x.op != "add" or kind(x) != ROW:
        return primitive(x)
    scalar, core = primitive(_transposed(x))
    return scalar, make("transpose", core)


@form_of("array")
def _leaf(form: Form, node: Node) -> Node:
    inner = form(node.args[0])
    return inner if kind(inner) or inner == ZERO else array(inner, node.name)


@form_of("transpose")
def _transpose(form: Form, node: Node) -> Node:
    return _transposed(form(node.args[0]))


@form_of("inverse", "half", "det", "rank", "trace")
def _of_matrix(form: Form, node: Node) -> Node:
    return node.map(form)


@form_of("gradient")
def _gradient(form: Form, node: Node) -> Node:
    """The gradient of a named function is a function too."""
    applied = node.args[0].args[0] if node.args[0].op == "array" else node.args[0]
    if len(node.args) > 1 or applied.op != "call" or len(applied.args) != 2:
        return node
    head, x = map(form, applied.args)
    return array(make("call", make("nabla" if kind(x) else "prime", head), x), kind(x))


@form_of("word")
def _chain(form: Form, node: Node) -> Node:
    found = list(map(form, node.args))
    scalars, arrays = [x for x in found if not kind(x)], list(filter(kind, found))
    choices = product(*[map(_split, terms(x) if form.expands else (x,)) for x in arrays])
    total = [form.product(*(s for s, _ in choice), *_multiplied(form, [x for _, x in choice])) for choice in choices]
    return form.product(*scalars, add(*total))


def _multiplied(form: Form, cores: list[Node]) -> list[Node]:
    """Scalars, and at most one array. A run from a row to the next column is a scalar."""
    for place, core in enumerate(cores if form.expands and len(cores) > 1 else []):
        inner = core.args[0] if core.op == "transpose" else core
        if inner.op == "sum_over" and is_finite(inner.args[2]):
            body = inner.args[0] if inner is core else make("transpose", inner.args[0])
            return [form(inner.with_args([make("word", *cores[:place], body, *cores[place + 1 :]), *inner.args[1:]]))]
    flat = [x for core in cores for x in (core.args if core.op == "word" else (core,))]
    scalars: list[Node] = []
    kept: list[Node] = []
    for x in (x for x in flat if not _is(x, "identity")):
        if kept and any(_is(a, "inverse") and a.args[0].args[0] == b for a, b in ((x, kept[-1]), (kept[-1], x))):
            kept.pop()
            continue
        kept.append(x)
        if kind(x) == COLUMN and (rows := [i for i, y in enumerate(kept) if kind(y) == ROW]):
            scalars.append(_bilinear(form, kept[rows[-1] :]))
            del kept[rows[-1] :]
    if kept or scalars or not flat:
        return [*scalars, _word(kept)] if kept else scalars
    return flat[:1] if _is(flat[0], "identity") else [array(make("identity"), MATRIX)]


def _bilinear(form: Form, run: list[Node]) -> Node:
    mirror = [_flipped(x) for x in reversed(run)]
    if run == mirror:
        return form(make("norm", _word(run[len(run) // 2 :]), name="2") ** 2)
    first, *rest = min(run, mirror, key=lambda cores: [x.key for x in cores])
    return make("inner", _flipped(first), _word(rest))


@form_of("inner")
def _inner(form: Form, node: Node) -> Node:
    a, b = map(form, node.args)
    if kind(a) == kind(b) == COLUMN or not (kind(a) and kind(b)):
        return form(make("word", _transposed(a), b))
    found = []
    for (s, x), (t, y) in product(*[map(primitive, terms(z) if form.expands else (z,)) for z in (a, b)]):
        core = form(make("norm", x, name="2") ** 2) if x == y else make("inner", *ordered([x, y]))
        found.append(form.product(s, t, core))
    return add(*found)


@form_of("norm")
def _norm(form: Form, node: Node) -> Node:
    x = form(node.args[0])
    scalar, core = primitive(x)
    return form.product(form.size(scalar), node.with_args([core])) if kind(x) else form.size(x)


@form_of("entry")
def _entry(form: Form, node: Node) -> Node:
    whole, *places = map(form, node.args)
    return add(*[form.product(s, make("entry", x, *places)) for s, x in map(primitive, terms(whole)) if s != ZERO])
