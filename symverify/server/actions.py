"""What can be done about a step: apply its repair, or put a directive before its formula."""

import re
from collections.abc import Iterator

from symverify.cli.formats.text import one_line
from symverify.documents.document import Formula
from symverify.engine.step import Edit
from symverify.server.live import Found

_MARGIN = re.compile(r"[ \t>]*")
_LOOK_BACK = 300


def actions(found: Found, assumption: str, *, is_finding: bool) -> Iterator[tuple[str, Edit]]:
    """Each with its title, the likeliest first."""
    step, formula = found.step, found.formula
    if step.repair is not None and is_finding:
        hint = next((line for line in step.details if line.startswith("did you mean")), "").partition("? ")[0]
        yield one_line(hint.replace("did you mean", "Change to").rstrip("?") or "Apply the correction"), step.repair
    # A directive cannot be put between the parts of a display, nor before another directive's formula.
    if formula is not None and not formula.continues and not step.required:
        if assumption:
            yield f"Assume {assumption}", _directive(formula, f"assume {assumption}")
        if is_finding:
            yield "Ignore this formula", _directive(formula, "ignore")


def _directive(formula: Formula, words: str) -> Edit:
    """A comment straight before the formula, placed so that the typeset note stays as it is."""
    source, start = formula.source, formula.span(0, len(formula.text))[0]
    at = _opener(formula, start)
    line_start = source.text.rfind("\n", 0, at) + 1
    margin = source.text[line_start:at]
    starts_line = bool(_MARGIN.fullmatch(margin))
    if source.file.lower().endswith((".tex", ".ltx", ".rnw")):
        text = f"% symverify: {words}\n{margin if starts_line else ''}"
    elif not starts_line:
        text = f"<!-- symverify: {words} -->"
    elif (
        source.text[source.text.rfind("\n", 0, max(line_start - 1, 0)) + 1 : line_start].strip(" \t>\n")[-1:] in "`~:-$"
    ):
        text = f"<!-- symverify: {words} -->\n{margin}"
    else:  # At the start of a line, a comment would end the paragraph.
        at, text = line_start - 1, f" <!-- symverify: {words} -->"
    return Edit(source.file, *source.position(at), *source.position(at), text)


def _opener(formula: Formula, start: int) -> int:
    """Where the formula's delimiter begins."""
    text = formula.source.text
    low = max(start - _LOOK_BACK, 0)
    begins = r"(?:\\begin\s*\{[a-zA-Z*]+\}(?:\{\d+\})?[\s>]*)*\Z"
    dollars = r"\$\$" if re.search(rf"\$\$[\s>]*{begins}", text[low:start]) else r"\$`?"
    opener = rf"(?:(?:{dollars}|\\{{1,2}}[(\[]|`{{3,}}\{{?math\}}?(?:\s*:\w+:.*)*|\{{math\}}`)[\s>]*)?"
    match = re.search(opener + begins, text[low:start])
    return low + match.start() if match else start
