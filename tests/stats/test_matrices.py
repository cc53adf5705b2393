"""Identities and inequalities for vectors and matrices, each beside a false twin."""

import pytest

from symverify.engine.decide import decide
from symverify.syntax.errors import InputError
from symverify.syntax.reading import read_together
from symverify.syntax.tree import Node, conjuncts, make, sym


def vectors(names, size="n"):
    return [rf"{name} \in \mathbb{{R}}^{size}" for name in names.split()]


def matrices(names, rows="n", columns="n"):
    return [rf"{name} \in \mathbb{{R}}^{{{rows} \times {columns}}}" for name in names.split()]


XYZ, AB = vectors("x y z"), matrices("A B C")
DESIGN = [*matrices("X", "n", "p"), *vectors("y"), *vectors(r"\beta b", "p")]
FULL = [*DESIGN, r"\operatorname{rank}(X) = p"]
HAT = [*FULL, r"H := X (X^T X)^{-1} X^T", r"\hat\beta := (X^T X)^{-1} X^T y"]
RIDGE = [*DESIGN, r"\lambda > 0", r"G := (X^T X + \lambda I)^{-1}"]
MODEL = [*HAT[:1], *HAT[2:], r"y := X \beta + \epsilon", r"E[\epsilon] = 0", r"\mathrm{Cov}(\epsilon) = \sigma^2 I_n"]
PD = [*AB, r"A \succ 0", r"B \succ 0"]
RANDOM = [*AB, *vectors(r"a b \mu"), *matrices(r"\Sigma"), r"E[X] = \mu", r"\mathrm{Cov}(X) = \Sigma"]
GAUSS = [*RANDOM[:-2], r"X \sim \mathcal{N}(\mu, \Sigma)"]
SAMPLE = [r"x_i \in \mathbb{R}^d", r"w \in \mathbb{R}^d", r"\bar x := \frac1n \sum_{i=1}^n x_i"]
TR, S = r"\operatorname{tr}", r"\sum_{i=1}^n"

