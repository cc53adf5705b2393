import pytest
from notes.judging import last, planned, statuses, steps


def warnings(text):
    return [notice.message for notice in planned(text).notices]


def test_a_check_sits_on_its_line_and_uses_what_was_declared():
    (step,) = steps("% symverify: assume x > 0\n% symverify: check \\sqrt{x^2} = x\n")
    assert (step.line, step.status, step.required) == (2, "proved", True)


def test_a_check_takes_no_conventions():
    assert statuses("% symverify: check \\sqrt{\\sigma^2} = \\sigma\n") == ["refuted"]
    assert statuses("% symverify: check x/x = 1\n") == ["refuted"]


def test_a_check_never_rounds_an_equals_sign():
    assert statuses("% symverify: check 2/3 = 0.67\n") == ["refuted"]
    assert statuses("% symverify: check 2/3 \\approx 0.67\n") == ["proved"]
    assert statuses("% symverify: check 2/3 \\approx 0.68\n") == ["refuted"]


def test_each_link_of_a_checked_chain_is_a_step():
    assert statuses("% symverify: check (x+1)^2 = x^2 + 2x + 1 \\ge 1\n") == ["proved", "refuted"]


def test_a_qualifier_belongs_to_the_checked_claim():
    assert statuses("% symverify: check |x| = x \\quad \\forall x > 0\n") == ["proved"]
    assert statuses("% symverify: check |x| = x \\quad \\forall x > -1\n") == ["refuted"]


def test_a_counterexample_to_a_check_respects_the_prose():
    assert last("Let $x > 0$.\n% symverify: check\n$$|x| = x$$").status == "conditional"
    assert last("Let $x > -1$.\n% symverify: check\n$$|x| = x$$").status == "refuted"


def test_an_assumption_ends_with_its_section():
    text = "\\section{A}\n% symverify: assume x > 0\n% symverify: check |x| = x\n"
    text += "\\section{B}\n% symverify: check |x| = x\n"
    assert statuses(text) == ["proved", "refuted"]


def test_an_assumed_equation_defines_a_function():
    assert statuses("% symverify: assume f(x) = x^3\n% symverify: check f'(1) = 3\n") == ["proved"]
    assert statuses("% symverify: assume f(x) = x^3\n% symverify: check f'(1) = 2\n") == ["refuted"]


def test_nothing_is_refuted_past_an_assumption_that_was_not_read():
    text = "% symverify: assume x > \\frac{\n% symverify: check |x| = x\n"
    assert statuses(text) == ["undecided"]
    assert "cannot be read" in warnings(text)[0]
    assert statuses("% symverify: assume x \\gg 1\n% symverify: check x > 0\n") == ["undecided"]


def test_expect_false():
    step = last("% symverify: expect-false\n$$(a+b)^2 = a^2 + b^2$$")
    assert (step.status, step.message) == ("proved", "false, as expected")
    assert last("% symverify: expect-false\n$$(a+b)^2 = a^2 + 2ab + b^2$$").status == "refuted"


def test_ignore_takes_the_next_formula_with_a_sign():
    assert statuses("% symverify: ignore\nFor $n$ coins, $1 + 1 = 3$, and $2 + 2 = 5$.") == ["ignored", "refuted"]


def test_off_and_on_in_markdown():
    text = "<!-- symverify: off -->\n\n$1 + 1 = 3$\n\n<!-- symverify: on -->\n\n$1 + 1 = 3$\n"
    assert statuses(text, "note.md") == ["ignored", "refuted"]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("% symverify: asume x > 0\n", "did you mean 'assume'"),
        ("% symverify: assume\n", "needs a formula"),
        ("% symverify: assume y > 0\n$1 + 1 = 2$", "unused"),
        ("$1 + 1 = 2$\n% symverify: ignore\n", "unused"),
        ("% symverify: on\n", "unused"),
        ("% symverify: off\nwords\n% symverify: on\n", "unused"),
        ("% symverify: check x + 1\n", "needs a relation"),
        ("Let $x > 2$ and $x < 1$.", "supposes both"),
    ],
)
def test_warnings(text, warning):
    (message,) = warnings(text)
    assert warning in message


def test_directives_that_are_used_give_no_warning():
    assert not warnings("% symverify: assume x > 0\n$|x| = x$\n% symverify: ignore\n$1 = 2$")


def test_a_definition_in_a_checked_display_holds_for_the_later_rows():
    note = "% symverify: check\n\\begin{align} D &:= 1/4 + 1/4 = 0.5, \\\\ 2D &= 1 \\end{align}"
    assert statuses(note) == ["assumed", "proved", "proved"]


def test_redefining_a_name_warns_of_what_else_it_changes():
    note = "".join(f"% symverify: {line}\n" for line in ("assume r := 1", "assume s := r + 1", "assume r := 5"))
    assert any("changes s too" in notice.message for notice in planned(note).notices)
