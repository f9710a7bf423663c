"""Fixtures for tests of the real binary on the stand-in, or on the server in $KEYTOP_MSSQL."""

import contextlib
import sys
from pathlib import Path

import pytest

from standin.case import Case
from standin.server import Platform, StandIn

sys.path.append(str(Path(__file__).parents[1]))

from e2e.conftest import janitor, keytop, terminal  # noqa: E402, F401


@pytest.fixture(scope="session")
def platform():
    with Platform() as platform:
        yield platform


@pytest.fixture
def serve(platform):
    """serve("last-page", changes={...}) starts a stand-in. Any invalid T-SQL fails the test."""
    servers = []
    with contextlib.ExitStack() as stack:
        def start(case="orders", changes=None, **options):
            servers.append(stack.enter_context(StandIn(platform, Case(case, **changes or {}),
                                                       **options)))
            return servers[-1]

        yield start
    assert not [str(fault) for server in servers for fault in server.statement_faults]


@pytest.fixture
def watch(keytop):  # noqa: F811
    """watch(server) starts `keytop -b --json`. The stand-in is slow, so no budget holds it back."""
    def start(server, *args):
        return keytop.start(*server.flags(), "-b", "--json", "-i", 0.5, "--rate", 2,
                            "--budget", 100, *args, env=server.env)

    return start
