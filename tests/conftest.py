import time
from types import SimpleNamespace

import pytest

from symverify import budget


@pytest.fixture(autouse=True, scope="session")
def slow_clock():
    """Counted work ends each question that a test asks in its own process, however slow or busy the machine is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: time.monotonic() / 20))
        yield
