"""LaTeX that the formula parser reads back. It needs amsmath and amssymb, and mathrsfs for script letters."""

import re
from collections.abc import Sequence
from typing import ClassVar

from symverify.syntax.letters import FUNCTION_LETTERS, LETTERS
from symverify.syntax.printing.base import Level, Printer, Text, digits
from symverify.syntax.printing.symbol_names import latex_name, plain_name
from symverify.syntax.printing.written_shapes import as_written
from symverify.syntax.tree import BINDERS, TRUE, Node

_TALL = re.compile(r"\\(?:frac|dfrac|binom|sum|prod|int|begin)(?![a-z])")
_OPERATOR = re.compile(r"-|\\(?:min|max|log|ln|sin|cos|tan|exp|operatorname)")
_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {
    sign: "\\" + sign for sign in "{}$&#%_"
}
_DELIMITERS = {"{": r"\{", "}": r"\}", "<": r"\langle ", ">": r"\rangle ", "‖": r"\|"}
_DELIMITERS |= {"⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_FENCES = {"abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉", "inner": "<>"}
_PREFIXES = {op: f"\\{op}" for op in ("log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")}
_PREFIXES |= {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan"}
_NAMES = _PREFIXES | {
    **{op: f"\\{op}" for op in ("exp", "min", "max", "det", "zeta", "inf", "sup", "sum")},
    "gamma": r"\Gamma",
    "beta": r"\mathrm{B}",
    "loggamma": r"\log\Gamma",
    "E": r"\mathbb{E}",
    "P": r"\mathbb{P}",
    "trace": r"\operatorname{tr}",
    "sign": r"\operatorname{sgn}",
    "erfinv": r"\operatorname{erf}^{-1}",
    "asinh": r"\operatorname{arsinh}",
    "acosh": r"\operatorname{arcosh}",
    "atanh": r"\operatorname{artanh}",
    "product": r"\prod",
    "integral": r"\int",
    "digamma": r"\operatorname{\psi}",
    "lowergamma": r"\operatorname{\gamma}",
    "uppergamma": r"\operatorname{\Gamma}",
    "LambertW": r"\operatorname{W}",
    "argmin": r"\operatorname*{arg\,min}",
    "argmax": r"\operatorname*{arg\,max}",
}
_OPEN = BINDERS - {"at", "zero", "setof"} | {"piecewise", "derivative", "gradient"}
_LAWS = {"Normal": r"\mathcal{N}", "ChiSquared": r"\chi^2", "StudentT": "t", "Exponential": r"\mathrm{Exp}"}


def escape(text: str) -> str:
    """Text that stays text in LaTeX."""
    return re.sub(r"[\\^~<>|{}$&#%_]", lambda sign: _ESCAPES[sign[0]], text)


def unescape(text: str) -> str:
    signs = {escaped: sign for sign, escaped in _ESCAPES.items()}
    return re.sub("|".join(map(re.escape, signs)), lambda escaped: signs[escaped[0]], text)


def _script(text: str) -> str:
    return text if len(text) == 1 else "{" + text + "}"


def _looks_called(name: Node, bracketed: Node) -> bool:
    """Whether a factor needs a thin space after it, so as not to pass for a function."""
    if name.op in ("pow", "index", "prime", "transpose", "mul"):
        return name.op != "pow" and name.op != "transpose" and _looks_called(name.args[-(name.op == "mul")], bracketed)
    inner = bracketed.args[0] if bracketed.op == "pow" else bracketed
    stem = plain_name(name.name).partition("_")[0]
    usual = stem in FUNCTION_LETTERS or stem in ("E", "P", "O", "o", "Gamma") or (stem[1:] and stem not in LETTERS)
    return name.op in ("sym", "const") and (inner.op != "add" or bool(usual))


class Latex(Printer):
    SIGNS: ClassVar = {
        **{
            op: f"\\{op}" for op in ("ne", "le", "ge", "approx", "propto", "sim", "to", "in", "notin", "implies", "iff")
        },
        "eq": "=",
        "lt": "<",
        "gt": ">",
        "define": ":=",
        "sim iid": r"\overset{\text{iid}}{\sim}",
        "to p": r"\xrightarrow{p}",
        "to d": r"\xrightarrow{d}",
        "to a.s.": r"\xrightarrow{\text{a.s.}}",
        "subset": r"\subseteq",
        "indep": r"\perp",
        "and": r"\text{ and }",
        "or": r"\text{ or }",
        "union": r"\cup",
        "intersection": r"\cap",
        "setminus": r"\setminus",
        "cartesian": r"\times",
        "empty": r"\emptyset",
        "given": r"\mid",
        "dots": r"\dots",
        ",": r",\ ",
        "pi": r"\pi",
        "oo": r"\infty",
        "forall": r"\quad \text{for all }",
        "exists": r"\quad \text{for some }",
        "true": r"\text{true}",
        "false": r"\text{false}",
        "Reals": r"\mathbb{R}",
        "Integers": r"\mathbb{Z}",
        "Naturals": r"\mathbb{N}",
        "Rationals": r"\mathbb{Q}",
    }

    def __init__(self, small: bool = False) -> None:
        """In a `small` place, such as an exponent, a short quotient takes a slash."""
        self.small = small

    def bracket(self, text: str, pair: str = "()") -> str:
        left, right = (_DELIMITERS.get(end, end) for end in pair)
        nested = pair in ("||", "‖‖") and ("|" in text or _OPERATOR.match(text))
        return (rf"\left{left}{text}\right{right}" if nested or _TALL.search(text) else left + text + right).rstrip()

    def words(self, phrase: str) -> str:
        return rf"\text{{{escape(phrase)}}}"

    def applied(self, node: Node) -> Text:
        if node.op == "abs" and node.args[0].op == "abs":
            return Text(self.bracket(self.bracket(self(node.args[0])), "||"))  # Two bars in a row would be a norm.
        if node.op in _FENCES:
            return Text(self.bracket(self.listed(node.args), _FENCES[node.op]))
        if node.op in _PREFIXES and (not node.args[0].args or as_written(node.args[0]).op in ("div", "abs", "index")):
            argument = self.text(node.args[0])
            if argument.level >= Level.POWER:
                return Text(f"{self.name(node)} {argument.text}", Level.OPEN)
        return self.called(node)

    def name(self, node: Node) -> str:
        if node.op == "log" and len(node.args) == 2:
            return r"\log_" + _script(SMALL(node.args[1]))
        return r"\ln" if node.style == "ln" else _NAMES.get(node.op, rf"\operatorname{{{node.op}}}")

    def called(self, node: Node) -> Text:
        arguments = node.args[:1] if node.op == "log" else node.args
        pair = node.style if node.style in ("()", "[]", "{}") else "[]" if node.op == "E" else "()"
        inside = self.conditions(arguments[0]) if node.op == "P" else self.listed(arguments)
        level = Level.POWER if node.op in _PREFIXES or node.op in ("E", "exp") else Level.ATOM
        return Text(self.name(node) + self.bracket(inside, pair), level)

    def _num(self, node: Node) -> str:
        return node.style.replace("%", r"\%") or digits(node.value.numerator)

    def _sym(self, node: Node) -> Text:
        name = latex_name(node.name)
        return Text(name, Level.POWER if "^" in name else Level.ATOM)

    def _add(self, node: Node) -> Text:
        if node.style != "bracket":
            return super()._add(node)
        (body, _, high), low = node.args[0].args, node.args[1].args[0].args[2]
        return Text(rf"\left[{self(body)}\right]_{{{SMALL(low)}}}^{{{SMALL(high)}}}", Level.POWER)

    def _mul(self, node: Node) -> Text:
        parts = self.factors(node)
        return Text("".join(parts), min(Level.PRODUCT, max(Level.OPEN, self.last_level(node))))

    def last_level(self, node: Node) -> Level:
        last = as_written(node.args[-1])
        if last.op == "mul":
            return self.last_level(last)
        swallows = last.op in _OPEN or last.op in _PREFIXES or (last.op == "div" and self.small)
        return Level.OPEN if swallows else Level.ATOM

    def factors(self, node: Node) -> list[str]:
        """Each factor with what parts it from the one before."""
        parts: list[str] = []
        for position, factor in enumerate(node.args):
            last = position == len(node.args) - 1
            shaped = as_written(factor)
            if shaped.op in _PREFIXES and not last:
                text = self.called(shaped).text
            else:
                text = self(factor, Level.OPEN if last and shaped.op != "div" else Level.PRODUCT)
            parts.append(self.joint(node, position, text) + text if parts else text)
        return parts

    def joint(self, node: Node, position: int, text: str) -> str:
        previous = as_written(node.args[position - 1])
        if node.style in ("cdot", "times"):
            return f" \\{node.style} "
        numeric = re.match(r"[0-9.]|\\[td]?frac\{[0-9]", text) is not None
        if text[0] in "0123456789." or (numeric and (previous.op == "num" or previous.free == frozenset())):
            return r" \cdot "
        if re.match(r"(\\left)?[(\[]", text):
            return r"\," if _looks_called(previous, as_written(node.args[position])) else ""
        return "" if previous.op == "num" else " "

    def _div(self, node: Node) -> Text:
        top, bottom = node.args
        if node.style == "%":
            return Text(self(top, Level.ATOM) + r"\%", Level.POWER)
        short = not ({"add", "div"} & top.ops) and sum(1 for _ in node.walk()) < 12
        if node.style == "slash" or (self.small and short and node.style in ("", "tfrac")):
            return Text(f"{self(top, Level.PRODUCT)}/{self(bottom, Level.POWER)}", Level.OPEN)
        return Text(rf"\{'tfrac' if node.style == 'tfrac' else 'frac'}{{{self(top)}}}{{{self(bottom)}}}", Level.POWER)

    def _pow(self, node: Node) -> Text:
        base, exponent = node.args
        power = _script(SMALL(exponent))
        if base.op in _PREFIXES and base.op != "log" and exponent.op == "num" and exponent.value.denominator == 1:
            return Text(f"{self.name(base)}^{power}{self.bracket(self(base.args[0]))}", Level.POWER)
        return Text(f"{self(base, Level.ATOM)}^{power}", Level.POWER)

    def _exp(self, node: Node) -> Text | None:
        exponent = SMALL(node.args[0])
        if exponent == "1" and not node.style:
            return Text("e")
        typed = node.style == "exp" or len(exponent) > 60 or _TALL.search(exponent)
        return None if typed else Text(f"e^{_script(exponent)}", Level.POWER)

    def _sqrt(self, node: Node) -> Text:
        return Text(rf"\sqrt{{{self(node.args[0])}}}", Level.POWER)

    def _root(self, node: Node) -> Text:
        return Text(rf"\sqrt[{SMALL(node.args[1])}]{{{self(node.args[0])}}}", Level.POWER)

    def _binomial(self, node: Node) -> str:
        return rf"\binom{{{self(node.args[0])}}}{{{self(node.args[1])}}}"

    def _mod(self, node: Node) -> Text:
        return Text(rf"{self(node.args[0], Level.PRODUCT)} \bmod {self(node.args[1], Level.POWER)}", Level.SUM)

    def _polygamma(self, node: Node) -> str:
        return rf"\operatorname{{\psi}}^{{({self(node.args[0])})}}" + self.bracket(self(node.args[1]))

    def _betainc(self, node: Node) -> str:
        return rf"\operatorname{{B}}_{{{SMALL(node.args[2])}}}" + self.bracket(self.listed(node.args[:2]))

    def _harmonic(self, node: Node) -> str:
        return r"\mathrm{H}_" + _script(SMALL(node.args[0]))

    def _max(self, node: Node) -> Text | None:
        return Text(self.bracket(self(node.args[0])) + "_+", Level.POWER) if node.style == "+" else None

    def _indicator(self, node: Node) -> str:
        return r"\mathbf{1}" + self.bracket(self.conditions(node.args[0]), "{}")

    def _not(self, node: Node) -> Text:
        return Text(rf"\neg {self(node.args[0], Level.ATOM)}", Level.RELATION)

    def _index(self, node: Node) -> Text:
        base = self(node.args[0], Level.POWER)
        below = ",".join(map(SMALL, node.args[1:]))
        mark = "^" if node.name else "_"
        below = f"({below})" if node.name == "super" else f"[{below}]" if node.name else below
        text = (f"{{{base}}}" if mark in re.sub(r"\{[^{}]*\}", "", base) else base) + mark + _script(below)
        return Text(text, Level.POWER if node.name or "^" in base else Level.ATOM)

    def _call(self, node: Node) -> str:
        head, *arguments = node.args
        separators = node.style[2:] if len(node.style) == len(arguments) + 1 else "," * len(arguments)
        inside = self(arguments[0]) if arguments else ""
        marks = [mark.replace("‖", r" \,\|\,") for mark in separators]
        inside += "".join(f"{mark} {self(arg)}" for mark, arg in zip(marks, arguments[1:], strict=False))
        return self(head, Level.POWER) + self.bracket(inside, node.style[:2] or "()")

    def _law(self, node: Node) -> str:
        name = _LAWS.get(node.name, rf"\mathrm{{{node.name}}}")
        return name + self.bracket(self.listed(node.args)) if node.args else name

    def _order(self, node: Node) -> str:
        return node.name + self.bracket(self(node.args[0]))

    def _transpose(self, node: Node) -> Text:
        return Text(self(node.args[0], Level.ATOM) + ("^T" if node.style == "T" else r"^\top"), Level.POWER)

    def _norm(self, node: Node) -> str:
        return self.bracket(self(node.args[0]), "‖‖") + "".join("_" + _script(SMALL(p)) for p in node.args[1:])

    def table(self, environment: str, rows: Sequence[str]) -> str:
        return rf"\begin{{{environment}}} " + r" \\ ".join(rows) + rf" \end{{{environment}}}"

    def _matrix(self, node: Node) -> str:
        return self.table("pmatrix", [" & ".join(map(self, row.args)) for row in node.args])

    def _piecewise(self, node: Node) -> Text:
        rows = [
            f"{self(value)} & " + (r"\text{otherwise}" if condition == TRUE else rf"\text{{if }} {self(condition)}")
            for value, condition in zip(node.args[::2], node.args[1::2], strict=True)
        ]
        return Text(self.table("cases", rows), Level.OPEN)

    def over(self, head: str, body: Node) -> Text:
        return Text(f"{head} {self(body, Level.OPEN)}", Level.OPEN)

    def _sum(self, node: Node) -> Text:
        body, k, low, high = node.args
        return self.over(rf"{_NAMES[node.op]}_{{{self(k)}={SMALL(low)}}}^{{{SMALL(high)}}}", body)

    _product = _sum

    def _inf(self, node: Node) -> Text:
        region = SMALL.region(node)
        if len(region) > 45 and self.SIGNS[","] in region:
            region = r"\substack{" + region.replace(self.SIGNS[","], r" \\ ") + "}"
        text = self.over(f"{_NAMES[node.op.removesuffix('_over')]}_{{{region}}}", node.args[0])
        return text._replace(level=Level.SETS) if node.op.startswith("arg") else text

    _sup = _min_over = _max_over = _argmin = _argmax = _sum_over = _product_over = _inf

    def _integral(self, node: Node) -> Text:
        body, x, *limits = node.args
        region = "" if limits == [TRUE] else f"_{{{SMALL.conditions(limits[0])}}}"
        region += "".join(f"^{{{SMALL(high)}}}" for high in limits[1:])
        return Text(rf"\int{region} {self(body, Level.SIGNED)} \, d{self(x)}", Level.OPEN)

    _integral_over = _integral

    def _limit(self, node: Node) -> Text:
        body, x, point = node.args
        side = f"{SMALL(point, Level.ATOM)}^{node.name}" if node.name else SMALL(point)
        return self.over(rf"\lim_{{{self(x)} \to {side}}}", body)

    def _at(self, node: Node) -> Text:
        body, x, value = node.args
        return Text(rf"\left. {self(body, Level.OPEN)} \right|_{{{self(x)} = {SMALL(value)}}}", Level.SUM)

    def _zero(self, node: Node) -> str:
        body, x, low, high = map(self, node.args)
        return rf"\operatorname{{root}}_{{[{low}, {high}]}}" + self.bracket(rf"{x} \mapsto {body}")

    def _derivative(self, node: Node) -> Text:
        body, x = node.args
        order = 1
        while body.op == "derivative" and body.variable == x:
            body, order = body.body, order + 1
        d, power = r"\partial " if node.style == "partial" else "d", f"^{_script(str(order))}" * (order > 1)
        head = rf"\frac{{{d.rstrip()}{power}}}{{{d}{self(x, Level.POWER)}{power}}}"
        return Text(f"{head} {self(body, Level.OPEN if body.op in _PREFIXES else Level.POWER)}", Level.OPEN)

    def _gradient(self, node: Node) -> Text:
        below = "".join(f"_{{{self(x)}}}" for x in node.args[1:])
        return Text(rf"\nabla{below} {self(node.args[0], Level.POWER)}", Level.OPEN)

    def _opaque(self, node: Node) -> Text:
        if node.args and "#" not in node.name:
            return Text(latex_name(node.name) + self.bracket(self.listed(node.args)))
        return self.filled(node)


_OPEN = frozenset(
    [
        "piecewise",
        "sum",
        "product",
        "integral",
        "integral_over",
        "sum_over",
        "product_over",
        "inf",
        "sup",
        "min_over",
        "max_over",
        "limit",
        "derivative",
        "gradient",
    ]
)
SMALL = Latex(small=True)
