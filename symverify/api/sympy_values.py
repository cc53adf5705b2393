"""SymPy forms for the values in an answer that SymPy has no name for."""

from typing import Any

import numpy as np
import sympy as sp

from symverify.numeric.evaluate import enclosure
from symverify.syntax.sympy_bridge import from_sympy


class Root(sp.Function):  # type: ignore[misc]
    """`Root(Lambda(x, f), low, high)` is the only x between the ends at which f is 0. There f rises.

    It can be evaluated once its constants have values, and differentiated in them, lambdified and typeset.
    """

    nargs = 3
    is_real = True

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _eval_evalf(self, bits: int) -> Any:
        if self.free_symbols:
            return None
        try:
            low, high = enclosure(
                from_sympy(self.xreplace({x: sp.Rational(x) for x in self.atoms(sp.Float)})), bits // 3
            )
        except ArithmeticError:
            return None
        return sp.Float(sp.Rational(*((low + high) / 2).as_integer_ratio()), precision=bits)

    def _eval_derivative(self, symbol: Any) -> Any:
        (x,), f = self.args[0].args
        return (-f.diff(symbol) / f.diff(x)).subs(x, self)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        x, f, low, high = map(printer._print, (*self.args[0].variables, self.args[0].expr, *self.args[1:]))
        text = rf"\operatorname{{root}}_{{[{low}, {high}]}}\left({x} \mapsto {f}\right)"
        return text if exp is None else rf"{text}^{{{exp}}}"

    def _lambdacode(self, printer: Any) -> str:
        x, f, low, high = map(printer._print, (*self.args[0].variables, self.args[0].expr, *self.args[1:]))
        return f"Root(lambda {x}: {f}, {low}, {high})"

    _pythoncode = _numpycode = _scipycode = _mpmathcode = _lambdacode

    @staticmethod
    def _imp_(function: Any, low: Any, high: Any) -> Any:
        """What `lambdify` calls: bisection in floats, by orders of magnitude at first."""
        low, high = (np.arcsinh(np.clip(np.asarray(end, dtype=float), -1e300, 1e300)) for end in (low, high))
        with np.errstate(all="ignore"):
            for _ in range(120):
                # It starts near 0, where the function does not overflow.
                nearest = np.clip(0, low, high)
                middle = nearest + np.clip((low + high) / 2 - nearest, -0.5 - abs(nearest) / 2, 0.5 + abs(nearest) / 2)
                is_above = function(np.sinh(middle)) > 0
                low, high = np.where(is_above, low, middle), np.where(is_above, middle, high)
        return np.sinh((low + high) / 2)[()]


class LeastEigenvalue(sp.Function):  # type: ignore[misc]
    """Of a symmetric matrix. It becomes a number when the entries do."""

    is_real = is_commutative = True

    @classmethod
    def eval(cls, matrix: Any) -> Any:
        if matrix.free_symbols:
            return None
        entries = sp.Matrix(matrix.doit())
        return sp.real_roots(entries.applyfunc(lambda entry: sp.nsimplify(entry, rational=True)).charpoly())[0]

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\lambda_{{\min}}\left({printer._print(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")
