"""What each command, character and word means. A meaning is the kind and the text of a token."""

import re

from symverify.syntax.latex.model import Link
from symverify.syntax.letters import LETTERS


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, listing in table.items() for spelling in listing.split()}


_MEANINGS = _spellings(
    {
        "sign eq": r"= ＝",
        "sign ne": r"\ne \neq ≠",
        "sign lt": r"< \lt",
        "sign gt": r"> \gt",
        "sign le": r"\le \leq \leqslant \leqq <= ≤ ⩽ ≦",
        "sign ge": r"\ge \geq \geqslant \geqq >= ≥ ⩾ ≧",
        "sign approx": r"\approx \simeq \thickapprox \approxeq \doteq ≈ ≃",
        "sign define": r":= \coloneqq \coloneq \triangleq \defeq ≔ ≜",
        "sign defined": r"=: \eqqcolon ≕",
        "sign equiv": r"\equiv ≡",
        "sign propto": r"\propto ∝",
        "sign sim": r"\sim \thicksim ∼",
        "sign to": r"\to \rightarrow \longrightarrow →",
        "sign from_above": r"\downarrow \searrow ↓",
        "sign from_below": r"\uparrow \nearrow ↑",
        "sign in": r"\in ∈",
        "sign notin": r"\notin ∉",
        "sign subset": r"\subset \subseteq ⊂ ⊆",
        "sign supset": r"\supset \supseteq ⊃ ⊇",
        "sign indep": r"\perp \bot \Perp \indep ⊥ ⫫ ⟂",
        "sign succ": r"\succ ≻",
        "sign succeq": r"\succeq \succcurlyeq ⪰ ≽",
        "sign prec": r"\prec ≺",
        "sign preceq": r"\preceq \preccurlyeq ⪯ ≼",
        "+ +": "+",
        "- -": "- − – ‐ ‑",
        r"pm \pm": r"\pm ±",
        r"pm \mp": r"\mp ∓",
        "times cdot": r"\cdot \cdotp \centerdot · ⋅ ∙",
        "times times": r"\times ×",
        "times ast": r"* \ast ∗",
        "/ /": r"/ \slash ∕ ⁄",
        "/ div": r"\div ÷",
        "mod mod": r"\bmod",
        "setop union": r"\cup ∪",
        "setop intersection": r"\cap ∩",
        "setop setminus": r"\setminus \backslash \smallsetminus ∖",
        "link implies": r"\Rightarrow \implies \Longrightarrow \therefore \leadsto ⇒ ⟹ ∴",
        "link iff": r"\Leftrightarrow \iff \Longleftrightarrow \leftrightarrow ⇔ ⟺",
        "link since": r"\Leftarrow \impliedby \Longleftarrow \because ⇐",
        "link forall": r"\forall ∀",
        "link exists": r"\exists ∃",
        "wedge and": r"\wedge \land ∧",
        "wedge or": r"\vee \lor ∨",
        "not not": r"\neg \lnot ¬",
        "dots dots": r"\dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots \ddots ... … ⋯",
        "const oo": r"\infty ∞",
        "empty empty": r"\emptyset \varnothing ∅",
        "open (": r"( \lparen",
        "close )": r") \rparen",
        "open [": r"[ \lbrack",
        "close ]": r"] \rbrack",
        "open {": r"\{ \lbrace",
        "close }": r"\} \rbrace",
        "open <": r"\langle ⟨",
        "close >": r"\rangle ⟩",
        "open ⌊": r"\lfloor ⌊",
        "close ⌋": r"\rfloor ⌋",
        "open ⌈": r"\lceil ⌈",
        "close ⌉": r"\rceil ⌉",
        "bar |": r"| \vert \lvert \rvert",
        "bar ‖": r"\| \Vert \lVert \rVert ‖ ∥",
        "mid |": r"\mid \given ∣",
        "mid ‖": r"\parallel",
        ", ,": ",",
        "; ;": ";",
        ": :": r": \colon",
        ". .": ".",
        "! !": "!",
        "% %": r"\% %",
        "' '": r"' \prime ′ ’",
        "& &": "&",
        "quad quad": r"\quad \qquad \hfill",
        "over frac": r"\over",
        "over binom": r"\choose",
        "op sum": r"\sum ∑",
        "op product": r"\prod ∏",
        "op integral": r"\int ∫",
        "op iint": r"\iint ∬",
        "op iiint": r"\iiint",
        "op partial": r"\partial ∂",
        "op nabla": r"\nabla ∇",
        "op sqrt": "√",
        "mark *": r"\star ⋆",
        "mark T": r"\top \intercal ⊤ ᵀ",
        r"mark \dagger": r"\dagger †",
        r"mark \bullet": r"\bullet",
        r"binary \circ": r"\circ ∘",
        r"binary \otimes": r"\otimes ⊗",
        r"binary \odot": r"\odot ⊙",
        r"binary \oplus": r"\oplus ⊕",
        "const Reals": r"\R \RR \Reals \reals",
        "const Naturals": r"\N \NN",
        "const Integers": r"\Z \ZZ",
        "name varepsilon": r"\eps",
        "name mu": "µ",
        r"text \#": r"\#",
        "name Delta": "∆",
    }
)
_OTHER_SIGNS = words(
    r"\ll \gg \lesssim \gtrsim \asymp \cong \mapsto \longmapsto \leftarrow \longleftarrow \gets \ni \nleq \ngeq "
    r"\subsetneq \supsetneq \nsubseteq \nsim \rightsquigarrow \lessgtr \gtrless \lessapprox \gtrapprox \models \nmid"
)
BIG_OPERATORS = words(r"\bigcup \bigcap \bigoplus \bigotimes \bigvee \bigwedge \oint \limsup \liminf \plim")

