"""The English in which notes show a formula that is not to be believed. All text is in lower case."""

import re

from symverify.notes.phrases import either, word_start
from symverify.notes.sentences import MARK

_OTHER_ARITHMETIC = word_start(r"""modulo|modular|floating[- ]point|(?:single|double) precision
    |(?<!avoid )(?<!prevent )overflow|in binary|xor|boolean""")

_MISTAKE = word_start(r"""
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
_DENIAL_BEFORE = re.compile(r"(?:\b(?:rather than|instead of|not|never)|n't)(?: (?:have|get|give|imply|mean|that))* $")
_DENIAL_AFTER = re.compile(r",? (?:which )?(?:fails|(?:is|does|need|can|may|will) ?(?:not|n't))")
# What denies the sentence before it.
_RETORT = re.compile(
    either(r"""^\W*(?:no|nope|wrong|false|not so|not true|oops|it (?:is|does) ?(?:not|n't))\W*$
    |^\W*(?:no|nope|wrong|false|not quite|not so|oops)[,:;!]
    |(?:find|spot|see|where is) the (?:flaw|error|mistake|slip)|what(?: is|'s| went) wrong
    |^\W*(?:is|does) ?n't\W*$|^(?:\w+ly|alas), (?:no|not)\b|^alas|^if only|^(?:don't|do not) (?:believe|trust|do)
    |^(?:close|almost|nice try), but|^resist|^by (?:that|this|the same) (?:logic|reasoning)|absurd
    |^can you (?:see|spot|find) (?:why|what)""")
)
_BACKWARD = re.compile(r"\W*(?:but |of course,? |unfortunately,? )?(?:this|that|it|these|both|here|which|the \w+)\b")
# What makes the rest of its paragraph, or a list after it, unreliable.
WARNING_LEAD = re.compile(
    either(r"""^(?:\w+ ){0,2}(?:mistakes?|pitfalls?|traps?|warning|caution|careful|wrong \w+|watch out)[.:!]
    |which of (?:these|the following)|true or false""")
)
# A section on mistake bounds is no warning, but a box with "mistake" in its title is.
WARNING_TITLE = word_start(r"""^(?!section|frame)(?=.*(?:mistake(?! bound)|trap\b|wrong|blunder|\bslips?\b))
    |true or false|warning|caution|danger|pitfall|fallac|tempting|misconception|do not|don't|not to\b
    |(?:common|typical|frequent|classic|usual|exam|student|spot the|find the) (?:mistake|error|slip)
    |wrong (?:turn|proof|argument|way)""")


def disowns(previous: str, text: str, following: str) -> bool:
    """Whether a sentence, or one beside it, says that its formulas are not to be believed."""
    announced = _MISTAKE.search(previous) and not re.search(MARK, previous) and not _BACKWARD.match(previous)
    retracted = _RETORT.search(following) or (_BACKWARD.match(following) and _MISTAKE.search(following))
    return bool(announced or retracted or _MISTAKE.search(text) or _OTHER_ARITHMETIC.search(text))


def denies(text: str, position: int) -> bool:
    """Whether the words next to this one formula deny it."""
    before = _DENIAL_BEFORE.search(text, max(0, position - 40), position)
    return bool(before or _DENIAL_AFTER.match(text, position + 1))