PAIRS = [
    (XYZ, r"\|x - y\|^2 = \|x\|^2 - 2 \langle x, y \rangle + \|y\|^2", r"\|x - y\|^2 = \|x\|^2 - x^T y + \|y\|^2"),
    ([], r"\|x + y\|^2 + \|x - y\|^2 = 2\|x\|^2 + 2\|y\|^2", r"\|x + y\| + \|x - y\| = 2\|x\|"),
    ([], r"(A B C)^T = C^T B^T A^T", r"(A B)^T = A^T B^T"),
    (AB, r"(A + B)^2 = A^2 + A B + B A + B^2", r"(A + B)^2 = A^2 + 2 A B + B^2"),
    ([*AB, "A B = B A"], r"(A + B)^2 = A^2 + 2 A B + B^2", r"A^T B = B A^T"),
    (AB, rf"{TR}(A B C) = {TR}(C A B)", rf"{TR}(A B C) = {TR}(B A C)"),
    (AB, rf"\|A\|_F^2 = {TR}(A^T A)", rf"\|A\|_F^2 = {TR}(A^2)"),
    ([*AB, *XYZ], rf"x^T A y = {TR}(A y x^T)", rf"x^T A y = {TR}(A x y^T)"),
    ([*matrices("A", "n", "m"), *matrices("B", "m", "k")], r"(A B)^T = B^T A^T", r"(A B)^T = A^T B^T"),
    ([*AB, *XYZ, "A^T = -A"], r"x^T A x = 0", r"x^T A y = 0"),
    ([*AB, *XYZ, "A^T = A"], r"x^T A y = y^T A x", r"x^T A B y = y^T A B x"),
    ([*AB, r"\det A \ne 0", r"\det B \ne 0"], r"(A B)^{-1} = B^{-1} A^{-1}", r"(A B)^{-1} = A^{-1} B^{-1}"),
    (PD, r"A^{-1} - B^{-1} = A^{-1} (B - A) B^{-1}", r"A^{-1} - B^{-1} = A^{-1} (A - B) B^{-1}"),
    (PD, r"(A^{-1} + B^{-1})^{-1} = A (A + B)^{-1} B", r"(A + B)^{-1} = A^{-1} + B^{-1}"),
    (PD, r"A (A + B)^{-1} B = B (A + B)^{-1} A", r"A (A + B)^{-1} B = A B (A + B)^{-1}"),
    (PD, r"A^{-1/2} A A^{-1/2} = I", r"A^{-1} B A = B"),
    (
        [*AB, *XYZ, r"\det A \ne 0", r"1 + y^T A^{-1} x \ne 0"],
        r"(A + x y^T)^{-1} = A^{-1} - \frac{A^{-1} x y^T A^{-1}}{1 + y^T A^{-1} x}",
        r"(A + x y^T)^{-1} = A^{-1} + \frac{A^{-1} x y^T A^{-1}}{1 + y^T A^{-1} x}",
    ),
    (XYZ, r"(I + x x^T)^{-1} = I - \frac{x x^T}{1 + \|x\|^2}", r"(I + x x^T)^{-1} = I - \frac{x x^T}{1 + \|x\|}"),
    (
        [*PD, *XYZ],
        r"x^T (A + x x^T)^{-1} x = \frac{x^T A^{-1} x}{1 + x^T A^{-1} x}",
        r"x^T (A + x x^T)^{-1} x = \frac{x^T A x}{1 + x^T A x}",
    ),
    (
        [*PD, *matrices("U", "n", "k")],
        r"(A + U U^T)^{-1} = A^{-1} - A^{-1} U (I + U^T A^{-1} U)^{-1} U^T A^{-1}",
        r"(A + U U^T)^{-1} = A^{-1} - A^{-1} U (I + U^T A U)^{-1} U^T A^{-1}",
    ),
    (AB, r"\det(A B^T) = \det(A) \det(B)", r"\det(A + B) = \det(A) + \det(B)"),
    (AB, r"\det(c A) = c^n \det(A)", r"\det(c A) = c \det(A)"),
    (PD, r"\log |2 A^{-1}| = n \log 2 - \log |A|", r"\log |2 A^{-1}| = \log 2 - \log |A|"),
    (XYZ, r"\det(I + x y^T) = 1 + y^T x", r"\det(I + x y^T) = 1 + x^T x"),
    (DESIGN, r"\det(I_n + X X^T) = \det(I_p + X^T X)", r"\det(X X^T) = \det(X^T X)"),
    ([*AB, *XYZ, "A^T A = I"], r"\|A^T x\| = \|x\|", r"A x = A^T x"),
    ([*AB, "A^T A = I"], r"A^{-1} = A^T", r"\det A = 1"),
    ([*DESIGN, "X^T X = I"], r"\|X b\| = \|b\|", r"\|X^T y\| = \|y\|"),
    ([*XYZ, r"\|x\| = 1"], r"(I - 2 x x^T)^2 = I", r"(I - x x^T)^2 = I"),
    ([*XYZ, "x^T y = 0"], r"\|x + y\|^2 = \|x\|^2 + \|y\|^2", r"\|x + y\| = \|x\| + \|y\|"),
    ([*AB, *XYZ, r"A x = \lambda x"], r"A^2 x = \lambda^2 x", r"A^T x = \lambda x"),
    ([*AB, *XYZ, "A^2 = A"], r"(I - A)^2 = I - A", r"\|A x\| \le \|x\|"),
    ([*AB, *XYZ, "A^2 = A", "A^T = A"], r"\|A x\| \le \|x\|", r"\|A x\| \le \|x - A x\|"),
    ([*AB, *XYZ, "A^2 = A", "A^T = A"], r"\|x - A x\| \le \|x - A y\|", r"\|x - A x\| \le \|x - y\|"),
    (
        [r"C := I_n - \frac1n \mathbf{1} \mathbf{1}^T"],
        rf"{TR}(C^2) = n - 1",
        rf"{TR}(C^2) = n",
    ),
    (HAT, "H^2 = H", "H = I"),
    (HAT, rf"{TR}(I - H) = n - p", rf"{TR}(H) = n"),
    (HAT, r"\|y\|^2 = \|H y\|^2 + \|y - H y\|^2", r"\|y\|^2 = \|\hat\beta\|^2 + \|y - H y\|^2"),
    (HAT, r"\|y - X b\|^2 \ge \|y - X \hat\beta\|^2", r"\|y - X b\|^2 > \|y - X \hat\beta\|^2 + 1"),
    (HAT, r"\arg\min_{b \in \mathbb{R}^p} \|y - X b\|^2 = \hat\beta", r"\min_b \|y - X b\|^2 = y^T H y"),
    (
        [*DESIGN, r"X^T X \beta = X^T y"],
        r"\|y - X b\|^2 = \|y - X \beta\|^2 + \|X (b - \beta)\|^2",
        r"\|y - X b\|^2 = \|y - X \beta\|^2 + \|b - \beta\|^2",
    ),
    (
        RIDGE,
        r"\arg\min_b \{\|y - X b\|^2 + \lambda \|b\|^2\} = G X^T y",
        r"\arg\min_b \{\|y - X b\|^2 + 2 \lambda \|b\|^2\} = G X^T y",
    ),
    (RIDGE, r"G X^T X = I - \lambda G", r"G X^T X = I - G"),
    (RIDGE, r"X^T X + \lambda I \succ 0", r"X^T X - \lambda I \succeq 0"),
    (RIDGE, rf"{TR}(X G X^T) \le p", rf"{TR}(X G X^T) = p"),
    ([*RIDGE, "X^T X = I_p"], r"G X^T y = \frac{X^T y}{1 + \lambda}", r"G X^T y = \frac{X^T y}{\lambda}"),
    (
        [*FULL, *matrices("C", "p", "n"), "C X = I"],
        r"C C^T - (X^T X)^{-1} \succeq 0",
        r"C C^T = (X^T X)^{-1}",
    ),
    (DESIGN, r"\nabla_b \|y - X b\|^2 = -2 X^T (y - X b)", r"\nabla_b \|y - X b\|^2 = 2 X^T (y - X b)"),
    (DESIGN, r"\nabla_b^2 \|y - X b\|^2 = 2 X^T X", r"\nabla_b^2 \|y - X b\|^2 = X^T X"),
    (
        [*RIDGE, r"L(b) := \|y - X b\|^2 + \lambda \|b\|^2", r"\hat b := G X^T y"],
        r"\nabla L(\hat b) = 0",
        r"\nabla L(2 \hat b) = 0",
    ),
    ([*XYZ, r"x \ne 0"], r"\nabla_x \|x\| = \frac{x}{\|x\|}", r"\nabla_x \|x\| = \frac{x}{2 \|x\|}"),
    (
        XYZ,
        r"\nabla_x \log(1 + e^{-x^T y}) = -\frac{y}{1 + e^{x^T y}}",
        r"\nabla_x \log(1 + e^{-x^T y}) = -\frac{y}{1 + e^{-x^T y}}",
    ),
    (AB, rf"\nabla_A {TR}(A B) = B^T", rf"\nabla_A {TR}(A B) = B"),
    ([*AB, r"\det A > 0"], r"\nabla_A \log \det A = (A^{-1})^T", r"\nabla_A \log \det A = A^{-1}"),
    (XYZ, r"|x^T y| \le \|x\| \|y\|", r"|x^T y| \le \|x\|^2 \|y\|^2"),
    (XYZ, r"\|x - z\| \le \|x - y\| + \|y - z\|", r"\|x - z\|^2 \le \|x - y\|^2 + \|y - z\|^2"),
    (XYZ, r"\big| \|x\| - \|y\| \big| \le \|x - y\|", r"\|x - y\| \le \|x + y\|"),
    (XYZ, r"\|x + y + z\|^2 \le 3 (\|x\|^2 + \|y\|^2 + \|z\|^2)", r"\|x + y\|^2 \le \|x\|^2 + \|y\|^2"),
    ([*XYZ, "c > 0"], r"2 x^T y \le c \|x\|^2 + \|y\|^2 / c", r"2 x^T y \le c \|x\|^2 + c \|y\|^2"),
    ([*PD, *XYZ], r"(x^T y)^2 \le (x^T A x) (y^T A^{-1} y)", r"(x^T y)^2 \le (x^T A^{-1} x) (y^T A^{-1} y)"),
    ([*AB, *XYZ], r"x^T A^T A x \ge 0", r"x^T A A x \ge 0"),
    ([*AB, *XYZ, r"v^T A v \ge 0 \quad \forall v \in \mathbb{R}^n"], r"(x - y)^T A (x - y) \ge 0", r"x^T A y \ge 0"),
    ([*AB, *XYZ], r"\|A x\| \le \|A\|_F \|x\|", r"\|A x\| \ge \|A\|_F \|x\|"),
    ([*AB, *XYZ], r"\|A x\|_2 \le \|A\|_2 \|x\|_2", r"\|A\|_F \le \|A\|_2"),
    (AB, rf"{TR}(A)^2 \le n {TR}(A^T A)", rf"{TR}(A)^2 \le {TR}(A^T A)"),
    (XYZ, r"\|x\|_1 \le \sqrt{n} \|x\|_2", r"\|x\|_1 \le \|x\|_2"),
    (XYZ, r"|x^T y| \le \|x\|_1 \|y\|_\infty", r"|x^T y| \le \|x\|_\infty \|y\|_\infty"),
    (XYZ, rf"x^T y = {S} x_i y_i", rf"x^T x = {S} x_i"),
    ([*AB, *XYZ], rf"x^T A y = {S} \sum_{{j=1}}^n x_i A_{{ij}} y_j", rf"x^T A y = {S} \sum_{{j=1}}^n x_j A_{{ij}} y_i"),
    (AB, rf"{TR}(A) = {S} A_{{ii}}", rf"{TR}(A^2) = {S} A_{{ii}}^2"),
    (
        SAMPLE,
        rf"{S} (x_i - \bar x)(x_i - \bar x)^T = {S} x_i x_i^T - n \bar x \bar x^T",
        rf"{S} (x_i - \bar x)(x_i - \bar x)^T = {S} x_i x_i^T - \bar x \bar x^T",
    ),
    (
        SAMPLE,
        rf"{S} \|x_i - w\|^2 = {S} \|x_i - \bar x\|^2 + n \|\bar x - w\|^2",
        rf"{S} \|x_i - w\|^2 = {S} \|x_i - \bar x\|^2 + \|\bar x - w\|^2",
    ),
    (
        SAMPLE,
        rf"\nabla_w {S} c_i (y_i - x_i^T w)^2 = 2 \left({S} c_i x_i x_i^T\right) w - 2 {S} c_i y_i x_i",
        rf"\nabla_w {S} c_i (y_i - x_i^T w)^2 = 2 {S} c_i (y_i - x_i^T w) x_i",
    ),
    (
        SAMPLE,
        rf"\nabla_w {S} \log(1 + e^{{x_i^T w}}) = {S} \frac{{e^{{x_i^T w}}}}{{1 + e^{{x_i^T w}}}} x_i",
        rf"\nabla_w {S} \log(1 + e^{{x_i^T w}}) = {S} \frac{{x_i}}{{1 + e^{{x_i^T w}}}}",
    ),
    (RANDOM, r"\mathrm{Cov}(A X + b) = A \Sigma A^T", r"\mathrm{Cov}(A X + b) = A^T \Sigma A"),
    (RANDOM, r"E[X X^T] = \Sigma + \mu \mu^T", r"E[X X^T] = \Sigma - \mu \mu^T"),
    (RANDOM, rf"E[X^T A X] = {TR}(A \Sigma) + \mu^T A \mu", rf"E[X^T A X] = {TR}(A) {TR}(\Sigma) + \mu^T A \mu"),
    (RANDOM, r"\mathrm{Var}(a^T X) = a^T \Sigma a", r"\mathrm{Var}(a^T X) = a^T \Sigma^2 a"),
    (RANDOM, r"E\|X - a\|^2 \ge E\|X - \mu\|^2", r"E\|X\|^2 \le \|\mu\|^2"),
    (
        [*GAUSS, "A = A^T"],
        rf"\mathrm{{Var}}(X^T A X) = 2 {TR}(A \Sigma A \Sigma) + 4 \mu^T A \Sigma A \mu",
        rf"\mathrm{{Var}}(X^T A X) = 2 {TR}(A^2 \Sigma^2) + 4 \mu^T A \Sigma A \mu",
    ),
    (GAUSS, r"A X + b \sim \mathcal{N}(A \mu + b, A \Sigma A^T)", r"A X + b \sim \mathcal{N}(A \mu, A \Sigma A^T)"),
    ([r"Z \sim \mathcal{N}(0, I_d)"], r"E\|Z\|^4 = d (d + 2)", r"E\|Z\|^4 = 3 d"),
    (MODEL, r"\mathrm{Cov}(\hat\beta) = \sigma^2 (X^T X)^{-1}", r"\mathrm{Cov}(\hat\beta) = \sigma^2 X^T X"),
    (MODEL, r"E\|y - H y\|^2 = \sigma^2 (n - p)", r"E\|y - H y\|^2 = \sigma^2 n"),
    (MODEL, r"\mathrm{Cov}(\hat\beta, y - H y) = 0", r"\mathrm{Cov}(\hat\beta, H y) = 0"),
    (
        [*RANDOM, r"E[Y] = 0", r"\mathrm{Cov}(Y) = A"],
        r"\mathrm{Cov}(X + Y) = \Sigma + A + \mathrm{Cov}(X, Y) + \mathrm{Cov}(Y, X)",
        r"\mathrm{Cov}(X + Y) = \Sigma + A + 2 \mathrm{Cov}(X, Y)",
    ),
    (
        [*RANDOM, r"E[\epsilon] = 0", r"\mathrm{Var}(\epsilon) = \sigma^2", r"X \perp \epsilon"],
        r"E[(b^T X + \epsilon - a^T X)^2] = \sigma^2 + (a - b)^T (\Sigma + \mu \mu^T) (a - b)",
        r"E[(b^T X + \epsilon - a^T X)^2] = \sigma^2 + (a - b)^T \Sigma (a - b)",
    ),
    (
        [r"-1 < r < 1", r"S := \begin{pmatrix} 1 & r \\ r & 1 \end{pmatrix}"],
        r"S^{-1} = \frac{1}{1 - r^2} \begin{pmatrix} 1 & -r \\ -r & 1 \end{pmatrix}",
        r"\det S = 1 + r^2",
    ),
    (
        [r"A \in \mathbb{R}^{2 \times 2}"],
        rf"A^2 - {TR}(A) A + \det(A) I = 0",
        rf"A^2 + {TR}(A) A + \det(A) I = 0",
    ),
    (GAUSS, r"E[e^{a^T X}] = e^{a^T \mu + a^T \Sigma a / 2}", r"E[e^{a^T X}] = e^{a^T \mu + a^T \Sigma a}"),
    (GAUSS, r"\|X - \mu\| \le \|X\| + \|\mu\|", r"\|X - \mu\|^2 = \|X\|^2 - \|\mu\|^2"),
    ([*AB, "A B = I"], "B A = I", "A = B"),
    ([*AB, "A^2 = 0"], "(I - A)^{-1} = I + A", "A = 0"),
    (XYZ, r"x_1^2 \le \|x\|^2", r"x_1^2 = \|x\|^2"),
    (
        [*XYZ, r"x \ne 0"],
        r"\min_{c \in \mathbb{R}} \|y - c x\|^2 = \|y\|^2 - (x^T y)^2 / \|x\|^2",
        r"\min_{c \in \mathbb{R}} \|y - c x\|^2 = \|y\|^2 - (x^T y)^2",
    ),
    ([], r"\|x - x'\|^2 = \|x\|^2 - 2 x^T x' + \|x'\|^2", r"\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}"),
    (
        [r"-1 < r < 1", r"X \sim \mathcal{N}(0, \begin{pmatrix} 1 & r \\ r & 1 \end{pmatrix})"],
        r"\mathrm{Cov}(\begin{pmatrix} 1 & 1 \\ 1 & -1 \end{pmatrix} X) = \mathrm{diag}(2 + 2 r, 2 - 2 r)",
        r"\mathrm{Var}(\begin{pmatrix} 1 & 1 \end{pmatrix} X) = 2 + r",
    ),
    (DESIGN, rf"\|X b\|^2 \le {TR}(X^T X) \|b\|^2", rf"\|X b\|^2 = {TR}(X^T X) \|b\|^2"),
]

