"""A large catalog and many databases cost neither more than the budget nor more connections."""

import os
import shutil

import pytest

from trouble import LAST_LEAF, complaints, let_pass, page_queue, sessions, watch

TABLES = 10000
DATABASES = 50
# The sampler, the prober, three that follow the load, and one that looks for pg_buffercache.
MOST_CONNECTIONS = 6

CROWD = f"""
select format('create table t%s (a int, b int, c int);'
              'create index on t%1$s (a); create index on t%1$s (b); create index on t%1$s (c);'
              'insert into t%1$s values (1)', n)
    from generate_series(1, {TABLES}) n \\gexec
select format('create database d%s', n) from generate_series(1, {DATABASES}) n \\gexec
"""


@pytest.mark.load
def test_a_crowded_server_stays_within_the_budget(keytop, new_cluster, monkeypatch):
    # A disk takes most of the test's time to make and remove the 55,000 files.
    if os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 4e9:
        monkeypatch.setenv("TMPDIR", "/dev/shm")
    cluster = new_cluster(fsync="off", wal_level="minimal", max_wal_senders=0, log_temp_files=0,
                          log_connections="on")
    cluster.sql(CROWD)
    for number in range(1, DATABASES + 1):
        cluster.pgbench("select pg_sleep(0.1)", 1, "-R", "5", database=f"d{number}")
    page_queue(cluster)
    watcher = watch(keytop, *cluster.flags("watcher"), "-d", "postgres", "--record", "run.ktop")
    watcher.wait_for_report(lambda report: LAST_LEAF(report) and report["hot_pages"], 10)
    most = 0
    while len(watcher.lines) < 22:
        most = max(most, sessions(cluster))
        let_pass(watcher, 1)
    assert watcher.stop() == 0
    steady = keytop.report("--replay", "run.ktop", "--from", "+6")
    assert LAST_LEAF(steady) and steady["indexes"][0]["object"] == "public.orders_key"
    assert steady["cost_share"] <= 0.05
    assert most <= MOST_CONNECTIONS
    assert cluster.log().count("application_name=keytop") <= 2 * MOST_CONNECTIONS
    assert "temporary file" not in cluster.log() and not complaints(cluster)
