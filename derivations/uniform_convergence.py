"""The excess risk of an approximate empirical minimizer is at most twice the uniform deviation, plus the tolerance."""

import symverify as sv

d = sv.Derivation("Uniform convergence and empirical risk minimization")

d.text(r"""
We choose a hypothesis by its empirical risk $\hat R$, and are judged by its population risk $R$. One number ties the
two together for all candidates at once: the uniform deviation $D$, the largest distance between them over the class.
The excess risk of a hypothesis is its risk less $R^*$, the infimum over the class. Its tolerance $\varepsilon$ is how
far its empirical risk lies above the empirical infimum, and $M$ is the set of empirical minimizers.
""")

with d.section("Three small classes"):
    with d.example("An exact minimizer"):
        d.text("Three hypotheses make 21, 18 and 21 errors in 50 trials.")
        three = sv.FiniteClass([0.40, 0.35, 0.43], [21, 18, 21], sample_size=50)
        d.show(three.table())
        d.text("The second makes the fewest errors, so it is the only empirical minimizer.")
        d.value(r"M = \{h_2\}", three.minimizers())
        d.text("The deviation and the best risk are read off the table, and the excess risk follows.")
        d.value("D = 0.02", three.deviation())
        d.value("$R^* = 0.35$", three.best_risk())
        d.value(r"$R(h_2) - R^* = 0$", three.excess("h_2"), because="The sample has picked the best one.")
        d.text("The theorem below would promise only an excess risk of at most")
        d.value("$2D = 0.04$", three.bound())

    with d.example("An approximate minimizer"):
        d.text(r"Two hypotheses make 19 and 20 errors in 50 trials, and the search stops at $h_2$.")
        two = sv.FiniteClass([0.40, 0.42], [19, 20], sample_size=50)
        d.show(two.table())
        d.text("Stopping early costs a tolerance, on top of the deviation.")
        d.value("D = 0.02", two.deviation())
        d.value(r"\varepsilon = 0.02", two.tolerance("h_2"))
        d.text("The excess risk is now positive, but still well below twice the deviation plus the tolerance.")
        d.value("$R^* = 0.4$", two.best_risk())
        d.value(r"$R(h_2) - R^* = 0.02$", two.excess("h_2"))
        d.value(r"2D + \varepsilon = 0.06", two.bound(eta=0.02))

    with d.example("No minimizer at all"):
        d.text(r"Hypothesis number $k$ always loses $r(k)$, for each whole $k$ from 1 on. We take number $n$.")
        d.assume(r"n \in \mathbb{N}")
        d.define("$r(k) := 1/k$")
        endless = sv.CountableClass("1/k", "1/k", assuming="n in Naturals")
        d.value("$R^* = 0$", endless.best_risk())
        d.value(r"M = \emptyset", endless.minimizers())
        d.text("There is no minimizer, because each hypothesis is beaten by the next.")
        d.claim(r"r(n) - r(n + 1) = \frac{1}{n (n + 1)}")
        d.text("The losses are not random, so there is no deviation, and all of the excess risk is tolerance.")
        d.value("D = 0", endless.deviation())
        d.value(r"\varepsilon = 1/n", endless.tolerance("n"))
        d.value("$r(n) - R^* = 1/n$", endless.excess("n"), because="So the bound below holds with equality.")

