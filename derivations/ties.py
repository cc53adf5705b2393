"""One good empirical minimizer says nothing of the others. A small uniform deviation covers them all."""

import symverify as sv

d = sv.Derivation("Ties among empirical minimizers")

d.text(r"""
The empirical minimizers form a set $M_n$, and a learning rule picks one member. Two promises can be made: that the
excess risk of the member picked tends to 0, or that the worst excess risk $W_n$ over the whole set does.
The second is the stronger, and it is the one that does not depend on how ties are broken.
""")

with d.section("A bound for the whole set"):
    d.assume(r"R : \mathcal{H} \to [0, 1]", r"\hat R_n : \mathcal{H} \to [0, 1]")
    d.define(r"R^* := \inf_{h \in \mathcal{H}} R(h)", r"D_n := \sup_{h \in \mathcal{H}} |\hat R_n(h) - R(h)|")

    with d.theorem("Exact minimizers"):
        d.define(r"M_n := \arg\min_{h \in \mathcal{H}} \hat R_n(h)", r"W_n := \sup_{h \in M_n} (R(h) - R^*)")
        d.assume(r"\hat h_n \in M_n", r"g \in \mathcal{H}")
        d.text(r"Compare any minimizer $\hat h_n$ with any hypothesis $g$.")
        d.chain(
            r"R(\hat h_n)",
            (r"\le \hat R_n(\hat h_n) + D_n", "deviation"),
            (r"\le \hat R_n(g) + D_n", "it is a minimizer"),
            (r"\le R(g) + 2 D_n", "deviation"),
        )
        d.text("Nothing was used that tells one minimizer from another, so the bound holds for the worst of them.")
        d.claim(r"R(\hat h_n) - R^* \le W_n \le 2 D_n")
        d.mistake(r"W_n \le 1.99 D_n", because="Two tied hypotheses can be twice the deviation apart.")
        d.text("The bound holds on every sample, so it passes to probabilities and to limits.")
        d.claim(r"P(W_n > \varepsilon) \le P(D_n > \varepsilon / 2)", given=r"\varepsilon > 0")
        d.claim(r"W_n \xrightarrow{p} 0", given=r"D_n \xrightarrow{p} 0")
        d.claim(
            r"R(\hat h_n) - R^* \xrightarrow{p} 0",
            given=r"W_n \xrightarrow{p} 0",
            because="A promise for the set covers every way of choosing from it.",
        )
        d.text("In numbers, the worst excess risk is at most twice any bound on the deviation.")
        d.claim(r"W_n \le 0.06", given=r"D_n \le 0.03")
        d.claim(r"W_n \le 0.08", given=r"D_n \le 0.04")
        d.text("The same goes for a bound that holds only with high probability.")
        d.claim(
            r"P(W_n > 0.06) \le P(D_n > 0.03)",
            because="If the deviation bound holds 95 times in 100, then so does the bound for all the minimizers.",
        )

    with d.theorem("Approximate minimizers"):
        d.assume(r"\eta \ge 0", r"\hat h_n \in \mathcal{H}")
        d.assume(r"\hat R_n(\hat h_n) \le \inf_{h \in \mathcal{H}} \hat R_n(h) + \eta")
        d.claim(r"R(\hat h_n) - R^* \le \eta + 2 D_n", because="This holds for every hypothesis within the tolerance.")
        d.assume(r"D_n \le 0.02", r"\eta = 0.01")
        d.claim(r"R(\hat h_n) - R^* \le 0.05")
        d.mistake(r"R(\hat h_n) - R^* \le 0.04", because="The tolerance cannot be left out.")

with d.example("The bound is reached"):
    pair = sv.FiniteClass([0, 0.05], [0.02, 0.03])
    d.text("These two hypotheses show that the last bound cannot be improved.")
    d.show(pair.table())
    d.text("Their uniform deviation is")
    d.value("D = 0.02", pair.deviation())
    d.text("Both are within a tolerance of 0.01 of the least empirical risk, so the search may return either.")
    d.value(r"M = \{h_1, h_2\}", pair.minimizers(eta=0.01))
    d.text("The worse of them exceeds the best risk by exactly the tolerance plus twice the deviation.")
    d.value("$R^* = 0$", pair.best_risk())
    d.value("W = 0.05", pair.worst_excess(eta=0.01))

with d.example("A good minimizer tied with a bad one"):
    d.text(r"""
    The data are uniform on $[0, 1]$, and the loss of a hypothesis is its own value at the data point. The class holds
    the zero function $h_0$ and, for each even $m$, the indicator $h_A$ of every set $A$ made of half of $m$ equal
    cells. Such a set has probability one half, but a sample of $n$ points can always be dodged. Even if each point
    were counted in two cells, enough would be left:
    """)
    d.claim(r"m - 2n \ge \frac{m}{2}", given=r"m \ge 4n")
    d.text("Half-open cells do not overlap, so half as many will do.")
    d.claim(r"m - n \ge \frac{m}{2}", given=r"m \ge 2n")
    d.text("For the sample 0.05, 0.3, 0.45, 0.9 and eight cells, the construction gives the set")
    tied = sv.TieExample([0.05, 0.3, 0.45, 0.9])
    d.value(r"A = [1/8, 1/4) \cup [1/2, 7/8)", tied.bad_set())
    d.show(tied.table())
    d.text("We keep just these two members of the class. Neither has any loss on the sample, so they tie.")
    d.value(r"M_n = \{h_0, h_A\}", tied.minimizers())
    d.text("The first is the best in the population, and the second is worse by one half.")
    d.value("$R^* = 0$", tied.best_risk())
    d.value("$R(h_0) - R^* = 0$", tied.excess("h_0"))
    d.value("W_n = 1/2", tied.worst_excess())
    d.text("The uniform deviation is just as large.")
    d.value("D_n = 1/2", tied.deviation())
    d.value("$2 D_n = 1$", tied.bound(), because="The theorem is true here, but says nothing useful.")
    d.show(tied.figure())
    d.text("The other indicators leave the deviation as it is, since an empirical risk lies between 0 and 1.")
    d.claim(r"\sup_{0 \le r \le 1} |r - 1/2| = 1/2")
    d.text(r"The same happens for every sample. The rule that always answers $h_0$ is consistent all the same.")
    d.mistake(
        "$W_n < 1/2$", tied.worst_excess(), because="One consistent choice does not make every minimizer consistent."
    )
