"""The English in which notes suppose, ask for and assert formulas. All text is in lower case."""

import re

from symverify.notes.sentences import MARK


def either(phrases: str) -> str:
    """A pattern for any of the phrases, which may run over several lines. `F` stands for a formula."""
    return "(?:" + re.sub(r"\n\s*", "", phrases.strip()).replace("F", MARK) + ")"


def word_start(phrases: str) -> re.Pattern[str]:
    return re.compile(r"\b" + either(phrases))


# The cues that set the mood of the formulas after them. Where two start at one place, the first here counts.
CUES = {
    "SOLVE": r"""(?:null|hypothesis|alternative) (?:is|was|says|states) that
        |solv(?:e|es|ing)|solutions? (?:of|to)|roots? of|equat(?:e|es|ing)|set(?:ting)?\b[^,.;:]* to (?:zero|0)
        |(?:if and only|exactly|precisely|only) (?:if|when)|iff|with equality|(?:vanishes|is zero) (?:if|when|at)
        |find (?:all|the|an?|every)|for (?:which|what) (?:values?|constants?)|subject to|s\.t\.|until|unless|whether
        |iterat(?:e|ing)|alternate|balances?(?=[,:]? ?$)|(?:large|small) enough
        |(?:first[- ]order|stationarity|optimality) conditions?|constraints?|null hypothesis
        |locus|(?:to )?enforce|stipulates?|restriction|(?:meet|cross|intersect)s? (?:at|when|where)|those values
        |(?:determined|found) (?:by|from)|wherever|(?:that|which) makes|(?:is|are) applied to|demanded|we restrict
        |(?:has|have) to (?:obey|satisfy)|at equilibrium|steady state|told that""",
    "WISH": r"""wants?|needs?|would like|wish|must|requir(?:e|es|ing|ement)|demand|ensur(?:e|es)|asks? (?:for|that)
        |to (?:get|make|achieve)|(?:at|for|in) which|region|event|criterion|amounts to|guarantees?|suffices
        |is enough|conditions?|equations?|satisf(?:y|ies)""",
    "DEFINE": r"""defin(?:e|es|ed|ing)|by definition|denot(?:e|es|ed|ing)|writ(?:e|ing)|call(?:ed)?|put
        |abbreviat(?:e|ing)|introduc(?:e|ing)""",
    "GIVEN": r"""let|letting|suppos(?:e|ing)|assum(?:e|es|ed|ing|ption)|fix|throughout|such that|satisfying
        |impos(?:e|ing)""",
    "LOCAL": r"if|when|whenever|provided|(?:as|so) long as|only while|as soon as|(?<!at )once|say|in the case"
    r"|(?:special|borderline|extreme|degenerate) (?:case|situation)|happens that",
    "ASSERT": r"""then|so|hence|thus|therefore|whence|consequently|gives?|giving|yields?|yielding|because|since|as
        |(?:we|you|one) (?:\w+ )?(?:ha(?:ve|s)|gets?|obtains?|finds?|sees?|know|showed|saw|arrives?(?: at)?|conclude
        |end up)
        |and (?:find|get|obtain)s?|recall|remember|note that|notice|observe|follows
        |becomes?|implies|shows?|proves?|check|verify|using|use|holds?
        |(?:simplif|reduc)(?:y|ies|es?) to|leaves?|identity|in particular|indeed|that is|i\.e\.|in other words""",
    "WITH": r"with|where|given(?! by| as)|take|taking|pick|choose|choosing|consider|set|setting|try|now|here",
    "FOR": r"for(?! which)|at|on|under|over|plug(?:ging)? in|substitut(?:e|ing)|insert(?:ing)?",
}
PURPOSE = word_start(
    r"(?:cho(?:ose|sen|osing)|pick(?:ed|ing)?|select\w*|tuned?|adjust\w*|calibrat\w+|find)\b[^.;:]*\b(?:so|such) that\b"
)
QUESTION = re.compile(r"^(?:[^ ]+ ){0,3}?(?:for )?(?:which|what|when|how|is|are|does|can)\b.*\?")
# Equations are being solved or rearranged.
SOLVING = word_start(r"""to (?:zero|0)|solv|equat(?:e|ing)|vanish|stationar|critical point|first[- ]order|fixed point
    |at the (?:optimum|minimum|maximum)|balancing|rearrang|break[- ]even|both sides|equivalent|isolat""")

# Words that say more of a solution than that it is one.
SINGLED_OUT = word_start(r"unique|only|single|positive|negative|(?:min|max)im|mle\b|equivalent|larger|smaller")
# Words that bring in the solution of an equation, a stationary point, or the case of equality in a bound.
RESULT = word_start(r"""gives?|giving|yields?|so\b|hence|thus|therefore|that is|i\.e\.|solution|solv|roots?\b
    |vanish|find|gets?\b|obtain|leads?|equality|zero (?:at|when|if)|(?:min|max)imi[sz]e[rd]
    |(?:min|max|opt)imum (?:is )?at|stationary|critical""")
STATIONARY = word_start(r"vanish|zero|to 0|stationary|critical|(?:min|max)imi[sz]e[rd]|(?:min|max|opt)imum|root")
EQUALITY = word_start(r"(?:with|is an?) equality|equality (?:holds|is|if|at|when)|tight (?:at|when|if|for)")

