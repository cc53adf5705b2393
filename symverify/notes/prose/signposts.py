"""The words by which an argument shows its course: a case, a converse, an induction, a contradiction."""

from symverify.notes.prose.grammar import pattern

CASE = pattern(r"\b(?:suppos|assum|cases?\b|for (?:now|simplicity)|take\b)")
# It leaves the case that was supposed last.
TURN = pattern(r"""^\W*(?:(?:but|now|and),? )?(?:otherwise|conversely|if not|case|in general|more generally
    |the general|(?:for|in) (?:the )?(?:general|arbitrary|other|remaining|opposite)|on the complement
    |(?:we )?(?:now )?(?:drop|relax|turn to|return(?:ing)? to|consider the [a-z-]+ case)|induct(?:ion|ive) step
    |suppose (?:instead|(?:that )?(?:it|this) (?:fails|does not)))\b""")
CONVERSE = pattern(r"\bconversely|\bthe converse|\b(?:other|reverse) (?:direction|implication)|\bonly.if\W* part")
# It is set out, and is not just the reason for a conclusion.
INDUCTION = pattern(r"""\binduct(?:ion|ive) (?:hypothesis|assumption|step)|\binduction(?: on F)?[.: ]*$
    |\b(?:prove[ds]?|proof|show|argue|proceed|use)\b[^.;]*\binduction""")
SUPPOSITION = pattern(r"\b(?:suppose|assume)\b|\b(?:by|for|of) contradiction|\bcontrary\b")
# It has been reached, and is not just announced.
CONTRADICTION = pattern(r"""(?<!by )(?<!for )(?<!of )(?<!for a )(?<!towards a )\bcontradict|\babsurd
    |\bruled (?:\w+ )?out|\b(?:which|this|that) is impossible""")
# A theorem has come to its conclusions.
CONCLUDING = pattern(r"\b(?:then|in which case)\b")
