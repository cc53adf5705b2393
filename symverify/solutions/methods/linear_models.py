"""Least squares, gradients and traces: what is linear in a noise vector, in a parameter or in the eigenvalues."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from symverify.core.algebra import canonical, factors, terms
from symverify.core.derivative import derivative
from symverify.core.parts import chained, multiplied, outermost, replaced, summed
from symverify.core.proof import say
from symverify.elaboration.typed_problem import elaborate
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.working import Working, call, eq, need
from symverify.syntax.tree import MINUS_ONE, ONE, TRUE, ZERO, Node, make, substitute, sym

_MOST_WORDS = 16


class Word(NamedTuple):
    """A number times a product of arrays."""

    weight: Node
    letters: tuple[Node, ...]


class Words:
    """It multiplies out, and cancels an inverse against its matrix. It only proposes: the lines are checked."""

    def __init__(self, w: Working) -> None:
        self.w, self.problem = w, elaborate(w.expanded(w.claim), w.prepared_facts())

    def of(self, term: Node) -> list[Word]:
        if _is_identity(term):
            return [Word(ONE, ())]
        if self.problem.sort_of(term).kind in ("real", "integer") and "transpose" not in term.ops:
            return [Word(term, ())]
        if term.op == "neg":
            return [Word(-word.weight, word.letters) for word in self.of(term.args[0])]
        if term.op == "add":
            return _collected([word for part in term.args for word in self.of(part)])
        if term.op == "mul":
            choices = list(product(*map(self.of, term.args)))
            need(len(choices) <= _MOST_WORDS)
            return _collected([_joined(words) for words in choices])
        return [Word(ONE, (term,))]

    def term(self, words: list[Word], identity: Node) -> Node:
        parts = []
        for weight, letters in words:
            size = self.w.tidy(weight)
            is_negative, size = size.op == "neg", size.args[0] if size.op == "neg" else size
            arrays = letters or (identity,)
            part = multiplied(arrays if size == ONE else (size, *arrays))
            parts.append(-part if is_negative else part)
        return summed(parts)


def _is_identity(term: Node) -> bool:
    return sym("I") in (term, *term.args[:1]) and term.op in ("sym", "index")


def _is_inverse(term: Node) -> bool:
    return term.op == "pow" and canonical(term.args[1]) == MINUS_ONE


def _joined(words: tuple[Word, ...]) -> Word:
    return Word(make("mul", *(word.weight for word in words)), _cancelled(sum((word.letters for word in words), ())))


def _cancelled(letters: tuple[Node, ...]) -> tuple[Node, ...]:
    for place, letter in enumerate(letters):
        matrix = factors(letter.args[0]) if _is_inverse(letter) else ()
        if matrix and letters[place + 1 : place + 1 + len(matrix)] == matrix:
            return _cancelled(letters[:place] + letters[place + 1 + len(matrix) :])
        if matrix and place >= len(matrix) and letters[place - len(matrix) : place] == matrix:
            return _cancelled(letters[: place - len(matrix)] + letters[place + 1 :])
    return letters


def _collected(words: list[Word]) -> list[Word]:
    weights: dict[tuple[Node, ...], Node] = {}
    for weight, letters in words:
        weights[letters] = canonical(weights.get(letters, ZERO) + weight)
    return [Word(weight, letters) for letters, weight in weights.items() if weight != ZERO]


def _transposed(letters: tuple[Node, ...], like: Node) -> tuple[Node, ...]:
    """An inverse is taken to be symmetric."""
    return tuple(
        letter.args[0] if letter.op == "transpose" else letter if _is_inverse(letter) else like.with_args((letter,))
        for letter in reversed(letters)
    )


def linear_in_the_noise(w: Working) -> None:
    """The mean, the covariance or the mean squared length of b + A e, where the noise e has mean 0."""
    left, _ = w.sides("eq")
    moments = list(outermost(left, ("E", "Var", "Cov")))
    need(len(moments) == 1 and len(moments[0].args) == 1 and "transpose" in w.expanded(left).ops)
    moment = moments[0]
    norms = [part for part in moment.walk() if part.op == "norm"]
    vector = norms[0].args[0] if norms else moment.args[0]
    laws = [fact.args[0] for fact in w.facts if fact.op == "sim"]
    laws += [part.args[0] for fact in w.facts if fact.op == "eq" and (part := fact.args[0]).op in ("Var", "Cov")]
    noises = [noise for noise in laws if noise in w.expanded(vector).free]
    need(noises)
    noise, algebra = noises[0], Words(w)
    words = algebra.of(w.expanded(vector))
    random = [Word(weight, letters[:-1]) for weight, letters in words if letters[-1:] == (noise,)]
    fixed = [word for word in words if noise not in word.letters]
    need(random and len(random) + len(fixed) == len(words) and w.holds(make("eq", make("E", noise), 0)))
    covariance = w.value(make("Var", noise))
    identity = next((part for part in covariance.walk() if _is_identity(part)), sym("I"))
    bias, matrix = algebra.term(fixed, identity), algebra.term(random, identity)
    mark = next(part for part in w.expanded(left).walk() if part.op == "transpose")
    hat = next((word.letters for word in random if _is_projection(word.letters, mark)), None)
    if hat is not None:
        name = w.unused("H", "P")
        w.say("Let {} be the hat matrix.", w.define(name, make("mul", *hat)))
        matrix = algebra.term([Word(k, (name,) if letters == hat else letters) for k, letters in random], identity)
    elif moment.op != "E" or norms:
        name = w.unused("A", "B")
        w.say("Let {}.", w.define(name, matrix))
        matrix = name
    w.say("Substitute the model and multiply out:")
    linear = noise if matrix == identity else make("mul", *factors(matrix), noise)
    once = w.expanded(vector) if w.expanded(vector).size < 60 else vector
    w.chain(vector, eq(once), eq(linear if bias == ZERO else bias + linear))
    if moment.op == "E" and not norms:
        _mean(w, algebra, left, moment, fixed, identity)
    elif moment.op != "E":
        spread = make("mul", matrix, make("Var", noise), mark.with_args((matrix,)))
        w.say("Adding a constant does not change a covariance, and the matrix comes out on both sides:")
        scale = [part for part in factors(covariance) if not _is_identity(part)]
        steps = [eq(spread)]
        if len(random) == 1 and len(scale) < len(factors(covariance)):
            letters = random[0].letters
            steps.append(eq(make("mul", *scale, *letters, *_transposed(letters, mark))))
        need(moment == left)
        w.chain(moment, *steps, eq(w.answer()))
    else:
        _squared_length(w, left, norms[0], matrix, bias, covariance, hat, mark)


def _is_projection(letters: tuple[Node, ...], mark: Node) -> bool:
    return len(letters) > 2 and _transposed(letters, mark) == letters and _cancelled(letters + letters) == letters


def _mean(w: Working, algebra: Words, left: Node, moment: Node, fixed: list[Word], identity: Node) -> None:
    bias = algebra.term(fixed, identity)
    w.say("The noise has mean 0, so")
    steps = [eq(bias)]
    for weight, letters in fixed[:1]:
        inverse = letters[0] if letters else ZERO
        parts = terms(inverse.args[0]) if _is_inverse(inverse) else ()
        if len(parts) == 2 and letters[1 : 1 + len(gram := factors(parts[0]))] == gram and len(fixed) == 1:
            rest = letters[1 + len(gram) :]
            need(weight == ONE)
            steps.append(eq(make("mul", inverse, inverse.args[0] - parts[1], *rest), "add and subtract {}", parts[1]))
            shrunk = [Word(ONE, rest), *(Word(-k, (inverse, *own, *rest)) for k, own in algebra.of(parts[1]))]
            steps.append(eq(algebra.term(shrunk, identity)))
    if left == moment:
        w.chain(moment, *steps, eq(w.answer()))
    else:
        w.chain(moment, *steps)
        w.say("Hence")
        w.show(make("eq", left, w.answer()))


def _squared_length(
    w: Working,
    left: Node,
    norm: Node,
    matrix: Node,
    bias: Node,
    covariance: Node,
    hat: tuple[Node, ...] | None,
    mark: Node,
) -> None:
    scale = [part for part in factors(covariance) if not _is_identity(part)]
    gram = make("mul", mark.with_args((matrix,)), matrix)
    offset = [norm.with_args((bias,)) ** 2] if bias != ZERO else []

    def total(trace: Node) -> Node:
        variance = w.product(*scale, trace)
        return make("add", *offset, variance) if offset else variance

    steps = [eq(total(make("trace", gram)))]
    if hat is not None:
        name = next(fact.args[0] for fact in w.facts if fact.op == "define" and fact.args[1] == make("mul", *hat))
        if matrix == name:
            w.say("The hat matrix is an orthogonal projection:")
        else:
            w.say("The hat matrix is an orthogonal projection, and so is {}:", matrix)
        w.show(make("eq", mark.with_args((matrix,)), matrix), make("eq", matrix**2, matrix))
        shape = Words(w).problem.sort_of(hat[0]).shape
        rows, size = shape[0], shape[-1]
        w.say("The trace is cyclic, so")
        turned = make("trace", make("mul", *hat[1:], hat[0]))
        w.chain(make("trace", name), eq(turned), eq(make("trace", make("index", sym("I"), size))), eq(size))
        steps += [eq(total(make("trace", matrix))), eq(total(size if matrix == name else rows - size))]
    any_matrix = w.unused("A", "B", "M")
    w.say("The noise has mean 0 and covariance {},", covariance)
    w.say(
        "so any matrix {} maps it to a vector of mean squared length {}. Hence",
        any_matrix,
        w.product(*scale, make("trace", make("mul", mark.with_args((any_matrix,)), any_matrix))),
    )
    length = make("E", norm**2)
    if left == length:
        w.chain(length, *steps, eq(w.answer()))
    else:
        w.chain(length, *steps, stop=",")
        w.say("and therefore")
        w.show(make("eq", left, w.answer()))


def matrix_identity(w: Working) -> None:
    """Clear an inverse from each side if it has one, and multiply out."""
    left, right = w.sides("eq")
    need(w.claim.ops.isdisjoint(("E", "Var", "Cov", "gradient", "trace", "norm", "det")) and w.verdict.value is None)
    algebra = Words(w)
    need(algebra.problem.sort_of(w.expanded(left)).kind == "array")
    sides = [factors(w.expanded(side)) for side in (left, right)]
    before, after = ([side[k].args[0] for side in sides if _is_inverse(side[k])][:1] for k in (0, -1))
    after = after if after != before or min(map(len, sides)) > 1 else []

    def cleared(side: tuple[Node, ...]) -> Node:
        start = list(side[1:]) if before and _is_inverse(side[0]) and side[0].args[0] == before[0] else [*before, *side]
        is_last = after and start and _is_inverse(start[-1]) and start[-1].args[0] == after[0]
        return w.product(*(start[:-1] if is_last else [*start, *after]))

    products = list(map(cleared, sides))
    words = [algebra.of(own) for own in products]
    need(ONE not in products and set(words[0]) == set(words[1]))
    identity = next((part for part in w.claim.walk() if _is_identity(part)), sym("I"))
    if before or after:
        places = [say(f"on the {end} by {{}}", own[0]) for end, own in (("left", before), ("right", after)) if own]
        w.say("Multiply both sides {}. This can be undone, and it turns the claim into", listed(places))
        w.show(make("eq", *products))
    w.say("Multiply out, keeping the order of the matrices:")
    common = algebra.term(words[0], identity)
    w.lines(*(w.line(own, eq(common)) for own in products if own != common))
    w.say("So the two sides are equal.")


def chain_rule(w: Working) -> None:
    """The gradient of a function of one inner product."""
    gradient, _ = w.sides("eq")
    need(gradient.op == "gradient" and len(gradient.args) == 2)
    body, x = gradient.args
    products = [part for part in body.walk() if x in part.free and part.op in ("mul", "inner")]
    inner = [p for p in products if all(x not in f.free or f in (x, make("transpose", x)) for f in p.args)]
    need(len(set(inner)) == 1 and inner[0] != body)
    u, g = w.unused("u", "z", "t"), w.unused("g", "ell", "h")
    outer = replaced(body, {inner[0]: u})
    need(x not in outer.free and "transpose" not in outer.ops)
    deriv = w.simplified(derivative(outer, u))
    unsimplified = derivative(outer.args[0], u) / outer.args[0] if outer.op == "log" else w.tidy(derivative(outer, u))
    others = [part for part in inner[0].args if x not in part.free]
    direction = w.product(*(part.args[0] if part.op == "transpose" else part for part in others))
    w.say("Write the function as {}, where {}. Then", call(g, inner[0]), w.define(call(g, u), outer))
    w.lines(
        w.line(call(g, u, 1), eq(unsimplified), eq(deriv)),
        w.line(gradient.with_args((inner[0], x)), eq(direction)),
    )
    w.say("By the chain rule,")
    w.chain(gradient, eq(w.product(call(g, inner[0], 1), direction)), eq(w.answer()))


def squared_residual(w: Working) -> None:
    """The gradient of a sum of squared lengths of terms that are linear in the variable."""
    gradient, _ = w.sides("eq")
    need(gradient.op == "gradient" and len(gradient.args) == 2)
    (body, x), u = gradient.args, w.unused("u", "v")
    squares = [
        part for part in w.expanded(body).walk() if part.op == "pow" and part.args[0].op == "norm" and x in part.free
    ]
    need(squares and all(part.args[1].value == 2 and len(part.args[0].args) == 1 for part in squares))
    mark = next((part for part in w.claim.walk() if part.op == "transpose"), make("transpose", x))
    lines = []
    for square in dict.fromkeys(squares):
        vector = square.args[0].args[0]
        moving = [word for word in Words(w).of(vector) if x in word.letters]
        need(len(moving) == 1 and moving[0].letters[-1] == x)
        turned = _transposed(moving[0].letters[:-1], mark)
        lines.append(
            w.line(gradient.with_args((square, x)), eq(w.product(w.tidy(2 * moving[0].weight), *turned, vector)))
        )
    w.say("The gradient of {} in {} is {}. By the chain rule,", make("norm", u) ** 2, u, 2 * u)
    w.say("a matrix that multiplies {} comes out in front, transposed:", x)
    w.lines(*lines)
    if lines[-1].formula != w.claim:
        w.say("Hence")
        w.show(w.claim)


def eigenvalues(w: Working) -> None:
    """Traces of functions of one symmetric matrix, compared eigenvalue by eigenvalue."""
    small, large = w.sides("le")
    kinds = {fact.args[0]: fact.args[1].name for fact in w.facts if fact.op == "in" and fact.args[1].op == "text"}
    matrices = [x for x in w.claim.free if kinds.get(x) in ("positive semidefinite", "positive definite")]
    need(len(matrices) == 1 and "trace" in small.ops and "trace" in large.ops)
    matrix, mu = matrices[0], w.unused("mu", "s")
    where = make("gt" if kinds[matrix] == "positive definite" else "ge", mu, 0)

    def scalar(side: Node) -> Node:
        trace = next(outermost(side, ("trace",)))
        need(w.are_equal(replaced(side, {trace: mu}), mu * replaced(side, {trace: ONE})))
        each = replaced(trace.args[0], {matrix: mu} | {part: ONE for part in trace.walk() if _is_identity(part)})
        need(Words(w).problem.sort_of(replaced(each, {mu: ONE})).kind in ("real", "integer"))
        return w.tidy(replaced(side, {trace: each}), where)

    low, high = scalar(small), scalar(large)
    difference = w.factored(high - low, where)
    need(w.region(where).shows(canonical(make("ge", difference, 0))))
    i = w.unused("i", "j", "k")
    each = make("index", mu, i)
    w.say("Diagonalize {} in an orthonormal basis, with the eigenvalues {}.", matrix, substitute(where, {mu: each}))
    w.say("Every matrix in the claim is then diagonal, and a trace is the sum of the diagonal entries:")
    sums = (make("sum_over", substitute(term, {mu: each}), i, TRUE) for term in (low, high))
    w.lines(*(Line(make("eq", *pair)) for pair in zip((small, large), sums, strict=True)), checked=False)
    w.say("Compare the sums term by term:")
    w.show(chained(make("eq", high - low, difference), make("ge", difference, 0)), given=[where])
    w.say("Summing over the eigenvalues gives")
    w.show(w.claim)
