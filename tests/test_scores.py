"""The cases in cases/, scored. No verdict may be wrong, and the share that is right may not fall below a floor."""

import json
from functools import cache
from pathlib import Path
from random import Random

import pytest
import sympy as sp
from notes.judging import FLAGGED, VERIFIED, steps

import symverify as sv

CASES = Path(__file__).with_name("cases")
# Each kind of symbol as a hypothesis, and as SymPy's assumptions.
KINDS = {
    "real": ("{} in Reals", {"real": True}),
    "positive": ("{} > 0", {"positive": True}),
    "nonnegative": ("{} >= 0", {"nonnegative": True}),
    "integer": ("{} in Integers", {"integer": True}),
    "posint": ("{} in Naturals", {"integer": True, "positive": True}),
}
steps_of = cache(steps)
EPSILON = sp.Symbol("eps", positive=True)


def load(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


def each_case(*names):
    return pytest.mark.parametrize("case", [case for name in names for case in load(name)], ids=lambda case: case["id"])


@each_case("claims.jsonl", "traps.jsonl")
def test_claims_and_traps(case):
    declared = [KINDS[kind][0].format(name) for name, kind in case["symbols"].items()]
    result = sv.check(case["claim"], declared + case["assume"], timeout=60)
    assert result.status == ("proved" if case["truth"] else "refuted"), result
    if not case["truth"]:
        assert set(case["witness"]) <= set(map(str, result.witness))


@each_case("statements.jsonl")
def test_statements(case):
    facts = [f"${fact}$" for fact in case["assume"]]
    assert sv.check(f"${case['true']}$", facts, timeout=60).status == "proved"
    assert sv.check(f"${case['false']}$", facts, timeout=60).status == "refuted"


def constants_of(symbols, facts, seed):
    """A few values of the constants that meet the facts, at which two formulas are compared."""
    random, found = Random(seed), []
    while len(found) < (4 if symbols else 1):
        values = {}
        for symbol in symbols:
            size = random.choice([1, 2, 3, 7, 100]) if symbol.is_integer else sp.Rational(random.randint(10, 400), 101)
            values[symbol] = size if symbol.is_nonnegative else random.choice([size, -size])
        if all(fact.subs(values) for fact in facts):
            found.append(values)
    return found


def is_close(found, wanted):
    if isinstance(wanted, sp.Tuple):
        return all(is_close(*pair) for pair in zip(found, wanted, strict=True))
    found, wanted = sp.N(found, 40, chop=1e-35), sp.N(wanted, 40, chop=1e-35)
    return found == wanted or bool(wanted.is_finite and abs(found - wanted) <= 1e-25 * abs(wanted))


@each_case("risks.jsonl")
def test_risks(case):
    symbols = {name: sp.Symbol(name, **KINDS[kind][1]) for name, kind in case["symbols"].items()}

    def read(text):
        return sp.Tuple(*map(read, text)) if isinstance(text, list) else sp.sympify(text, symbols, rational=True)

    ask, params = case["ask"], [symbols.pop(name) for name in case["params"]]
    constants = list(symbols.values())
    symbols |= {param.name: param for param in params}
    domain, facts = ([fact for fact in read(case[key]) if fact is not sp.true] for key in ("domain", "assume"))
    risk = sv.Risk(read(case["risk"]), params if params[1:] else params[0], domain=domain, assuming=facts, timeout=60)
    options = {key: read(case[key]) for key in ("target", "c", "q") if key in case}
    if ask.startswith("gap"):
        result = risk.gap(read(case["epsilon"]) if ask == "gap" else EPSILON, **options)
    else:
        result = getattr(risk, ask)(**options)

    if ask in ("separated", "power_gap"):
        assert result.status == ("proved" if case["answer"] else "refuted"), result
        return
    assert result.status == "proved", result
    for values in constants_of(constants, facts, case["id"]):
        found = sp.sympify(result.value).subs(values)
        if ask == "gap_function":
            for at, wanted in case["at"].items():
                assert is_close(found.subs(EPSILON, read(at)), read(wanted).subs(values))
        elif ask == "minimizers":
            wanted = read(case["answer"]).subs(values)
            assert all(any(is_close(p, q) for q in wanted) for p in found)
            assert all(any(is_close(p, q) for p in found) for q in wanted)
        else:
            assert is_close(found, read(case["answer"]).subs(values))
        if ask == "infimum":
            assert bool(sp.sympify(result.attained).subs(values)) == case["attained"]


def on_line(steps, line):
    return [step for step in steps if step.first_line <= line <= step.last_line]


def share_caught(slips):
    """Each slip is its file's name, the right text, the wrong one, and the line on which they differ."""
    caught = 0
    for file, good, bad, line in slips:
        right, wrong = steps_of(good, file), on_line(steps_of(bad, file), line)
        assert [step for step in right if step.status in FLAGGED] == []
        changed = [step for step in wrong if step.text not in {step.text for step in right}]
        assert not changed or not all(step.status in VERIFIED for step in changed), changed
        caught += any(step.status in FLAGGED for step in wrong)
    return caught / len(slips)


def test_errata():
    def text(name):
        return (CASES / "errata" / name).read_text("utf-8")

    slips = [(case["good"], text(case["good"]), text(case["bad"]), case["line"]) for case in load("errata/index.jsonl")]
    assert share_caught(slips) >= 0.75


def lecture(file):
    return (CASES / "lectures" / file).read_text("utf-8")


def test_slips_planted_in_lectures():
    slips = []
    for plant in load("lectures/plants.jsonl"):
        good, place = lecture(plant["file"]), plant["line"] - 1
        lines = good.split("\n")
        lines[place] = lines[place].replace(plant["old"], plant["new"])
        slips.append((plant["file"], good, "\n".join(lines), plant["line"]))
    assert share_caught(slips) >= 0.85


def test_true_steps_of_lectures():
    """A labelled step counts if the sign that is nearest to it is verified."""
    verified = []
    for label in load("lectures/steps.jsonl"):
        if label["kind"] == "true_step":
            text, line = lecture(label["file"]), label["line"]
            start = text.split("\n")[line - 1].index(label["text"]) + 1
            end = start + len(label["text"]) - 1
            near = on_line(steps_of(text, label["file"]), line)
            near.sort(key=lambda step: (step.line != line, max(start - step.column, step.column - end, 0)))
            verified.append(bool(near) and near[0].status in VERIFIED)
    assert sum(verified) / len(verified) >= 0.95
