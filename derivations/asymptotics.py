"""What the limit theorems promise for an estimator, and what is true at the sample size that one has."""

import symverify as sv

d = sv.Derivation("Limits, and the sample that you have")

d.text(r"""
An estimator is consistent if it tends to its target in probability, and strongly consistent if it does so almost
surely. It is asymptotically normal if its error, times $\sqrt{n}$, tends to a normal law. These are statements about
limits. For a coin every probability can also be computed exactly, so we can see how soon the limits set in.
""")

with d.section("The sample mean"):
    d.assume(r"n \in \mathbb{N}", r"X_1, \dots, X_n \text{ iid}", r"E[X_i] = \mu", r"\mathrm{Var}(X_i) = \sigma^2")
    d.assume(r"\sigma > 0", r"\varepsilon > 0")
    d.define(r"\bar X_n := \frac{1}{n} \sum_{i=1}^n X_i")
    d.text("Chebyshev's inequality gives consistency.")
    d.chain(r"P(|\bar X_n - \mu| \ge \varepsilon)", r"\le \frac{\sigma^2}{n \varepsilon^2}", r"\to 0")
    d.text("The strong law of large numbers gives more.")
    d.claim(r"\bar X_n \xrightarrow{\text{a.s.}} \mu")
    d.text("The error itself shrinks. Scaled up, it takes the shape that the central limit theorem gives.")
    d.claim(r"\frac{\sqrt{n} (\bar X_n - \mu)}{\sigma} \xrightarrow{d} \mathcal{N}(0, 1)")
    d.claim(r"\sqrt{n} (\bar X_n - \mu) \xrightarrow{d} \mathcal{N}(0, \sigma^2)")
    d.text("The first observation alone is right on average, and never gets any better.")
    d.claim(r"E[X_1] = \mu, \quad E[(X_1 - \mu)^2] = \sigma^2")
    d.mistake(r"X_1 \xrightarrow{p} \mu", because="An unbiased estimator need not be consistent.")

with d.section("Weak and strong consistency"):
    d.text("Almost sure convergence implies convergence in probability. The converse fails.")
    d.mistake(
        r"T_n \xrightarrow{\text{a.s.}} \theta",
        given=r"T_n \xrightarrow{p} \theta",
        because="A consistent estimator need not be strongly consistent.",
    )

