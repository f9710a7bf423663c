"""keytop reaches PostgreSQL in all the ways that psql does, and keeps passwords to itself."""

import gzip
import json
import subprocess

import pytest

from lab import Cluster, free_port, wait_until
from link import Link
from trouble import JOBS_BLOCKED, complaints, lock_queue, wait_for_sessions, watch

PASSWORD = "s3cr3t-Hunter2"


@pytest.fixture(scope="module")
def guarded():
    """A server that asks for passwords."""
    with Cluster(password=PASSWORD) as cluster:
        yield cluster


def first_report(keytop, *options, **more):
    watcher = watch(keytop, *options, "-i", 0.2, **more)
    report = watcher.wait_for_report(lambda report: report["engine"])
    assert watcher.stop() == 0
    return report


def refusal(keytop, *options, status=1, **more):
    result = keytop.run(*options, "--report", "-T", 3, status=status, **more)
    assert not result.stdout and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize("options, env", [
    ("-h {host} -p {port} -U watcher -d shop", ""),
    ("-h {host} -p {port} -U watcher shop", ""),
    ("-h {socket} -p {port} -U watcher shop", ""),
    ("postgresql://watcher@{host}:{port}/shop", ""),
    ("-d postgres://{host}:{port}/shop?user=watcher", ""),
    ("-h {host} -U nobody port={port}|user=watcher|dbname=shop", ""),
    ("", "PGHOST={host} PGPORT={port} PGUSER=watcher PGDATABASE=shop"),
    ("service=sales", ""),
    ("", "PGSERVICE=sales"),
])
def test_a_server_can_be_named_as_for_psql(keytop, idle_cluster, tmp_path, options, env):
    where = {"host": idle_cluster.host, "port": idle_cluster.port, "socket": idle_cluster.dir}
    (tmp_path / ".pg_service.conf").write_text(
        "[sales]\nhost={host}\nport={port}\nuser=watcher\ndbname=shop\n".format(**where))
    report = first_report(keytop, *(word.format(**where).replace("|", " ")
                                    for word in options.split()),
                          env=dict(word.format(**where).split("=") for word in env.split()))
    assert (report["port"], report["user"], report["database"]) == (
        idle_cluster.port, "watcher", "shop")
    assert report["cores"] >= 1


@pytest.mark.versions
def test_without_a_database_it_falls_back_and_is_refused_only_once(keytop, cluster):
    watcher = watch(keytop, *cluster.flags("watcher"))
    assert watcher.wait_for_report()["database"] == "postgres"
    wait_for_sessions(cluster, "application_name = 'keytop'", 2)
    assert cluster.log().count("does not exist") == 1
    assert '"gone" does not exist' in refusal(keytop, *cluster.flags("watcher"), "-d", "gone")


def test_a_silent_host_in_a_list_is_passed_over(keytop, idle_cluster):
    with Link(idle_cluster) as link:
        link.dead = True
        report = first_report(keytop, f"host={link.host},{link.host} user=watcher "
                              f"port={link.port},{idle_cluster.port} connect_timeout=2")
        assert report["port"] == idle_cluster.port
        assert "timeout expired" in refusal(keytop, *link.flags())


def test_each_failure_to_connect_names_its_cause(keytop, idle_cluster):
    flags = idle_cluster.flags("watcher")
    assert "refused" in refusal(keytop, "-h", idle_cluster.host, "-p", free_port())
    assert '"ghost" does not exist' in refusal(keytop, *idle_cluster.flags("ghost"))
    assert "sslmode" in refusal(keytop, *flags, "sslmode=maybe", status=2)
    assert "colour" in refusal(keytop, *flags, "colour=red", status=2)


