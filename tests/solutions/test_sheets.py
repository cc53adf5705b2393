"""A sheet, its key and its variants, from one source."""

import re

import pytest

import symverify as sv
from symverify.cli.main import main
from symverify.syntax.errors import InputError

SOURCE = r"""
import symverify as sv

d = sv.Derivation("Sheet 3")
d.text("Hand in by Friday.")
with d.exercise(r"Let $X$ be Poisson with mean $m$.", title="Counts", draw={"m": range(11, 20)}, where="m != 15"):
    d.assume(r"X \sim \mathrm{Poisson}(m)")
    d.define("$s := m + 700$")
    with d.part("Find $E[X^2]$.", points=2, hint="Use the variance."):
        d.solve("$E[X^2]$")
    with d.part("Bound the square.", points=1):
        d.text("The secret is convexity.")
        d.claim(r"E[X^2] \ge m^2", because="Jensen")
with d.section("Notes for markers"):
    d.text("Be kind.")
with d.exercise(r"Show that $x^2 + 1 \ge 2x$.", points=1.5):
    d.solve("x^2 + 1 >= 2*x")
"""


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.py").write_text(SOURCE)

    def run(name, *options):
        assert main(["render", "s.py", "-o", name, *options]) == 0
        return [file.read_text(encoding="utf-8") for file in sorted(tmp_path.glob(name.replace(".", "*.")))]

    return run


def mean_in(text):
    return int(re.search(r"with mean \$(\d+)\$", text)[1])


@pytest.mark.parametrize("ending", ["tex", "md", "html"])
def test_the_sheet_leaks_nothing(render, ending):
    (sheet,) = render(f"sheet.{ending}", "--exercise")
    for shown in ("Friday", "Exercise 1: Counts (3 points)", "(b) (1 point)", "Use the variance", "2 (1.5 points)"):
        assert shown in sheet
    assert not re.search(r"secret|Jensen|kind|markers|Solution|assume|check|\b7[12]\d\b", sheet)


def test_the_key_has_the_wording_and_the_solutions_and_passes_the_check(render):
    (key,) = render("key.md")
    m = mean_in(key)
    assert f"= {m * (m + 1)}" in key and "secret" in key and "Use the variance" in key and "Suppose" not in key
    assert main(["check", "key.md", "--no-cache"]) == 0


def test_each_variant_has_its_own_numbers_in_the_sheet_and_in_the_key(render):
    sheets, keys = render("sheet.md", "--exercise", "--variants", "3"), render("key.md", "--variants", "3")
    means = list(map(mean_in, sheets))
    assert len(set(means)) == 3 and means == list(map(mean_in, keys)) and "(variant 2)" in sheets[1]
    assert all(f"= {m * (m + 1)}" in key for m, key in zip(means, keys, strict=True))
    assert render("again.md", "--exercise", "--seed", "2") == [sheets[1]]


def draws(seed):
    with sv.Derivation("", seed).exercise(draw={"a": range(4), "b": [1, "3/2", 2.5]}, where=["a < b"]) as values:
        return values["a"], values["b"]


def test_seeds_go_through_all_that_the_constraints_allow():
    allowed = {(0, 1), (0, "3/2"), (1, "3/2"), (0, 2.5), (1, 2.5), (2, 2.5)}
    assert {draws(seed) for seed in range(6)} == allowed and draws(6 * 10**9) == draws(0)


def test_a_variant_that_is_false_is_not_written(tmp_path):
    def statuses(seed):
        d = sv.Derivation("", seed)
        with d.exercise(draw={"a": [1, 3]}):
            d.claim("x^2 + 1 >= a*x")
        return d.check()[0].status

    assert {statuses(0), statuses(1)} == {"proved", "refuted"}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("a x^{a - 1}", "2x"),
        (r"a + \sum_{a=1}^n a", r"2 + \sum_{a=1}^{n} a"),
        ("a_1 + a", "a_1 + 2"),
        ("1/(a - 2)", "1/0"),
    ],
)
def test_a_value_is_put_in_as_an_author_would(typed, shown, tmp_path):
    d = sv.Derivation("")
    with d.exercise(f"${typed}$", draw={"a": [2]}):
        pass
    d.write(tmp_path / "a.md", exercise=True)
    assert f"${shown}$" in (tmp_path / "a.md").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draw": {"a": [1, 2]}, "where": "a > 2"}, "no combination"),
        ({"draw": {"a": [1, 2]}, "where": "a > b"}, "b is not one"),
        ({"draw": {"a": range(10**12)}}, "at most"),
        ({"draw": {"a": []}}, "needs a choice"),
        ({"draw": {"a": {1, 2}}}, "a list or a range"),
        ({"draw": {"a": ["x"]}}, "is a number"),
        ({"draw": {"a + 1": [1]}}, "a symbol"),
        ({"points": -1}, "0 or more"),
        ({"points": 3}, "its parts have 2"),
    ],
)
def test_bad_exercises_are_refused(options, message):
    d = sv.Derivation("")
    with pytest.raises(InputError, match=message), d.exercise("Wording", **options), d.part("Part", points=2):
        pass


def test_a_part_needs_an_exercise():
    with pytest.raises(InputError, match="inside"):
        sv.Derivation("").part("Wording")


def test_a_chapter_as_a_sheet_has_no_prose_and_no_values(tmp_path):
    d = sv.Derivation("")
    d.text("The trick is to factor.")
    d.claim("x^2 - 1 == (x - 1)*(x + 1)")
    d.value("v = 37", sv.compute(r"\mathrm{Var}(X)", r"X \sim \mathrm{Binomial}(148, 1/2)"))
    d.write(tmp_path / "a.md", exercise=True)
    text = (tmp_path / "a.md").read_text()
    assert "Show that" in text and "Find" in text and "trick" not in text and "37" not in text


def test_a_sheet_of_results_does_not_tell_which_are_false(tmp_path):
    sv.write({"A": sv.check("x^2 >= 0"), "B": sv.check("x^2 >= x")}, tmp_path / "a.tex", exercise=True)
    text = (tmp_path / "a.tex").read_text()
    assert text.count("Prove or disprove") == 2 and not re.search("expect-false|symverify: check", text)