with d.section("Any class"):
    d.assume(r"R : \mathcal{H} \to \mathbb{R}", r"\hat R_n : \mathcal{H} \to \mathbb{R}")
    d.define(r"R^* := \inf_{h \in \mathcal{H}} R(h)", r"D_n := \sup_{h \in \mathcal{H}} |\hat R_n(h) - R(h)|")
    d.assume(r"R^* > -\infty", r"D_n < \infty", r"\varepsilon_n \ge 0", r"\hat h_n \in \mathcal{H}")
    d.assume(r"\hat R_n(\hat h_n) \le \inf_{h \in \mathcal{H}} \hat R_n(h) + \varepsilon_n")

    with d.theorem("The excess risk inequality"):
        d.text("The excess risk of the chosen hypothesis is at most twice the deviation, plus the tolerance.")
        d.claim(r"0 \le R(\hat h_n) - R^* \le 2 D_n + \varepsilon_n")
        d.text("""
        The left half is what an infimum means. The right half uses the deviation twice, once at the chosen hypothesis
        and once under the infimum. Neither infimum has to be attained.
        """)
        d.chain(
            r"R(\hat h_n)",
            (r"\le \hat R_n(\hat h_n) + D_n", "deviation"),
            (r"\le \inf_{h \in \mathcal{H}} \hat R_n(h) + \varepsilon_n + D_n", "tolerance"),
            (r"\le \inf_{h \in \mathcal{H}} (R(h) + D_n) + \varepsilon_n + D_n", "deviation"),
            (r"= R^* + 2 D_n + \varepsilon_n", "a constant shift"),
        )
        d.text("Bounds on the two terms therefore add up.")
        d.claim(r"R(\hat h_n) - R^* \le 2a + b", given=[r"D_n \le a", r"\varepsilon_n \le b"])
        d.claim(r"R(\hat h_n) - R^* \le 0.07", given=[r"D_n \le 0.03", r"\varepsilon_n \le 0.01"])

    with d.theorem("Consistency"):
        d.text(r"An excess risk above $\eta$ needs one of the two terms to be large.")
        d.assume(r"\eta > 0")
        d.claim(r"P(R(\hat h_n) - R^* > \eta) \le P(D_n > \eta/4) + P(\varepsilon_n > \eta/2)")
        d.text("The quarter and the half are one choice among many.")
        d.claim(r"P(R(\hat h_n) - R^* > \eta) \le P(D_n > a \eta) + P(\varepsilon_n > b \eta)", given=r"2a + b \le 1")
        d.text("So the excess risk vanishes if both do, and in the same sense. They need not be independent.")
        d.claim(
            r"R(\hat h_n) - R^* \xrightarrow{p} 0", given=[r"D_n \xrightarrow{p} 0", r"\varepsilon_n \xrightarrow{p} 0"]
        )
        d.claim(
            r"R(\hat h_n) - R^* \xrightarrow{\text{a.s.}} 0",
            given=[r"D_n \xrightarrow{\text{a.s.}} 0", r"\varepsilon_n \xrightarrow{\text{a.s.}} 0"],
        )

    with d.section("Nothing can be shaved off"):
        d.text("Two hypotheses are enough to break any smaller constant, and to show that each term is needed.")
        d.assume(r"\forall h \in \mathcal{H} : R(h) \ge 0", r"\forall h \in \mathcal{H} : \hat R_n(h) \ge 0")
        d.mistake(r"R(\hat h_n) - R^* \le 1.99 D_n + \varepsilon_n")
        d.mistake(r"R(\hat h_n) - R^* \le 2 D_n + 0.99 \varepsilon_n")
        d.mistake(r"R(\hat h_n) - R^* \le 2 D_n", because="A small deviation does not make up for a poor search.")
        d.mistake(r"R(\hat h_n) - R^* \le \varepsilon_n", because="Nor does a perfect search for a large deviation.")

with d.section("Three mistakes"):
    with d.example("Pointwise convergence is not enough"):
        d.text(r"""
        Let the data be uniform on $[0, 1]$. For each set $A$ of length one half, let a hypothesis lose 1 on $A$ and
        nothing elsewhere. Any one of these empirical risks converges, by the strong law of large numbers.
        """)
        d.assume(r"n \in \mathbb{N}", r"Z_1, \dots, Z_n \overset{\text{iid}}{\sim} \mathrm{Uniform}(0, 1)")
        d.claim(r"\frac{1}{n} \sum_{i=1}^n \mathbf{1}\{Z_i < 1/2\} \xrightarrow{\text{a.s.}} 1/2")
        d.text("But a set can be chosen after the sample is seen. Here is one that misses 0.1, 0.4 and 0.6.")
        dodging = sv.TieExample([0.1, 0.4, 0.6])
        d.value(r"A = [1/6, 1/3) \cup [2/3, 1)", dodging.bad_set())
        d.show(dodging.table())
        d.text("Its hypothesis has no loss on the sample, and a risk of one half.")
        d.value("D_n = 1/2", dodging.deviation())
        d.mistake(
            "$D_n < 1/2$",
            dodging.deviation(),
            because="Such a set exists for every sample, so the uniform deviation never falls.",
        )

    with d.example("A best hypothesis need not exist"):
        d.text(r"Return to the class with the risks $1/k$. The theorem applies to it, and needs only the infimum.")
        d.mistake(r"\arg\min_{k \in \mathbb{N}} 1/k \neq \emptyset")

    with d.example("The risk may converge while the parameter does not"):
        d.define(r"R(\theta) := \frac{\theta^2}{1 + \theta^4}")
        d.claim(r"\arg\min_\theta R(\theta) = \{0\}")
        d.mistake(r"\theta_n \to 0", given=r"R(\theta_n) - R(0) \to 0", because="That takes a separated risk.")
