"""When a small excess risk puts the parameter near its target, and two ways in which it does not."""

import symverify as sv

d = sv.Derivation("From a small risk to the right parameter")

d.text(r"""
A fitted parameter can be judged in two ways: by its excess risk, or by its distance from the target $\theta^*$.
It is called risk consistent if the first tends to 0 in probability, and parameter consistent if the second does.
The link between them is the gap $\delta(\varepsilon)$, the least excess risk among the parameters at distance
$\varepsilon$ or more. A risk is separated if every gap is positive. Where no parameter is that far away, the gap is
an infimum over nothing, and is written $\infty$.
""")

with d.section("What a gap buys"):
    d.assume(r"R : \Theta \to \mathbb{R}", r"\rho : \Theta \to [0, \infty)", r"\theta^* \in \Theta")
    d.assume(r"\hat\theta_n \in \Theta", r"\varepsilon > 0")
    d.text(r"Here $\rho(\theta)$ is the distance from the target, and $\hat\theta_n$ is the estimate.")

    with d.theorem("Separation turns one consistency into the other"):
        d.define(r"\delta := \inf_{\theta \in \Theta,\ \rho(\theta) \ge \varepsilon} (R(\theta) - R(\theta^*))")
        d.assume(r"0 < \delta < \infty", r"R(\hat\theta_n) - R(\theta^*) \xrightarrow{p} 0")
        d.chain(
            r"P(\rho(\hat\theta_n) \ge \varepsilon)",
            (r"\le P(R(\hat\theta_n) - R(\theta^*) \ge \delta)", "one event implies the other"),
            (r"\to 0", r"$\delta$ does not move with $n$"),
        )
        d.text("If no parameter is that far away, there is nothing to prove. So the distance vanishes in probability.")

    with d.theorem("A power gap carries rates over as well"):
        d.assume("c > 0", "q > 0", r"\forall \theta \in \Theta : R(\theta) - R(\theta^*) \ge c \, \rho(\theta)^q")
        d.claim(r"R(\hat\theta_n) - R(\theta^*) \ge c \, \varepsilon^q", given=r"\rho(\hat\theta_n) \ge \varepsilon")
        d.text("Solving the hypothesis for the distance gives a bound on every sample.")
        d.claim(r"\rho(\hat\theta_n) \le \left(\frac{R(\hat\theta_n) - R(\theta^*)}{c}\right)^{1/q}")
        d.text("A rate for the excess risk therefore passes to the distance, under a root of order $q$.")
        d.claim(
            r"\rho(\hat\theta_n) = O_p(a_n^{1/q})", given=[r"R(\hat\theta_n) - R(\theta^*) = O_p(a_n)", "$a_n > 0$"]
        )
        d.claim(r"\rho(\hat\theta_n) = O_p(n^{-1/q})", given=r"R(\hat\theta_n) - R(\theta^*) = O_p(1/n)")

with d.example("Squared loss"):
    d.assume(r"E[Y] = \mu", r"\mathrm{Var}(Y) = \sigma^2", r"\sigma > 0", r"\theta \in \mathbb{R}")
    d.text("Two moments settle the risk of a constant prediction, whatever the law is.")
    d.chain(
        r"E[(Y - \theta)^2]",
        (r"= E[(Y - \mu)^2] + 2(\mu - \theta) E[Y - \mu] + (\mu - \theta)^2", r"expand about $\mu$"),
        (r"= \sigma^2 + (\theta - \mu)^2", "the middle term is 0"),
    )
    d.define(r"R(\theta) := \sigma^2 + (\theta - \mu)^2")
    d.claim(r"\arg\min_{\theta} R(\theta) = \{\mu\}, \quad R(\mu) = \sigma^2")
    d.text("The excess risk is the squared distance from the mean, so the gap can be read off.")
    d.claim(
        r"\inf_{|\theta - \mu| \ge \varepsilon} (R(\theta) - R(\mu)) = \varepsilon^2",
        given=r"\varepsilon > 0",
        because="So this risk is separated, although the real line is not compact.",
    )
    d.text(r"Write $c_q$ for the largest constant in a power gap of order $q$. Only the square has a positive one.")
    squared = "(theta - mu)^2"
    d.value("c_2 = 1", sv.Risk(squared, "theta").best_constant(2))
    d.text("A lower power is too large near the target, and a higher one far from it.")
    d.value("c_q = 0", sv.Risk(squared, "theta", assuming="0 < q < 2").best_constant("q"))
    d.value("c_q = 0", sv.Risk(squared, "theta", assuming="q > 2").best_constant("q"))