# True as they are meant. Each would be refuted by a witness that overlooks a tie between its symbols.
NOT_REFUTED = [
    ([*XYZ, r"x_i \ge 0", r"y_i \ge 0"], r"x^T y \ge 0"),
    ([*SAMPLE, r"\|x_i\| \le 1"], rf"{S} \|x_i\|^2 \le n"),
    ([*SAMPLE, r"\|x_i\| \le 1"], r"\|x_1\| \le 1"),
    ([*SAMPLE, r"k \in \{1, \dots, n\}"], rf"\|x_k\|^2 \le {S} \|x_i\|^2"),
    ([*AB, r"n \le 1"], "A B = B A"),
    (["n = 3"], rf"{TR}(I_n) = 3"),
    ([], rf"{TR}(\Sigma^{{-1}} \Sigma) = p"),
    (AB, rf"\frac{{\partial}}{{\partial A}} {TR}(A B) = B"),
    ([r"E[e] = 0", r"\mathrm{Cov}(e) = I_n"], r"\mathrm{Cov}(u + e) = I_n"),
]

# False. Each would be proved by letting something commute, or by taking something for granted.
NOT_PROVED = [
    ([*XYZ, *AB], "f(A B x) = f(B A x)"),
    (AB, "e^A e^B = e^{A + B}"),
    (AB, r"\det \begin{pmatrix} A & B \\ B & A \end{pmatrix} = \det(A A - B B)"),
    ([*AB, *XYZ], r"\inf_{x \in \mathbb{R}^n} \{x^T A x / 2 - y^T x\} = -y^T A^{-1} y / 2"),
    ([*XYZ, r"I - x x^T \succeq 0"], r"(I - x x^T)^{-1} (I - x x^T) y = y"),
    ([*XYZ, r"x = 0 \lor x^T y / \|x\| > 0"], r"\|x\| > 0"),
    (XYZ, r"\nabla_x |x^T y| = y"),
    ([], r"E[x^T x] = x^T x"),
    (DESIGN, r"E[X^T X]^2 = E[(X^T X)^2]"),
    ([r"X \sim \mathcal{N}(0, I_d)", r"Y \sim \mathcal{N}(0, I_d)"], r"X + Y \sim \mathcal{N}(0, 2 I_d)"),
]

