"""Every piece of SQL that keytop suggests runs on a real server, and does no harm there.

Each goes to psql as a user would paste it, so that CONCURRENTLY is outside any transaction.
"""

import re
import signal
import subprocess

import pytest

from lab import read_load, wait_until

COPY = "trial"

USER_TABLES = """from pg_class where relkind in ('r', 'p') and not relispartition
    and relnamespace::regnamespace::text not in ('pg_catalog', 'information_schema')"""

# Millions of rows would only make the rewrites slow. A small table may be a needed parent.
EMPTY_LARGE_TABLES = f"""
select format('truncate %s', c.oid::regclass) from (select oid {USER_TABLES}) c
where pg_relation_size(c.oid) + (select coalesce(sum(pg_relation_size(inhrelid)), 0)
                                 from pg_inherits where inhparent = c.oid) > 1e6 \\gexec
"""

COUNT_ROWS = f"""
select format('select %L, count(*) from %s', oid::regclass, oid::regclass) {USER_TABLES} \\gexec
"""


def suggested_sql(report):
    """Pairs of a database and a piece of SQL."""
    return [(verdict["database"] or "shop", advice["sql"])
            for verdict in (report["verdict"], *report["secondary"])
            for advice in verdict["advice"] if advice["sql"]]


def run_the_application(cluster, load, home, database):
    for bench in load.benches:
        if bench.database == home:
            command = cluster.pgbench_command(bench.sql, 1, *bench.options, database=database,
                                              transactions=3)
            done = subprocess.run(command, env=cluster.env, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


def test_suggested_sql_runs_and_the_application_still_does(diagnosis):
    cluster, load = diagnosis.cluster, diagnosis.load
    pieces = {piece for reports in diagnosis.reports.values()
              for piece in suggested_sql(reports[-1])}
    script = "\n".join(sql for _, sql in pieces)
    assert re.search(load.expect.suggests or "", script)
    assert not (load.expect.never_suggests and re.search(load.expect.never_suggests, script))
    if not pieces:
        return
    # Ends what is left of the load, and lets commits through.
    cluster.reload(synchronous_standby_names="", fsync="off")
    cluster.sql("select pg_terminate_backend(pid) from pg_stat_activity"
                " where backend_type = 'client backend' and pid <> pg_backend_pid()")
    for home in {home for home, _ in pieces}:
        cluster.sql(EMPTY_LARGE_TABLES, home)
        run_the_application(cluster, load, home, home)
    # The pieces are alternatives, so each starts from its own copy of the database.
    for home, sql in sorted(pieces):
        print("Running:", sql)
        cluster.sql(f"drop database if exists {COPY}; create database {COPY} template {home}",
                    "postgres")
        before = set(cluster.sql(COUNT_ROWS, COPY).splitlines())
        cluster.sql(sql, COPY)
        assert before <= set(cluster.sql(COUNT_ROWS, COPY).splitlines()), "rows were lost"
        assert cluster.sql("select count(*) from pg_index where not indisvalid", COPY) == "0"
        run_the_application(cluster, load, home, COPY)


@pytest.mark.versions
@pytest.mark.parametrize("name", ["forgotten-transaction", "advisory-lock"])
def test_the_suggested_statement_ends_the_root_blocker_alone(keytop, cluster, name):
    load = read_load(name)
    load.prepare(cluster)
    with load.running(cluster) as run:
        writers = run.clients[-1]
        watcher = keytop.start(*cluster.flags("watcher"), "-b", "--json")
        report = watcher.wait_for_report(
            lambda report: any("pg_terminate_backend" in sql for _, sql in suggested_sql(report)))
        assert cluster.sql("select count(*) from pg_stat_activity where state like 'idle%'"
                           " and application_name = 'psql'") == "1", "keytop itself ends nothing"
        writers.send_signal(signal.SIGSTOP)  # or they would flood the machine once freed
        for database, sql in suggested_sql(report):
            if "pg_terminate_backend" in sql:
                cluster.sql(sql, database)
        wait_until(lambda: cluster.sql("select count(*) from pg_locks where not granted") == "0",
                   "the queue to clear")
        assert run.connected() == load.benches[0].clients


def test_the_suggested_grant_gives_access(keytop, cluster):
    cluster.sql('create role "on call; ""night""" login')
    cluster.hold("select pg_sleep(600)", wait=False)
    flags = (*cluster.flags('on call; "night"'), "-b", "--json")
    report = keytop.start(*flags).wait_for_report(lambda r: r["verdict"]["id"] == "no_access")
    for database, sql in suggested_sql(report):
        cluster.sql(sql, database)
    keytop.start(*flags).wait_for_report(lambda report: report["verdict"]["id"] == "healthy")
