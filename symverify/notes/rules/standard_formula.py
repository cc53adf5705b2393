"""A formula is one token from every usual form of a standard identity or inequality."""

from collections.abc import Iterator
from functools import cache

from symverify.budget import memo, uncounted
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.usual_forms import LARGEST, fingerprint, fingerprints, nearest, operators, variables
from symverify.syntax.latex import parse
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, Node

_CHORD = r"f(t x + (1-t) y) \le t f(x) + (1-t) f(y)"
_LINEAR = r"f(x) + \nabla f(x)^T (y - x)"
_TANGENT = rf"f(y) \ge {_LINEAR}"
_TIMES = (" + m", " - m", " + (m/2)", " - (m/2)", " + (1/2)")
# The usual forms of each, with semicolons between them.
_FORMULAS = {
    "the decomposition of the mean squared error": "MSE(T) = Var(T) + Bias(T)^2; MSE(T) = Var(T) + Bias(T, a)^2;"
    "E[(T - a)^2] = Var(T) + Bias(T)^2; E[(T - a)^2] = Var(T) + (E[T] - a)^2",
    "the variance": "Var(X) = E[X^2] - E[X]^2; Var(X) = E[(X - E[X])^2]; Var(X) = E[(X - m)^2]; Var(X) = E[X^2] - m^2",
    "the covariance": "Cov(X, Y) = E[X Y] - E[X] E[Y]; Cov(X, Y) = E[(X - E[X])(Y - E[Y])]",
    "the correlation": r"Corr(X, Y) = Cov(X, Y)/\sqrt{Var(X) Var(Y)}; r = Cov(X, Y)/\sqrt{Var(X) Var(Y)}",
    "the law of total variance": "Var(Y) = E[Var(Y | X)] + Var(E[Y | X])",
    "Bayes' rule": r"p(a | y) = \frac{p(y | a) p(a)}{p(y)}; P(A | B) = \frac{P(B | A) P(A)}{P(B)};"
    r"\frac{p(a | y)}{p(b | y)} = \frac{p(y | a) p(a)}{p(y | b) p(b)};"
    r"\frac{P(A | C)}{P(B | C)} = \frac{P(C | A) P(A)}{P(C | B) P(B)};"
    r"p(a | y) = \frac{p(y | a) p(a)}{\int p(y | a) p(a) da}; p(a | y) = \frac{p(y | a) p(a)}{\sum_a p(y | a) p(a)}",
    "the variance of a sum": "Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y); Var(X - Y) = Var(X) + Var(Y) - 2 Cov(X, Y);"
    "Var(a X + b Y) = a^2 Var(X) + b^2 Var(Y) + 2 a b Cov(X, Y); Var(a X + b) = a^2 Var(X); Var(a X - b) = a^2 Var(X);"
    "Var(a X - b Y) = a^2 Var(X) + b^2 Var(Y) - 2 a b Cov(X, Y)",
    "Jensen's inequality": r"f(\int x p(x) dx) \le \int f(x) p(x) dx; f(\sum_i a x) \le \sum_i a f(x);"
    r"f(E[X]) \le E[f(X)]",
    "Hoeffding's lemma": r"E[e^{t X}] \le e^{t^2 (b - a)^2/8}; E[e^{t (X - E[X])}] \le e^{t^2 (b - a)^2/8}",
    "Markov's inequality": r"P(X \ge t) \le E[X]/t; P(|X| \ge t) \le E[|X|]/t",
    "Chebyshev's inequality": r"P(|X - E[X]| \ge t) \le Var(X)/t^2; P(|X - m| \ge t) \le Var(X)/t^2;"
    r"P(|X - m| \ge t) \le s^2/t^2; P(|X - m| \ge t) \le s/t^2; P(|X - m| \ge t s) \le 1/t^2",
    "the divergence": r"KL(p \| q) = \sum_x p(x) \log(p(x)/q(x)); KL(p \| q) = \int p(x) \log(p(x)/q(x)) dx",
    "the entropy": r"H(X) = -\sum_x p(x) \log p(x); H(p) = -\sum_x p(x) \log p(x); H(X) = -\int p(x) \log p(x) dx",
    "convexity": rf"{_CHORD}; {_TANGENT}; f(t x + (1-t) y) \le \max(f(x), f(y)); f(t x + (1-t) y) \ge \min(f(x), f(y))",
    "strong convexity or smoothness": ";".join(
        rf"{_CHORD}{m} t (1-t) \|x - y\|^2; {_TANGENT}{m} \|y - x\|^2; {_LINEAR}{m} \|y - x\|^2" for m in _TIMES
    ),
    "the difference quotient": r"\lim_{h \to 0} \frac{f(x + h) - f(x)}{h}; \lim_{h \to 0} \frac{f(x) - f(x - h)}{h};"
    r"\lim_{h \to 0} \frac{f(x + h v) - f(x)}{h}; \lim_{h \to 0} \frac{f(x + h) - f(x - h)}{2 h};"
    r"\lim_{y \to x} \frac{f(y) - f(x)}{y - x}",
}


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    """A bound that is one token from a standard one may be a true variant of it, so it is weaker evidence."""
    for statement in passage.statements:
        for position, sign in enumerate(statement.signs):
            step = statement.step(position) if sign.op in COMPARISONS else None
            for written in (step, step.args[1]) if step and 8 < step.size <= LARGEST else ():
                known = _by_operators().get(operators(written), ())
                alike = {name: form for name, form in known if _frame(form) == _frame(written)}
                own = fingerprint(written, variables(written)) if alike else ""
                for name, form in () if any(own in _forms(name) for name in alike) else alike.items():
                    if repair := nearest(written, _forms(name)):
                        at = statement.sides[position + 1].span[0]
                        yield Fault(
                            at,
                            f"this is one token from {name}",
                            (written, repair),
                            weak=sign.op != "eq" or form.op in INEQUALITIES,
                        )


@memo
def _frame(formula: Node) -> tuple[int, int]:
    """What no slip changes: the number of letters and of operators."""
    count = sum(part.op in operators(formula) for part in formula.walk())
    return len(variables(formula)), count


@memo
def _by_operators() -> dict[frozenset[str], list[tuple[str, Node]]]:
    table: dict[frozenset[str], list[tuple[str, Node]]] = {}
    for name in _FORMULAS:
        for form in _parsed(name):
            table.setdefault(operators(form), []).append((name, form))
    return table


@memo
def _forms(name: str) -> set[str]:
    return {each for form in _parsed(name) for each in fingerprints(form)}


@cache
def _parsed(name: str) -> list[Node]:
    with uncounted():
        return list(map(parse, _FORMULAS[name].split(";")))