with d.example("The sample mean"):
    d.assume(r"n \in \mathbb{N}", r"Y_1, \dots, Y_n \text{ iid}", r"E[Y_i] = \mu", r"\mathrm{Var}(Y_i) = \sigma^2")
    d.assume(r"\sigma > 0")
    d.define(r"\bar Y_n := \frac{1}{n} \sum_{i=1}^n Y_i")
    d.claim(
        r"\sum_{i=1}^n (Y_i - \theta)^2 = \sum_{i=1}^n (Y_i - \bar Y_n)^2 + n (\theta - \bar Y_n)^2",
        because=r"So $\bar Y_n$ is the only minimizer of the empirical risk.",
    )
    d.text("Its excess risk is its squared error, whose mean is its variance.")
    d.claim(r"E[(\bar Y_n - \mu)^2] = \frac{\sigma^2}{n}")
    d.text("By Chebyshev's inequality the error is then small in probability.")
    d.claim(r"P(|\bar Y_n - \mu| \ge \varepsilon) \le \frac{\sigma^2}{n \varepsilon^2}", given=r"\varepsilon > 0")
    d.text("This is the rate that the power gap of order 2 predicts from an excess risk of order $1/n$.")
    d.claim(r"\bar Y_n - \mu = O_p(n^{-1/2})")

with d.example("A quartic on a compact interval"):
    d.text(r"The parameter runs over $[-1, 1]$.")
    d.define(r"R(\theta) := (\theta - 0.3)^2 + 0.2 (\theta - 0.3)^4")
    d.define(r"\delta(\varepsilon) := \inf_{\theta \in [-1, 1],\ |\theta - 0.3| \ge \varepsilon} R(\theta)")
    quartic = sv.Risk("(theta - 0.3)^2 + 0.2*(theta - 0.3)^4", "theta", domain="[-1, 1]")
    d.claim(r"\arg\min_{-1 \le \theta \le 1} R(\theta) = \{0.3\}")
    d.claim(r"$R(0.3) = 0$")
    d.claim(
        r"R(\theta) \ge (\theta - 0.3)^2", because=r"Dropping the fourth power shows a gap of at least $\varepsilon^2$."
    )
    d.text("The exact gap is a little larger. It is reached on the left for as long as any parameter is that far away.")
    d.claim(
        r"\delta(\varepsilon) = R(0.3 - \varepsilon) = \varepsilon^2 + \frac{\varepsilon^4}{5}",
        given=r"0 < \varepsilon \le 1.3",
    )
    d.claim(r"\delta(\varepsilon) = \infty", given=r"\varepsilon > 1.3")
    d.text("Some of its values follow. From 0.7 on, only the left side of the interval is far enough away.")
    d.claim(r"\delta(0.5) = \frac{21}{80}, \quad \delta(0.7) = \frac{26901}{50000}")
    d.claim(r"\delta(1) = \frac{6}{5}, \quad \delta(1.3) = \frac{113061}{50000}")
    d.show(quartic.figure(eps=0.5))
    d.text(r"""
    The best constants $c_q$ follow. A linear bound fails near the target. The quadratic one is tight only in the limit
    there. The higher ones bind at the far end of the interval, so the coefficient of the fourth power is not the best.
    """)
    d.value("c_1 = 0", quartic.best_constant(1))
    d.value("c_2 = 1", quartic.best_constant(2))
    d.value(r"c_3 = \frac{669}{650}", quartic.best_constant(3))
    d.value(r"c_4 = \frac{669}{845}", quartic.best_constant(4))
    d.text("Indeed the quadratic bound is strict at every other point.")
    d.claim(r"R(\theta) > (\theta - 0.3)^2", given=r"\theta \neq 0.3")
    d.text("The quartic bound, in contrast, is an equality at the left end.")
    d.claim(r"\frac{R(-1)}{1.3^4} = \frac{669}{845}")

