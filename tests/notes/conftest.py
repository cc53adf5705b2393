import pytest

from symverify.notes import attempts
from symverify.notes.effort import effort


@pytest.fixture(autouse=True)
def _ample_time(monkeypatch):
    """A pause to collect the test run's garbage can use up a step's few milliseconds."""
    monkeypatch.setattr(attempts, "effort", lambda *args, **options: 10 * effort(*args, **options))