# Operators that are written as words, with a backslash or in an upright font.
OPERATORS = _spellings(
    {name: name for name in words("exp log ln lg sin cos tan cot sec csc sinh cosh tanh coth sech erf erfc det")}
    | {name: name for name in words("min max inf sup lim arg diag sqrt floor ceil abs")}
    | {
        "asin": "arcsin asin",
        "acos": "arccos acos",
        "atan": "arctan atan",
        "asinh": "arsinh arcsinh asinh",
        "acosh": "arcosh arccosh acosh",
        "atanh": "artanh arctanh atanh",
        "sign": "sign sgn",
        "trace": "tr Tr trace",
        "rank": "rank rk",
        "argmin": "argmin Argmin",
        "argmax": "argmax Argmax",
        "E": "E",
        "Var": "Var var",
        "Cov": "Cov cov",
        "Corr": "Corr corr Cor cor",
        "P": "P Pr Prob",
    }
)
SPECIAL_FUNCTIONS = {"W": "LambertW", r"\psi": "digamma"}
SYMBOLS: dict[str, tuple[str, str]] = {
    **{f"\\{word}": ("op", operator) for word, operator in OPERATORS.items() if word != "sqrt"},
    **{spelling: (meaning.split()[0], meaning.split()[1]) for spelling, meaning in _MEANINGS.items()},
    **{command: ("sign", command) for command in _OTHER_SIGNS},
    **{command: ("op", command) for command in BIG_OPERATORS},
    **{spelling: ("name", name) for name, letter in LETTERS.items() for spelling in (f"\\{name}", letter)},
    **{f"\\{word}": ("name", word) for word in words("dim ker deg gcd Re Im")},
}
# A letter in a font that gives it a fixed meaning.
STYLED = {
    **{rf"\{font}{{{letter}}}": ("op", letter) for font in ("mathbb", "mathsf") for letter in "EP"},
    r"\mathbb{V}": ("op", "Var"),
    r"\mathbb{R}": ("const", "Reals"),
    r"\mathbb{Z}": ("const", "Integers"),
    r"\mathbb{N}": ("const", "Naturals"),
    r"\mathbb{Q}": ("const", "Rationals"),
}
FONTS = _spellings(
    {
        r"\mathbf": r"\mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf \bf",
        r"\mathbb": r"\mathbb \mathds \mathbbm \Bbb",
        r"\mathcal": r"\mathcal \cal",
        r"\mathscr": r"\mathscr",
        r"\mathfrak": r"\mathfrak",
        r"\mathsf": r"\mathsf \sf",
        r"\mathrm": r"\mathrm \operatorname \operatorname* \mathtt \rm",
        r"\mathit": r"\mathit \mathnormal \it",
    }
)
TRANSPOSES = words(r"T \mathrm{T} \mathsf{T} \mathbf{T}")
FONT_SWITCHES = words(r"\bf \cal \sf \rm \it")
ACCENTS = _spellings(
    {
        r"\hat": r"\hat \widehat \Hat ̂",
        r"\bar": r"\bar \overline \Bar ̄ ̅",
        r"\tilde": r"\tilde \widetilde \Tilde ̃",
        r"\vec": r"\vec \overrightarrow",
    }
    | {accent: accent for accent in words(r"\dot \ddot \check \breve \underline \mathring \acute \grave")}
)
TEXTS = words(r"\text \textrm \textit \textbf \textsf \texttt \textsc \textnormal \textup \mbox \hbox \emph \intertext")
FRACTIONS = _spellings({"frac": r"\frac \tfrac \dfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \tbinom \dbinom"})
SIZES = words(r"\left \right \middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
SPACES = words(r"\, \; \: \> ~ \enspace \thinspace \medspace \thickspace \space") | {"\\ ", "\\\n"}
UNSEEN = words(
    r"\! \limits \nolimits \displaystyle \textstyle \scriptstyle \scriptscriptstyle \nonumber \notag \allowbreak \/ "
    r"\relax \strut \mathstrut \pause \qedhere \qed \square \blacksquare \checkmark \small \footnotesize \scriptsize "
    r"\tiny \normalsize \large \Large \hline \noindent \protect \displaybreak \negthinspace \boldmath \xspace \$ $ "
    r"\( \) \[ \] € £"
)
# How many arguments are not mathematics. What follows them, in braces or not, is read as usual.
MARKUP = {
    **dict.fromkeys(words(r"\label \tag \tag* \color \textcolor \colorbox \phantom \hphantom"), 1),
    **dict.fromkeys(words(r"\vphantom \hspace \hspace* \vspace \vspace* \cancelto \scalebox \class \footnote"), 1),
    **dict.fromkeys(words(r"\boxed \fbox \alert \mathop \mathrel \mathbin \mathord \ensuremath \cancel \bcancel"), 0),
    **dict.fromkeys(words(r"\smash \mathclap \lefteqn \only \onslide \uncover \visible \shoveleft \shoveright"), 0),
    **dict.fromkeys(words(r"\mathopen \mathclose \substack \num \structure"), 0),
}
REFERENCE = re.compile(r"\\(?:eq|auto|[cCv]|labelc|name)?ref\*?\s*\{([^{}]*)\}")
ALIGNMENTS = words("equation align aligned alignat alignedat flalign split gather gathered multline multlined eqnarray")
MATRICES = words("matrix pmatrix bmatrix Bmatrix smallmatrix psmallmatrix bsmallmatrix vmatrix Vmatrix")
CASES = words("cases dcases")

# The first words of a piece of prose that say how the formula after it bears on the one before.
LINKS: dict[str, Link] = {
    **dict.fromkeys(("for all", "for every", "for each", "for any"), "forall"),
    **dict.fromkeys(("for some", "for at least", "there exists", "there is"), "exists"),
    **dict.fromkeys(("if and only", "iff", "or equivalently", "equivalently"), "iff"),
    **dict.fromkeys(("if", "when", "whenever", "provided", "unless", "assuming", "given", "as", "at", "on"), "if"),
    **dict.fromkeys(("subject to", "s.t.", "such that", "under", "with probability", "w.p."), "if"),
    **dict.fromkeys(("where", "with"), "where"),
    **dict.fromkeys(("since", "because", "by", "using", "from"), "since"),
    **dict.fromkeys(("so", "then", "hence", "thus", "therefore", "implies", "i.e.", "that is", "gives"), "implies"),
    **dict.fromkeys(("and", "but", "while"), "and"),
    **dict.fromkeys(("or", "vs", "vs.", "versus"), "or"),
    "for": "for",
    "forall": "forall",
    "exists": "exists",
}
CONSTANTS = words("const constant constants cst cte")
SCALES = words("hundred thousand million billion trillion percent per")
LAWS = _spellings(
    {
        "Normal": "N Normal Norm Gaussian",
        "Bernoulli": "Bernoulli Bern Ber Bernouilli",
        "Binomial": "Binomial Binom Bin",
        "Poisson": "Poisson Poiss Pois Poi Po",
        "Uniform": "Uniform Unif U",
        "Exponential": "Exponential Expo Exp",
        "Gamma": "Gamma Gam Ga",
        "Beta": "Beta Bet",
        "ChiSquared": "ChiSquared chi",
        "StudentT": "StudentT t",
        "Geometric": "Geometric Geom Geo",
        "Laplace": "Laplace Lap",
        "Cauchy": "Cauchy",
        "LogNormal": "LogNormal Lognormal",
        "NegativeBinomial": "NegativeBinomial NegBin NB",
        "Rademacher": "Rademacher Rad",
    }
)
# Letters that are one name even when they are typed in italics.
ABBREVIATIONS = words("SE SD MSE RMSE MSG SSE SSG SST SSR RSS TSS ESS IQR AIC BIC MLE KL Bias odds logit")
ABBREVIATIONS |= words("TPR FPR TNR FNR PPV NPV FDR FWER AUC MAE MSR MSW MSB SSW SSB ATE VIF SNR")
# Names only in each other's company or before =, since FP alone may be a product of matrices.
CONFUSION_COUNTS = words("TP FP TN FN")
