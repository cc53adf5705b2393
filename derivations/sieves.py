"""Excess risk as approximation error plus estimation error, and the class that balances the two."""

import symverify as sv

d = sv.Derivation("Sieves and the oracle benchmark")

d.text(r"""
A sieve is a growing sequence of classes $\mathcal{F}_m$ inside one ambient class $\mathcal{F}$. A rule that is fitted
in one of them loses twice. The approximation error $A_m$ is what even the best member of the class loses against the
best predictor $f^*$. The estimation error is what the rule loses against that best member.
""")

with d.section("The decomposition"):
    d.assume(r"R : \mathcal{F} \to [0, \infty)", r"\mathcal{F}_m \subseteq \mathcal{F}")
    d.assume(r"f^* \in \arg\min_{f \in \mathcal{F}} R(f)", r"f_m^* \in \arg\min_{f \in \mathcal{F}_m} R(f)")
    d.assume(r"\hat f \in \mathcal{F}_m")
    d.define("$A_m := R(f_m^*) - R(f^*)$")
    d.claim(
        r"R(\hat f) - R(f^*) = A_m + (R(\hat f) - R(f_m^*))",
        because=r"This only adds and subtracts, so it does not matter how $\hat f$ was found.",
    )
    d.text("Neither term is negative.")
    d.claim(r"A_m \ge 0, \quad R(\hat f) - R(f_m^*) \ge 0")
    d.text("The first can only shrink as the class grows.")
    d.claim(
        r"\inf_{f \in \mathcal{G}} R(f) - R(f^*) \le A_m",
        given=[r"\mathcal{F}_m \subseteq \mathcal{G}", r"\mathcal{G} \subseteq \mathcal{F}"],
    )

    with d.theorem("The estimation error of an empirical minimizer"):
        d.assume(r"\hat R : \mathcal{F} \to [0, \infty)", r"\hat f \in \arg\min_{f \in \mathcal{F}_m} \hat R(f)")
        d.text("Two measures of fluctuation matter: that of the risk itself, and that of its contrast with the best.")
        d.define(
            r"\Delta_m := \sup_{f \in \mathcal{F}_m} |\hat R(f) - R(f)|",
            r"D_m := \sup_{f \in \mathcal{F}_m} |\hat R(f) - \hat R(f_m^*) - R(f) + R(f_m^*)|",
        )
        d.assume(r"\Delta_m < \infty")
        d.chain(
            r"R(\hat f) - R(f_m^*)",
            (r"\le R(\hat f) - R(f_m^*) - (\hat R(\hat f) - \hat R(f_m^*))", r"$\hat f$ is a minimizer"),
            (r"\le D_m", "it lies in the class"),
            (r"\le 2 \Delta_m", "triangle inequality"),
        )
        d.text("Neither constant can be lowered.")
        d.mistake(r"R(\hat f) - R(f_m^*) \le 0.99 D_m")
        d.mistake(r"D_m \le 1.99 \Delta_m")
        d.text("What holds on every sample holds in the mean.")
        d.assume(r"E[\Delta_m] < \infty")
        d.claim(r"E[R(\hat f) - R(f^*)] \le A_m + E[D_m] \le A_m + 2 E[\Delta_m]")

with d.theorem("Consistency along a sieve"):
    d.text(r"""
    Let the class grow with the sample, and write $G_n$, $a_n$ and $V_n$ for the excess risk and the two terms of its
    bound. The class must become rich enough, but slowly enough to be learnt.
    """)
    d.assume(r"0 \le G_n \le a_n + V_n", r"a_n \to 0")
    d.claim(r"G_n \xrightarrow{p} 0", given=r"V_n \xrightarrow{p} 0")
    d.text("The same holds in the mean.")
    d.claim(r"E[G_n] \to 0", given=[r"0 \le E[G_n] \le a_n + E[V_n]", r"E[V_n] \to 0"])
    d.mistake(r"G_n \xrightarrow{p} 0", because="A vanishing approximation error is not enough on its own.")

