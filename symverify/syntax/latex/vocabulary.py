"""What each command, character and word means. A meaning is the kind and the text of a token."""

import re

from symverify.syntax.latex.display_data import Link
from symverify.syntax.letters import LETTERS


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, listing in table.items() for spelling in listing.split()}


_MEANINGS = _spellings(
    {
        "sign eq": r"= == ＝",
        "sign ne": r"\ne \neq ≠",
        "sign lt": r"< \lt",
        "sign gt": r"> \gt",
        "sign le": r"\le \leq \leqslant \leqq \eqslantless <= ≤ ⩽ ≦",
        "sign ge": r"\ge \geq \geqslant \geqq \eqslantgtr >= ≥ ⩾ ≧",
        "sign approx": r"\approx \simeq \thickapprox \approxeq \doteq \fallingdotseq \risingdotseq ≈ ≃",
        "sign define": r":= \coloneqq \coloneq \Coloneqq \colonequals \triangleq \defeq ≔ ≜",
        "sign defined": r"=: \eqqcolon \eqcolon ≕",
        "sign equiv": r"\equiv ≡",
        "sign propto": r"\propto \varpropto ∝",
        "sign sim": r"\sim \thicksim ∼",
        "sign to": r"\to \rightarrow \longrightarrow →",
        "sign from_above": r"\downarrow \searrow ↓",
        "sign from_below": r"\uparrow \nearrow ↑",
        "sign in": r"\in ∈",
        "sign notin": r"\notin ∉",
        "sign subset": r"\subset \subseteq \subseteqq ⊂ ⊆",
        "sign supset": r"\supset \supseteq ⊃ ⊇",
        "sign indep": r"\perp \bot \Perp \Vbar \indep ⊥ ⫫ ⟂",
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
        "link implies": r"\Rightarrow \implies \Longrightarrow \therefore \leadsto => ⇒ ⟹ ∴",
        "link iff": r"\Leftrightarrow \iff \Longleftrightarrow \leftrightarrow \longleftrightarrow <=> ⇔ ⟺",
        "link since": r"\Leftarrow \impliedby \Longleftarrow \because ⇐",
        "link forall": r"\forall ∀",
        "link exists": r"\exists ∃",
        "wedge and": r"\wedge \land ∧",
        "wedge or": r"\vee \lor ∨",
        "not not": r"\neg \lnot ¬",
        "dots dots": r"\dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots \ddots "
        r"\iddots \dotsi \mathellipsis .. ... .... … ⋯",
        "const oo": r"\infty ∞",
        "empty empty": r"\emptyset \varnothing ∅",
        "open (": r"( \lparen",
        "close )": r") \rparen",
        "open [": r"[ \lbrack \llbracket ⟦",
        "close ]": r"] \rbrack \rrbracket ⟧",
        "open {": r"\{ \lbrace",
        "close }": r"\} \rbrace",
        "open <": r"\langle ⟨",
        "close >": r"\rangle ⟩",
        "open ⌊": r"\lfloor ⌊",
        "close ⌋": r"\rfloor ⌋",
        "open ⌈": r"\lceil ⌈",
        "close ⌉": r"\rceil ⌉",
        "bar |": r"| \vert \lvert \rvert \arrowvert",
        "bar ‖": r"\| \Vert \lVert \rVert ‖ ∥",
        "mid |": r"\mid \given \shortmid \vline ∣",
        "mid ‖": r"\parallel",
        ", ,": r", \atop",
        "; ;": ";",
        ": :": r": \colon \vcentcolon",
        ". .": r". \ldotp",
        "! !": "!",
        "% %": r"\% %",
        "' '": r"' \prime ′ ’",
        "& &": "&",
        "quad quad": r"\quad \qquad \hfill \hfil \eqno",
        "over frac": r"\over",
        "over binom": r"\choose",
        "op sum": r"\sum ∑",
        "op product": r"\prod ∏",
        "op integral": r"\int \intop \smallint ∫",
        "op iint": r"\iint \iintop ∬",
        "op iiint": r"\iiint",
        "op partial": r"\partial ∂",
        "op nabla": r"\nabla ∇",
        "op sqrt": "√",
        "mark *": r"\star ⋆",
        "mark T": r"\top \intercal ⊤ ᵀ",
        r"mark \dagger": r"\dagger \dag †",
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
        r"sign \ll": "<<",
        r"sign \gg": ">>",
        r"sign \lesssim": "≲",
        r"sign \gtrsim": "≳",
        r"sign \mapsto": "↦",
        r"sign \leftarrow": "←",
    }
)
_OTHER_SIGNS = words(
    r"\ll \gg \lesssim \gtrsim \asymp \cong \mapsto \longmapsto \leftarrow \longleftarrow \gets \ni \nleq \ngeq "
    r"\subsetneq \supsetneq \nsubseteq \nsim \rightsquigarrow \lessgtr \gtrless \lessapprox \gtrapprox \models \nmid "
    r"\nless \ngtr \lneq \gneq \lneqq \gneqq \lll \ggg \nleqslant \ngeqslant \nprec \nsucc \npreceq \nsucceq \succsim "
    r"\precsim \nsupseteq \sqsubseteq \sqsupseteq \ncong \napprox \eqsim \backsim \circeq \doteqdot \lesseqgtr \vdash "
    r"\dashv \vDash \nrightarrow \nRightarrow \nLeftrightarrow \rightharpoonup \rightrightarrows \hookrightarrow "
    r"\twoheadrightarrow \rightleftharpoons \leftrightarrows \Uparrow \Downarrow \Updownarrow \nparallel"
)
_OTHER_OPERATIONS = words(
    r"\ominus \oslash \circledast \boxtimes \boxplus \boxdot \sqcup \sqcap \uplus \amalg \diamond \ltimes \rtimes "
    r"\triangleleft \triangleright \dotplus \restriction \upharpoonright \mod \pmod"
)
_OTHER_LETTERS = words(r"\wp \clubsuit \diamondsuit \heartsuit \spadesuit \triangle \bigtriangleup \angle \mho \beth")
BIG_OPERATORS = words(r"\bigcup \bigcap \bigoplus \bigotimes \bigvee \bigwedge \oint \limsup \liminf \plim")
BIG_OPERATORS |= words(r"\bigsqcup \biguplus \bigodot \bigtimes \coprod \varlimsup \varliminf \esssup \idotsint")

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
    **{command: ("binary", command) for command in _OTHER_OPERATIONS},
    **{command: ("name", command) for command in _OTHER_LETTERS},
    **{command: ("mark", command) for command in words(r"\ddagger \sharp \flat \natural \complement \bigstar")},
    **{f"\\{'var' if name[0].isupper() else 'up'}{name}": ("name", name) for name in LETTERS},
    **{f"\\Up{name.lower()}": ("name", name) for name in LETTERS if name[0].isupper()},
    **{command: ("op", command) for command in BIG_OPERATORS},
    **{spelling: ("name", name) for name, letter in LETTERS.items() for spelling in (f"\\{name}", letter)},
    **{f"\\{word}": ("name", word) for word in words("dim ker deg gcd Re Im")},
}
# LaTeX does not define these, but authors nearly always mean the same by them.
_BUILT_IN = words("exp log ln lg sin cos tan cot sec csc sinh cosh tanh coth det min max inf sup lim arg Pr")
CUSTOMARY = frozenset(f"\\{word}" for word in OPERATORS.keys() - _BUILT_IN - words("sqrt arcsin arccos arctan"))
CUSTOMARY |= words(r"\R \RR \Reals \reals \N \NN \Z \ZZ \eps \given \defeq \indep \Perp \plim \norm \esssup \widebar")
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
        r"\mathbf": r"\mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf \symbfit \symbfup \mathbfup \mathbold \bf",
        r"\mathbb": r"\mathbb \mathds \mathbbm \mathbbmss \symbb \Bbb",
        r"\mathcal": r"\mathcal \symcal \EuScript \cal",
        r"\mathscr": r"\mathscr \scr",
        r"\mathfrak": r"\mathfrak \frak",
        r"\mathsf": r"\mathsf \sf",
        r"\mathrm": r"\mathrm \operatorname \operatorname* \operatornamewithlimits \mathtt \mathup \symup \tt \rm",
        r"\mathit": r"\mathit \mathnormal \it",
    }
)
TRANSPOSES = words(r"T \mathrm{T} \mathsf{T} \mathbf{T}")
FONT_SWITCHES = words(r"\bf \cal \sf \rm \it \tt \scr \frak")
ACCENTS = _spellings(
    {
        r"\hat": r"\hat \widehat \Hat ̂",
        r"\bar": r"\bar \overline \widebar \Bar ̄ ̅",
        r"\tilde": r"\tilde \widetilde \Tilde ̃",
        r"\vec": r"\vec \overrightarrow",
    }
    | {
        accent: accent
        for accent in words(
            r"\dot \ddot \check \breve \underline \mathring \dddot \widecheck \overleftarrow \utilde \acute \grave"
        )
    }
)
TEXTS = words(r"\text \textrm \textit \textbf \textsf \texttt \textsc \textnormal \textup \mbox \hbox \emph \intertext")
TEXTS |= words(r"\textsl \textmd \shortintertext")
FRACTIONS = _spellings({"frac": r"\frac \tfrac \dfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \tbinom \dbinom"})
SIZES = words(r"\left \right \middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
# Widths are in eighteenths of a quad. From WIDE on, a run of spaces parts formulas as a quad does.
WIDE = 10
SPACES = {
    **dict.fromkeys(words(r"\! \negthinspace \negmedspace \negthickspace"), -3),
    **dict.fromkeys(words(r"\, \thinspace"), 3),
    **dict.fromkeys(words(r"\: \> \medspace"), 4),
    **dict.fromkeys(words(r"\; ~ \thickspace \space \nobreakspace") | {"\\ ", "\\\n"}, 5),
    **dict.fromkeys(words(r"\enspace \enskip"), 9),
}
UNITS = {"mu": 1, "em": 18, "ex": 8, "pt": 1.8, "bp": 1.8, "px": 1.3, "mm": 5, "cm": 51, "in": 130, "pc": 22}
SKIPS = words(r"\hspace \hspace* \mspace \kern \mkern \hskip \mskip \vskip")
UNSEEN = words(
    r"\limits \nolimits \displaystyle \textstyle \scriptstyle \scriptscriptstyle \nonumber \notag \allowbreak \/ "
    r"\relax \strut \mathstrut \pause \qedhere \qed \square \blacksquare \checkmark \small \footnotesize \scriptsize "
    r"\tiny \normalsize \large \Large \hline \noindent \protect \displaybreak \boldmath \xspace \$ $ "
    r"\( \) \[ \] € £ \pounds \euro \displaylimits \linebreak \nobreak \allowdisplaybreaks \unboldmath \LARGE \huge "
    r"\Box \toprule \midrule \bottomrule \hdashline \smallskip \medskip \bigskip \centering \normalfont \bfseries \- "
    r"\upshape \itshape \null \indent \leavevmode \IEEEnonumber \IEEEyesnumber"
)
# How many arguments are not mathematics. What follows them, in braces or not, is read as usual.
MARKUP = {
    **dict.fromkeys(words(r"\label \tag \tag* \color \textcolor \colorbox \phantom \hphantom"), 1),
    **dict.fromkeys(words(r"\vphantom \vspace \vspace* \cancelto \scalebox \class \footnote"), 1),
    **dict.fromkeys(words(r"\boxed \fbox \alert \mathop \mathrel \mathbin \mathord \ensuremath \cancel \bcancel"), 0),
    **dict.fromkeys(
        words(r"\smash \mathclap \lefteqn \only \onslide \uncover \visible \alt \shoveleft \shoveright"), 0
    ),
    **dict.fromkeys(words(r"\mathopen \mathclose \substack \num \structure"), 0),
    **dict.fromkeys(
        words(r"\mathllap \mathrlap \rlap \llap \clap \Aboxed \MoveEqLeft \splitfrac \splitdfrac \bbox"), 0
    ),
    **dict.fromkeys(
        words(r"\xcancel \mathinner \mathpunct \vcenter \mathsmaller \mathlarger \cramped \displaylines"), 0
    ),
    **dict.fromkeys(
        words(r"\index \tikzmark \tikzmarknode \href \style \cssId \htmlClass \htmlId \raisebox \cline"), 1
    ),
    **dict.fromkeys(words(r"\noalign \cellcolor \rowcolor \mathcolor \enclose \marginpar \stepcounter \invisible"), 1),
    **dict.fromkeys(words(r"\multicolumn \fcolorbox \rule \setlength \addtocounter \setcounter \resizebox"), 2),
    r"\mathchoice": 3,
}
REFERENCE = re.compile(r"\\(?:eq|auto|[cCv]|labelc|name)?ref\*?\s*\{([^{}]*)\}")
ALIGNMENTS = words("equation align aligned alignat alignedat flalign split gather gathered multline multlined eqnarray")
ALIGNMENTS |= words("subarray lgathered rgathered xalignat")
MATRICES = words("array matrix pmatrix bmatrix Bmatrix smallmatrix psmallmatrix bsmallmatrix vmatrix Vmatrix")
CASES = words("cases dcases rcases drcases")

CONSTRAINING = ("subject to", "s.t.", "s.t", "s. t.", "subj. to")
# The first words of a piece of prose that say how the formula after it bears on the one before.
LINKS: dict[str, Link] = {
    **dict.fromkeys(("for all", "for every", "for each", "for any"), "forall"),
    **dict.fromkeys(("for some", "for at least", "there exists", "there is"), "exists"),
    **dict.fromkeys(("if and only", "iff", "or equivalently", "equivalently"), "iff"),
    **dict.fromkeys(("if", "when", "whenever", "provided", "unless", "assuming", "given", "as", "at", "on"), "if"),
    **dict.fromkeys((*CONSTRAINING, "such that", "under", "with probability", "w.p."), "if"),
    **dict.fromkeys(("where", "with"), "where"),
    **dict.fromkeys(("since", "because", "by", "using", "from"), "since"),
    **dict.fromkeys(("so", "then", "hence", "thus", "therefore", "implies", "i.e.", "that is", "gives"), "implies"),
    **dict.fromkeys(("and", "but", "while"), "and"),
    **dict.fromkeys(("or", "vs", "vs.", "versus"), "or"),
    "for": "for",
    "forall": "forall",
    "exists": "exists",
}
# Set in italics between spaces, these are words and no products.
ITALIC_WORDS = words("if for and or with when then where since thus otherwise")
CONSTANTS = words("const constant constants cst cte")
SCALES = words("hundred thousand million billion trillion percent per")
LAWS = _spellings(
    {
        "Normal": "N Normal Norm Gaussian",
        "Bernoulli": "Bernoulli Bern Ber Bernouilli",
        "Binomial": "Binomial Binom Bin",
        "Poisson": "Poisson Poiss Pois Poi Po",
        "Uniform": "Uniform Unif U",
        "DiscreteUniform": "DiscreteUniform",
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
