"""Probes that fail, meet DDL or pass through a pooler do so alone, and leave no trace."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from lab import free_port, wait_until
from trouble import (JOBS_BLOCKED, LAST_LEAF, before_each_scan, complaints, let_pass, lock_queue,
                     page_queue, sessions, unavailable, verdict_is, wait_for_sessions, watch)


def sees_the_leaf(report):
    return LAST_LEAF(report) and report["hot_pages"] and report["rows_inserted_per_s"]


@pytest.mark.versions
@pytest.mark.sanitize
def test_every_probe_works_and_only_reads(keytop, new_cluster):
    cluster = new_cluster(log_temp_files=0, work_mem="64kB")
    page_queue(cluster)
    cluster.sql("alter role watcher superuser; alter role watcher set log_statement = 'all'")
    watcher = watch(keytop, *cluster.flags("watcher"), "-d", "postgres")
    report = watcher.wait_for_report(lambda report: sees_the_leaf(report) and report["indexes"]
                                     and report["hot_pages"][0]["position_read"], 60)
    assert watcher.stop() == 0
    assert report["hot_pages"][0]["position"] == "last"
    assert report["indexes"][0]["key_shape"] == "ascending"
    assert report["sessions"] and report["log_bytes_per_s"] and report["connections"] >= 12
    assert not report["unavailable"] and not complaints(cluster)
    assert "temporary file" not in cluster.log()
    messages = re.findall(r"/keytop LOG: +statement: (.*\n(?:\t.*\n)*)", cluster.log())
    assert len(messages) > 20
    for message in messages:
        assert message.startswith("/* keytop */") and "READ ONLY" in message
        assert re.search(r"SET LOCAL statement_timeout = [1-8]000;", message)


@pytest.mark.versions
def test_an_idle_server_shows_none_of_keytops_own_work(keytop, cluster):
    watcher = watch(keytop, *cluster.flags("watcher"), "-d", "postgres")
    let_pass(watcher, 8)
    report = watcher.wait_for_report()
    assert (report["connections"], report["active_sessions"]) == (0, 0)
    assert report["commits_per_s"] < 1


@pytest.mark.versions
def test_ddl_never_makes_keytop_wait(keytop, new_cluster):
    cluster = new_cluster(log_lock_waits="on", deadlock_timeout="10ms")
    cluster.sql("create extension pg_buffercache; create extension pageinspect")
    lock_queue(cluster)
    watcher = watch(keytop, *cluster.flags())
    report = watcher.wait_for_report(lambda report: JOBS_BLOCKED(report) and report["indexes"])
    assert report["indexes"][0]["key_shape"] == "ascending"
    assert "/keytop LOG:  process" not in cluster.log() and not complaints(cluster)
    assert sessions(cluster, "application_name = 'keytop' and state like 'idle in%'") == 0


def test_a_locked_catalog_costs_the_names_and_nothing_else(keytop, cluster):
    lock_queue(cluster)
    holder = cluster.hold("begin; lock table pg_attrdef")
    watcher = watch(keytop, *cluster.flags("watcher"), "-d", "shop")
    report = watcher.wait_for_report(lambda report: verdict_is("blocked")(report)
                                     and report["sessions"] and report["unavailable"])
    assert "lock timeout" in report["unavailable"][0]["reason"]
    cluster.end(holder)
    watcher.wait_for_report(JOBS_BLOCKED, 60)
    assert len(complaints(cluster)) <= 12


@pytest.mark.versions
def test_the_server_ends_a_slow_probe(keytop, cluster):
    page_queue(cluster)
    before_each_scan(cluster, "perform pg_sleep(1000)")
    watcher = watch(keytop, *cluster.flags("watcher"))
    report = watcher.wait_for_report(lambda report: "hot_pages" in unavailable(report))
    assert "statement timeout" in unavailable(report)["hot_pages"]["reason"]
    assert not any(report["outage"] for report in watcher.reports())


def test_a_probe_that_ignores_its_timeout_does_not_pile_up(keytop, cluster):
    """As one does that waits for a lightweight lock."""
    page_queue(cluster)
    before_each_scan(cluster, "loop begin perform pg_sleep(1000);"
                              " exception when query_canceled then end; end loop")
    watcher = watch(keytop, *cluster.flags("watcher"))
    watcher.wait_for_report(lambda report: "hot_pages" in unavailable(report))
    report = let_pass(watcher, 4)[-1]
    assert sessions(cluster, "application_name = 'keytop' and wait_event = 'PgSleep'") == 1
    assert not report["outage"] and report["rows_inserted_per_s"]


@pytest.mark.sanitize
def test_an_extension_may_go_and_come_back_elsewhere(keytop, cluster):
    page_queue(cluster)
    watcher = watch(keytop, *cluster.flags("watcher"))
    watcher.wait_for_report(sees_the_leaf, 60)
    cluster.sql("drop extension pg_buffercache")
    watcher.wait_for_report(lambda report: unavailable(report).get("hot_pages", {}).get("fix")
                            == "CREATE EXTENSION pg_buffercache;")
    cluster.sql('create schema "Tools"; create extension pg_buffercache schema "Tools"', "postgres")
    report = watcher.wait_for_report(
        lambda report: "USAGE" in unavailable(report).get("hot_pages", {}).get("fix", ""))
    cluster.sql(unavailable(report)["hot_pages"]["fix"], "postgres")
    watcher.wait_for_report(lambda report: "hot_pages" not in unavailable(report))
    assert len(complaints(cluster)) <= 1


@pytest.mark.parametrize("function, probe, figure", [
    ("pg_stat_get_wal()", "log_statistics", "page_image_share"),
    ("pg_current_wal_insert_lsn()", "log_position", "log_bytes_per_s"),
])
def test_a_refused_function_is_called_once(keytop, cluster, function, probe, figure):
    if cluster.version < 14:
        pytest.skip("pg_stat_get_wal() needs PostgreSQL 14")
    cluster.sql(f"revoke execute on function {function} from public", "postgres")
    watcher = watch(keytop, *cluster.flags("watcher"), "-d", "postgres")
    report = watcher.wait_for_report(verdict_is("healthy"))
    assert "permission denied" in unavailable(report)[probe]["reason"]
    report = let_pass(watcher, 2)[-1]
    assert report[figure] is None and report["commits_per_s"] is not None
    assert len(complaints(cluster)) == 1


def test_on_aurora_the_missing_functions_are_not_called(keytop, cluster):
    cluster.sql("""
        create function pg_catalog.aurora_version() returns text language sql as $$ select '1' $$;
        select format('revoke execute on function %s from public', oid::regprocedure) from pg_proc
            where proname ~ '^pg_(stat_get_wal$|current_wal|last_wal)' \\gexec""", "postgres")
    report = watch(keytop, *cluster.flags("watcher"), "-d", "postgres").wait_for_report(
        lambda report: verdict_is("healthy")(report) and report["commits_per_s"] is not None)
    assert report["service"] == "Aurora" and report["log_bytes_per_s"] is None
    assert set(unavailable(report)) == {"log_position", "log_statistics"}
    assert not complaints(cluster)


def test_a_closed_database_costs_the_names_until_the_grant(keytop, cluster):
    lock_queue(cluster)
    cluster.sql("revoke connect on database shop from public")
    watcher = watch(keytop, *cluster.flags("watcher"), "-d", "postgres")
    fix = unavailable(watcher.wait_for_report(verdict_is("blocked")))["object_names"]["fix"]
    assert fix == "GRANT CONNECT ON DATABASE shop TO watcher;"
    cluster.sql(fix)
    watcher.wait_for_report(lambda report: JOBS_BLOCKED(report) and not report["unavailable"], 20)
    assert not complaints(cluster)


def test_a_server_that_tracks_nothing_is_not_called_healthy(keytop, new_cluster):
    cluster = new_cluster(track_activities="off", track_counts="off")
    watcher = watch(keytop, *cluster.flags("watcher"))
    report = watcher.wait_for_report(lambda r: verdict_is("no_access")(r) and r["unavailable"])
    assert "track_activities" in report["verdict"]["advice"][0]["sql"]
    assert "track_counts" in unavailable(report)["counters"]["fix"]
    assert report["commits_per_s"] is None
    cluster.sql(report["verdict"]["advice"][0]["sql"] + unavailable(report)["counters"]["fix"])
    watcher.wait_for_report(lambda report: verdict_is("healthy")(report)
                            and report["commits_per_s"] is not None, 25)


@pytest.mark.versions
def test_a_database_can_be_dropped_once_its_load_has_stopped(keytop, cluster):
    writers = page_queue(cluster)
    watcher = watch(keytop, *cluster.flags("watcher"))
    watcher.wait_for_report(sees_the_leaf, 60)
    cluster.end(writers)
    cluster.sql("drop database shop; create database shop", "postgres")
    lock_queue(cluster)
    watcher.wait_for_report(JOBS_BLOCKED)


@pytest.fixture
def bouncer(cluster):
    """bouncer(line) starts PgBouncer in transaction mode, and returns the flags that lead there."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        pytest.skip("PgBouncer is not installed")

    def start(databases=""):
        port, config, users = free_port(), cluster.dir / "bouncer.ini", cluster.dir / "users"
        users.write_text('"watcher" ""\n')
        config.write_text(
            f"[databases]\n{databases}\n* = host={cluster.host} port={cluster.port}\n"
            f"[pgbouncer]\nlisten_addr = {cluster.host}\nlisten_port = {port}\n"
            f"unix_socket_dir =\nauth_type = trust\nauth_file = {users}\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n")
        with (cluster.dir / "bouncer.log").open("w") as log:
            cluster.janitor.spawn([program, *(["-u", "nobody"] if os.geteuid() == 0 else []),
                                   config], signal.SIGTERM, stderr=log)
        wait_until(lambda: "process up" in (cluster.dir / "bouncer.log").read_text(), "PgBouncer")
        return ["-h", cluster.host, "-p", str(port), "-U", "watcher"]

    return start