ONLY_IF_GAUSSIAN = [
    (RANDOM, r"E[(a^T (X - \mu))^3] = 0"),
    ([*RANDOM[:-2], "E[X] = 0", r"\mathrm{Cov}(X) = I_n"], r"E\|X\|^4 = n (n + 2)"),
]

UNDECIDED = [
    # The rows of X may be the x_i.
    ([*DESIGN, r"x_i \in \mathbb{R}^p"], rf"X^T X = {S} x_i x_i^T"),
]

CONDITIONAL = [
    (AB, r"(A B)^{-1} = B^{-1} A^{-1}"),
    (DESIGN, r"(X^T X)^{-1} X^T X b = b"),
    (DESIGN, r"(X^T X + \lambda I)^{-1} (X^T X + \lambda I) b = b"),
    (XYZ, r"\nabla_x \|x\| = \frac{x}{\|x\|}"),
    (XYZ, r"\frac{x^T x}{\|x\|^2} = 1"),
    ([], r"\mathrm{Cov}(X) = E[X X^T] - E[X] E[X]^T"),
]


def ask(facts, claim, *more):
    *hypotheses, statement = read_together([f"${text}$" for text in (*facts, claim)]).nodes
    return decide(statement, (*hypotheses, *more))


@pytest.mark.parametrize(("facts", "true", "false"), PAIRS)
def test_proves_the_statement_and_refutes_its_twin(facts, true, false):
    assert ask(facts, true).status == "proved"
    assert ask(facts, false).status == "refuted"


