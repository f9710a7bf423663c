"""Reads and runs the load files in contrib/loads, whose README gives the format."""

from __future__ import annotations

import configparser
import contextlib
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from .cluster import DATABASE, Cluster
from .process import LabError, wait_until

LOADS = Path(__file__).resolve().parent.parent / "loads"

# The keys that each kind of section may hold. [settings] takes any server setting.
KEYS = {
    "load": {"description", "min_version", "extensions_in", "role", "standby", "saturates"},
    "setup": {"database", "sql"},
    "hold": {"database", "sql", "clients", "blocks"},
    "pgbench": {"database", "sql", "clients", "options"},
    "expect": {"verdict", "never", "object", "database", "key_is_cause", "secondary",
               "needs_pages", "named_without_pages", "suggests", "never_suggests"},
}


@dataclass(frozen=True)
class Script:
    sql: str
    database: str
    clients: int
    options: list[str]
    blocks: bool


@dataclass(frozen=True)
class Expectation:
    verdicts: list[str]
    never: list[str]
    object: str | None
    database: str | None
    key_is_cause: bool | None
    secondary: list[str]
    needs_pages: bool
    named_without_pages: bool
    suggests: list[str]
    never_suggests: str | None


@dataclass(frozen=True)
class Load:
    name: str
    description: str
    min_version: int
    extensions_database: str
    extensions_schema: str
    role: str | None
    standby: bool
    saturates: bool
    settings: dict[str, str]
    setups: list[Script]
    holds: list[Script]
    benches: list[Script]
    expect: Expectation

    def require(self, version: int) -> None:
        if version < self.min_version:
            raise LabError(f"{self.name} needs PostgreSQL {self.min_version} or later, and this "
                           f"is {version}: set PG_BINDIR to a newer server's bin directory")

    def prepare(self, cluster: Cluster) -> None:
        """Creates the load's objects, pg_buffercache and pageinspect, and applies its settings."""
        self.require(cluster.version)
        for setup in self.setups:
            cluster.sql(setup.sql, setup.database)
        schema = self.extensions_schema
        cluster.sql(f"create schema if not exists {schema};"
                    f"grant usage on schema {schema} to public;"
                    f"create extension if not exists pg_buffercache schema {schema};"
                    f"create extension if not exists pageinspect schema {schema};",
                    self.extensions_database)
        cluster.restart(**self.settings)

    def drop_extensions(self, cluster: Cluster) -> None:
        cluster.sql("drop extension pg_buffercache, pageinspect", self.extensions_database)

    @contextlib.contextmanager
    def running(self, cluster: Cluster) -> Iterator[Run]:
        """Keeps a prepared cluster under the load. Every client is connected on entry."""
        with contextlib.ExitStack() as stack:
            server = stack.enter_context(cluster.standby()) if self.standby else cluster
            run = Run(server, [])
            stack.callback(run.stop)
            for hold in self.holds:
                run.clients.extend(server.hold(hold.sql, hold.database, wait=not hold.blocks)
                                   for _ in range(hold.clients))
            for bench in self.benches:
                run.clients.append(server.pgbench(bench.sql, bench.clients, *bench.options,
                                                  database=bench.database))
            wanted = sum(bench.clients for bench in self.benches)
            wait_until(lambda: run.connected() >= wanted, "pgbench to connect", 60, interval=0.2)
            yield run


@dataclass(frozen=True)
class Run:
    """A load in progress. The server is the one to watch, which may be a standby."""

    server: Cluster
    clients: list[subprocess.Popen[str]]

    def check(self) -> None:
        for client in self.clients:
            if client.poll() is not None:
                raise LabError(f"the load stopped: {self.server.output(client)}")

    def connected(self) -> int:
        self.check()
        return int(self.server.sql(
            "select count(*) from pg_stat_activity where application_name = 'pgbench'"))

    def stop(self) -> None:
        while self.clients:
            self.server.end(self.clients.pop())


def load_names() -> list[str]:
    return sorted(path.stem for path in LOADS.glob("*.ini"))


def read_load(name: str) -> Load:
    """Takes a name from load_names(), or the path of a load file."""
    path = Path(name) if name.endswith(".ini") else LOADS / f"{name}.ini"
    if not path.is_file():
        raise LabError(f"there is no load named {name!r}")
    ini = configparser.ConfigParser(interpolation=None, comment_prefixes=("#",))
    try:
        ini.read_string(path.read_text(encoding="utf-8"), str(path))
        return _parse(path.stem, ini)
    except (configparser.Error, ValueError) as error:
        raise LabError(f"{path}: {error}") from error


def _parse(name: str, ini: configparser.ConfigParser) -> Load:
    for title in ini.sections():
        kind = title.partition(" ")[0]
        if kind not in KEYS and title != "settings":
            raise ValueError(f"unknown section [{title}]")
        for key in ini[title]:
            if kind in KEYS and key not in KEYS[kind]:
                raise ValueError(f"unknown key {key!r} in [{title}]")

    def scripts(kind: str) -> list[Script]:
        return [Script(sql=ini.get(title, "sql").strip(),
                       database=ini.get(title, "database", fallback=DATABASE),
                       clients=ini.getint(title, "clients", fallback=1),
                       options=shlex.split(ini.get(title, "options", fallback="")),
                       blocks=ini.getboolean(title, "blocks", fallback=False))
                for title in ini.sections() if title.partition(" ")[0] == kind]

    database, schema = ini.get("load", "extensions_in", fallback=f"{DATABASE} public").split()
    return Load(
        name=name,
        description=ini.get("load", "description"),
        min_version=ini.getint("load", "min_version", fallback=0),
        extensions_database=database,
        extensions_schema=schema,
        role=ini.get("load", "role", fallback=None),
        standby=ini.getboolean("load", "standby", fallback=False),
        saturates=ini.getboolean("load", "saturates", fallback=True),
        settings=dict(ini["settings"]) if ini.has_section("settings") else {},
        setups=scripts("setup"),
        holds=scripts("hold"),
        benches=scripts("pgbench"),
        expect=Expectation(
            verdicts=ini.get("expect", "verdict", fallback="").split(),
            never=ini.get("expect", "never", fallback="").split(),
            object=ini.get("expect", "object", fallback=None),
            database=ini.get("expect", "database", fallback=None),
            key_is_cause=ini.getboolean("expect", "key_is_cause", fallback=None),
            secondary=ini.get("expect", "secondary", fallback="").split(),
            needs_pages=ini.getboolean("expect", "needs_pages", fallback=False),
            named_without_pages=ini.getboolean("expect", "named_without_pages", fallback=False),
            suggests=ini.get("expect", "suggests", fallback="").strip().splitlines(),
            never_suggests=ini.get("expect", "never_suggests", fallback=None)))
