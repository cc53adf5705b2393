"""Names with their scripts and arguments: where a superscript may be a label, and brackets may be a product."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile

from symverify.syntax.latex import argument_lists, atoms, binders, calculus, law_names, operators
from symverify.syntax.latex.decorations import bare, is_worded
from symverify.syntax.latex.formula_tokens import Token, descend, holds, spelt
from symverify.syntax.latex.lower_indices import indices
from symverify.syntax.latex.parser import Parser, slots
from symverify.syntax.latex.vocabulary import OPERATORS, TRANSPOSES
from symverify.syntax.letters import FUNCTION_LETTERS, LETTERS
from symverify.syntax.tree import ZERO, Node, num

SCRIPTS = ("^", "_", "'")
_MARKS = {"ast": "*", "*": "*", "+": "+", "-": "-", "cdot": r"\cdot", "indep": r"\perp", "T": r"\top"}
_ITERATES = ("x", "y", "u", "v", "w", "theta")
_BIG_LETTERS = {"Sigma": "sum", "Pi": "product"}


def usage(tokens: Sequence[Token]) -> dict[str, str]:
    """What a display itself shows of each name: "function" if it has plain arguments, else "value" if it has none.

    A `d` is a "differential" if it comes twice or more, always before a term, and a "prefix" if that is always the same
    term. `x^` is "labelled" if the superscripts of x count iterates.
    """
    found: dict[str, str] = {}
    differentials: list[str] = []
    superscripts: dict[str, set[str]] = defaultdict(set)
    for row in descend(tokens):
        for i, token in enumerate(row):
            if token.kind != "name":
                continue
            end = i + 1
            while end < len(row) and row[end].kind in SCRIPTS:
                end += 1
            key = token.text + "_" * holds(row[i:end], "_")
            superscripts[token.text].add("".join(spelt(script.items) for script in row[i:end] if script.kind == "^"))
            if key == "d" and not is_worded(token):
                is_prefix = end == i + 1 < len(row) and calculus.is_differentiated(row[end])
                differentials.append(spelt(row[end : end + 1]) if is_prefix else "")
            if end == len(row) or not row[end].is_group("()", "[]"):
                found.setdefault(key, "value")
            elif not holds(row[i:end], "^") and (_is_simple(row[end].items) or holds(row[end].items, ",", "mid")):
                found[key] = "function"
    if len(differentials) > 1 and all(differentials):
        found["d"] = "differential" if len(set(differentials)) > 1 else "prefix"
    for name, shown in superscripts.items():
        if (
            bare(name) in _ITERATES
            and "" not in shown
            and any({k, k + sign + "1"} <= shown for k in "kt" for sign in "+-")
        ):
            found[f"{name}^"] = found["^"] = "labelled"
    return found


def key_of(name: Node) -> str:
    """How a Notation spells this name."""
    base = next((part.name for part in name.walk() if part.op == "sym"), "")
    return base + "_" * any(part.op == "index" and not part.name for part in name.walk())


def named(parser: Parser) -> Node:
    token = _word(parser)
    if token.text in _BIG_LETTERS and _has_range(parser):
        return binders.binder(parser, Token("op", _BIG_LETTERS[token.text], token.start, token.end))
    if (special := operators.special(parser, token)) is not None:
        return special
    if ("KL" in token.text or token.text in ("D", "d", r"\mathrm{D}", r"\mathcal{D}")) and (
        divergence := law_names.divergence(parser, token)
    ) is not None:
        return divergence
    first = parser.at
    while parser.next.kind in SCRIPTS:
        parser.at = first + parser.longer(parser.at - first)
    head, powers = _head(parser, token, parser.tokens[first : parser.at])
    if _is_call(parser, token, head, powers):
        head = _call(parser, head, token.start)
        if powers and _is_inverse(powers[0]):
            return parser.node("opaque", head.args, token.start, f"#1^{{-1}}({slots(2, len(head.args))})")
    for power in powers:
        head = _raised(parser, head, power, token.start)
    return head


def _has_range(parser: Parser) -> bool:
    scripts = takewhile(lambda script: script.kind in SCRIPTS, (parser.next, parser.peek(1)))
    return any(script.kind == "_" and holds(script.items, "sign") for script in scripts)


def _word(parser: Parser) -> Token:
    """The next name. Four italic letters or more that could be pronounced are a word, and so is `Val` in `Val(x)`."""
    token = parser.take()
    if not (run := token.note):
        return token
    spoken = re.fullmatch(r"[A-Za-z][a-z]{3,}", run) and re.search("[aeiou]", run) and list(run) != sorted(run)
    acronym = run.isupper() and len(set(run)) == len(run) > 3 and re.search("[EIO]", run)
    of_squares = run in ("SS", "MS") and parser.peek(1).kind == "_"  # their sum or their mean
    called = len(run) == 3 and run.istitle() and run[1] in "aeiou" and parser.peek(2).is_group("()")
    if (
        spoken
        or ((acronym or of_squares or called) and not parser.notation.literal)
        or (run == "df" and parser.peek(1).kind not in ("/", "group"))
    ):
        word = Token("name", run if run not in LETTERS else rf"\mathrm{{{run}}}", token.start, token.start + len(run))
        if parser.peek(len(run) - 2).end == word.end and parser.guess("word", word, run):
            parser.at += len(run) - 1
            return word
    return token


def _head(parser: Parser, token: Token, scripts: Sequence[Token]) -> tuple[Node, list[Token]]:
    """The name with its labels, subscripts and primes, in one order however they were typed; and its powers."""
    if not scripts:
        return Node("sym", name=token.text, span=(token.start, token.end)), []
    lower, upper, primes = "", "", 0
    subscripts: list[Node] = []
    stages: list[Token] = []
    powers: list[Token] = []
    for script in scripts:
        items = script.items
        if script.kind == "'" or (items and all(item.kind == "'" for item in items)):
            primes += len(items) or 1
        elif script.kind == "_" and (label := _label(items, italic=True)):
            lower += f"_{label}"
        elif script.kind == "_":
            subscripts += indices(parser, script)
        elif not _is_transpose(items) and (label := _label(items, italic=False)):
            upper += f"^{label}"
        elif _names_method(token, items):
            upper += f"^{atoms.text_name(items[0].note)}"
        elif items[0].kind == "'":
            count = len(list(takewhile(lambda item: item.kind == "'", items)))
            primes += count
            powers.append(Token("^", "", script.start, script.end, items[count:]))
        elif holds(items, ",", ";"):
            stages.append(script)
        elif len(items) > 1 and items[0].text in ("ast", "*") and items[1].kind != "times":
            upper += "^*"
            powers.append(Token("^", "", script.start, script.end, items[1:]))
        elif len(items) == 2 and items[0].is_group("()", "[]") and (items[1].kind == "mark" or items[1].text == "T"):
            stages.append(Token("^", "", script.start, script.end, items[:1]))
            powers.append(Token("^", "", script.start, script.end, items[1:]))
        else:
            (stages if _is_stage(parser, token, script, holds(scripts, "_")) else powers).append(script)
    head = Node("sym", name=token.text + lower + upper, span=(token.start, token.end))
    if subscripts:
        head = parser.node("index", (head, *subscripts), token.start)
    for stage in stages:
        group = stage.items[0] if len(stage.items) == 1 and stage.items[0].kind == "group" else stage
        inside = parser.items(group.items, group)
        head = parser.node("index", (head, *inside), token.start, "bracket" if group.text == "[]" else "super")
    for _ in range(min(primes, 9)):
        head = parser.node("prime", (head,), token.start)
    return head, powers


def _label(items: Sequence[Token], italic: bool) -> str:
    r"""A script that is part of the name: `*`, `\text{new}`, or below the line a word such as `new`."""
    if not items:
        return ""
    first = items[0]
    if len(items) > 1 and all(item.text in ("ast", "*") for item in items):
        return "{" + "*" * len(items) + "}"
    if len(items) == 1 and first.kind in ("mark", "times", "+", "-", "binary", "sign"):
        return _MARKS.get(first.text, first.text if first.text.startswith("\\") else "")
    if italic and len(items) == len(first.note) and first.kind == "name" and _is_italic_word(first.note):
        return rf"\text{{{first.note}}}"
    if not italic and len(items) == len(first.note) and first.note in ("new", "old", "obs", "opt", "true"):
        return rf"\text{{{first.note}}}"
    inner = first.items if len(items) == 1 and first.is_group("()") else items
    if all(_is_word(item) or item.kind in (",", ".", "-") for item in inner) and inner and _is_word(inner[0]):
        words = "".join(item.note or bare(item.text) if item.kind != "text" else item.text for item in inner)
        return atoms.text_name(words)
    return ""


def _names_method(base: Token, items: Sequence[Token]) -> bool:
    """A superscript such as OLS, or over a hat also ML or ridge, says which estimator this is."""
    run = items[0].note if items and items[0].kind == "name" else ""
    if len(run) != len(items) or base.text == "e":
        return False
    if base.text.startswith((r"\hat", r"\tilde")) and (run.isupper() or is_worded(items[0])):
        return len(run) > 1
    return len(run) > 2 and run.isupper()


def _is_italic_word(letters: str) -> bool:
    return letters == "df" or (len(letters) > 2 and not set(letters) <= set("ijklmnt"))


def _is_word(token: Token) -> bool:
    if token.kind == "name":
        return token.text.startswith(r"\mathrm") or (
            token.text[0] != "\\" and token.text[1:] != "" and token.text not in LETTERS
        )
    return token.kind == "text" or (token.kind == "op" and token.text in OPERATORS.values())


def _is_stage(parser: Parser, token: Token, script: Token, indexed: bool) -> bool:
    """Whether a superscript numbers the observation, the iterate or the treatment, as in `x^{(i)}` and `Y^0`."""
    shown = spelt(script.items)
    if shown in ("0", "1"):  # Such a power is seldom written, except in a polynomial or a binomial probability.
        likely = indexed or bare(token.text)[:1].isupper() or token.text[0] == "\\"
        return not parser.notation.literal and likely == parser.guess("superscript", script, token.text)
    if re.fullmatch("[kt]([+-]1)?", shown) and not parser.notation.literal and "^" in parser.usage():
        return (f"{token.text}^" in parser.usage()) == parser.guess("superscript", script, token.text)
    if len(script.items) != 1:
        return False
    item = script.items[0]
    if item.is_group("[]") or (item.is_group("()") and (len(item.items) == 1 or holds(item.items, ","))):
        return True
    if item.is_group("()"):
        return (token.text not in parser.notation.values) == parser.guess("superscript", script, token.text)
    return item.kind == "name" and item.text in ("i", "j", "t") and not parser.guess("superscript", script, token.text)


def _is_simple(items: Sequence[Token]) -> bool:
    return bool(items) and items[0].kind == "name" and all(item.kind in SCRIPTS for item in items[1:])


def _is_call(parser: Parser, token: Token, head: Node, powers: list[Token]) -> bool:
    group = parser.next
    if not group.is_group("()", "[]") or not group.items:
        return False
    if group is parser.defined and _is_simple(group.items):
        return True
    if holds(group.items, ",", ";", "mid", "sign"):
        return group.text == "()" or holds(group.items, "mid") or not holds(group.items, "sign") or _is_word(token)
    if any(spelt(power.items) in TRANSPOSES for power in powers):
        return False
    key = key_of(head)
    base = key.removesuffix("_")
    notation = parser.notation
    if key in notation.functions or (base in notation.functions and key not in notation.values):
        return group.text == "()" or _is_word(token) or parser.guess("product", group, key) is False
    is_lone = _is_simple(group.items) or spelt(group.items) in ("0", "1")
    if key in notation.values and not is_lone:
        return False
    if _is_simple(group.items) and group.text == "()" and _follows_log(parser, token):
        return parser.guess("call", group, key)
    if _is_word(token) and not group.spaced and not powers and not holds(group.items, "+", "-"):
        return True
    is_factor = key in notation.values and (notation.literal or parser.peek(1).kind == "group")  # as in n(p)(1 - p)
    is_factor |= notation.literal and group.text == "[]" and len(token.text) == 1 and token.text != "V"
    likely = not is_factor and _looks_like_call(parser, token, group, powers, key != base)
    return likely == parser.guess("call" if likely else "product", group, key)


def _follows_log(parser: Parser, token: Token) -> bool:
    r"""Nobody writes x log p as `\log p(x)`."""
    before = parser.tokens[max(0, parser.at - 6) : parser.at]
    return any(one.text in ("log", "ln") and other is token for one, other in pairwise(before))


def _looks_like_call(parser: Parser, token: Token, group: Token, powers: list[Token], indexed: bool) -> bool:
    """Nobody brackets a single letter to multiply by it. Otherwise the rest of the display and the letter decide."""
    if _is_simple(group.items):
        return group.items[0].text != token.text or indexed
    used = parser.usage().get(token.text + "_" * indexed)
    if group.text == "[]":
        is_operator = _is_word(token) or r"\mathbb" in token.text or bare(token.text) in ("E", "V")
        is_entry = used == "function" or [item.kind for item in group.items] == ["num"]
        return (is_operator or is_entry) and not group.spaced
    if (
        spelt(group.items) in ("0", "1")
        and (indexed or bare(token.text).isupper())
        and not (powers or parser.notation.literal)
    ):
        return True
    usual = bare(token.text) in FUNCTION_LETTERS or _is_word(token) or token.text == "Gamma"
    if powers:
        return _is_inverse(powers[0]) and (used == "function" or (usual and not used))
    if used == "function" or (usual and indexed and not group.spaced):
        return True
    if used == "value" or group.spaced:
        return False
    if holds(group.items[1:], "+", "-"):
        return usual
    return usual or token.text.isupper() or [item.kind for item in group.items] != ["frac"]


def _is_inverse(power: Token) -> bool:
    return spelt(power.items) == "-1"


def _call(parser: Parser, head: Node, start: int) -> Node:
    group = parser.take()
    separators = "".join(item.text for item in group.items if item.kind in ",;")
    return parser.node("call", (head, *argument_lists.arguments(parser, group)), start, style=group.text + separators)


def postfixed(parser: Parser, node: Node, start: int) -> Node:
    """Powers, primes and factorials after something that is not a bare name."""
    length = 0
    while parser.next.kind in ("^", "_", "'", "!", "%"):
        token, length = parser.take(), parser.longer(length)
        if token.kind == "^":
            node = _raised(parser, node, token, start)
        elif token.kind == "_":
            node = _lowered(parser, node, token, start)
        elif token.kind == "%" and node.op in ("sym", "index") and parser.starts_factor():
            node = parser.node("mod", (node, parser.factor()), start)
        elif token.kind == "%":
            node = parser.node("div", (node, num(100)), start, style="%")
        elif token.kind == "!" and parser.next.kind == "!":
            parser.take()
            node = parser.node("opaque", (node,), start, "#1!!")
        else:
            node = parser.node("factorial" if token.kind == "!" else "prime", (node,), start)
    return node


def _lowered(parser: Parser, base: Node, script: Token, start: int) -> Node:
    label = _label(script.items, italic=True)
    if label == "+" and "const" not in (base.op, base.args[0].op if base.op == "pow" else ""):
        return parser.node("max", (base, ZERO), start, style="+")
    below = [] if label else indices(parser, script)
    return parser.node("opaque", (base, *below), start, f"#1_{{{label or slots(2, 1 + len(below))}}}")


def _is_transpose(items: Sequence[Token]) -> bool:
    return spelt(items) in TRANSPOSES and (items[0].kind, items[0].text) != ("name", "T")


def _transposes(parser: Parser, base: Node, items: Sequence[Token]) -> bool:
    """An italic T is a transpose, unless T is known as a number or the base is plainly one."""
    if len(items) != 1 or items[0].text != "T" or items[0].kind != "name":
        return _is_transpose(items)
    scalar = base.op in ("num", "const", "div") or (base.op == "add" and any(arg.op == "num" for arg in base.args))
    likely = not scalar and "T" not in parser.notation.values
    return base.op != "num" and likely == parser.guess("superscript", items[0], "T")


def _raised(parser: Parser, base: Node, script: Token, start: int) -> Node:
    items = script.items
    if _transposes(parser, base, items):
        return parser.node("transpose", (base,), start, style="top" if items[0].kind == "mark" else "T")
    if items and items[0].kind == "-" and _transposes(parser, base, items[1:]):
        return parser.node("pow", (parser.node("transpose", (base,), start), num(-1)), start)
    if items and all(item.kind == "'" for item in items):
        return parser.node(
            "prime" if len(items) == 1 else "opaque", (base,), start, "" if len(items) == 1 else "#1" + "'" * len(items)
        )
    label = _label(items, italic=False)
    if label == "+" and base.op in ("add", "neg") and "transpose" not in base.ops:
        return parser.node("max", (base, ZERO), start, style="+")
    if len(items) == 1 and items[0].text in ("c", "C") and _may_be_event(base) and parser.guess("superscript", script):
        label = "c"
    if label:
        return parser.node("opaque", (base,), start, f"#1^{{{label}}}")
    if holds(items, ","):
        return parser.node("opaque", (base, argument_lists.contents(parser, script)), start, "#1^{#2}")
    exponent = parser.within(items, script)
    if base.op == "const" and base.name[0].isupper() and exponent.op == "mul" and exponent.style == "times":
        exponent = Node("cartesian", exponent.args, span=exponent.span)
    return parser.node("pow", (base, exponent), start)


def _may_be_event(node: Node) -> bool:
    node = node.args[0] if node.op == "index" else node
    return node.op in ("union", "intersection") or (node.op == "sym" and bare(node.name).isupper())