# Words after a formula that put a condition on it.
TRAILING = re.compile(
    either(r"""[ ,.(]*(?:(?:which|that|(?:and )?this|it) )?(?:(?:only )?(?:needs|requires|assumes) $
    |(?:(?:is )?(?:valid|true) |holds |holding )?(?:only )?
    (?:for|where|when|whenever|if|provided|as long as|with(?! equality)|on|at|assuming|given|as)\b)""")
)
# A restriction that is put in words, so that no formula holds it.
PROVISO = word_start(r"""(?:as long as|so long as|provided|once|when\w*|if|unless|for|assuming|requires|needs)\b
    [a-z' -]{0,70}?\b(?:at (?:least|most)|[a-z]+er than|(?:more|less) than|enough|sufficiently|exceeds?|below
    |between(?! F and F)|near|close to|small|large|tiny|moderate|not too)\b""")
# A case that is named in words, or the reworking of an equation that may hold only in one.
SPECIAL_CASE = re.compile(
    either(r"""^\W*(?:(?:for|under|at|without|in the)(?! (?:example|instance|all|any|every|each)\b) [a-z -]{4,40}
    (?:,|\b(?:this|it|we)\b)
    |un[a-z]+ed,|rearranging|squaring|clearing)""")
)
CONTINUATION = re.compile(
    r"\W*(?:as long as|so long as|provided|(?:this|that|it) (?:\w+ )?(?:holds|is|needs|requires))"
)
# A sentence that sets up a case, which the next ones may go on with.
OPENING_CASE = re.compile(r"\W*(?:(?:now|but|so|and|finally|here|then),? )?(?:if|when|for|at|in the|say|with)\b")
# What opens a case, and what leaves one.
A_CASE = word_start(r"""suppos|assum|cases?\b|for (?:example|instance|now|simplicity)|take\b|under\b|setting|solving""")
OTHERWISE = re.compile(
    either(r"""^\W*(?:otherwise|conversely|if not\b|case\b|inducti\w+ step|under (?:the alternative|F,))
    |\b(?:in the|for the|for) (?:other|remaining|opposite|second) (?:case|F)|(?:drop|relax|remov)\w* (?:th\w+ )?
    (?:assumption|hypothesis|restriction|normality)""")
)
ABSURD = word_start(r"(?:this|that|which) is (?:impossible|absurd|a contradiction)")
IN_GENERAL = re.compile(
    r"^\W*(?:(?:but|now|and),? )?(?:in general|more generally|in the general case|for (?:general|arbitrary))"
)
FOR_EVERY = re.compile(rf"\W*(?:(?:but|now|and),? )?for (?:all|any|every) (?:[a-z]+ )?({MARK})")
DEPENDENT = word_start(r"(?:not|n't|no longer) independent|(?:are|for) (?:dependent|correlated)|drop\w* (?:the )?indep")
ASYMMETRIC = word_start(r"(?:is not|isn't|no longer) symmetric")
# What makes a formula one of several possibilities.
ALTERNATIVE = re.compile(rf"{MARK},? or {MARK}")
STANDING = word_start(r"throughout|all the way|from (?:now|here) on|henceforth|in what follows|in these notes")
UNIVERSAL = word_start(r"for (?:all|every|each|any)\b")
ALWAYS = word_start(r"for (?:all|every|any)\b|whatever|always|no matter|regardless")
# Hypotheses that no formula may state.
HINTS = {
    "independence": word_start(r"independen|uncorrelated|i\.?i\.?d|mutually|unbiased"),
    "symmetry": word_start(r"(?<!not necessarily )(?<!non-)(?<!not )symmetr(?!ic or not)"),
    "other": word_start(r"""orthogonal|orthonormal|idempotent|projection|diagonal|eigen|cent(?:e?red|ering|ring)
        |standardi[sz]ed|normali[sz]ed|convex|concave|disjoint|stationary|commut|binary|indicator
        |unit (?:vector|norm|length)|simplex|(?:sums?|adds? up) to|averages? out|integrates? to"""),
}
# Words after which a tacit hypothesis is as likely as a slip. They can be broad, since the step must hold under it.
CUSTOMS = {
    "binary": word_start(r"""indicat|binary|flags?\b|either|or not\b|bernoulli|dummy|labels?|mask|one-hot|coin|yes\b
        |zero or one|0 or 1|0/1|0-1|success"""),
    "signs": word_start(r"label|classes|signs?\b|rademacher|minus one|votes?\b|unit\b|length one|normali[sz]|spins?\b"),
    "weights": word_start(r"weight|probabilit|one-hot|shares?\b|(?:sums?|adds?|add up|adds up) to|simplex|mixture"),
    "centred": word_start(r"""cent(?:e?r)|cancel|demean|mean zero|zero mean|residual|standardi[sz]|contrast
        |(?:subtract|remov|tak)\w* (?:\w+ ){0,3}(?:mean|average)|(?:sums?|adds? up) to zero|deviations from"""),
    "orthogonal": word_start(r"residual|orthogonal|normal equation|uncorrelated|cross[- ]term"),
    "independent": word_start(r"independen"),
    "absorbing": word_start(r"line to line|(?:each|every|one) occurrence|absorb\w* (?:\w+ ){0,2}(?:constants|into)"),
}
CARELESS = word_start(r"(?:ignor|forget|dropp?|suppress|hid|disregard)\w* (?:about |all |the )*(?:constant|log|factor)")
# A licence for an equation to be wrong in small or constant terms.
INEXACT = word_start(r"""(?<!add )(?<!adds )(?<!sum )up to|constant terms?|ignoring|dropping|neglect|omitting
    |approximately|roughly|replac|to (?:first|second|leading) order
    |for (?:very )?(?:large|small|big)\b|in the (?:[a-z]+ )?limit|asymptotic|ignor|negligib|higher[- ]order|tiny|huge
    |practical|essentially|effectively|almost|nearly|to (?:a )?good|lineari[sz]|taylor|short interval|infinitesimal""")
