"""True claims whose proofs use every rule that the checker replays. Each has a false twin."""

# ruff: noqa: E501
from functools import cache

from symverify.budget import afresh
from symverify.engine.decide import decide
from symverify.syntax.reading import read_together

# claim ; false twin ; hypotheses
_LINES = r"""
log(1 + x) >= x/(1 + x) ; log(1 + x) > x/(1 + x) ; x > -1
exp(x) <= 1 + x + x^2 ; exp(x) <= 1 + x + x^2/2 ; x <= 1
exp(x) <= 1 + x + (E - 2)*x^2 ; exp(x) <= 1 + x + (E - 2.001)*x^2 ; x <= 1
erfc(x/sqrt(2))/2 >= x/(1 + x^2)*exp(-x^2/2)/sqrt(2*pi) ; erfc(x/sqrt(2))/2 >= x/(1/2 + x^2)*exp(-x^2/2)/sqrt(2*pi) ; x >= 0
1 - exp(-x) >= (1 - exp(-1))*x ; 1 - exp(-x) > (1 - exp(-1))*x ; 0 <= x <= 1
(1 + 1/x)^x <= E ; (1 + 1/x)^(x + 1) <= E ; x > 0
min(1, x) <= 2*log(1 + x) ; min(1, x) <= log(1 + x) ; x >= 0
log(1 + x) <= x/sqrt(1 + x) ; log(1 + x) <= x/(1 + x)^(2/3) ; x >= 0
p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2 ; p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 3*(p - q)^2 ; 0 < p < 1 ; 0 < q < 1
x*y <= exp(x) + y*log(y) - y ; x*y < exp(x) + y*log(y) - y ; y > 0
(a + b)^q <= 2^(q - 1)*(a^q + b^q) ; (a + b)^q <= a^q + b^q ; q >= 1 ; a > 0 ; b > 0
(1 - x)^n <= exp(-n*x) ; (1 - x)^n < exp(-n*x) ; 0 <= x <= 1 ; n in Naturals
(a + b)^2 <= 2*a^2 + 2*b^2 ; (a + b)^2 <= a^2 + 2*b^2
abs(a*c + b*d) <= (abs(a) + abs(b))*max(abs(c), abs(d)) ; abs(a*c + b*d) <= (abs(a) + abs(b))*min(abs(c), abs(d))
log(1 + exp(x)) == max(x, 0) + log(1 + exp(-abs(x))) ; log(1 + exp(x)) == max(x, 0) + log(1 + exp(-x))
sqrt(s^2*x^2) == s*abs(x) ; sqrt(s^2*x^2) == s*x ; s > 0
gamma(a + 2)/gamma(a) == a*(a + 1) ; gamma(a + 2)/gamma(a) == a*(a + 2) ; a > 0
cos(x) == 1 - 2*sin(x/2)^2 ; cos(x) == 1 - sin(x/2)^2
atan(x) + atan(1/x) == pi/2 ; atan(x) + atan(1/x) == -pi/2 ; x > 0
log(640320^3 + 744)/sqrt(163) > pi ; log(640320^3 + 744)/sqrt(163) < pi
Derivative(log(1 - p + p*exp(t)), (t, 2)) <= 1/4 ; Derivative(log(1 - p + p*exp(t)), (t, 2)) < 1/4 ; 0 < p < 1
f(a + b) >= 4*a*b ; f(a + b) >= 5*a*b ; f(x) := x^2
g'(2) = 4c ; g'(2) = 2c ; $g(x) := c x^2$
2^n >= n + 1 ; 2^n > n + 1 ; n in Naturals
factorial(n) >= 2^(n - 1) ; factorial(n) >= 2^n ; n in Naturals
2^n >= n^2 ; 2^n > n^2 ; n in Integers ; n >= 4
2^n > n^2 - n ; 2^n > n^2 ; n in Integers ; 0 <= n <= 6
(1 + x)^n >= 1 + n*x ; (1 + x)^n > 1 + n*x ; x >= -1 ; n in Naturals
(x*y^2)^n == x^n*y^(2*n) ; (x*y^2)^n == abs(x)^n*y^(2*n) ; n in Naturals
LambertW(x)*exp(LambertW(x)) + asin(1/2) == x + pi/6 ; LambertW(x)*exp(x) == x ; x > 0
asinh(x) == atanh(x/sqrt(1 + x^2)) ; asinh(x) == atanh(x/(1 + x^2))
(n + 1)^2/n - 1/n in Integers ; (n + 1)^2/n in Integers ; n in Naturals
(x - 1)*(x*log(x) - (x - 1) - (x - 1)^2/2) <= 0 ; (x - 1)*(x*log(x) - (x - 1) - (x - 1)^2/3) <= 0 ; x > 0
n*(n + 1) in Integers ; n*(n + 1)/4 in Integers ; n in Integers
exp(floor(x)) >= 1 + floor(x) + floor(x)^3/6 ; exp(floor(x)) >= 1 + x ; x >= 0
x*y <= x^p/p + y^q/q ; x*y < x^p/p + y^q/q ; x > 0 ; y > 0 ; p > 1 ; 1/p + 1/q == 1
exp(x) >= 1 + x + x^2/2 or x < 0 ; exp(x) >= 1 + x + x^2/2 or x < -1
x/(1 + x) <= log(1 + x) <= x - x^2/2 + x^3/3 ; x/(1 + x) <= log(1 + x) <= x - x^2/2 ; x >= 0
\forall x > 0: \sin x > x - x^3/6 ; \forall x > 0: \sin x > x - x^3/7
(exp(x) - 1 - x - x^2/2)*(log(1 + x) - x + x^2/2) >= 0 ; (exp(x) - 1 - x - x^2/2)*(log(1 + x) - x) >= 0 ; x > -1
(exp(x) - 1 - x - x^2/2)*(sin(y) - y + y^3/6) >= 0 ; (exp(x) - 1 - x - x^2/2)*(sin(y) - y) >= 0 ; x >= 0 ; y >= 0
sin(x*y) + cos(x + y) + x*y/4 > -1/5 ; sin(x*y) + cos(x + y) + x*y/4 > 1/5 ; 0 <= x <= 1 ; 0 <= y <= 1.6
x <= 1.3 ; x <= 1.1 ; exp(x) - sin(x) <= 2.3 ; x >= 0
sqrt(exp(x) - 1 - x - x^2/2) >= x^2/5 ; sqrt(exp(x) - 1 - x - x^2/2) >= x^2 ; x >= 0
\theta_1 \ge \log(1 + \theta_1 + \theta_1^2/2) ; \theta_1 \ge \log(1 + \theta_1 + \theta_1^2) ; \theta_1 \ge 0
Piecewise((x^2/2, abs(x) <= 1), (abs(x) - 1/2, True)) <= log(cosh(2*x)) ; Piecewise((x^2/2, abs(x) <= 1), (abs(x) - 1/2, True)) <= log(cosh(x))
binomial(n + 1, k) == binomial(n, k) + binomial(n, k - 1) ; binomial(n + 1, k) == 2*binomial(n, k) ; n in Naturals ; k in Naturals ; k <= n
uppergamma(a + 1, x) == a*uppergamma(a, x) + x^a*exp(-x) ; uppergamma(a + 1, x) == a*uppergamma(a, x) - x^a*exp(-x) ; a > 0 ; x > 0
betainc(a, b, 0, x) + betainc(b, a, 0, 1 - x) == beta(a, b) ; betainc(a, b, 0, x) + betainc(a, b, 0, 1 - x) == beta(a, b) ; a > 0 ; b > 0 ; 0 < x < 1
betainc(a + 1, b, 0, x) + betainc(a, b + 1, 0, x) == betainc(a, b, 0, x) ; betainc(a + 1, b, 0, x) == betainc(a, b + 1, 0, x) ; a > 0 ; b > 0 ; 0 < x < 1
log(p/q^2) > 1 ; log(p/q^2) > 2 ; p > 0 ; q != 0 ; log(p) > 3 ; log(q^2) < 2
log(a)*log(b) <= log(3)^2 ; log(a)*log(b) < log(3)^2 ; a > 0 ; b > 0 ; a*b == 9
a^2 + b^2 + c^2 == 6 ; a^2 + b^2 + c^2 == 7 ; a^2 + 2*b^2 + 3*c^2 == 14 ; 3*a^2 + 2*b^2 + c^2 == 10
asinh(x) > x/s ; asinh(x) > 2*x/s ; x > 0 ; s > 0 ; s^2 == 1 + x^2
"""
CASES = [[part.strip() for part in line.split(";")] for line in _LINES.strip().splitlines()]


def read(claim, *hypotheses):
    texts = [f"${text}$" if "'" in text else text for text in (claim, *hypotheses)]
    (node, *facts), declared, _ = read_together(texts)
    return node, (*declared, *facts)


@cache
def verdict_of(claim, *hypotheses):
    """Before the checker has seen it."""
    return afresh(20, lambda: decide(*read(claim, *hypotheses)))
