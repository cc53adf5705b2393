import pytest
from step_cases import cases, outcome


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.place)
def test_a_true_step_is_proved_and_its_false_twin_is_not(case):
    found = outcome(*case.parsed(), seconds=2 if case.is_true else 0.5)
    assert (found is not None and found.verdict.status == "proved") == case.is_true
