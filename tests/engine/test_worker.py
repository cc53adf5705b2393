import operator
import os
import time

import pytest
from metering import spent_on

from symverify.budget import afresh, memo, spend, within
from symverify.engine import worker
from symverify.syntax.errors import FormulaError
from symverify.syntax.plain import parse


def spin():
    while True:
        spend(1)


def test_limits_nest():
    assert within(5, lambda: [within(0.02, spin), "after"]) == [None, "after"]
    assert within(0.02, lambda: [within(50, spin), "after"]) is None


def test_the_count_of_work_does_not_depend_on_earlier_questions():
    claims = ["log(1 + x) <= x", "x^4 - 3*x^2 + x + 4 > 0", "exp(x) <= 1 + x + x^2", "Sum(k, (k, 1, 9))*x == 45*x"]
    first = list(worker.run_all(spent_on, claims, timeout=60))
    worker.stop()
    assert list(worker.run_all(spent_on, claims[::-1], timeout=60))[::-1] == first


def test_a_memo_lasts_for_one_question():
    calls = []
    remembered = memo(calls.append)
    for _ in range(2):
        afresh(1, lambda: [remembered(1), remembered(1)])
    assert calls == [1, 1]


def test_a_worker_that_dies_as_it_starts_is_replaced(monkeypatch):
    hire = worker._hire

    def dying():
        monkeypatch.undo()
        hired = hire()
        hired.process.kill()
        hired.has_ended.wait()
        return hired

    monkeypatch.setattr(worker, "_hire", dying)
    assert worker.run(abs, -1, timeout=5) == 1


def test_the_worker_is_reused_and_is_another_process():
    assert worker.run(os.getpid, timeout=30) == worker.run(os.getpid, timeout=30) != os.getpid()


def test_a_call_that_cannot_be_interrupted_is_killed_and_the_next_one_works():
    worker.run(time.sleep, 0, timeout=30)
    with pytest.raises(worker.Overrun, match="time limit"):
        worker.run(time.sleep, 1000, timeout=0.05)
    assert worker.run(operator.add, 1, 2, timeout=30) == 3


def test_bad_input_comes_back_as_itself_and_a_fault_as_an_overrun():
    with pytest.raises(FormulaError, match="ends too soon"):
        worker.run(parse, "1 +", timeout=30)
    with pytest.raises(worker.Overrun, match="ZeroDivisionError"):
        worker.run(operator.truediv, 1, 0, timeout=30)


def test_many_jobs_keep_the_order_and_one_failure_hides_nothing():
    results = list(worker.run_all(int, ["1", "x", *map(str, range(20))], timeout=30, jobs=2))
    assert isinstance(results.pop(1), worker.Overrun)
    assert results == [1, *range(20)]


def test_every_one_of_many_calls_is_made_once_and_in_order():
    assert list(worker.run_all(abs, range(-200, 0), timeout=5, jobs=3)) == list(range(200, 0, -1))