with d.section("A coin"):
    with d.theorem("The proportion is efficient"):
        d.assume("0 < p < 1", r"n \in \mathbb{N}")
        d.assume(r"X_1, \dots, X_n \overset{\text{iid}}{\sim} \mathrm{Bernoulli}(p)")
        d.define(r"\hat p_n := \frac{1}{n} \sum_{i=1}^n X_i")
        d.define(r"I := E\left[\left(\frac{\partial}{\partial p} (X_1 \log p + (1 - X_1) \log(1 - p))\right)^2\right]")
        d.claim(r"\mathrm{Var}(\hat p_n) = \frac{p (1 - p)}{n}, \quad I = \frac{1}{p (1 - p)}")
        d.text("So the variance is the inverse of $n$ times the Fisher information $I$. By the central limit theorem,")
        d.claim(
            r"\sqrt{n} (\hat p_n - p) \xrightarrow{d} \mathcal{N}(0, 1/I)",
            because="The inverse information is the limiting variance of this maximum likelihood estimate.",
        )
        d.text("By Slutsky's theorem, the estimated standard error may stand in for the true one.")
        d.claim(r"\frac{\hat p_n - p}{\sqrt{\hat p_n (1 - \hat p_n) / n}} \xrightarrow{d} \mathcal{N}(0, 1)")

    with d.example("The price of precision"):
        d.text(r"Write $s(n)$ for the standard error after $n$ tosses of a fair coin.")
        d.assume("n > 0")
        d.define(r"s(n) := \sqrt{0.25 / n}")
        d.claim(r"s(10) \approx 0.158114, \quad s(25) = 0.1, \quad s(100) = 0.05")
        d.claim(r"s(2500) = 0.01, \quad s(10000) = 0.005, \quad s(250000) = 0.001")
        d.text("One more correct digit costs a hundred times the data, wherever one starts.")
        d.claim(r"\frac{s(n)}{s(4n)} = 2, \quad \frac{s(n)}{s(10n)} \approx 3.1623, \quad \frac{s(n)}{s(100n)} = 10")
        d.claim(r"\log s(n) = -\log 2 - \frac{1}{2} \log n", because="On logarithmic axes this is a straight line.")
        d.plot(
            "s(n)", over=r"n \in [10, 10000]", log=True, caption="Each halving of the error takes four times the data."
        )
        d.text(r"Read backwards, it gives the number of tosses for a standard error of $t$.")
        d.claim(
            r"s\left(\frac{1}{4 t^2}\right) = t, \quad \frac{1}{4 t^2} = 2500 \left(\frac{0.01}{t}\right)^2",
            given="t > 0",
        )

    with d.example("More data can do worse"):
        d.text("Compare the proportion of heads in nine fair tosses with that in ten.")
        d.assume(r"J \sim \mathrm{Binomial}(9, 1/2)", r"K \sim \mathrm{Binomial}(10, 1/2)")
        d.claim(r"P(|J/9 - 0.5| \ge 0.1) = \frac{65}{128}, \quad P(|K/10 - 0.5| \ge 0.1) = \frac{193}{256}")
        d.mistake(
            r"P(|K/10 - 0.5| \ge 0.1) \le P(|J/9 - 0.5| \ge 0.1)",
            because="The chance of a large error tends to 0, but it does not fall at every step.",
        )

    with d.example("The bell curve"):
        d.text(
            r"The skewness $\gamma$ of the proportion depends on the coin, and a fair one has none at any sample size."
        )
        with d.section("Any coin"):
            d.assume(r"n \in \mathbb{N}", "0 < p < 1", r"K \sim \mathrm{Binomial}(n, p)")
            d.define(r"\gamma := \frac{E[(K - n p)^3]}{\mathrm{Var}(K)^{3/2}}")
            d.claim(r"\gamma = \frac{1 - 2p}{\sqrt{n p (1 - p)}}")
            d.mistake(r"\gamma \neq 0", given=["n = 10", "p = 1/2"], because="Ten fair tosses are exactly symmetric.")
        with d.section("A fair coin"):
            d.text(r"""
            Draw the exact law as a density, and let $e_n$ be the largest distance from a bar to the normal curve.
            """)
            d.value(r"e_{10} \approx 0.062", sv.Proportion(10, 0.5).gaussian_miss())
            d.value(r"e_{100} \approx 0.020", sv.Proportion(100, 0.5).gaussian_miss())
            d.text("The relative error is large in the tails. At ten tosses, compare the last bar with the curve.")
            d.define(r"\varphi(x) := \sqrt{20 / \pi} \, e^{-20 (x - 0.5)^2}")
            d.claim(r"\frac{10 \cdot 2^{-10}}{\varphi(1)} \approx 0.574")
            d.show(sv.Proportion(10, 0.5).figure())
        with d.section("A rare event"):
            d.assume(r"K \sim \mathrm{Binomial}(100, 0.01)", r"G \sim \mathcal{N}(0.01, 0.000099)")
            d.text(r"The count $K$ piles up at 0, while the normal stand-in $G$ for the proportion goes below it.")
            d.claim(r"P(K = 0) \approx 0.366032, \quad P(G < 0) \approx 0.157439")
            d.text("A hundred trials leave the count far from symmetric, as its skewness shows.")
            d.claim(r"\frac{E[(K - 1)^3]}{\mathrm{Var}(K)^{3/2}} \approx 0.985")
            d.show(sv.Proportion(100, 0.01).figure())

    with d.example("What a test can see"):
        d.text(r"Let $\beta(n, p)$ be the power of the exact two-sided test of fairness, at the 5% level.")
        d.text("It is 1 less the chance of the counts that the test accepts.")
        d.value(r"\beta(10, 0.6) \approx 0.048", sv.Proportion(10, 0.6).power(0.5))
        d.value(
            r"\beta(100, 0.6) \approx 0.462",
            sv.Proportion(100, 0.6).power(0.5),
            because="A hundred tosses still miss this coin more often than not.",
        )
        d.text("A coin five times closer to fair is nearly always caught, but it takes ten thousand tosses.")
        d.value(r"\beta(10000, 0.52) \approx 0.979", sv.Proportion(10000, 0.52).power(0.5))

    with d.example("What an interval covers"):
        d.text("A normal variable is within two standard deviations of its mean a little over 95 times in 100.")
        d.assume(r"Z \sim \mathcal{N}(0, 1)")
        d.claim(r"P(|Z| \le 2) \approx 0.954500")
        d.value(r"z_{0.975} \approx 1.959964", sv.Law("Normal", 0, 1).quantile(0.975))
        d.text(r"""
        So the estimate, give or take 1.96 estimated standard errors, should cover the truth 95 times in 100.
        Its exact coverage $C(n, p)$, the chance of the counts whose interval covers, can be far less.
        """)
        d.value(r"C(10, 0.5) = \frac{57}{64}", sv.Proportion(10, 0.5).coverage())
        d.value(r"C(100, 0.5) \approx 0.943112", sv.Proportion(100, 0.5).coverage())
        d.value(r"C(10, 0.01) \approx 0.095504", sv.Proportion(10, 0.01).coverage())
        d.value(r"C(100, 0.01) \approx 0.633433", sv.Proportion(100, 0.01).coverage())
        d.text("Nor does it improve steadily with the sample.")
        d.value(r"C(17, 0.5) \approx 0.951", sv.Proportion(17, 0.5).coverage())
        d.value(r"C(40, 0.5) \approx 0.919", sv.Proportion(40, 0.5).coverage())
        d.text(r"Most of the damage comes from estimating the standard error. With the true one, the coverage $T$ is")
        d.value(r"T(10, 0.5) \approx 0.978516", sv.Proportion(10, 0.5).coverage(standard_error="true"))
        d.value(r"T(100, 0.5) \approx 0.943112", sv.Proportion(100, 0.5).coverage(standard_error="true"))
        d.value(r"T(10, 0.01) \approx 0.904382", sv.Proportion(10, 0.01).coverage(standard_error="true"))
        d.value(r"T(100, 0.01) \approx 0.920627", sv.Proportion(100, 0.01).coverage(standard_error="true"))
        d.value(
            r"T_2(100, 0.5) \approx 0.964800",
            sv.Proportion(100, 0.5).coverage(z=2, standard_error="true"),
            because="With 2 in place of 1.96, two more outcomes fall exactly on the edge, and count.",
        )

