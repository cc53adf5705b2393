"""A tree as text."""

from symverify.syntax.printing.plain_text import Plain
from symverify.syntax.printing.tex import Latex
from symverify.syntax.tree import Node

_LATEX, _PLAIN = Latex(), Plain()


def latex(node: Node) -> str:
    return _LATEX(node)


def plain(node: Node) -> str:
    return _PLAIN(node)
