"""A tree as text."""

from symverify.syntax.tree import Node


def plain(node: Node) -> str:
    return repr(node)