@pytest.mark.parametrize(("facts", "claim"), NOT_REFUTED)
def test_a_counterexample_keeps_every_tie(facts, claim):
    assert ask(facts, claim).status != "refuted"


@pytest.mark.parametrize(("facts", "claim"), NOT_PROVED)
def test_nothing_is_taken_for_granted(facts, claim):
    assert ask(facts, claim).status != "proved"


@pytest.mark.parametrize("facts", [[*XYZ, "x^T x < 0"], [*FULL, *vectors("x"), "p > n", r"x = X b"]])
def test_contradictory_hypotheses_prove_nothing(facts):
    with pytest.raises(InputError):
        ask(facts, "x = y")


def test_properties_can_be_given_in_words():
    said = [make("in", sym("A"), Node("text", name=name)) for name in ("projection", "orthogonal")]
    assert ask([], "A^T A = A", said[0]).status == "proved"
    assert ask([], "A^T A = A", said[1]).status == "refuted"


@pytest.mark.parametrize(("facts", "claim"), ONLY_IF_GAUSSIAN)
def test_two_moments_do_not_give_the_others(facts, claim):
    assert ask(facts, claim).status == "refuted"


@pytest.mark.parametrize(("facts", "claim"), UNDECIDED)
def test_declines(facts, claim):
    assert ask(facts, claim).status == "undecided"


@pytest.mark.parametrize(("facts", "claim"), CONDITIONAL)
def test_a_missing_side_condition_is_named_and_then_accepted(facts, claim):
    verdict = ask(facts, claim)
    assert verdict.status == "undecided"
    assert ask(facts, claim, *conjuncts(verdict.undefined)).status == "proved"
