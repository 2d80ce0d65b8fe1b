"""Tests of the installed client, in the kubeconfig's namespace. PythonClientIT gives each file a namespace."""

from collections.abc import Iterator

import pytest
from namespace import eventually, leftovers

from sandglass import Sandbox


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: not part of the gate")


@pytest.fixture(scope="module")
def box() -> Iterator[Sandbox]:
    with Sandbox(clock_start="2001-02-03T04:05:06Z") as shared:
        yield shared


@pytest.fixture
def _nothing_left() -> Iterator[None]:
    yield
    eventually(lambda: not leftovers(), leftovers)
