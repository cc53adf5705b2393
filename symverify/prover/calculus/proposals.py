"""An antiderivative from SymPy, where the rules here find none. It is checked before it is used."""

from symverify.core.algebra import canonical
from symverify.core.budget import within
from symverify.prover.calculus.pieces import EXPLICIT
from symverify.prover.conditions import evident
from symverify.prover.provisos import NoMethod
from symverify.syntax.tree import Facts, Node, make

_SECONDS = 0.6


def antiderivative(body: Node, x: Node, facts: Facts) -> Node:
    import sympy

    from symverify.syntax.sympy_bridge import from_sympy, to_sympy

    kinds = {y: "positive" if y != x and evident(make("gt", y, 0), facts) else "real" for y in body.free | {x}}
    symbols = {y.name: sympy.Symbol(y.name, **{kind: True}) for y, kind in kinds.items()}

    def ask() -> Node:
        return from_sympy(sympy.integrate(to_sympy(body, symbols), symbols[x.name], meijerg=False, conds="none"))

    try:
        proposal = within(_SECONDS, ask)
    except Exception as error:  # SymPy fails in many ways, and each only means that there is no proposal.
        raise NoMethod from error
    if proposal is None or not proposal.ops <= EXPLICIT or not proposal.free <= set(kinds):
        raise NoMethod
    return _real_logs(canonical(proposal))


def _real_logs(node: Node) -> Node:
    node = node.map(_real_logs)
    return make("log", make("abs", *node.args)) if node.op == "log" else node