with d.section("Two estimators of a variance"):
    d.assume(r"n \in \mathbb{N}", r"n \ge 2", r"\sigma > 0")
    d.assume(r"X_1, \dots, X_n \overset{\text{iid}}{\sim} \mathcal{N}(\mu, \sigma^2)")
    d.define(r"\bar X_n := \frac{1}{n} \sum_{i=1}^n X_i", r"Q_n := \sum_{i=1}^n (X_i - \bar X_n)^2")
    d.text(r"Divide the sum of squares by $k$, and call the mean squared error $M(k)$.")
    d.define(r"M(k) := E[(Q_n / k - \sigma^2)^2]")
    d.claim(r"M(n) = \frac{(2n - 1) \sigma^4}{n^2}, \quad M(n - 1) = \frac{2 \sigma^4}{n - 1}")
    d.text("The unbiased rule, which divides by $n - 1$, has the larger error at every sample size.")
    d.chain(r"$M(n - 1) - M(n)$", r"= \frac{(3n - 1) \sigma^4}{n^2 (n - 1)}", "> 0")
    d.text(r"The rule that divides by $n$ is biased and consistent at once, and it is the better of the two.")
    d.claim(r"E[Q_n / n] = \sigma^2 - \frac{\sigma^2}{n}")
    d.claim(r"Q_n / n \xrightarrow{p} \sigma^2")
    d.text("By the ratio of their errors one is the more efficient, but in the limit nothing tells the two apart.")
    d.chain(r"\frac{M(n)}{M(n - 1)}", r"= \frac{(2n - 1)(n - 1)}{2 n^2}", r"\to 1")
    d.text("With ten observations the saving is about a seventh.")
    d.claim(r"\frac{M(n)}{M(n - 1)} = \frac{171}{200}", given="n = 10")
    d.text("Scaled by the sample size, the two errors have one limit.")
    d.claim(r"n \, M(n) \to 2 \sigma^4, \quad n \, M(n - 1) \to 2 \sigma^4")
    d.text("Neither divisor is the best.")
    d.claim(r"M(k) \ge M(n + 1) = \frac{2 \sigma^4}{n + 1}", given="k > 0")
    d.text(r"The Cramér–Rao bound for the variance $v$ binds only unbiased rules. It rests on the log-likelihood.")
    d.define(r"\ell(v) := -\frac{1}{2} \log v - \frac{(X_1 - \mu)^2}{2v}")
    d.claim(r"\frac{1}{n \, E[\ell'(\sigma^2)^2]} = \frac{2 \sigma^4}{n}")
    d.text("The rule that divides by $n$ is not bound by it.")
    d.claim(r"M(n) = 0.19 \sigma^4", given="n = 10")
    d.mistake(r"M(n) \ge \frac{2 \sigma^4}{n}", given="n = 10", because="The biased rule beats it.")
