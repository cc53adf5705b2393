"""The English in which notes suppose, ask for, assert and disown formulas. All text is in lower case."""

import re

from symverify.notes.sentences import MARK


def either(phrases: str) -> str:
    """A pattern for any of the phrases, which may run over several lines. `F` stands for a formula."""
    return "(?:" + re.sub(r"\n\s*", "", phrases.strip()).replace("F", MARK) + ")"


def _word_start(phrases: str) -> re.Pattern[str]:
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
        |(?:determined|found) (?:by|from)|wherever|(?:that|which) makes|(?:is|are) applied to|demanded|restrict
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
PURPOSE = _word_start(
    r"(?:cho(?:ose|sen|osing)|pick(?:ed|ing)?|select\w*|tuned?|adjust\w*|calibrat\w+|find)\b[^.;:]*\b(?:so|such) that\b"
)
QUESTION = re.compile(r"^(?:[^ ]+ ){0,3}?(?:for )?(?:which|what|when|how|is|are|does|can)\b.*\?")
# Equations are being solved or rearranged.
SOLVING = _word_start(r"""to (?:zero|0)|solv|equat(?:e|ing)|vanish|stationar|critical point|first[- ]order|fixed point
    |at the (?:optimum|minimum|maximum)|balancing|rearrang|break[- ]even|both sides|equivalent|isolat""")

# Words that say more of a solution than that it is one.
SINGLED_OUT = _word_start(r"unique|only|single|positive|negative|(?:min|max)im|mle\b|equivalent|larger|smaller")
# Words that bring in the solution of an equation, a stationary point, or the case of equality in a bound.
RESULT = _word_start(r"""gives?|giving|yields?|so\b|hence|thus|therefore|that is|i\.e\.|solution|solv|roots?\b
    |vanish|find|gets?\b|obtain|leads?|equality|zero (?:at|when|if)|(?:min|max)imi[sz]e[rd]
    |(?:min|max|opt)imum (?:is )?at|stationary|critical""")
STATIONARY = _word_start(r"vanish|zero|to 0|stationary|critical|(?:min|max)imi[sz]e[rd]|(?:min|max|opt)imum|root")
EQUALITY = _word_start(r"(?:with|is an?) equality|equality (?:holds|is|if|at|when)|tight (?:at|when|if|for)")