@pytest.mark.sanitize
def test_tls_is_verified_on_every_connection(keytop, new_cluster, tmp_path):
    cluster = new_cluster()
    for name in ("server", "other"):
        key, certificate = cluster.data / f"{name}.key", cluster.data / f"{name}.crt"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key,
                        "-out", certificate, "-subj", f"/CN={cluster.host}"], check=True,
                       capture_output=True)
        cluster.own(key, certificate)
    cluster.restart(ssl="on")
    lock_queue(cluster)
    options = [*cluster.flags("watcher"), "sslmode=verify-full"]
    assert "certificate verify failed" in refusal(
        keytop, *options, env={"PGSSLROOTCERT": str(cluster.data / "other.crt")})
    watch(keytop, *options, env={"PGSSLROOTCERT": str(cluster.data / "server.crt")}
          ).wait_for_report(JOBS_BLOCKED)
    assert cluster.sql("select count(*), bool_and(ssl) from pg_stat_ssl join pg_stat_activity"
                       " using (pid) where application_name = 'keytop'") == "3|t"


def test_a_password_file_may_name_one_database(keytop, guarded, tmp_path):
    (tmp_path / ".pgpass").write_text(f"*:{guarded.port}:postgres:watcher:{PASSWORD}\n")
    (tmp_path / ".pgpass").chmod(0o600)
    assert first_report(keytop, *guarded.flags("watcher"), "-w")["database"] == "postgres"


def test_a_typed_password_is_not_echoed_and_serves_every_connection(keytop, terminal, guarded):
    lock_queue(guarded, "typed")
    screen = terminal([keytop.path, *guarded.flags("watcher"), "-b"], size=(200, 50))
    screen.wait_for("Password")
    screen.type(PASSWORD + "\n")
    assert PASSWORD not in screen.wait_for("public.typed")
    assert not [line for line in complaints(guarded) if "password" in line]


def test_a_missing_or_wrong_password_is_an_error(keytop, guarded):
    flags = guarded.flags("nobody")
    assert "no password supplied: set PGPASSWORD" in refusal(keytop, *flags, "-w")
    message = refusal(keytop, *flags, env={"PGPASSWORD": "wrong" + PASSWORD})
    assert "authentication failed" in message and PASSWORD not in message


@pytest.mark.parametrize("target", [
    f"postgresql://watcher:{PASSWORD}%zz@{{host}}:{{port}}/shop",
    f"postgresql://watcher:{PASSWORD}@[{{host}}:{{port}}/shop",
    f"postgresql://watcher:{PASSWORD}/x@{{host}}:{{port}}/shop?host={{host}}",
    f"postgresql://watcher:a@{PASSWORD}@{{host}}:{{port}}/shop?hostaddr={{host}}",
    f"host={{host}} port={{port}} password=a {PASSWORD}",
])
def test_a_malformed_target_does_not_show_its_password(keytop, guarded, target):
    message = refusal(keytop, target.format(host=guarded.host, port=guarded.port), status=None)
    assert PASSWORD not in message


@pytest.mark.parametrize("target", [
    pytest.param(f"postgresql://watcher:{PASSWORD}@{{host}}:{{port}}/shop",
                 marks=pytest.mark.sanitize),
    f"--dbname=host={{host}} port={{port}} user=watcher password='{PASSWORD}'",
])
def test_a_password_is_in_no_output_recording_or_listing(keytop, guarded, tmp_path, target):
    session = guarded.hold(f"select '{PASSWORD}', pg_advisory_lock(7) from pg_sleep(600)",
                           wait=False)
    watcher = watch(keytop, target.format(host=guarded.host, port=guarded.port),
                    "--record", "run.ktop", "--metrics", "run.prom")
    watcher.wait_for_report(lambda report: report["engine"])
    wait_until((tmp_path / "run.prom").exists, "the metrics")
    listing = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(watcher.pid)])
    assert watcher.stop() == 0
    guarded.end(session)
    recording = gzip.decompress((tmp_path / "run.ktop").read_bytes())
    assert b"keytop" in listing and b"watcher" in recording
    for text in (listing, recording, (tmp_path / "run.prom").read_bytes(),
                 json.dumps([watcher.lines, watcher.stderr]).encode()):
        assert PASSWORD.encode() not in text
