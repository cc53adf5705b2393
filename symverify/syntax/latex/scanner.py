"""From LaTeX source to tokens. Markup is resolved here, so that the parser sees what a reader of the page sees."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from symverify.syntax.latex import characters
from symverify.syntax.latex import vocabulary as known
from symverify.syntax.latex.decorations import accented, in_font, marked_sign, scripted_sign, word_token
from symverify.syntax.latex.formula_tokens import ENDINGS, MAX_DEPTH, Token, descend, holds, nest

_COMMAND = r"\\(?:operatorname\s*\*|(?:tag|[hv]space)\*|[a-zA-Z]+|.)"
_TOKEN = re.compile(
    rf"[\s\u200b\u2060-\u2063\ufeff]*(?:([a-zA-Z]+(?:\\_[a-zA-Z0-9]+)*)|({characters.NUMBER})|({_COMMAND}|:=|=[:=>]|<=>?|>=|<<|>>|\.\.\.?\.?(?![0-9])|\.\.\.|\S))",
    re.VERBOSE | re.DOTALL,
)
_SINGLE = re.compile(r"\s*(?:([a-zA-Z])|([0-9]))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ROW_GAP = re.compile(r"\*?(?:\s*\[\s*-?[0-9.]+\s*[a-z]{2}\s*\]|\[-?[0-9.]*\\[a-z]+\])?")
_CALLED = re.compile(r"(?:^(?:ln|Pr|tr|dim)|log|exp|sin|cos|Var|Cov)$")
_WORDS = {*known.OPERATORS, *known.LAWS, *known.CONSTANTS} - {"cst", "cte"}
_FULL_STOP = re.compile(r"\s*\.")
_SUBJECT_TO = re.compile(r"\.t\b\.?")
_REPEATING = re.compile(r"\.(?=\\(?:overline|bar|dot)\b)")
# It is given the command and the place at which it starts.
Handler = Callable[["Scanner", str, int], None]


class TooDeep(Exception):
    """The nesting passed MAX_DEPTH."""


class Scanner:
    def __init__(self, source: str, start: int, end: int, depth: int, handlers: Mapping[str, Handler]) -> None:
        self.source, self.at, self.end, self.depth, self.handlers = source, start, end, depth, handlers
        self.out: list[Token] = []
        self.last: Token | None = None  # what was printed last, in whatever braces
        self.spaced = self.brackets = 0
        self.open_bar = ""
        self.lefts: list[tuple[str, list[Token], int]] = []

    def run(self, until: str) -> list[Token]:
        """The tokens up to a closing brace, an `\\end` or the end of the source."""
        outer, self.out, start = self.out, [], self.at
        while (match := _TOKEN.match(self.source, self.at, self.end)) and match[3] != until:
            self.step(match)
        if match:
            self.at = match.end()
        elif until:
            self.at = self.end
            self.out.insert(0, Token("bad", f"the closing {until} is missing", start - 1, start))
        tokens, self.out = self.out, outer
        return tokens

    def step(self, match: re.Match[str]) -> None:
        group = match.lastindex or 0
        text, start, self.at = match[group], match.start(group), match.end()
        if group == 1:
            self.letters(text, start)
        elif group == 2:
            self.number(text, start)
        elif meaning := known.SYMBOLS.get(text):
            self.symbol(meaning, text, start)
        elif text in known.SPACES:
            self.spaced += known.SPACES[text]
        elif text not in known.UNSEEN:
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise TooDeep
            self.handlers.get(text, Scanner.unusual)(self, text, start)
            self.depth -= 1

    def emit(self, *tokens: Token) -> None:
        if not tokens:
            return
        if self.spaced:
            first = tokens[0]
            if self.spaced >= known.WIDE and first.kind not in ("^", "_", "close", "quad"):
                self.out.append(Token("quad", "quad", first.start, first.start))
            first.spaced, self.spaced = max(self.spaced, first.spaced, 0), 0
        self.out += tokens
        self.last = tokens[-1]

    def skip(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source, self.at, self.end):
            self.at = match.end()
        return match

    def ahead(self) -> str:
        match = _TOKEN.match(self.source, self.at, self.end)
        return match[match.lastindex or 0] if match else ""

    def argument(self) -> list[Token]:
        """What TeX takes as one argument: a group in braces, or else one character or command."""
        outer, spaced, self.out, self.spaced = self.out, self.spaced, [], 0
        match = _SINGLE.match(self.source, self.at, self.end) or _TOKEN.match(self.source, self.at, self.end)
        if match and match[0].strip() != "}":
            self.step(match)
        tokens, self.out, self.spaced = self.out, outer, spaced
        return tokens

    def verbatim(self) -> tuple[int, int]:
        """Pass over one argument, and give the offsets of what it contains."""
        match = _SINGLE.match(self.source, self.at, self.end) or _TOKEN.match(self.source, self.at, self.end)
        if not match:
            return self.at, self.at
        self.at = match.end()
        if match[0].strip() != "{":
            return match.start(match.lastindex or 0), self.at
        if (end := self.group_end()) is None:
            self.emit(Token("bad", "the closing } is missing", self.at - 1, self.at))
            self.depth += 1
            return self.at, self.at
        self.at = end + 1
        return match.end(), end

    def group_end(self) -> int | None:
        """Where the brace stands that closes the group we are in."""
        level = 1
        for brace in _BRACE.finditer(self.source, self.at, self.end):
            level += {"{": 1, "}": -1}.get(brace[0], 0)
            if not level:
                return brace.start()
        return None

    def raw(self) -> str:
        return self.source[slice(*self.verbatim())]

    def inside(self, start: int, end: int) -> list[Token]:
        return Scanner(self.source, start, end, self.depth, self.handlers).run("")

    def letters(self, text: str, start: int) -> None:
        if text == "s" and self.skip(_SUBJECT_TO):
            self.emit(Token("text", "s.t.", start, self.at))
        elif len(text) == 1:
            self.emit(Token("name", text, start, self.at))
        elif text in known.ITALIC_WORDS and (len(text) > 4 or self.is_set_off()):
            self.emit(Token("text", text, start, self.at))
        elif "_" in text:
            self.emit(Token("name", text.replace("\\_", "-"), start, self.at))
        elif self.is_abbreviation(text) or (len(text) > 2 and text in _WORDS):
            self.emit(word_token(text, start, self.at))
        elif (called := _CALLED.search(text)) and self.ahead() in ("(", "[", r"\left"):
            self.emit(
                *self.inside(start, start + called.start()), word_token(called[0], start + called.start(), self.at)
            )
        else:
            letters = [Token("name", letter, i, i + 1) for i, letter in enumerate(text, start)]
            letters[0].note = text
            self.emit(*letters)

    def is_set_off(self) -> bool:
        is_after_gap = self.spaced > 0 or holds(self.out[-1:], "quad", "&", ",")
        return is_after_gap and (known.SPACES.get(self.ahead(), 0) > 0 or self.ahead() in (r"\quad", r"\qquad", "$"))

    def is_abbreviation(self, text: str) -> bool:
        if text in known.CONFUSION_COUNTS:
            is_given_value = self.source.replace(" ", "").startswith(f"{text}=")
            return is_given_value or any(other in self.source for other in known.CONFUSION_COUNTS if other != text)
        return text in known.ABBREVIATIONS

    def number(self, text: str, start: int) -> None:
        """Between brackets, `1,200` is a list of two numbers, and `1,000` is not."""
        match = characters.THOUSANDS.match(self.source, start, self.end)
        if match and (not self.brackets or ",0" in match[0]) and self.source[start - 1 : start] not in (",", "^", "_"):
            text, self.at = match[0], match.end()
        if self.skip(_REPEATING):
            self.emit(Token("bad", "a repeating decimal is not read", start, self.at))
        else:
            self.emit(characters.number(text, start))

    def symbol(self, meaning: tuple[str, str], text: str, start: int) -> None:
        token = Token(*meaning, start, self.at)
        if text in ("[", "]") and self.is_reversed(text):
            token.kind, token.text = ("open", "(") if text == "]" else ("close", ")")
        if token.kind == "mid" and text != r"\vline":
            self.as_bar(token)
        if token.kind in ("open", "close"):
            self.brackets = max(0, self.brackets + (1 if token.kind == "open" else -1))
        elif token.kind == "bar" and not token.note:
            token.note = {"\\l": "open", "\\r": "close"}.get(text[:2], "")
        elif text == "ᵀ":
            token = Token("^", "", start, self.at, [token])
        elif token.text == "indep" and self.out and self.out[-1].text == "indep":
            token.start = self.out.pop().start
        elif text in ("<", ">", ">="):
            token.note = text
        elif text == "=" and self.out and self.out[-1].kind == ":":
            token = Token("sign", "define", self.out.pop().start, self.at)
        self.emit(token)

    def as_bar(self, token: Token) -> None:
        r"""With no term before it, `\mid` opens a pair of bars, and the next one closes it."""
        if self.open_bar == token.text:
            token.kind, token.note, self.open_bar = "bar", "close", ""
        elif self.last is None or self.last.kind in ("sign", "open", "+", "-", "op"):
            token.kind, token.note, self.open_bar = "bar", "open", token.text

    def is_reversed(self, bracket: str) -> bool:
        """Whether this marks the open end of an interval, as in `]0, 1[`."""
        if bracket == "]":
            return (self.last is None or self.last.kind in ("sign", "setop")) and not self.brackets
        ends = self.ahead() in ("", ",", ".", r"\cup", r"\times", r"\quad", r"\subset", "=", "}")
        return ends and self.brackets > 0 and holds(self.out[-30:], ",")

    def braces(self, text: str, start: int) -> None:
        r"""Braces do not show, so they group nothing except for `\over` and `\choose`, and a function's argument."""
        operator = next((token for token in self.out[:-4:-1] if token.kind not in ("^", "_")), None)
        tokens = self.run("}")
        if operator is not None and operator.kind == "op" and (group := self.operand(operator, tokens, start)):
            tokens = [group]
        if any(token.kind == "over" for token in tokens):
            tokens = nest(tokens)
            tokens[0].start, tokens[-1].end = start, self.at
        self.emit(*tokens)

    def operand(self, operator: Token, tokens: list[Token], start: int) -> Token | None:
        r"""The braces of `\abs{x}` and `\log{a + b}` are meant as brackets, though those of `\log` are not printed."""
        is_macro = self.source[operator.start : operator.end] in known.CUSTOMARY
        is_bound = operator is not self.out[-1] and operator.text in ("min", "max", "inf", "sup", "argmin", "argmax")
        if operator.text not in known.OPERATORS.values() or operator.text in ("lim", "arg") or is_bound:
            return None
        if holds(tokens, "over", "row", "&") or not (items := nest(tokens)) or holds(items, "open", "close"):
            return None
        is_whole = is_macro or self.ahead().isalpha()
        if not (holds(items[1:], "+", "-", "/", ",", "sign", "mid") or (is_whole and items[0].kind != "group")):
            return None
        return Token("group", "()", start, self.at, items, "" if is_macro else "unseen")

    def script(self, text: str, start: int) -> None:
        before = self.out[-1] if self.out else None
        is_apart = self.spaced > 0 or self.source[max(start - 5, 0) : start].rstrip().endswith("{}")
        if before and before.kind == "sign" and before.text not in ("lt", "gt") and not is_apart:
            self.out[-1] = scripted_sign(before, text, self.raw(), self.at)
            return
        items: Sequence[Token] = nest(self.argument())
        if is_apart and items and not (before and before.kind in ENDINGS | {"op"}):
            self.emit(Token("prescript", text, start, self.at, items))
            return
        if len(items) == 1 and items[0].kind == text:
            items = items[0].items  # x_{_1} is a way to set the subscript lower.
        if self.source[self.at - 1 : self.at + 1].isdecimal() and self.at < self.end and self.at - start == 2:
            self.emit(Token("bad", f"{text} takes one digit: put the number in braces", start, self.at + 1))
        elif items:
            self.emit(Token(text, "", start, self.at, items))
        elif self.source[self.at - 1] != "}":
            self.emit(Token("bad", f"nothing follows this {text}", start, self.at))

    def row(self, text: str, start: int) -> None:
        self.skip(_ROW_GAP)
        self.emit(Token("row", "", start, self.at))

    def fraction(self, text: str, start: int) -> None:
        parts = nest(self.argument()), nest(self.argument())
        token = Token(known.FRACTIONS[text], text[1:], start, self.at)
        token.parts = parts
        self.emit(token)

    def optional(self) -> list[Token]:
        if self.ahead() != "[":
            return []
        self.skip(_TOKEN)
        return self.run("]")

    def root(self, text: str, start: int) -> None:
        parts = nest(self.optional()), nest(self.argument())
        token = Token("root", "", start, self.at)
        token.parts = parts
        self.emit(token)

    def size(self, text: str, start: int) -> None:
        delimiter = self.ahead()
        if delimiter in (">=", ">>", "<<"):
            self.at = self.source.index(delimiter, self.at) + 1
            self.emit(Token("open" if delimiter == "<<" else "close", delimiter[0], start, self.at))
            return
        opening = self.lefts.pop() if text == r"\right" and self.lefts else None
        if text == r"\left":
            self.lefts.append((delimiter[:1], self.out, len(self.out)))
        if self.skip(_FULL_STOP):
            return
        tokens = self.argument() if delimiter in known.SYMBOLS else []
        for token in tokens:
            token.start = start
            if delimiter in ("<", ">"):
                token.kind, token.text = "open" if delimiter == "<" else "close", delimiter
            elif token.kind == "bar" and text[-1] in "me":
                token.kind = "mid"
            elif token.kind == "bar":
                token.note = {r"\left": "open", r"\right": "close"}.get(text, token.note)
        unseen = opening is not None and opening[0] == "." and opening[1] is self.out
        if opening and unseen and holds(tokens, "bar") and self.ahead() in ("_", "^"):
            evaluated = self.out[opening[2] :]
            self.out[opening[2] :] = [
                Token("group", "()", each.start, start, nest(evaluated)) for each in evaluated[:1]
            ]
        self.emit(*tokens)

    def accent(self, text: str, start: int) -> None:
        base = nest(self.argument())
        if len(base) == 2 == len(base[0].note) and base[0].kind == "name" and self.ahead() in ("(", r"\left"):
            base = [word_token(base[0].note, start, self.at)]
        if [token.kind for token in base] == ["sign"]:
            self.emit(marked_sign(base[0], text, start, self.at))
        elif [token.text for token in base] == ["lim"]:
            self.emit(Token("op", r"\liminf" if "under" in text else r"\limsup", start, self.at))
        else:
            self.emit(*accented(known.ACCENTS[text], base, start, self.at))

    def unusual(self, text: str, start: int) -> None:
        """A character outside ASCII, or something that is not known."""
        form, plain = characters.form_of(text) if len(text) == 1 else ("", text)
        if text in known.ACCENTS and self.out and len(self.out[-1].text) < 100:
            base = self.out.pop()
            self.emit(*accented(known.ACCENTS[text], [base], base.start, self.at))
        elif text == "°":
            self.emit(Token("^", "", start, self.at, [Token("binary", r"\circ", start, self.at)]))
        elif form in ("<super>", "<sub>"):
            while self.at < self.end and characters.form_of(self.source[self.at])[0] == form:
                plain, self.at = plain + characters.form_of(self.source[self.at])[1], self.at + 1
            self.emit(Token("^" if form == "<super>" else "_", "", start, self.at, self.respelt(plain, start)))
        elif form == "<fraction>":
            self.emit(*self.respelt(r"\frac{" + plain.replace("⁄", "}{") + "}", start))
        elif plain != text:
            self.emit(*in_font(characters.font_of(text), self.respelt(plain, start), start, self.at))
        elif text.isalpha():
            self.emit(Token("name", text, start, self.at))
        elif text == "\ufffd":
            self.emit(Token("bad", "this character is not in UTF-8: save the file with that encoding", start, self.at))
        else:
            while text[0] == "\\" and self.ahead() == "{":  # They may be its arguments, so a sign in them is no step.
                self.verbatim()
            self.emit(Token("bad", f"{text} is not known here", start, self.at))

    def respelt(self, plain: str, start: int) -> list[Token]:
        """The tokens of a plain spelling, placed where the character stands."""
        tokens = nest(Scanner(plain, 0, len(plain), self.depth, self.handlers).run(""))
        for inner in descend(tokens):
            for token in inner:
                token.start, token.end = start, self.at
        return tokens
