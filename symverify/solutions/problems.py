"""The statement of a problem: its hypotheses, its definitions and what is asked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.logic import involves_infinity
from symverify.core.named_laws import LAWS
from symverify.core.parts import ARITHMETIC, bundled, free_in, subterms
from symverify.core.proof import Phrase, framed, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.law_notation import statement_of
from symverify.numeric.floats import approximate
from symverify.solutions.blocks import Block, Directive, Paragraph, listed
from symverify.solutions.displays import Line, display
from symverify.solutions.wording import Wording, bounded, hypotheses, rounded
from symverify.syntax.tree import BINDERS, COMPARISONS, REALS, Facts, Node, conjuncts, make, ordered, substitute, sym

_SCALAR = (
    ARITHMETIC | COMPARISONS | BINDERS | {"and", "or", "derivative", "piecewise", "interval", "set", "tuple", "in"}
)
_SHORT = 12
_LAWS = ("sim", "iid", "indep")
_OF_A_VARIABLE = {"f": "the density {}", "F": "the distribution function {}", "M": "the moment generating function {}"}
_NAMED = {
    "MLE": "the maximum likelihood estimator of {}",
    "MoM": "the method-of-moments estimator of {}",
    "Fisher": "the Fisher information about {} in one observation",
    "median": "the median of {}",
    "mode": "the mode of {}",
    "H": "the entropy {}, in nats",
    "KL": "the Kullback-Leibler divergence {}",
}
_PARAMETERS = {"Exponential": ("rate",), "Gamma": ("shape", "rate")}
_DIRECTIVES = {Status.PROVED: "check", Status.REFUTED: "expect-false"}


def problem(verdict: Verdict, wording: Wording, stated: Facts, open_question: bool = False) -> Iterator[Block]:
    """The question alone, less the hypotheses already `stated`. An `open_question` does not tell if a claim is true."""
    verdict = _opened(verdict)
    claim, sought = verdict.claim, unknown(verdict)
    yield Paragraph(Phrase(), "Problem.")
    if claim is None:
        yield Paragraph(say("No answer was found to this question."))
        return
    asked = wording.term(sought or claim)
    facts = [fact for fact in _bearing(verdict, claim) if fact not in stated]
    if asked.op != "sym":
        yield from _reals(claim, verdict.facts)
    points = free_in(*asked.args[1:]) if sought and asked.op == "call" and asked.args[0].op == "index" else ()
    ranges = [fact for fact in facts if fact.ops <= _SCALAR and not fact.free.isdisjoint(points) and _described(asked)]
    yield from (
        *suppositions([f for f in facts if f not in ranges]),
        *suppositions(ranges, silently=True),
        *roots(wording),
    )
    if asked.op == "sym":
        yield Paragraph(say("Find {}.", asked))
    elif sought is not None and (words := _described(asked)) is not None:
        yield Paragraph(framed("Find ", joined((words, listed(hypotheses(ranges))), " for ")))
    elif sought is not None and not sought.ops <= _SCALAR - BINDERS and asked.size < _SHORT:
        yield Paragraph(say("Find {}.", asked))
    elif verdict.status == Status.PROVED and not open_question and estimator(asked.args[0]) != asked.args[0]:
        yield from (
            Directive("check", claim),
            Paragraph(framed("Show that ", _described(asked.args[0]) or say(""), " is")),
        )
        yield from (Directive("ignore"), *display(Line(asked.with_args((estimator(asked.args[0]), asked.args[1])))))
    elif sought is not None:
        yield Paragraph(say("Simplify" if sought.ops <= _SCALAR - BINDERS else "Find"))
        yield from display(Line(asked))
    else:
        status = Status.UNDECIDED if open_question else verdict.status
        yield Paragraph(say("Show that" if status == Status.PROVED else "Prove or disprove:"))
        yield Directive(_DIRECTIVES.get(status, "ignore"))
        yield from display(Line(asked))


def unknown(verdict: Verdict) -> Node | None:
    """The term whose value was asked for, if one was."""
    claim = verdict.claim
    return claim.args[0] if verdict.value is not None and claim is not None and claim.op in ("eq", "approx") else None


def estimator(term: Node) -> Node:
    """MLE(θ) as θ with a hat, and any other term as it is."""
    if term.op != "call" or term.args[0].name not in ("MLE", "MoM") or len(term.args) != 2 or term.args[1].op != "sym":
        return term
    letter, bar, subscript = term.args[1].name.partition("_")
    return sym(rf"\hat{{{letter}}}{bar}{subscript}")


def _described(term: Node) -> Phrase | None:
    if term.op != "call":
        return None
    name, *args = term.args
    if name.op == "index" and name.args[0].name in _OF_A_VARIABLE:
        words = _OF_A_VARIABLE[name.args[0].name]
        return say(words.replace("the", "the conditional") if "given" in name.ops else words, term)
    if name.name not in _NAMED:
        return None
    return say(_NAMED[name.name], term if name.name in ("H", "KL") else bundled(args))


def _opened(verdict: Verdict) -> Verdict:
    """A claim for all x is put as a claim about any one x."""
    claim = verdict.claim
    if claim is None or claim.op != "forall" or any(not fact.free.isdisjoint(claim.bound) for fact in verdict.facts):
        return verdict
    return replace(verdict, claim=claim.args[0], facts=verdict.facts + conjuncts(claim.args[2]))


def _bearing(verdict: Verdict, claim: Node) -> list[Node]:
    """The hypotheses, less those on a letter that is only ever bound."""
    dummies = {x for part in claim.walk() for x in part.bound} - claim.free
    return [fact for fact in verdict.facts if not (fact.free and fact.free <= dummies and fact.ops <= _SCALAR)]


def _reals(claim: Node, facts: Facts) -> Iterator[Block]:
    """The letters of a scalar claim of which nothing else is said."""
    letters = ordered(x for x in claim.free if all(x not in fact.free for fact in facts) and "\\" not in x.name)
    if letters and all(node.ops <= _SCALAR for node in (claim, *facts)):
        yield from (Directive("assume", make("in", letter, REALS)) for letter in letters)
        yield Paragraph(framed("Let ", listed(letters), " be real."))


def suppositions(facts: Sequence[Node], silently: bool = False) -> Iterator[Block]:
    """Hypotheses in a sentence, or `silently` for the checker alone, and definitions in a display."""
    worded = list(map(Wording(()).term, facts))
    yield from (Directive("assume", fact) for fact in worded)
    definitions = [fact for fact in worded if fact.op == "define"]
    names = {fact.args[0] for fact in definitions}
    later = [fact for fact in worded[worded.index(definitions[0]) :] if fact.op != "define"] if definitions else []
    later = later if any(not names.isdisjoint(fact.walk()) for fact in later) else []
    if not silently:
        yield from _hypotheses([fact for fact in worded if fact not in (*definitions, *later)])
    if (
        definitions
        and sum(fact.size for fact in definitions) < 2 * _SHORT
        and all(f.args[0].op != "call" for f in definitions)
    ):
        yield Paragraph(framed("Define ", listed(definitions)))
    elif definitions:
        yield from (Paragraph(say("Define")), *display(*map(Line, definitions)))
    if not silently:
        yield from _hypotheses(later)


def _hypotheses(facts: Sequence[Node]) -> Iterator[Block]:
    """Densities and laws come first. That a sample has a whole number of terms goes without saying."""
    sizes = {
        part.args[-1].args[-1]
        for part in subterms(*facts)
        if part.op in ("tuple", "given") and "dots" in part.ops and part.args[-1].args
    }
    rest = [fact for fact in facts if not (fact.op == "in" and fact.args[0] in sizes and fact.args[1].op == "const")]
    for fact in [fact for fact in rest if fact.op == "implies"]:
        if (stated := statement_of(fact)) is None:
            continue
        rest.remove(fact)
        region, equation = fact.args
        kind = "mass function" if equation.args[0].op == "P" else "joint density" if stated.names[1:] else "density"
        kind = f"conditional {kind}" if "given" in equation.ops else kind
        yield Paragraph(framed("Let ", listed(stated.names), f" have the {kind}"))
        is_whole = region.args[1:] == (REALS,)
        is_chain = region.style == "chain"
        shown = Line(equation, given=() if is_whole else (region,) if is_chain else bounded(conjuncts(region)))
        is_last = not any(map(statement_of, rest))
        own = [f for f in rest if is_last and f.ops <= _SCALAR and f.free <= fact.free]
        yield from (Directive("ignore"), *display(shown, stop="," if own else "."))
        if own:
            yield Paragraph(framed("where ", listed(hypotheses(own))))
            rest = [f for f in rest if f not in own]
    laws = [fact for fact in rest if fact.op in _LAWS or fact.name == "sub-Gaussian"]
    moments = [
        f for f in rest if f.op == "eq" and f.args[0].op in ("E", "Var") and any(law.op == "iid" for law in laws)
    ]
    ranges = [fact for fact in rest if fact.op in COMPARISONS and {side.op for side in fact.args} == {"sym", "num"}]
    used = free_in(*(fact for fact in facts if fact not in ranges))
    later = [fact for fact in ranges if laws and fact.free.isdisjoint(used)]
    rest = [fact for fact in rest if fact not in (*laws, *moments, *later)]
    if laws:
        subjects = tuple(fact.args[0] for fact in laws if fact.op == "sim")
        is_apart = len(laws) == len(subjects) + 1 and make("indep", *subjects) in laws
        told = framed(
            "", listed([_law(f) for f in laws if f.op == "sim" or not is_apart]), " are independent" if is_apart else ""
        )
        told = joined((told, listed(sorted(moments, key=lambda fact: (fact.args[0].size, fact.args[0].op)))), " with ")
        yield Paragraph(framed("Suppose that ", joined((told, listed(hypotheses(rest))), ", where ")))
    elif rest:
        main = [fact for fact in rest if not fact.ops <= _SCALAR and fact.op != "in"]
        minor = hypotheses([fact for fact in rest if fact not in main])
        yield Paragraph(framed("Suppose that ", joined((listed(_gathered(main)), listed(minor)), ", where ")))
    if later:
        yield Paragraph(framed("Let ", listed(hypotheses(later))))


def _gathered(facts: Sequence[Node]) -> list[Node | Phrase]:
    """With the properties of one subject in one clause."""
    clauses: dict[Node, list[Node]] = {}
    for fact in hypotheses(facts):
        clauses.setdefault(fact.args[0] if fact.op == "property" else fact, []).append(fact)
    return [
        joined((say("{} is", subject), listed([_property(fact) for fact in own]))) if own[1:] else own[0]
        for subject, own in clauses.items()
    ]


def _property(fact: Node) -> Phrase:
    return say("{}-{}", fact.args[1], fact.name) if fact.args[1:] else say("{}", fact.name)


def parameters(law: Node) -> Phrase:
    """Such as "shape 2 and rate b", for a law whose parameters books take in different ways."""
    names = _PARAMETERS.get(law.name, ())
    return listed([say(name + " {}", value) for name, value in zip(names, law.args, strict=False)])


def _law(fact: Node) -> Phrase:
    if fact.op == "property":
        return say("{}", fact)
    if fact.op != "sim":
        subjects = say("{}", fact.args[0]) if len(fact.args) == 1 else listed(fact.args)
        return (
            framed("", subjects, " are " + ("i.i.d." if fact.op == "iid" else "independent"))
            if "given" not in fact.ops
            else say("{}", fact)
        )
    subject, law = fact.args
    if fact.name == "iid" and law.op == "sym":
        return say("{} are independent copies of {}", subject, law)
    convention = (
        parameters(law) if law.name in _PARAMETERS else say(LAWS[law.name].convention if law.name in LAWS else "")
    )
    return joined((say("{}", fact), framed("(", convention, ")") if convention.template else None))


def root_facts(root: Node, name: Node) -> Facts:
    """What tells the checker which number the name stands for."""
    body, x, *ends = root.args
    bounds = [make(op, name, end) for op, end in zip(("ge", "le"), ends, strict=True) if not involves_infinity(end)]
    return (make("eq", substitute(body, {x: name}), 0), *bounds)


def roots(wording: Wording) -> Iterator[Block]:
    """Introduce the numbers that have a name and no closed form."""
    for (body, _), run in groupby(wording.new_roots().items(), lambda entry: entry[0].args[:2]):
        values = []
        for root, name in run:
            yield from (Directive("assume", fact) for fact in root_facts(root, name))
            values.append(
                make("in", name, make("interval", *root.args[2:], name="()"))
                if root.free
                else make("approx", name, rounded(approximate(root)))
            )
        verb = " are solutions of" if values[1:] else " is the only solution of" if root.free else " is a solution of"
        yield Paragraph(joined((framed("Here ", listed(values), verb), say("{}.", make("eq", wording.term(body), 0)))))
