"""A mypy plugin: a string that is passed as `op`, or compared with an `op`, must be one of OPS.

A `Literal` type would say the same, but mypy narrows a union in quadratic time, which makes a run twelve times as
long. An enum has that cost too, and is six times as slow to compare when the program runs.
Mypy shows a plugin few tests of membership, so tests/test_structure.py checks the collections of operators.
"""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from mypy import nodes
from mypy.plugin import FunctionContext, MethodContext, Plugin
from mypy.types import Type

from symverify.syntax.tree import OPS


def _strings(expression: nodes.Expression) -> Iterator[nodes.StrExpr]:
    if isinstance(expression, nodes.StrExpr):
        yield expression
    elif isinstance(expression, nodes.ConditionalExpr):
        yield from _strings(expression.if_expr)
        yield from _strings(expression.else_expr)


def _report(context: FunctionContext | MethodContext, values: Iterable[nodes.Expression]) -> None:
    for value in values:
        for string in _strings(value):
            # An empty string stands for no operator.
            if string.value and string.value not in OPS:
                hint = "".join(f'; did you mean "{name}"?' for name in get_close_matches(string.value, OPS, 1))
                context.api.fail(f'"{string.value}" is not an operator{hint}', string)


def _check_call(context: FunctionContext | MethodContext) -> Type:
    for name, values in zip(context.callee_arg_names, context.args, strict=True):
        if name == "op":
            _report(context, values)
    return context.default_return_type


def _check_comparison(context: MethodContext) -> Type:
    operands = context.context.operands if isinstance(context.context, nodes.ComparisonExpr) else []
    if any(isinstance(x, nodes.NameExpr | nodes.MemberExpr) and x.name == "op" for x in operands):
        _report(context, operands)
    return context.default_return_type


class _Operators(Plugin):
    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        return _check_call if fullname.startswith("symverify.") else None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        if fullname in ("builtins.str.__eq__", "builtins.str.__ne__"):
            return _check_comparison
        return _check_call if fullname.startswith("symverify.") else None


def plugin(version: str) -> type[Plugin]:
    return _Operators