with d.example("Predicting with a constant"):
    d.text(r"""
    The response is $2X$, where $X$ is a fair coin. The ambient class holds the predictors $a + bX$, and the first class
    holds the constants. The loss is the squared error.
    """)
    d.assume(r"X \sim \mathrm{Bernoulli}(1/2)", r"c \in \mathbb{R}")
    d.chain(
        "$E[(2X - c)^2]$",
        (r"= \frac{1}{2} c^2 + \frac{1}{2} (2 - c)^2", "two equally likely cases"),
        ("= (c - 1)^2 + 1", "complete the square"),
    )
    linear = sv.Risk("(0 - a)^2/2 + (2 - a - b)^2/2", ["a", "b"])
    classes = sv.NestedClasses(linear, ["b == 0"])
    d.define("$R(a, b) := E[(2X - a - bX)^2]$")
    d.claim(r"\inf_{a, b} R(a, b) = R(0, 2) = 0", because=r"The predictor $2X$ makes no error.")
    d.value(r"\inf_a R(a, 0) - R(0, 2) = 1", classes.approximation(1), because="the approximation error")
    d.text(r"Fit the constant 1.2. It is close to the best in its class, and the class is what costs.")
    d.value(r"R(1.2, 0) - \inf_a R(a, 0) = 0.04", classes.estimation(1, (1.2, 0)), because="the estimation error")
    d.value(r"$R(1.2, 0) - R(0, 2) = 1.04$", classes.decomposition(1, (1.2, 0)), because="the excess risk")

with d.section("The oracle benchmark"):
    d.text(r"""
    Give each class a bound $U_m$ on its mean estimation error. The benchmark $B$ is the infimum of $A_m + U_m$, and the
    oracle set $M$ holds every class that attains it. To find either takes knowledge of the population.
    """)

    with d.example("Three noisy coordinates"):
        d.text(r"""
        The coordinates 2, 1 and 0.5 are each observed once, with noise of mean 0 and variance 0.25. Class $m$ estimates
        the first $m$ by their observations and the others by 0. No more is needed of the noise than those two moments.
        """)
        d.assume("$E[Z_i] = 0$", r"\mathrm{Var}(Z_i) = 0.25")
        d.define(r"\theta_1 := 2", r"\theta_2 := 1", r"\theta_3 := 0.5")
        d.text(r"Write $T_m$ for the mean squared error of class $m$.")
        d.define(r"T_0 := \theta_1^2 + \theta_2^2 + \theta_3^2", r"T_1 := E[Z_1^2 + \theta_2^2 + \theta_3^2]")
        d.define(r"T_2 := E[Z_1^2 + Z_2^2 + \theta_3^2]", "$T_3 := E[Z_1^2 + Z_2^2 + Z_3^2]$")
        d.claim(r"T_0 = 5.25, \quad T_1 = 1.5, \quad T_2 = 0.75, \quad T_3 = 0.75")
        squares = [theta**2 for theta in (2, 1, 0.5)]
        sequence = sv.Sieve([sum(squares[m:]) for m in range(4)], [0.25 * m for m in range(4)], first=0)
        d.show(sequence.table())
        d.text("Estimating nothing costs the most. The benchmark is the least total in the table.")
        d.value("A_0 + U_0 = 5.25", sequence.total(0))
        d.value("B = 0.75", sequence.benchmark())
        d.text("Two classes attain it.")
        d.value(r"M = \{2, 3\}", sequence.oracle(), because="The square of the last coordinate equals the variance.")
        d.show(sequence.figure())
        d.mistake(
            r"T_1 \le \min(T_1, T_2, T_3)",
            because="A rule has the bound of the class that it uses, not that of the best class.",
        )

    with d.example("A table of bounds"):
        d.text("These are only bounds, so they rank the guarantees and not the rules themselves.")
        table = sv.Sieve([0.90, 0.40, 0.15], [0.10, 0.25, 0.50])
        d.show(table.table())
        d.text("The smallest class has the worst guarantee, and the other two tie for the best.")
        d.value("A_1 + U_1 = 1", table.total(1))
        d.value("B = 0.65", table.benchmark())
        d.value(r"M = \{2, 3\}", table.oracle())

    with d.example("No oracle"):
        d.text(r"With endless classes, an approximation error of $1/m$ and nothing to estimate, no class is the best.")
        endless = sv.Sieve("1/m", 0)
        d.value("B = 0", endless.benchmark())
        d.value(r"M = \emptyset", endless.oracle())

    with d.example("A rate"):
        d.text(r"""
        For a target of smoothness $s$, take the errors $m^{-2s}$ and $m/n$. The best size $m^*$, rounded up, gives the
        benchmark an order $r_n$ that no other size improves.
        """)
        d.assume("s > 0", r"n \in \mathbb{N}")
        smooth = sv.Sieve("m^(-2*s)", "m/n", assuming="s > 0")
        d.value(r"m^* = (2 s n)^{\frac{1}{2s + 1}}", smooth.best_size())
        d.value(r"r_n = n^{-\frac{2s}{2s + 1}}", smooth.rate())
