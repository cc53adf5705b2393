"""TeX's tokens, and the ways in which a command takes its arguments from them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from symverify.documents import size_limits
from symverify.documents.size_limits import Refusal
from symverify.syntax.errors import InputError


class Token(NamedTuple):
    """A command, a run of letters and digits, a space, a directive or one other character.

    `depth` counts the macros that it came out of. If there are any, `start:end` is the outermost call.
    """

    text: str
    start: int
    end: int
    depth: int = 0

    def spelled(self, text: str) -> "Token":
        return Token(text, self.start, self.end, self.depth + 1)


Tokens = Sequence[Token]
PARAGRAPH = r"\par"
OUTPUT = r"\Sexpr"  # stands for what a piece of code prints
_CHILD = re.compile(r"""knit_child\(\s*["']([^"']+)""")
_TOKEN = re.compile(
    r"""
      [^\W_]+ | [{}$]
    | (?P<paragraph> [^\S\n]*+ \n [^\S\n]*+ \n \s*+ )
    | (?P<space> \s+ | \\\n )
    | (?P<code>
          \\begin\s*\{(?P<name> (?:[BL]?[Vv]erbatim|lstlisting|minted|comment|filecontents|alltt|Sinput|Soutput
                  |Scode|pycode|pyconsole|pyverbatim|python|sagesilent|sageblock|semiverbatim|spverbatim)\*? )\}
              (?!\s*\}) .*? (?: \\end\s*\{(?P=name)\} | \Z )
        | \\(?: verb\*? | Verb | lstinline(?:\[[^\]\n]{0,200}\])? | mintinline\{\w+\} ) (?![a-zA-Z])
              (?: \{[^}\n]{0,500}\} | (?P<bar>[^\s{}\\]) [^\n]{0,500}? (?P=bar) )
        | \\(?:url|href|path) \{[^}\n]{0,2000}\}
        | (?: ^ | (?<=[ \t]) ) << (?: [^\n]{0,500}? child [^\S\n]* = [^\S\n]* ["'] (?P<child>[^"'\n]+) )?
              [^\n]{0,500}>>= .*? (?: ^[^\S\n]*@ | \Z ) )
    | (?P<output> \\(?:Sexpr|rinline|py|sage) \{ (?P<expression> (?: [^{}] | \{[^{}]{0,500}\} ){0,2000}+ ) \} )
    | \\[a-zA-Z@]+ | \\. | \#+\d
    | (?P<directive> %+ [^\S\n]* (?i:sy[mn]) [^\n]* )
    | (?P<comment> %[^\n]*+ (?: \n [^\S\n]*+ (?!\n) )? )
    | .
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Text:
    """The tokens of a stretch of text. Comments and verbatim text are left out, but what may be a directive is one."""

    def __init__(self, text: str, start: int = 0, end: int | None = None) -> None:
        self.text, self.at, self.end = text, start, len(text) if end is None else end

    def __iter__(self) -> Iterator[Token]:
        while match := _TOKEN.match(self.text, self.at, self.end):
            start, self.at = match.span()
            kind = match.lastgroup
            if kind is None or kind == "directive":
                yield Token(match[0], start, self.at)
            elif kind == "output" or (kind == "code" and match["child"]):
                yield from _computed(match)
            elif kind != "comment":
                yield Token(PARAGRAPH if kind == "paragraph" else " ", start, self.at)


def _computed(match: re.Match[str]) -> Tokens:
    """What knitr puts in: a child document, or a value."""
    child = _CHILD.search(match["expression"] or "")
    name = match["child"] or (child and child[1])
    texts = (r"\input", "{", name, "}") if name else (OUTPUT,)
    return [Token(text, match.start(), match.end(), 1) for text in texts]


def spell(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    """Tokens that can be put back. Nothing here expands a macro."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._rest = iter(tokens)
        self._text = tokens if isinstance(tokens, Text) else None
        self._pending: list[Token] = []
        self._closing = Token("}", 0, 0)
        self._searched = 0
        self.fresh = 0  # how many tokens have come from the file
        self.reached = 0  # where the last argument ended

    def take(self) -> Token | None:
        if self._pending:
            return self._pending.pop()
        self.fresh += 1
        return next(self._rest, None)

    def run(self, reach: Callable[[str, int, int], int]) -> Token | None:
        """For speed, as one token: the text that comes next, up to where `reach` says that it needs attention."""
        text = self._text
        if text is None or self._pending or (end := reach(text.text, text.at, text.end)) == text.at:
            return None
        start, text.at = text.at, end
        self.fresh += (end - start) // 2
        return Token(text.text[start:end], start, end)

    def is_at(self, place: int) -> bool:
        """Whether what comes next is the text of the file from this place on, and nothing that a macro has left."""
        if self._text is None or len(self._pending) > 1:
            return False
        spans = [(token.start, token.end, token.depth) for token in self._pending]
        return spans == [(place, self._text.at, 0)] if spans else self._text.at == place

    def jump(self, place: int) -> None:
        if self._text is not None:
            self._text.at, self._pending = place, []

    def push(self, tokens: Tokens) -> None:
        self._pending.extend(reversed(tokens))

    def abandon(self, call: Token) -> None:
        """Drop what is left of the expansion of `call`."""
        self._pending = [token for token in self._pending if token.start != call.start]

    def stop(self) -> None:
        self._rest, self._pending, self._text = iter(()), [], None

    def peek(self) -> str:
        """The text of the next token that is not a space."""
        passed = self._past_spaces()
        self.push(passed)
        return passed[-1].text if passed else ""

    def accept(self, text: str) -> bool:
        passed = self._past_spaces()
        if passed and passed[-1].text == text:
            self.reached = passed[-1].end
            return True
        self.push(passed)
        return False

    def character(self) -> Token | None:
        """The next token as TeX counts them: a run of letters gives only its first."""
        token = self.take()
        if token is not None and len(token.text) > 1 and token.text.isalnum():
            text, start, end, depth = token
            self._pending.append(Token(text[1:], start if depth else start + 1, end, depth))
            token = Token(text[0], start, end if depth else start + 1, depth)
        if token is not None:
            self.reached = token.end
        return token

    def argument(self) -> Tokens:
        """A group without its braces, or else one token."""
        if self.accept("{"):
            return self._closed_by("}")
        if self.peek() in ("}", "", PARAGRAPH):
            return []
        while (token := self.character()) is not None and token.text == " ":
            pass
        return [] if token is None else [token]

    def group(self) -> Tokens:
        """The group that comes next, with its braces."""
        opening = self._past_spaces()[-1]
        inside = self._closed_by("}")
        return [opening, *inside, self._closing]

    def optional(self, brackets: str = "[]") -> Tokens | None:
        return self._closed_by(brackets[1]) if self.accept(brackets[0]) else None

    def overlay(self) -> None:
        """Pass over beamer's `<2->`."""
        passed = self._past_spaces()
        while 0 < len(passed) < 20 and spell(passed).startswith("<") and (token := self.take()) is not None:
            if token.text == ">":
                return
            passed.append(token)
        self.push(passed)

    def drop(self, pattern: re.Pattern[str]) -> None:
        """Pass over the few tokens that the pattern matches whole."""
        ahead = [token for _ in range(20) if (token := self.take()) is not None]
        found = pattern.match("".join(token.text for token in ahead))
        ends = accumulate(len(token.text) for token in ahead)
        self.push([token for token, end in zip(ahead, ends, strict=True) if found is None or end > found.end()])

    def until(self, delimiter: Sequence[str]) -> Tokens:
        """The argument of a `\\def` that ends at `delimiter`."""
        found: list[Token] = []
        depth, size = 0, len(delimiter)
        while (token := self.character()) is not None:
            found.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if depth == 0 and [token.text for token in found[-size:]] == list(delimiter):
                return _unwrapped(found[:-size])
            if depth < 0 or token.text == PARAGRAPH:
                break
        self._give_up(found)
        raise Refusal(f"the argument of a macro does not end with {''.join(delimiter)}")

    def _give_up(self, searched: Tokens) -> None:
        self.push(searched)
        self._searched += len(searched)
        if self._searched > size_limits.SEARCHED_TOKENS:
            raise InputError("too many brackets are never closed, so the rest of the file was not read")

    def _past_spaces(self) -> list[Token]:
        passed = []
        while (token := self.take()) is not None:
            passed.append(token)
            if token.text != " ":
                break
        return passed

    def _closed_by(self, closer: str) -> Tokens:
        found: list[Token] = []
        depth = pairs = 0
        while (token := self.take()) is not None:
            text = token.text
            pairs += (closer == ")" and depth == 0) * ((text == "(") - (text == ")"))
            if depth == 0 and text == closer and (closer != ")" or pairs < 0):
                self.reached, self._closing = token.end, token
                return found
            found.append(token)
            if text == "{":
                depth += 1
            elif text == "}":
                depth -= 1
            if not 0 <= depth <= size_limits.NESTING:
                break
        self._give_up(found)
        if depth > size_limits.NESTING:
            raise Refusal(f"braces are nested deeper than the limit of {size_limits.NESTING}")
        raise Refusal(f"a closing {closer} is missing")


def _unwrapped(tokens: Tokens) -> Tokens:
    """TeX strips the braces of an argument that is one group."""
    depth = 0
    for count, token in enumerate(tokens, 1):
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            return tokens[1:-1] if count == len(tokens) > 1 else tokens
    return tokens
