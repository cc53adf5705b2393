"""Infima, minimizers and separation in one variable, from the pieces on which a function is monotone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from symverify.core import extremum_rules as rules
from symverify.core.proof import Proof
from symverify.core.rules import Cases, Rule
from symverify.kernel.consequences import BRIEF, Hypotheses
from symverify.kernel.inferences import CHECKS as LOGIC
from symverify.kernel.interval_signs import inside, stays_positive
from symverify.kernel.leading_terms import Approach
from symverify.kernel.obligations import Check, Replay
from symverify.kernel.regularity import derivative, smoothness
from symverify.kernel.semantics import Unreadable, branches, conditions, infinite, negation, normal, put
from symverify.syntax.tree import FALSE, INFINITY, INTEGERS, TRUE, ZERO, Facts, Node, all_of, any_of, conjuncts, make

_SIGNS = {1: "gt", -1: "lt", 0: "eq"}


class _Piece(NamedTuple):
    formula: Node
    low: Node
    high: Node
    trend: int

    @property
    def foot(self) -> tuple[Node, int]:
        """The end at which the formula is least, and the side of it on which the piece lies."""
        return (self.high, -1) if self.trend < 0 else (self.low, 1)


def _piece_of(replay: Replay, step: Proof, rule: rules.MonotonePiece) -> _Piece:
    x, links = rule.variable, conjuncts(step.statement)
    replay.expect(rule.trend in _SIGNS and len(links) == 2 and links[0].op == "eq" and x.op == "sym")
    written, deriv = links[0].args
    replay.expect(
        written.op == "derivative" and written.variable == x and links[1] == make(_SIGNS[rule.trend], deriv, 0)
    )
    replay.expect(infinite(rule.low) <= 0 <= infinite(rule.high) and x not in rule.low.free | rule.high.free)
    replay.expect(step.given == inside(x, rule.low, rule.high))
    return _Piece(written.args[0], rule.low, rule.high, rule.trend)


def _is_identity(left: Node, right: Node, base: Hypotheses) -> bool:
    """Whether they are equal wherever both are defined. One normal form then serves every piece."""
    return left == right or base.normal_form(left - right) == ZERO


def _monotone_piece(replay: Replay, step: Proof, rule: rules.MonotonePiece, known: Hypotheses) -> None:
    formula, (equation, sign) = _piece_of(replay, step, rule).formula, conjuncts(step.statement)
    x, deriv = rule.variable, equation.args[1]
    base = known.without(x)
    # What holds for all x is shown once, for every piece.
    replay.require(known, *(c for c in (*smoothness(formula, x), *conditions(deriv)) if not base.is_plain(c)))
    if not _is_identity(derivative(formula, x), deriv, base):
        replay.require(known, make("eq", derivative(formula, x), deriv))
    if not rule.trend or not stays_positive(deriv if rule.trend > 0 else -deriv, x, rule.low, rule.high, base):
        replay.require(known, sign)


class _Profile:
    """The function f of x on a domain. Each piece's formula, less `offset`, is f there.

    A real number is an end of a piece, lies in one, or lies in a gap between one and the next. That needs no order.
    """

    def __init__(self, replay: Replay, f: Node, x: Node, domain: Node, known: Hypotheses) -> None:
        if x.op != "sym" or "index" in f.ops | domain.ops:
            raise Unreadable
        self.replay, self.f, self.x, self.domain, self.base = replay, f, x, normal(domain), known.without(x)
        self.pieces: list[_Piece] = []
        self.bounds: list[Proof] = []

    def take(self, premises: Sequence[Proof], offset: Node = ZERO) -> _Profile:
        for premise in premises:
            if isinstance(rule := premise.rule, rules.MonotonePiece) and rule.variable == self.x:
                piece = _piece_of(self.replay, premise, rule)
                self.replay.lemma(premise, self.base)
                self.pieces.append(piece if offset == ZERO else piece._replace(formula=piece.formula - offset))
            else:
                self.replay.lemma(premise, self.base)
                self.bounds.append(premise)
        return self

    def shows(self, known: Hypotheses, formula: Node) -> None:
        """For what the rule needs although the statement could be true without it."""
        if not self.replay.shows(known, formula):
            raise Unreadable

    @property
    def ends(self) -> list[Node]:
        return [end for end in dict.fromkeys(e for p in self.pieces for e in (p.low, p.high)) if not infinite(end)]

    def at(self, node: Node, point: Node) -> Node:
        return put(node, {self.x: point})

    def off_the_pieces(self, wanted: Node) -> None:
        """Check a formula at each point of the domain that is in no piece with a trend."""
        for end in self.ends:
            self.shows(self.base, all_of(conditions(end)))
            self._where(self.base, self.at(self.domain, end), self.at(wanted, end))
        flanks = [(-INFINITY, -INFINITY), *[(piece.low, piece.high) for piece in self.pieces], (INFINITY, INFINITY)]
        gaps = [(left[1], right[0]) for left, right in pairwise(flanks)]
        for low, high in (*gaps, *[(piece.low, piece.high) for piece in self.pieces if not piece.trend]):
            if low != high and infinite(low) <= 0 <= infinite(high):
                self._where(self.base.assuming(*inside(self.x, low, high)), self.domain, wanted, *self.bounds)

    def _where(self, known: Hypotheses, domain: Node, wanted: Node, *bounds: Proof) -> None:
        if wanted == TRUE:
            return
        if not known.is_plain(domain):
            if known.is_plain(negation(domain)):
                return
            known = known.assuming(domain)
            if known.is_plain(wanted) or known.solves(FALSE, BRIEF):
                return
        usable = [bound.statement for bound in bounds if known.holds(all_of(bound.given))]
        self.shows(known.assuming(*usable), wanted)

    def feet(self) -> Iterator[tuple[_Piece, Approach]]:
        """Each piece with a trend, and the way to its foot. On the piece, f is above its limit there."""
        for piece in self.pieces:
            if piece.trend:
                interval = inside(self.x, piece.low, piece.high)
                is_f = all_of(conditions(self.f)) if _is_identity(self.f, piece.formula, self.base) else None
                self._where(self.base.assuming(*interval), self.domain, is_f or make("eq", self.f, piece.formula))
                yield piece, Approach(self.x, *piece.foot, self.base, interval)

    def is_at_least(self, value: Node, exempt: Node | None = None) -> None:
        """Check that f is defined and at least the value, and above it where `exempt` is given and fails."""
        self.replay.expect(self.x not in value.free)
        if infinite(value) < 0:
            self.shows(self.base.assuming(self.domain), all_of(conditions(self.f)))
            return
        above = make("ge", self.f, value) if exempt is None else any_of([exempt, make("gt", self.f, value)])
        self.off_the_pieces(above)
        for piece, approach in self.feet():
            end, side = piece.foot
            if make("in", self.x, INTEGERS) in conjuncts(self.domain) and not infinite(end):
                first = side * (make("floor", side * end) + 1)
                interval = self.at(all_of(inside(self.x, piece.low, piece.high)), first)
                there = make("ge" if exempt is None else "gt", piece.formula, value)
                tied = FALSE if exempt is None else all_of([exempt, make("ge", piece.formula, value)])
                self._where(self.base, normal(interval), self.at(any_of([there, tied]), first))
            else:
                self.shows(self.base, make("ge", approach.limit(piece.formula), value))

    def takes(self, value: Node, point: Node) -> Node:
        return self.at(all_of([self.domain, make("eq", self.f, value)]), point)

    def comes_to(self, value: Node, points: Sequence[Node], ends: Sequence[tuple[Node, int]] = ()) -> None:
        """Check that f takes the value, or tends to it, at one of these or at an end of a piece."""
        options = [self.takes(value, point) for point in (*points, *self.ends) if not infinite(value)]
        if any(map(self.base.is_plain, options)):
            return
        ways = [(piece.formula, *piece.foot, inside(self.x, piece.low, piece.high)) for piece in self.pieces]
        for formula, end, side, interval in (*ways, *[(self.f, end, side, ()) for end, side in ends]):
            with suppress(Unreadable):
                limit = self._limit_within(formula, end, side, interval)
                if infinite(limit) and infinite(limit) == infinite(value):
                    return
                options += [] if infinite(limit) or infinite(value) else [make("eq", limit, value)]
        self.shows(self.base, any_of(options))

    def _limit_within(self, formula: Node, end: Node, side: int, interval: Facts) -> Node:
        """The limit of f along points of the domain."""
        domain = conjuncts(self.domain)
        if infinite(end):  # The integers reach infinity too.
            domain = tuple(part for part in domain if part != make("in", self.x, INTEGERS))
        if not Approach(self.x, end, side, self.base).eventually(all_of([*interval, *domain, *conditions(formula)])):
            raise Unreadable
        if formula != self.f:
            self.shows(self.base.assuming(*interval, self.domain), make("eq", self.f, formula))
        return Approach(self.x, end, side, self.base, interval).limit(formula)


def _of_extremum(replay: Replay, step: Proof, op: str, known: Hypotheses) -> tuple[_Profile, Node]:
    """The profile under the operator on the left of an equation, and the right side."""
    if step.statement.op != "eq" or step.statement.args[0].op != op:
        raise Unreadable
    f, x, domain = step.statement.args[0].args
    return _Profile(replay, f, x, domain, known).take(step.premises), step.statement.args[1]


def _infimum(replay: Replay, step: Proof, rule: rules.Infimum, known: Hypotheses) -> None:
    profile, value = _of_extremum(replay, step, "inf", known)
    profile.is_at_least(value)
    if infinite(value) > 0:
        return
    points = [point for _, point in rule.witness if not rule.indices]
    ends = [
        (Approach(n, INFINITY, -1, profile.base).limit(sequence), side)
        for _, sequence in rule.witness
        for n in rule.indices[:1]
        for side in (1, -1)
    ]
    profile.comes_to(value, points, [(end, side) for end, side in ends if infinite(end) != side])


def _minimizers(replay: Replay, step: Proof, rule: rules.Minimizers, known: Hypotheses) -> None:
    profile, members = _of_extremum(replay, step, "argmin", known)
    x, value, base = profile.x, rule.value, profile.base
    replay.expect(x not in members.free)
    is_member = normal(make("in", x, members))
    profile.is_at_least(value, is_member)
    for part in members.args if members.op == "union" else (members,):
        if part.op == "set":
            profile.shows(base, all_of(profile.takes(value, point) for point in part.args))
        else:
            profile.shows(base.assuming(make("in", x, part)), profile.takes(value, x))
    if infinite(value) <= 0 and not (members.op == "set" and members.args):
        profile.comes_to(value, ())


def _under_hypotheses(replay: Replay, f: Node, variables: Facts, known: Hypotheses) -> _Profile:
    """On the values that the hypotheses allow."""
    if len(variables) != 1:
        raise Unreadable
    return _Profile(replay, f, variables[0], all_of(c for c in known.facts if variables[0] in c.free), known)


def _lower_bound(replay: Replay, step: Proof, rule: rules.LowerBound, known: Hypotheses) -> _Profile:
    replay.expect(step.statement.op == "ge")
    f, value = step.statement.args
    if not value.free.isdisjoint(rule.variables):
        f, value = f - value, ZERO
    profile = _under_hypotheses(replay, f, rule.variables, known).take(step.premises)
    profile.is_at_least(value)
    return profile


def _bound(replay: Replay, step: Proof, rule: rules.LowerBound, known: Hypotheses) -> None:
    _lower_bound(replay, step, rule, known)


def _minimum(replay: Replay, step: Proof, rule: rules.Minimum, known: Hypotheses) -> None:
    profile, target = _lower_bound(replay, step, rule, known), rule.target
    value, x = step.statement.args[1], profile.x
    if target.op in ("interval", "union"):
        profile.shows(profile.base.assuming(make("in", x, target)), profile.takes(value, x))
    else:
        points = target.args if target.op == "set" else (target,)
        profile.shows(profile.base, all_of(profile.takes(value, point) for point in points))


def _excess(replay: Replay, step: Proof, _: rules.Excess, known: Hypotheses) -> None:
    for premise in step.premises:
        replay.lemma(premise, known)
    replay.require(known, step.statement)


def _separation(replay: Replay, step: Proof, _: rules.Separation, known: Hypotheses) -> None:
    """The statement is that for all eps > 0, the infimum of f at distances of eps or more is positive."""
    claim = step.statement
    if claim.op != "forall" or len(step.premises) != 1 or not isinstance(step.premises[0].rule, rules.Minimum):
        raise Unreadable
    (positive, eps, condition), (minimum,) = claim.args, step.premises
    gap = positive.args[0] if positive.args else positive
    if gap.op != "inf" or positive != make("gt", gap, 0) or condition != make("gt", eps, 0):
        raise Unreadable
    f, x, region = gap.args
    *domain, far = conjuncts(region)
    if far.op != "ge" or far.args[1] != eps or any(eps in part.free for part in (f, far.args[0], *domain)):
        raise Unreadable
    replay.lemma(minimum, known.without(x))
    profile = _Profile(replay, f, x, all_of(domain), known).take(minimum.premises, minimum.statement.args[1])
    distance = far.args[0]
    # In a gap or on a plateau a positive f could come near to 0, so there it has to be a constant.
    levels = [piece.formula for piece in profile.pieces if x not in piece.formula.free]
    heights = [*levels, *[profile.at(f, end) for end in profile.ends]]
    steady = [all_of([make("eq", f, height), make("gt", height, 0)]) for height in heights]
    profile.off_the_pieces(any_of([make("le", distance, 0), *steady]))
    for piece, approach in profile.feet():
        limit = approach.limit(piece.formula)
        if not profile.base.holds(make("gt", limit, 0)):
            interval = inside(x, piece.low, piece.high)
            profile.shows(profile.base.assuming(*interval), all_of(conditions(distance)))
            profile.shows(profile.base, all_of([make("ge", limit, 0), make("le", approach.limit(distance), 0)]))


def _same_value(replay: Replay, general: Node, special: Node, known: Hypotheses) -> None:
    """Of numbers, infinities and sets, of which the first may be piecewise."""
    if general == special:
        return
    if general.op == "piecewise":
        # Its conditions are read alone, since its values need not be numbers.
        taken = [value for value, case in branches(general) if replay.shows(known, case)]
        if not taken:
            raise Unreadable
        _same_value(replay, taken[0], special, known)
    elif general.op in ("set", "interval", "union"):
        if (general.op, general.name, len(general.args)) != (special.op, special.name, len(special.args)):
            raise Unreadable
        for pair in zip(general.args, special.args, strict=True):
            _same_value(replay, *pair, known)
    elif not infinite(general) or infinite(general) != infinite(special):
        replay.require(known, make("eq", general, special))


def _cases_of_constants(replay: Replay, step: Proof, rule: rules.CasesOfConstants, known: Hypotheses) -> None:
    claim = step.statement
    if claim.ops.isdisjoint(("inf", "argmin")):
        LOGIC[Cases](replay, step, rule, known)
        return
    replay.require(known, any_of(all_of(premise.given) for premise in step.premises))
    for premise in step.premises:
        there = replay.replay(premise, known.assuming(*premise.given))
        if premise.statement != claim:
            if (claim.op, premise.statement.op) != ("eq", "eq") or claim.args[0] != premise.statement.args[0]:
                raise Unreadable
            _same_value(replay, claim.args[1], premise.statement.args[1], there)


CHECKS: dict[type[Rule], Check] = {
    rules.MonotonePiece: _monotone_piece,
    rules.Infimum: _infimum,
    rules.Minimizers: _minimizers,
    rules.LowerBound: _bound,
    rules.Minimum: _minimum,
    rules.Excess: _excess,
    rules.Separation: _separation,
    rules.CasesOfConstants: _cases_of_constants,
}
