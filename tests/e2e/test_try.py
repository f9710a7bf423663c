"""contrib/try shows a verdict, and leaves no process or data behind however it ends."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from lab import load_names, wait_until
from lab.process import family, parents

TRY = Path(__file__).resolve().parents[2] / "contrib" / "try"


@pytest.fixture
def scratch(janitor):
    """Where the server's data goes. The account that it runs as must be able to get there."""
    janitor.dir.chmod(0o711)
    (janitor.dir / "scratch").mkdir()
    (janitor.dir / "scratch").chmod(0o711)
    return janitor.dir / "scratch"


@pytest.fixture
def env(keytop, scratch, template):
    return {**keytop.env, "KEYTOP": str(keytop.path), "TMPDIR": str(scratch),
            "PG_BINDIR": str(template.bindir)}


def run_try(env, *args):
    return subprocess.run([TRY, *args], env=env, capture_output=True, text=True, timeout=120,
                          stdin=subprocess.DEVNULL)


def wait_until_gone(processes, scratch):
    wait_until(lambda: not set(processes) & set(parents()) and not any(scratch.iterdir()),
               "every process and file to go")


@pytest.mark.load
def test_the_first_run_names_the_hot_leaf(terminal, env, scratch):
    pane = terminal([TRY], env=env)
    pane.wait_for("Rightmost-leaf contention on public.orders_pkey")
    processes = family(pane.pid)[1:]
    pane.press("q")
    assert pane.wait_for_exit() == 0
    wait_until_gone(processes, scratch)


def test_further_options_and_the_exit_status_are_keytops(env, scratch):
    done = run_try(env, "slow-client", "-b", "--json", "-n", "1")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["engine"] == "postgresql"
    done = run_try(env, "slow-client", "--no-such-option")
    assert done.returncode == 2 and "no-such-option" in done.stderr
    assert not any(scratch.iterdir())


@pytest.mark.parametrize("signum", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGKILL],
                         ids=lambda signum: signum.name)
@pytest.mark.parametrize("moment", ["starting", "watching"])
def test_a_signal_leaves_nothing_behind(janitor, env, scratch, moment, signum):
    process = janitor.spawn([TRY, "advisory-lock", "-b"], env=env, stdout=subprocess.PIPE)
    if moment == "starting":
        wait_until(lambda: list(scratch.glob("*/data")), "initdb to begin")
    else:
        assert process.stdout.readline()
    processes = family(process.pid)
    process.send_signal(signum)
    wait_until_gone(processes, scratch)


def test_the_loads_are_listed_and_a_wrong_name_is_refused(env):
    assert [line.split()[0] for line in run_try(env, "--list").stdout.splitlines()] == load_names()
    done = run_try(env, "cereal")
    assert done.returncode == 2 and "no load named 'cereal'" in done.stderr
