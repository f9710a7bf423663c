"""Fixtures for tests of the real binary: $KEYTOP names it, and $PG_BINDIR picks the server."""

import contextlib
import itertools
import os
from pathlib import Path

import pytest

from diagnosis import ONLY_THOROUGH, diagnose, load_parameters
from lab import Cluster
from lab.janitor import Janitor
from program import Keytop
from terminal import Terminal

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def janitor():
    """janitor.spawn() starts a process that ends with the test, however the test ends."""
    with contextlib.closing(Janitor()) as janitor:
        yield janitor


@contextlib.contextmanager
def program_under_test(janitor, directory):
    path = Path(os.environ.get("KEYTOP", ROOT / "build" / "keytop")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: build keytop, or set KEYTOP", pytrace=False)
    program = Keytop(path, janitor, directory)
    yield program
    assert not program.sanitizer_reports(), program.sanitizer_reports()


@pytest.fixture
def keytop(janitor, tmp_path):
    """The binary, with tmp_path as its home and working directory."""
    with program_under_test(janitor, tmp_path) as program:
        yield program


@pytest.fixture
def terminal(keytop, janitor, tmp_path):
    """terminal([keytop.path, ...], size=(80, 24), env={...}) opens a Terminal."""
    serial = itertools.count()

    def open_terminal(command, size=(80, 24), env=None):
        return Terminal(janitor, janitor.dir / f"tmux-{next(serial)}", command, size,
                        {**keytop.env, **(env or {})}, tmp_path)

    return open_terminal


@pytest.fixture(scope="session")
def template():
    with Cluster() as cluster:
        cluster.stop()
        yield cluster


@pytest.fixture
def new_cluster(template):
    """new_cluster(max_connections=20) starts a server that is this test's own."""
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Cluster(settings=settings, template=template))


@pytest.fixture
def cluster(new_cluster):
    """A server that is this test's own."""
    return new_cluster()


@pytest.fixture(scope="session")
def idle_cluster(template):
    """A shared server, for tests that only connect and look."""
    with Cluster(template=template) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def thorough():
    return bool(os.environ.get("KEYTOP_THOROUGH"))


@pytest.fixture(scope="session", params=list(load_parameters()))
def diagnosis(request, template, thorough):
    """What keytop made of a load. Each load runs once, for all the tests that take this."""
    load = request.param
    if load.name in ONLY_THOROUGH and not thorough:
        pytest.skip(f"{', '.join(ONLY_THOROUGH)} need KEYTOP_THOROUGH=1")
    if template.version < load.min_version:
        pytest.skip(f"{load.name} needs PostgreSQL {load.min_version}")
    with Cluster(template=template) as cluster:
        with program_under_test(cluster.janitor, cluster.dir) as program:
            found = diagnose(program, cluster, load, thorough)
        yield found
