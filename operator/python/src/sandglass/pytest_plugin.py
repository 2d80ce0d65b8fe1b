"""Gives tests a sandbox. pytest finds this by the package's entry point."""

from collections.abc import Iterator

import pytest

from sandglass import Client, Sandbox


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "sandbox(**options): the arguments of Sandbox for the fixture sandbox")


@pytest.fixture(scope="session")
def sandglass_client() -> Iterator[Client]:
    """The client of the fixture `sandbox`. Override it for another cluster, namespace or timeout."""
    with Client() as client:
        yield client


@pytest.fixture
def sandbox(request: pytest.FixtureRequest, sandglass_client: Client) -> Iterator[Sandbox]:
    """A new Sandbox for this test, with the arguments of the closest marker `sandbox`."""
    marker = request.node.get_closest_marker("sandbox") or pytest.mark.sandbox.mark
    with Sandbox(*marker.args, client=sandglass_client, **marker.kwargs) as created:
        yield created
