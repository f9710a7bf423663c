"""However it was installed, keytop does its job with no source tree at hand."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lab import Cluster, read_load
from program import Keytop

ROOT = Path(__file__).resolve().parents[2]

# What is installed where does not depend on the optimizer, and it doubles the time.
QUICK_BUILD = {"CFLAGS": "-O0", "DEB_BUILD_OPTIONS": "noopt nocheck noautodbgsym"}


def run(*command, cwd=None, status=0, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "KEYTOP"}
    done = subprocess.run(command, cwd=cwd, env={**inherited, **QUICK_BUILD, **env}, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def assert_installed(prefix):
    for name in ("man1/keytop.1", "man5/keytop-recording.5", "man7/keytop-verdicts.7"):
        assert list(prefix.glob(f"share/man/{name}*")), name
    assert (prefix / "share/bash-completion/completions/keytop").is_file()
    assert list(prefix.glob("share/zsh/*/_keytop"))
    with contextlib.ExitStack() as stack:
        cluster, load = stack.enter_context(Cluster()), read_load("forgotten-transaction")
        load.prepare(cluster)
        stack.enter_context(load.running(cluster))
        keytop = Keytop(prefix / "bin" / "keytop", cluster.janitor, cluster.dir)
        keytop.start(*cluster.flags("watcher"), "-b", "--json").wait_for_report(
            lambda report: (report["verdict"]["id"], report["verdict"]["object"])
            == ("blocked", "public.orders"))


@pytest.mark.skipif(not shutil.which("dpkg-buildpackage"), reason="not Debian or Ubuntu")
def test_the_debian_package(tmp_path):
    package = run(ROOT / "contrib" / "build-deb", tmp_path).stdout.strip()
    run("lintian", "--fail-on", "error", package)
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert list(tmp_path.glob("root/**/systemd/system/keytop@.service"))
    assert os.access(tmp_path / "root/usr/libexec/keytop/flight-recorder", os.X_OK)
    assert_installed(tmp_path / "root" / "usr")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_a_fresh_clone_builds_through_try_and_installs(tmp_path):
    clone = tmp_path / "a clone"
    run("git", "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), clone)
    assert "keytop" in run(clone / "contrib" / "try", "slow-client", "--version").stdout
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
    run("make", "install", f"DESTDIR={tmp_path}/root", cwd=clone / "build" / "try")
    shutil.rmtree(clone)
    assert_installed(tmp_path / "root" / "usr" / "local")


def test_configure_names_every_missing_package_at_once(tmp_path):
    errors = run(ROOT / "configure", "--with-libpq", "--with-freetds", "FREETDS_LIBS=-labsent",
                 cwd=tmp_path, status=1, PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="").stderr
    for package in ("libjansson-dev", "libpq-dev", "freetds-dev"):
        assert package in errors
