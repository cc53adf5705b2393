"""A document in one line, for comparing."""

from symverify.documents.document import Break, Close, Directive, Formula, Open, Prose
from symverify.documents.scan import scan_text


def formulas_of(document):
    return [block for block in document.blocks if isinstance(block, Formula)]


def formulas(text, file="note.tex"):
    return [formula.text for formula in formulas_of(scan_text(text, file))]


def warnings(text, file="note.tex"):
    return [notice.message for notice in scan_text(text, file).notices]


def signs(text, file="note.tex"):
    """The step of every equals sign, with the whole formula as its sides."""
    return [
        formula.step(0, offset, len(formula.text))
        for formula in formulas_of(scan_text(text, file))
        for offset, character in enumerate(formula.text)
        if character == "="
    ]


def outline(text, file="note.tex"):
    return " ".join(filter(None, map(_shown, scan_text(text, file).blocks)))


def _shown(block):
    match block:
        case Prose(text):
            return text.strip()
        case Formula(text, display):
            return f"[[{text}]]" if display else f"[{text}]"
        case Directive(name, formula):
            return f"!{name}({formula.text if formula else ''})"
        case Open(kind, title):
            return f"<{kind}{':' * bool(title)}{title}>"
        case Close(kind):
            return f"</{kind}>"
        case Break(kind):
            return {"item": "*", "cell": "|", "line": "/", "paragraph": ""}[kind]
