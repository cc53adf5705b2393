"""What holds of the source as a whole."""

import ast
import importlib
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import symverify
from symverify.syntax.tree import OPS

PACKAGE = Path(symverify.__file__).parent
FILES = sorted(path for path in PACKAGE.rglob("*.py") if path.stem not in ("__init__", "__main__"))


def _is_op(node):
    return getattr(node, "attr", getattr(node, "id", "")) in ("op", "ops")


def _held_against_an_op(node):
    """The expressions that this one compares with an `op` or `ops`, or looks one up in."""
    match node:
        case ast.Compare():
            operands = [node.left, *node.comparators]
        case ast.BinOp(op=ast.BitAnd() | ast.Sub()):
            operands = [node.left, node.right]
        case ast.Call(func=ast.Attribute(attr="isdisjoint" | "issubset" | "intersection" | "get"), args=[first, *_]):
            operands = [node.func.value, first]
        case ast.Subscript():
            operands = [node.value, node.slice]
        case _:
            return []
    return operands if any(map(_is_op, operands)) else []


def _strings(node, constants):
    match node:
        case ast.Constant(value=str()):
            return [node.value]
        case ast.Name() if isinstance(value := constants.get(node.id), tuple | set | frozenset | dict):
            return [member for member in value if isinstance(member, str)]
        case ast.Tuple() | ast.Set() | ast.List():
            parts = node.elts
        case ast.Dict():
            parts = node.keys
        case ast.BinOp():
            parts = [node.left, node.right]
        case ast.Starred():
            parts = [node.value]
        case _:
            parts = []
    return [string for part in parts for string in _strings(part, constants)]


def unknown_operators(source, constants):
    return {
        string
        for node in ast.walk(ast.parse(source))
        for operand in _held_against_an_op(node)
        for string in _strings(operand, constants)
        if string and string not in OPS
    }


def test_a_misspelt_operator_is_found_in_any_collection():
    source = 'x.op in ("add", "a"), x.ops & {"b", *C}, x.ops.isdisjoint(D), E[op], "f" in x.ops, x.name in ("g",)'
    assert unknown_operators(source, {"C": ("c",), "D": {"d", "mul"}, "E": {"e": 1}}) == set("abcdef")


def test_every_collection_of_operators_holds_only_operators():
    found = {}
    for path in FILES:
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        if unknown := unknown_operators(path.read_text("utf-8"), vars(importlib.import_module(name))):
            found[name] = unknown
    assert not found


def test_no_modules_import_each_other_in_a_cycle():
    graph = grimp.build_graph("symverify", cache_dir=None)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()


def test_no_two_files_have_the_same_name():
    assert not [name for name, count in Counter(path.name for path in FILES).items() if count > 1]
