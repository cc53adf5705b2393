"""What common packages define, as far as it bears on what a formula means."""

from functools import cache

from symverify.documents.definitions import DEFINERS
from symverify.documents.macros import Macro, Macros
from symverify.documents.tokens import Stream, Text

_DERIVATIVE = r"""{s o m g g}{\IfNoValueTF{#4}{\frac{D\IfValueT{#2}{^{#2}}}{D #3\IfValueT{#2}{^{#2}}}}{\IfNoValueTF{#5}
    {\frac{D\IfValueT{#2}{^{#2}} #3}{D #4\IfValueT{#2}{^{#2}}}}{\frac{D^2 #3}{D #4 D #5}}}}"""
_ORDINARY, _PARTIAL = _DERIVATIVE.replace("D", r"\mathrm{d}"), _DERIVATIVE.replace("D", r"\partial ")
_LEIBNIZ = r"{s o m m}{\frac{D\IfValueT{#2}{^{#2}} #3}{D #4\IfValueT{#2}{^{#2}}}}"
_TOTAL, _PARTS = _LEIBNIZ.replace("D", r"\mathrm{d}"), _LEIBNIZ.replace("D", r"\partial ")
_SHARED = {"abs envert absolutevalue": r"{s o m}{\left|#3\right|}", "norm enVert": r"{s o m}{\left\|#3\right\|}"}
# The names of each command, and then its arguments and its body as `\NewDocumentCommand` takes them.
_PACKAGES = {
    "physics": _SHARED
    | {
        "qty quantity": r"{g}{\IfValueT{#1}{\{#1\}}}",
        "pqty": r"{s m}{(#2)}",
        "bqty": r"{s m}{[#2]}",
        "vqty": r"{s m}{\left|#2\right|}",
        "Bqty": r"{s m}{\{#2\}}",
        "eval evaluated": r"{s m}{\left.#2\right|}",
        "order": r"{s m}{\mathcal{O}(#2)}",
        "vb vectorbold": r"{s m}{\mathbf{#2}}",
        "va vectorarrow": r"{s m}{\vec{\mathbf{#2}}}",
        "vu vectorunit": r"{s m}{\hat{\mathbf{#2}}}",
        "vdot dotproduct": r"{}{\cdot}",
        "cross crossproduct cp": r"{}{\times}",
        "grad gradient": r"{g}{\nabla\IfValueT{#1}{(#1)}}",
        "div divergence": r"{}{\operatorname{div}}",
        "divisionsymbol": r"{}{÷}",
        "dd differential": r"{o}{\,\mathrm{d}\IfValueT{#1}{^{#1}}}",
        "var variation": r"{}{\delta}",
        "dv derivative": _ORDINARY,
        "pdv pderivative partialderivative": _PARTIAL,
        "ev expval expectationvalue": r"{s m}{\langle #2\rangle}",
        "ip innerproduct braket": r"{s m g}{\langle #2, \IfValueTF{#3}{#3}{#2}\rangle}",
        "qq qqtext": r"{s m}{\quad\text{ #2 }\quad}",
        "qc qcomma": r"{}{,\quad}",
        "flatfrac": r"{m m}{\frac{#1}{#2}}",
        "mqty matrixquantity": r"{s g d() d[] d||}{\IfValueTF{#5}{\begin{vmatrix}#5\end{vmatrix}}"
        r"{\begin{bmatrix}\IfValueT{#2}{#2}\IfValueT{#3}{#3}\IfValueT{#4}{#4}\end{bmatrix}}}",
        "pmqty bmqty Pmqty": r"{m}{\begin{bmatrix}#1\end{bmatrix}}",
        "vmqty mdet": r"{m}{\begin{vmatrix}#1\end{vmatrix}}",
    }
    | {
        f"q{word}": rf"{{s}}{{\quad\text{{ {word} }}\quad}}"
        for word in ("if", "then", "else", "otherwise", "unless", "given", "since", "let", "for", "all", "and", "or")
    },
    "commath": _SHARED
    | {
        "dif": r"{}{\,\mathrm{d}}",
        "od tod dod": _TOTAL,
        "pd tpd dpd": _PARTS,
        "del": r"{o m}{(#2)}",
        "sbr intcc": r"{o m}{[#2]}",
        "cbr set": r"{o m}{\{#2\}}",
        "eval": r"{o m}{\left.#2\right|}",
    },
    "derivative": {"odv": _TOTAL, "odif": r"{m}{\,\mathrm{d}#1}"},
    "esdiff": {"diff": _TOTAL},
    "braket": {"set Set": r"{m}{\{#1\}}"},
    "subfiles": {"subfix": r"{m}{#1}"},
    "siunitx": {"SI qty": r"{o m m}{\num{#2}\text{ unit }}", "percent": r"{}{\%}"},
}


def load(package: str, macros: Macros) -> None:
    for name, macro in _definitions(package) if package in _PACKAGES else ():
        if package != "siunitx" or name not in macros.table:  # It leaves `\qty` to physics.
            macros.define(name, macro)


@cache
def _definitions(package: str) -> list[tuple[str, Macro]]:
    found = []
    for names, definition in _PACKAGES[package].items():
        ((_, macro),) = DEFINERS[r"\NewDocumentCommand"](Stream(Text(rf"\x{definition}")), Macros())
        found += [(f"\\{name}", macro) for name in names.split()]
    return found
