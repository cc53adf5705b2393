from symverify.budget import afresh, within
from symverify.elaboration.array_readings import readings
from symverify.syntax.latex import parse


def test_a_vector_that_shrinks_rules_out_the_choices_like_it_within_little_work():
    def found(text):
        return afresh(20, lambda: within(0.02, lambda: readings(parse(text), ())))[0]

    assert found("a^T a + 2 b + 2 c + 2 g + 2 h + 2 r + 2 s = a^T v")
    assert found("a^T a + 2 b + 2 c + 2 g + 2 h + 2 r + 2 s = a") == []


def test_what_one_edit_shows_of_the_sizes_does_not_reach_the_next():
    (reading,), _ = readings(parse("x^T A y = y^T A^T x"), ())
    product = parse("A y")
    before = reading.typed(product)
    assert reading.typed(product + parse("y")) is not None
    assert reading.typed(product) == before
    assert reading.typed(product + parse("y")).args[0] != before
