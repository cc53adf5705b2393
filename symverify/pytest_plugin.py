"""`pytest --symverify notes/ derivations/`. Without the option, nothing else of symverify is imported."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("symverify")
    group.addoption(
        "--symverify", action="store_true", help="make a test of each checked step of notes and derivations"
    )
    group.addoption("--symverify-strict", action="store_true", help="the same, and fail any step that is not proved")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("symverify") or config.getoption("symverify_strict"):
        from symverify.cli.collector import Collector

        config.pluginmanager.register(Collector(config), "symverify-collector")