def test_through_pgbouncer_it_works_and_leaks_no_setting(keytop, cluster, bouncer):
    flags = bouncer()

    def state_of_the_one_backend():
        return [subprocess.check_output(
            [cluster.bindir / "psql", *flags, "-XAt", "-d", database, "-c",
             "select pg_backend_pid(), name, setting from pg_settings union all "
             "select 0, name, '' from pg_prepared_statements"], env=cluster.env, text=True)
            for database in ("postgres", "shop")]

    page_queue(cluster)
    before = state_of_the_one_backend()
    watcher = watch(keytop, *flags)
    report = watcher.wait_for_report(sees_the_leaf, 60)
    assert report["cores"] is None
    assert state_of_the_one_backend() == before
    assert not complaints(cluster)


def test_a_poolers_alias_does_not_lend_another_databases_names(keytop, cluster, bouncer):
    cluster.sql("create table jobs (id int)")
    cluster.sql("create database twin template shop", "postgres")
    cluster.sql("alter table jobs rename to innocent", "twin")
    cluster.hold("begin; lock table jobs")
    cluster.pgbench("select from jobs", 6, "-M", "simple")
    wait_for_sessions(cluster, "wait_event = 'relation'", 6)
    flags = bouncer(f"shop = host={cluster.host} port={cluster.port} dbname=twin")
    report = watch(keytop, *flags, "-d", "postgres").wait_for_report(verdict_is("blocked"))
    assert "innocent" not in str(report)
