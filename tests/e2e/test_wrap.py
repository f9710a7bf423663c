"""keytop -- COMMAND."""

import gzip
import json
import re
import signal

import pytest

from lab import wait_until

ROWS = 20


@pytest.mark.sanitize
def test_the_command_keeps_its_input_and_status_and_leaves_standard_output_to_the_report(
        keytop, idle_cluster):
    done = keytop.run(*idle_cluster.flags(), "--json", "--", "sh", "-c", "cat; sleep 1; exit 7",
                      input="typed\n", status=7)
    assert done.stderr == "typed\n"
    assert json.loads(done.stdout)["window_s"] >= 1


def test_the_command_inherits_no_ignored_signal_and_no_descriptor(keytop, idle_cluster):
    done = keytop.run(*idle_cluster.flags(), "--record", "run.ktop", "--",
                      "sh", "-c", "ls /proc/$$/fd; kill -PIPE $$", status=128 + signal.SIGPIPE)
    assert done.stderr.split() == ["0", "1", "2"]


@pytest.mark.parametrize("command, status", [("./missing", 127), ("./plain", 126)])
def test_a_command_that_cannot_run_is_named(keytop, idle_cluster, tmp_path, command, status):
    (tmp_path / "plain").touch()
    done = keytop.run(*idle_cluster.flags(), "--", command, status=status)
    assert done.stdout == "" and done.stderr.startswith(f"keytop: cannot run {command}: ")


@pytest.mark.parametrize("signum", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_is_passed_on_and_the_report_follows(keytop, idle_cluster, signum):
    run = keytop.start(*idle_cluster.flags(), "--json", "--", "sh", "-c",
                       "echo running; exec sleep 600")
    wait_until(lambda: run.error_lines, "the command to start")
    run.process.send_signal(signum)
    assert run.wait() == 128 + signum
    assert json.loads("".join(run.lines))["schema"] == 1


def test_ctrl_c_ends_the_command_and_not_the_report(keytop, terminal, idle_cluster):
    screen = terminal([keytop.path, *idle_cluster.flags(), "--", "sh", "-c",
                       "echo running; exec sleep 600"], size=(80, 60))
    screen.wait_for("running")
    screen.press("C-c")
    assert screen.wait_for_exit() == 128 + signal.SIGINT
    screen.wait_for("Active sessions")


def test_a_client_that_comes_late_does_not_cut_the_span_short(keytop, cluster):
    report = keytop.report(*cluster.flags(), "--", "sh", "-c", 'sleep 3; exec "$@"', "sh",
                           cluster.bindir / "psql", *cluster.flags(), "-c", "select pg_sleep(0.3)")
    assert report["window_s"] > 3


def wrap_pgbench(keytop, cluster, *options, seconds):
    """After a slow start. Returns what pgbench printed, and the report."""
    cluster.sql("create table orders (id bigserial primary key, v int)")
    bench = cluster.pgbench_command(
        f"insert into orders (v) select g from generate_series(1, {ROWS}) g", 8, *options,
        seconds=seconds)
    done = keytop.run(*cluster.flags("watcher"), "--json", "--record", "run.ktop", "--",
                      "sh", "-c", 'sleep 2; exec "$@"', "sh", *bench)
    return done.stderr, json.loads(done.stdout)


@pytest.mark.sanitize
def test_the_span_starts_when_the_clients_have_connected(keytop, cluster, tmp_path):
    output, report = wrap_pgbench(keytop, cluster, "-R", "200", seconds=7)
    times_ms = [line["t"] for line in map(json.loads, gzip.open(tmp_path / "run.ktop"))
                if line["kind"] == "sample"]
    assert report["window_s"] < (times_ms[-1] - times_ms[0]) / 1000 - 1
    assert report == keytop.report("--replay", "run.ktop")
    transactions = int(re.search(r"actually processed: (\d+)", output)[1])
    assert report["rows_inserted_per_s"] * report["window_s"] == \
        pytest.approx(transactions * ROWS, rel=0.25)


@pytest.mark.load
def test_rates_agree_with_pgbench(keytop, cluster):
    output, report = wrap_pgbench(keytop, cluster, seconds=12)
    tps = float(re.search(r"tps = ([\d.]+)", output)[1])
    assert report["commits_per_s"] == pytest.approx(tps, rel=0.05)
    assert report["rows_inserted_per_s"] == pytest.approx(tps * ROWS, rel=0.05)