# Words after a formula that put a condition on it.
TRAILING = re.compile(
    either(r"""[ ,.(]*(?:(?:which|that|(?:and )?this|it) )?(?:(?:only )?(?:needs|requires|assumes) $
    |(?:(?:is )?(?:valid|true) |holds |holding )?(?:only )?
    (?:for|where|when|whenever|if|provided|as long as|with(?! equality)|on|at|assuming|given|as)\b)""")
)
# A restriction that is put in words, so that no formula holds it.
PROVISO = _word_start(r"""(?:as long as|so long as|provided|once|when\w*|if|unless|for|assuming|requires|needs)\b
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
A_CASE = _word_start(
    r"""suppos|assum|cases?\b|for (?:example|instance|now|simplicity)|take\b|under\b|setting|solving"""
)
OTHERWISE = re.compile(
    either(r"""^\W*(?:otherwise|conversely|if not\b|case\b|inducti\w+ step|under (?:the alternative|F,))
    |\b(?:in the|for the|for) (?:other|remaining|opposite|second) (?:case|F)|(?:drop|relax|remov)\w* (?:th\w+ )?
    (?:assumption|hypothesis|restriction|normality)""")
)
ABSURD = _word_start(r"(?:this|that|which) is (?:impossible|absurd|a contradiction)")
IN_GENERAL = re.compile(
    r"^\W*(?:(?:but|now|and),? )?(?:in general|more generally|in the general case|for (?:general|arbitrary))"
)
FOR_EVERY = re.compile(rf"\W*(?:(?:but|now|and),? )?for (?:all|any|every) (?:[a-z]+ )?({MARK})")
DEPENDENT = _word_start(
    r"(?:not|n't|no longer) independent|(?:are|for) (?:dependent|correlated)|drop\w* (?:the )?indep"
)
ASYMMETRIC = _word_start(r"(?:is not|isn't|no longer) symmetric")
# What makes a formula one of several possibilities.
ALTERNATIVE = re.compile(rf"{MARK},? or {MARK}")
STANDING = _word_start(r"throughout|all the way|from (?:now|here) on|henceforth|in what follows|in these notes")
UNIVERSAL = _word_start(r"for (?:all|every|each|any)\b")
ALWAYS = _word_start(r"for (?:all|every|any)\b|whatever|always|no matter|regardless")
# Hypotheses that no formula may state.
HINTS = {
    "independence": _word_start(r"independen|uncorrelated|i\.?i\.?d|mutually|unbiased"),
    "symmetry": _word_start(r"(?<!not necessarily )(?<!non-)(?<!not )symmetr(?!ic or not)"),
    "other": _word_start(r"""orthogonal|orthonormal|idempotent|projection|diagonal|eigen|cent(?:e?red|ering|ring)
        |standardi[sz]ed|normali[sz]ed|convex|concave|disjoint|stationary|commut|binary|indicator
        |unit (?:vector|norm|length)|simplex|(?:sums?|adds? up) to|averages? out|integrates? to"""),
}
# Words after which a tacit hypothesis is as likely as a slip. They can be broad, since the step must hold under it.
CUSTOMS = {
    "binary": _word_start(r"""indicat|binary|flags?\b|either|or not\b|bernoulli|dummy|labels?|mask|one-hot|coin|yes\b
        |zero or one|0 or 1|0/1|0-1|success"""),
    "signs": _word_start(
        r"label|classes|signs?\b|rademacher|minus one|votes?\b|unit\b|length one|normali[sz]|spins?\b"
    ),
    "weights": _word_start(r"weight|probabilit|one-hot|shares?\b|(?:sums?|adds?|add up|adds up) to|simplex|mixture"),
    "centred": _word_start(r"""cent(?:e?r)|cancel|demean|mean zero|zero mean|residual|standardi[sz]|contrast
        |(?:subtract|remov|tak)\w* (?:\w+ ){0,3}(?:mean|average)|(?:sums?|adds? up) to zero|deviations from"""),
    "orthogonal": _word_start(r"residual|orthogonal|normal equation|uncorrelated|cross[- ]term"),
    "independent": _word_start(r"independen"),
}
CARELESS = _word_start(
    r"(?:ignor|forget|dropp?|suppress|hid|disregard)\w* (?:about |all |the )*(?:constant|log|factor)"
)
# A licence for an equation to be wrong in small or constant terms.
INEXACT = _word_start(r"""(?<!add )(?<!adds )(?<!sum )up to|constant terms?|ignoring|dropping|neglect|omitting
    |approximately|roughly|replac|to (?:first|second|leading) order
    |for (?:very )?(?:large|small|big)\b|in the (?:[a-z]+ )?limit|asymptotic|ignor|negligib|higher[- ]order|tiny|huge
    |practical|essentially|effectively|almost|nearly|to (?:a )?good|lineari[sz]|taylor|short interval|infinitesimal""")
OTHER_ARITHMETIC = _word_start(r"""modulo|modular|floating[- ]point|(?:single|double) precision
    |(?<!avoid )(?<!prevent )overflow|in binary|xor|boolean""")

MISTAKE = _word_start(r"""
    (?:common|classic|typical|frequent|popular|usual|standard|easy|is a|be a) (?:mistake|slip|blunder|trap)
    |(?:common|classic|typical|frequent|popular|sign|algebra) errors?|mistaken|misconception|fallac|pitfall|tempt
    |naively|naive (?:guess|answer|formula|argument|calculation)|erroneous|incorrect|wrongly|falsely|flawed|faulty
    |bogus|nonsense|invalid|careless|sloppy|typo|misprint|beware|counterexample|disprove|true or false|spot the|dream
    |(?:is|are|was|be|'s|looks) (?:\w+ly |just |plain |also |all )?(?:wrong|false|not (?:true|correct|right|valid))
    |isn't (?:true|right|correct)|wrong(?: (?:answer|formula|claim|way|step|reasoning|version)|[:!])
    |(?:false|fake|spurious|wrong) (?:claim|identity|statement|rule|formula|law|equa[a-z]+|inequality|belief|idea)
    |false in general|(?:is|be) an error|not the case|no reason|fails? (?:in general|for|when|if|here)
    |(?:do|does|need|must|should|can|may|will) ?(?:not|n't) (?:\w+ )?(?:hold|follow|write|say|claim|conclude)
    |(?:do not|don't|never|cannot|can't|resist|avoid)\W+(?:\w+\W+){0,3}?(?:writ|simplif|cancel|split|use|swap|think)
    |(?:which|that|this|it) forgets|by forgetting|forgot\b|\bclaimed\b|los(?:e|es|t) (?:\w+ )?(?:marks|points)
    |(?:students?|some(?:body|one)|people|beginners?|of you) (?:\w+ ){0,3}?
    (?:wr[io]te|claim|hand|think|tr[yi]|argue|believe|guess|answer)
    |(?<!we )(?<!i )(?:assured|insist(?:ed|s) that|figured|reckon|swore|swears|told me|believe[sd]|thought that
    |would have you)|\bbugs?\b|buggy|howler|blooper|wishful
    |(?:might|may|could) (?:\w+ )?(?:think|guess|hope|expect|believe)|would (?:think|guess)
    |^(?:please )?(?:do not|don't|never)(?! (?:forget|panic|worry|be surprised))
    |myth|rubbish|garbage|bunk|a fiction|urban legend|rumou?r|superstit|illusion|delusion|ridiculous|absurd|silly|gotcha
    |astray|off the rails|go(?:es|ne)? wrong|went wrong|(?:dead|it|F) wrong|wrong(?: one|\W*$)|false one|untrue|not true
    |mis(?:remember|lead|led|appl|cop|read|stat|take\b(?! bound)|takes\b(?! (?:is|of|made))|use|quot|calcul)
    |overgeneral|unfounded|unjustified|unsound|illegal|illicit|illegitimate|forbidden|spurious|purported|alleged
    |supposedly|made-up|hast(?:y|ily)|blindly|laz(?:y|ily)|rookie|novice|naive to|confusing the|slipped|blunder
    |(?:the|a) (?:trap|fault|slip)\b|bad (?:algebra|habit|idea|step|move)|anti-?pattern|what not to|unlearn
    |no such (?:law|rule|identity|formula)|withdraw|retract|red (?:pen|ink|cross|x\b)|cross(?:ed)? (?:it )?out
    |wince|cringe|dismay|despair|no marks|zero marks|(?:had|have) to correct|errors in the|guard against
    |breaks? down|(?:do|does|did) ?(?:not|n't)\W+work\b|(?:cannot|can't) (?:infer|deduce|conclude)|nobody should
    |(?:will|who|to) tells? you|keep seeing|(?:i|we) (?:saw|have seen|see) it|in an ideal world
    |would(?:n't it)? be (?:nice|lovely)
    |(?:looks|sounds) (?:plausible|reasonable)|first guess|(?:he|she|they) (?:then )?(?:wr[io]te|claim|sa(?:ys|id))
    |(?:his|her|their) (?:answer|solution|working)|submitted|handed in|(?:exam|year's) scripts|examiner
    |distractor|fell for|apolog|erratum|disregarded|no credit|falls apart|contradicts|rules? out|refuted|debunk|dodgy
    |(?:cannot|can't) be (?:true|right|correct)|being false|were it true|good.to.be.true|(?:it's|it is) broken|botch
    |no-no
    |misunderst|common confusion|mix(?:ing|ed)? up|forgetting(?! (?:factor|rate))|cautionary|embarrass|shame|folklore
    |under no circ|avoid F|urge\b|think again|at first (?:sight|glance)|would ."?prove|no basis|non-example|pseudo-rule
    |(?:were|was|am) wrong|F is impossible|contains (?:\w+ ){0,2}errors?|have written|supposed (?:short|rule|ident)""")
# What denies only the formula next to it.
DENIAL_BEFORE = re.compile(r"(?:\b(?:rather than|instead of|not|never)|n't)(?: (?:have|get|give|imply|mean|that))* $")
DENIAL_AFTER = re.compile(r",? (?:which )?(?:fails|(?:is|does|need|can|may|will) ?(?:not|n't))")
# What denies the sentence before it.
RETORT = re.compile(
    either(r"""^\W*(?:no|nope|wrong|false|not so|not true|oops|it (?:is|does) ?(?:not|n't))\W*$
    |^\W*(?:no|nope|wrong|false|not quite|not so|oops)[,:;!]
    |(?:find|spot|see|where is) the (?:flaw|error|mistake|slip)|what(?: is|'s| went) wrong
    |^\W*(?:is|does) ?n't\W*$|^(?:\w+ly|alas), (?:no|not)\b|^alas|^if only|^(?:don't|do not) (?:believe|trust|do)
    |^(?:close|almost|nice try), but|^resist|^by (?:that|this|the same) (?:logic|reasoning)|absurd
    |^can you (?:see|spot|find) (?:why|what)""")
)
BACKWARD = re.compile(r"\W*(?:but |of course,? |unfortunately,? )?(?:this|that|it|these|both|here|which|the \w+)\b")
# What makes the rest of its paragraph, or a list after it, unreliable.
WARNING_LEAD = re.compile(
    either(r"""^(?:\w+ ){0,2}(?:mistakes?|pitfalls?|traps?|warning|caution|careful|wrong \w+|watch out)[.:!]
    |which of (?:these|the following)|true or false""")
)
# A section on mistake bounds is no warning, but a box with "mistake" in its title is.
WARNING_TITLE = _word_start(r"""^(?!section|frame)(?=.*(?:mistake(?! bound)|trap\b|wrong|blunder|\bslips?\b))
    |true or false|warning|caution|danger|pitfall|fallac|tempting|misconception|do not|don't|not to\b
    |(?:common|typical|frequent|classic|usual|exam|student|spot the|find the) (?:mistake|error|slip)
    |wrong (?:turn|proof|argument|way)""")