with d.section("Two ways to fail"):
    d.text("""
    A continuous risk on a compact set is separated if its minimizer is unique: the gap is then attained, at a point
    other than the minimizer. That argument is topology, and is quoted here. What is checked is that each of its three
    conditions is needed.
    """)

    with d.example("The estimate escapes"):
        d.define(r"R(\theta) := \frac{\theta^2}{1 + \theta^4}")
        d.claim(r"\arg\min_{\theta} R(\theta) = \{0\}")
        d.claim(r"\sup_{\theta} R(\theta) = \frac{1}{2}, \quad \arg\max_{\theta} R(\theta) = \{-1, 1\}")
        d.plot(
            r"R(\theta)",
            over=r"\theta \in [-8, 8]",
            caption="The minimizer is unique, but the tails sink to its level.",
        )
        d.text("Along the whole numbers the risk falls to its minimum while the parameter runs away.")
        d.assume(r"n \in \mathbb{N}")
        d.chain("R(n)", r"= \frac{1}{n^2} - \frac{1}{n^2 (1 + n^4)}", r"< \frac{1}{n^2}", r"\to 0")
        d.text("These parameters are eventually further from the target than any fixed distance, so every gap is 0.")
        d.claim(
            r"\inf_{|\theta| \ge \varepsilon} R(\theta) = 0",
            given=r"\varepsilon > 0",
            because="No parameter attains this gap. Nor does any power gap hold, as its best constant shows.",
        )
        d.value("c_q = 0", sv.Risk("theta^2/(1 + theta^4)", "theta", assuming="q > 0").best_constant("q"))
        d.mistake(
            r"\theta_n \to 0",
            given=r"R(\theta_n) \to 0",
            because="A unique minimizer and a converging risk do not make the parameter converge.",
        )
        d.text("Cutting off the tails restores separation.")
        d.claim(
            r"\inf_{\varepsilon \le |\theta| \le M} R(\theta) = \min(R(\varepsilon), R(M))",
            given=r"0 < \varepsilon \le M",
        )

    with d.example("Two parameters, one law"):
        d.text(r"""
        A coin shows heads a quarter of the time. The model gives heads the probability $\theta^2$, for $\theta$ in
        $[-1, 1]$, and the loss is the negative log-likelihood. First take the probability itself as the variable.
        """)
        d.define(r"L(q) := -\frac{1}{4} \log q - \frac{3}{4} \log(1 - q)", r"R(\theta) := L(\theta^2)")
        d.claim(r"L'(q) = -\frac{1}{4q} + \frac{3}{4(1 - q)}", given="0 < q < 1")
        d.text("The derivative vanishes at the true probability, where the risk is the entropy of the coin.")
        d.claim(r"L'(1/4) = 0, \quad L(1/4) = \log 4 - \frac{3}{4} \log 3 \approx 0.562335")
        d.text(r"Where the model calls one outcome impossible, the risk is not a real number. It counts as $\infty$.")
        d.claim(r"\lim_{\theta \to 0} R(\theta) = \infty, \quad \lim_{\theta \to 1^-} R(\theta) = \infty")
        d.claim(r"\arg\min_{0 < |\theta| < 1} R(\theta) = \{-1/2, 1/2\}")
        d.plot(r"R(\theta)", over=r"\theta \in [-0.97, 0.97]", caption="The two minimizers give the same coin.")
        d.text(r"Let the target be the negative one. Its twin costs nothing, so here a gap of 0 is attained.")
        d.define(
            r"\delta(\varepsilon) := \inf_{0 < |\theta| < 1,\ |\theta + 1/2| \ge \varepsilon} (R(\theta) - R(-1/2))"
        )
        d.claim(r"\delta(\varepsilon) = 0", given=r"0 < \varepsilon \le 1")
        d.text(r"Beyond the twin the gap is positive. Write $u$ for the nearest parameter that is far enough away.")
        d.claim(
            r"\delta(u + 1/2) = -\frac{1}{4} \log(4u^2) - \frac{3}{4} \log\frac{4(1 - u^2)}{3}", given="1/2 < u < 1"
        )
        coin = sv.Risk("-log(theta^2)/4 - 3*log(1 - theta^2)/4", "theta", domain="[-1, 1]")
        d.text("The gap grows without bound as that parameter nears 1.")
        d.value(r"\delta(1.1) \approx 0.027793", coin.gap(1.1, target="-1/2"))
        d.value(r"\delta(1.25) = \frac{1}{4} \log\frac{768}{343}", coin.gap(1.25, target="-1/2"))
        d.value(r"\delta(1.4) \approx 0.735894", coin.gap(1.4, target="-1/2"))
        d.value(r"\delta(1.5) = \infty", coin.gap(1.5, target="-1/2"))

        d.text("The maximum likelihood estimate, with the positive root chosen, finds the coin but not the sign.")
        d.assume(r"n \in \mathbb{N}", r"Y_1, \dots, Y_n \overset{\text{iid}}{\sim} \mathrm{Bernoulli}(1/4)")
        d.define(r"\bar Y_n := \frac{1}{n} \sum_{i=1}^n Y_i", r"\hat\theta_n := \sqrt{\bar Y_n}")
        d.claim(r"R(\hat\theta_n) - R(-1/2) \xrightarrow{p} 0")
        d.claim(r"|\hat\theta_n + 1/2| \xrightarrow{p} 1")
        d.text("If all the tosses agree, the estimate calls one outcome impossible. That has the probability")
        d.claim(
            r"P(\bar Y_n = 0) + P(\bar Y_n = 1) = (3/4)^n + (1/4)^n",
            because="The excess risk is then infinite, so its mean is infinite at every sample size.",
        )

        d.text(r"""
        Keeping only the positive parameters makes the minimizer unique. The best quadratic constant is then positive,
        so the risk is separated. It is a little below half the curvature at the minimizer.
        """)
        d.claim(r"R''(1/2) = \frac{16}{3}")
        d.claim(r"\inf_{0 < \theta < 1,\ \theta \neq 1/2} \frac{R(\theta) - R(1/2)}{(\theta - 1/2)^2} \approx 2.649072")

    with d.example("A jump"):
        d.text("Continuity is needed too. This risk on a compact interval has one minimizer and a gap of 0.")
        d.define(r"R(\theta) := \begin{cases} \theta (1 - \theta) & \theta < 1 \\ 1 & \text{otherwise} \end{cases}")
        d.claim(r"\arg\min_{0 \le \theta \le 1} R(\theta) = \{0\}")
        d.text("Just before the jump the risk comes back down to its minimum, without reaching it.")
        d.claim(r"\inf_{\varepsilon \le \theta \le 1} R(\theta) = 0", given=r"0 < \varepsilon < 1")
