"""What a case's views hold at one instant, as one login sees them."""

import datetime
import functools
import hashlib
import math
import random
import struct
from dataclasses import dataclass

from . import catalog
from .case import PAGES_PER_PARTITION
from .errors import SqlError

MAJORS = {"2016": 13, "2017": 14, "2019": 15, "2022": 16, "2025": 17, "azure": 12}
CLOCK_START = datetime.datetime(2026, 3, 2, 9, 0)
UPTIME_S = 30 * 86400  # Long enough to overflow an int of milliseconds.
SPOTS = 4
LOG_FILE = 3  # Not 2, which is only a habit.
SYSTEM_WAITS = ("LAZYWRITER_SLEEP", "LOGMGR_QUEUE", "XE_TIMER_EVENT", "SOS_WORK_DISPATCHER",
                "BROKER_TO_FLUSH", "SLEEP_TASK", "DIRTY_PAGE_POLL", "QDS_ASYNC_QUEUE")
LATCH_SUFFIX = (" (LATCH 0x000001F2A4C1B0D8: Class: BUFFER KP: 0 SH: 0 UP: 0 EX: 1 DT: 0 "
                "Sublatch: 0 HasWaiters: 1 Task: 0x000001F29E4A1848 AnyReleasor: 1)")
SHOW_ONLY_THE_CALLER = ("dm_exec_requests", "dm_exec_sessions")
BATCH_PREFIX = "(@p1 int,@p2 nvarchar(40))"


@dataclass
class Epochs:
    """When each family of counters last began from zero, in seconds of the case's time."""
    started: float = -UPTIME_S
    waits: float = -UPTIME_S
    index_stats: float = -UPTIME_S
    failovers: int = 0


@dataclass
class Task:
    load: object
    session: int
    wait_ms: int
    page: tuple | None = None
    resource: str = ""
    description: str | None = None
    runnable: bool = False


def _hex(data):
    return "\\x" + data.hex()


def _handle(statement):
    return hashlib.sha1(statement.encode("utf-8", "surrogatepass")).digest()


def _is_allocation_page(page):
    return page % 8088 == 0 or page % 511232 < 8


class Snapshot:
    def __init__(self, case, epochs, now, session):
        self.case = case
        self.server = case.server
        self.epochs = epochs
        self.now = now
        self.session = session
        self.random = random.Random(now)
        self.azure_database = case.one_database

    def accessible(self):
        if self.azure_database:
            return [self.session.database]
        if "CONNECT ANY DATABASE" in self.server.grants:
            return list(self.case.database_ids)
        return ["master", "tempdb", "msdb"]

    def context(self, database):
        """What the scalar functions answer."""
        edition = 5 if self.azure_database else 8 if self.server.managed_instance else 3
        grants = list(self.server.grants)
        if "VIEW SERVER STATE" in grants:
            grants.append("VIEW DATABASE STATE")
        if MAJORS[self.server.version] not in (13, 14, 15):
            grants += [g.replace("STATE", "PERFORMANCE STATE") for g in grants if "STATE" in g]
        name = self.server.name + "-replica" * self.epochs.failovers
        return dict(spid=self.session.spid, login=self.session.login.user, database=database,
                    database_ids=self.case.database_ids, accessible=self.accessible(),
                    grants=grants, now=self._time(self.now),
                    properties=dict(EngineEdition=edition, ServerName=name,
                                    IsHadrEnabled=int(bool(self.server.replicas)),
                                    ProductVersion=f"{MAJORS[self.server.version]}.0.2000.8"))

    def rows(self, view, database):
        if not view.startswith(("dm_", "fn_")) and not hasattr(self, view):
            return self._catalog(view, database)
        if view.startswith("dm_") and view not in SHOW_ONLY_THE_CALLER and not self._sees_state():
            raise self._denial(view)
        if view in ("dm_db_partition_stats", "database_files"):
            return getattr(self, view)(database)
        return getattr(self, view, list)()

    def _denial(self, view):
        if self.case.reads("denial_by_policy"):
            return SqlError(371, f"The user does not have the external policy action for {view} "
                                 "or permission 'VIEW SERVER PERFORMANCE STATE'.", 14)
        return SqlError(300, "VIEW SERVER STATE permission was denied on object 'server', "
                             "database 'master'.", 14,
                        SqlError(297, "The user does not have permission to perform this action."))

    def _sees_state(self):
        return any(grant.endswith("STATE") for grant in self.server.grants)

    def _sees_definitions(self):
        return "VIEW ANY DEFINITION" in self.server.grants

    def _catalog(self, view, database):
        public = view in ("partitions", "allocation_units", "schemas", "types")
        return catalog.rows(self.case, database)[view] if public or self._sees_definitions() else []

    @staticmethod
    def _time(seconds):
        return (CLOCK_START + datetime.timedelta(seconds=seconds)).isoformat()

    def _count(self, total_at, since):
        """A counter that was zero at `since`. A server that takes over has larger totals."""
        return int(total_at(self.now + 86400 * self.epochs.failovers) - total_at(since))

    def _rate_total(self, loads, rate, since):
        return self._count(lambda t: sum(getattr(x, rate) * x.seconds(t) for x in loads), since)

    def _wait_totals(self, loads, since):
        """(waits begun, milliseconds of those finished)"""
        return tuple(self._count(lambda t: sum(s[i] for x in loads for s in x.slots(t)), since)
                     for i in (0, 1))

    def _loads_on(self, index):
        return [x for x in self.case.loads if x.index and self.case.indexes[x.index] is index]

    def _loads_in(self, database):
        return [x for x in self.case.loads
                if (self.case.indexes[x.index] if x.index else x).database == database]

    def _writers_of(self, index):
        """A row that enters a table enters each of its indexes."""
        return [load for other in self.case.indexes.values() for load in self._loads_on(other)
                if (other.database, other.object_id) == (index.database, index.object_id)]

    def _leaves(self, index, partition, when):
        """The first and last leaf page."""
        def pages(rate):
            rows = sum(getattr(x, rate) * x.seconds(when) for x in self._writers_of(index))
            return rows / index.partitions / index.rows_per_page

        first = index.root(partition) + 1
        size = max(1, index.rows // index.partitions // index.rows_per_page)
        return first + int(pages("deletes_per_s")), first + size - 1 + int(pages("inserts_per_s"))

    def _spot(self, index, spot, when):
        """The first and last of the leaves that were added at one place inside the index."""
        first = index.root(1) + PAGES_PER_PARTITION // 2 + spot * 1_000_000
        grown = self._leaves(index, 1, when)[1] - index.root(1) - index.rows // index.rows_per_page
        return first, first + grown // SPOTS

    def _page(self, load, slot):
        index = self.case.indexes[load.index]
        partition = slot % index.partitions + 1
        first, last = self._leaves(index, partition, self.now)
        page = {
            "root": index.root(partition),
            "first": first,
            # Some waiters are still queued on the page that has just filled.
            "last": max(first, last - (slot % 4 == 3)),
            "spots": self._spot(index, slot % SPOTS, self.now)[1],
            "random": self.random.randint(first, last),
        }[load.page]
        while _is_allocation_page(page):
            page -= 1
        return self.case.database_ids[index.database], 1, page

    def _task(self, load, slot, wait_ms):
        task = Task(load, load.first_session + slot, int(wait_ms))
        # The end of a wait is its signal time.
        task.runnable = load.wait == "SOS_SCHEDULER_YIELD" or (
            bool(load.wait) and load.waited_s is None
            and wait_ms > load.ms_per_wait * (1 - load.signal_share))
        silent = (load.wait == "BTREE_INSERT_FLOW_CONTROL"
                  and not self.case.reads("flow_control_names_page"))
        if load.lock:
            index = self.case.indexes[load.index]
            db, hobt = self.case.database_ids[index.database], index.hobt(1)
            task.resource, task.description = {
                "key": (f"KEY: {db}:{hobt} (8194443284a0)", f"keylock hobtid={hobt} dbid={db}"),
                "xact": (f"XACT: {db}:1299:0 KEY: {db}:{hobt} (8194443284a0)",
                         f"xactlock xdesIdLow=1299 xdesIdHigh=0 dbid={db}"),
                "rid": (f"RID: {db}:1:{index.root(1) + 1}:0",
                        f"ridlock fileid=1 pageid={index.root(1) + 1} dbid={db}"),
                "object": (f"OBJECT: {db}:{index.object_id}:0 ",
                           f"objectlock lockPartition=0 objid={index.object_id} dbid={db}"),
            }[load.lock]
        elif load.resources or (load.page and not silent):
            task.page = (tuple(map(int, load.resources[slot % len(load.resources)].split(":")))
                         if load.resources else self._page(load, slot))
            task.resource = ":".join(map(str, task.page))
            task.resource += LATCH_SUFFIX * self.case.reads("latch_suffix")
            task.description = task.resource
        return task

    @functools.cached_property
    def tasks(self):
        return [self._task(load, slot, into) for load in self.case.loads
                for slot, (_, _, into) in enumerate(load.slots(self.now)) if into is not None]

    @functools.cached_property
    def _idle(self):
        return [idle for idle in self.case.idle if self.now < idle.until]

    def _system_sessions(self):
        return enumerate(SYSTEM_WAITS, 101 if self.case.reads("system_sessions_above_50") else 1)

    def _request(self, task):
        load = task.load
        waiting = load.wait and not task.runnable
        row = dict(session_id=task.session, command=load.command, blocking_session_id=0,
                   database_id=self.case.database_ids[load.database], open_transaction_count=1,
                   status="suspended" if waiting else "runnable" if task.runnable else "running",
                   start_time=self._time(self.now - task.wait_ms / 1000),
                   total_elapsed_time=task.wait_ms, last_wait_type=load.wait or "WRITELOG")
        if waiting:
            row.update(wait_type=load.wait, wait_time=task.wait_ms, wait_resource=task.resource,
                       blocking_session_id=load.blocker or 0)
        if waiting and load.workers > 1:
            row.update(wait_type="CXPACKET", wait_resource="")
        elif waiting and task.page:
            row["page_resource"] = _hex(struct.pack("<IHH", *reversed(task.page)))
        if load.statement:
            row.update(sql_handle=_hex(_handle(load.statement)),
                       query_hash=_hex(_handle(load.statement)[:8]),
                       statement_start_offset=2 * len(BATCH_PREFIX), statement_end_offset=-1)
        return row

    def _sees_others(self):
        return self._sees_state() and not self.case.reads("azure_hides_requests")

    def dm_exec_requests(self):
        rows = [dict(session_id=self.session.spid, status="running", command="SELECT",
                     database_id=self.case.database_ids[self.session.database])]
        if not self._sees_others():
            return rows
        rows += [dict(session_id=id, status="background", command="TASK MANAGER", wait_type=wait,
                      wait_time=2_000_000_000) for id, wait in self._system_sessions()]
        # keytop's other connection, caught in the middle of a query.
        rows += [dict(rows[0], session_id=spid) for spid in self.session.peers()]
        return rows + [self._request(t) for t in self.tasks if t.load.wait != "THREADPOOL"]

    def dm_exec_sessions(self):
        own = dict(is_user_process=1, status="running", login_name=self.session.login.user,
                   program_name=self.session.login.application,
                   database_id=self.case.database_ids[self.session.database])
        rows = [dict(own, session_id=self.session.spid)]
        if not self._sees_state():
            return rows
        rows += [dict(own, session_id=spid) for spid in self.session.peers()]
        rows += [dict(session_id=id, status="sleeping", login_name="sa")
                 for id, _ in self._system_sessions()]
        active = {task.session for task in self.tasks}
        rows += [dict(session_id=id, is_user_process=int(not load.background), login_name="app",
                      host_name="app1", program_name=load.program,
                      database_id=self.case.database_ids[load.database],
                      status="running" if id in active else "sleeping",
                      last_request_start_time=self._time(self.now),
                      last_request_end_time=self._time(self.now))
                 for load in self.case.loads for id in
                 range(load.first_session, load.first_session + math.ceil(load.sessions))]
        return rows + [dict(session_id=idle.id, is_user_process=1, status="sleeping",
                            login_name=idle.login, host_name="desk7", program_name=idle.program,
                            database_id=self.case.database_ids[idle.database],
                            open_transaction_count=1,
                            last_request_start_time=self._time(-idle.idle_s - 1),
                            last_request_end_time=self._time(-idle.idle_s)) for idle in self._idle]

    def dm_exec_connections(self):
        encrypted = "TRUE" if self.session.channel.tls else "FALSE"
        return [dict(session_id=self.session.spid, encrypt_option=encrypted),
                *(dict(session_id=idle.id, encrypt_option="FALSE",
                       most_recent_sql_handle=_hex(_handle(idle.statement)))
                  for idle in self._idle)]

    def dm_tran_session_transactions(self):
        return [dict(session_id=idle.id, transaction_id=2**33 + idle.id) for idle in self._idle]

    def dm_tran_active_transactions(self):
        # The first is one of the server's own, which belongs to no session.
        return [dict(transaction_id=5, transaction_begin_time=self._time(-UPTIME_S)),
                *(dict(transaction_id=2**33 + idle.id,
                       transaction_begin_time=self._time(-idle.idle_s - 1)) for idle in self._idle)]

    def dm_exec_sql_text(self):
        texts = {_handle(x.statement).hex(): BATCH_PREFIX + x.statement
                 for x in self.case.loads if x.statement}
        texts.update({_handle(idle.statement).hex(): idle.statement for idle in self._idle})
        # functions.sql fails on a dbid of 0.
        dbid = None if self.server.readable_texts else 0
        return {handle: [dict(text=text, dbid=dbid)] for handle, text in texts.items()}

    def dm_os_waiting_tasks(self):
        rows = [dict(session_id=id, exec_context_id=0, wait_type=wait, wait_duration_ms=2**33,
                     waiting_task_address=_hex(id.to_bytes(8)))
                for id, wait in self._system_sessions()]
        for task in self.tasks:
            load = task.load
            if load.wait in (None, "SOS_SCHEDULER_YIELD"):
                continue
            anonymous = load.wait == "THREADPOOL" and not self.case.reads("threadpool_has_session")
            repeats = 3 if load.blocker and self.case.reads("task_per_blocker") else 1
            contexts = range(1, load.workers + 1) if load.workers > 1 else [0]
            rows += [dict(session_id=None if anonymous else task.session, wait_type=load.wait,
                          exec_context_id=None if anonymous else context,
                          wait_duration_ms=task.wait_ms, resource_description=task.description,
                          blocking_session_id=load.blocker,
                          waiting_task_address=_hex((task.session << 8 | context).to_bytes(8)))
                     for context in contexts] * repeats
        return rows

    def dm_os_wait_stats(self):
        since = self.epochs.waits
        idle_ms = int((self.now - since) * 1000)
        totals = {wait: [idle_ms // 1000, idle_ms, idle_ms // 1000] for wait in SYSTEM_WAITS}
        totals.update({f"UNUSED_WAIT_{n}": [0, 0, 0] for n in range(20)})
        for wait, given in self.case.totals.items():
            if since == -UPTIME_S:
                growth = int(self.now * given.get("signal_ms_per_s", 0))
                totals[wait] = [given["waits"], given["ms"] + growth, given["signal_ms"] + growth]
        for load in self.case.loads:
            if load.wait:
                waits, ms = (n * load.workers for n in self._wait_totals([load], since))
                share = 1 if load.wait == "SOS_SCHEDULER_YIELD" else load.signal_share
                before = totals.get(load.wait, [0, 0, 0])
                totals[load.wait] = [before[0] + waits, before[1] + ms, before[2] + int(ms * share)]
        return [dict(wait_type=wait, waiting_tasks_count=waits, wait_time_ms=ms,
                     max_wait_time_ms=min(ms, 5000), signal_wait_time_ms=signal)
                for wait, (waits, ms, signal) in totals.items()]

    def dm_db_wait_stats(self):
        return [row for row in self.dm_os_wait_stats() if row["waiting_tasks_count"]]

    def dm_os_schedulers(self):
        count = self.server.schedulers
        runnable = sum(task.runnable for task in self.tasks)
        starved = sum(task.load.wait == "THREADPOOL" for task in self.tasks)

        def spread(tasks, id):
            return tasks // count + (id < tasks % count)

        return [*(dict(scheduler_id=id, status="VISIBLE ONLINE", is_online=1,
                       runnable_tasks_count=spread(runnable, id),
                       work_queue_count=spread(starved, id)) for id in range(count)),
                dict(scheduler_id=1048576, status="VISIBLE ONLINE (DAC)", runnable_tasks_count=9),
                dict(scheduler_id=1048578, status="HIDDEN ONLINE", runnable_tasks_count=9)]

    def dm_os_sys_info(self):
        started = self.epochs.started - 86400 * self.epochs.failovers
        cpu_s = self._rate_total([x for x in self.case.loads if not x.wait], "sessions", started)
        return [dict(ms_ticks=int((self.now + 2 * UPTIME_S) * 1000),
                     sqlserver_start_time_ms_ticks=int((started + 2 * UPTIME_S) * 1000),
                     sqlserver_start_time=self._time(started), process_user_time_ms=cpu_s * 1000,
                     cpu_count=128 if self.azure_database else self.server.schedulers,
                     scheduler_count=self.server.schedulers, max_workers_count=704,
                     committed_kb=self.server.memory_mb * 1024,
                     committed_target_kb=self.server.memory_mb * 1024)]

    def dm_os_performance_counters(self):
        def total(rate, loads=self.case.loads):
            return self._rate_total(loads, rate, self.epochs.started)

        counters = [("Buffer Manager", "Database pages", "", self.server.memory_mb * 120),
                    ("Buffer Node", "Database pages", "000", self.server.memory_mb * 60),
                    ("SQL Statistics", "Batch Requests/sec", "", total("commits_per_s"))]
        for name in [*self.case.database_ids, "_Total"]:
            loads = self.case.loads if name == "_Total" else self._loads_in(name)
            counters += [("Databases", counter, name, total(rate, loads)) for counter, rate in (
                ("Transactions/sec", "commits_per_s"), ("Write Transactions/sec", "commits_per_s"),
                ("Log Flushes/sec", "commits_per_s"), ("Log Bytes Flushed/sec", "log_bytes_per_s"))]
        return [dict(object_name=f"MSSQL$PROD:{group}", counter_name=counter, instance_name=name,
                     cntr_value=value, cntr_type=272696576 if "/" in counter else 65792)
                for group, counter, name, value in counters if self.server.performance_counters]

    def dm_io_virtual_file_stats(self):
        rows = []
        for name, id in self.case.database_ids.items():
            loads = self._loads_in(name)
            reads, _ = self._wait_totals([x for x in loads if "PAGEIOLATCH" in (x.wait or "")],
                                         self.epochs.started)
            flushes = self._rate_total(loads, "commits_per_s", self.epochs.started)
            rows += [dict(database_id=id, file_id=1, num_of_reads=reads,
                          num_of_bytes_read=reads * 8192,
                          io_stall_read_ms=int(reads * self.server.data_read_ms)),
                     dict(database_id=id, file_id=2),
                     dict(database_id=id, file_id=LOG_FILE, num_of_writes=flushes,
                          io_stall_write_ms=int(flushes * self.server.log_write_ms),
                          num_of_bytes_written=self._rate_total(loads, "log_bytes_per_s",
                                                                self.epochs.started))]
        return rows

    def databases(self):
        return [dict(name=name, database_id=id, state=0, state_desc="ONLINE")
                for name, id in self.case.database_ids.items()
                if not self.azure_database or name in ("master", self.session.database)]

    def database_files(self, _):
        return [dict(file_id=id, type=int(id == LOG_FILE)) for id in (1, 2, LOG_FILE)]

    def master_files(self):
        if self.azure_database:
            raise SqlError(208, "Invalid object name 'sys.master_files'.")
        rows = [dict(row, database_id=id) for name, id in self.case.database_ids.items()
                for row in self.database_files(name)]
        rows += [dict(database_id=2, file_id=LOG_FILE + n, type=0)
                 for n in range(1, self.server.tempdb_files - 1)]
        return rows if self._sees_definitions() else []

    def availability_replicas(self):
        return [dict(replica_id=f"{id:032}", replica_server_name=name, availability_mode=1)
                for id, name in enumerate([self.server.name, *self.server.replicas])]

    def dm_hadr_availability_replica_states(self):
        return [dict(replica_id=row["replica_id"], is_local=int(id == 0), connected_state=1)
                for id, row in enumerate(self.availability_replicas())]

    def _partitions(self):
        for index in self.case.indexes.values():
            for partition in range(1, index.partitions + 1):
                yield index, partition, dict(
                    database_id=self.case.database_ids[index.database], index_id=index.id,
                    object_id=index.object_id, partition_number=partition,
                    hobt_id=index.hobt(partition), partition_id=index.hobt(partition))

    def _operations(self, index):
        since = self.epochs.index_stats
        loads = self._loads_on(index)
        counts = {f"leaf_{kind}_count": self._rate_total(self._writers_of(index),
                                                         f"{kind}s_per_s", since)
                  for kind in ("insert", "update", "delete")}
        splits = 2 if any(load.page == "random" for load in loads) else 1
        counts["leaf_allocation_count"] = (counts["leaf_insert_count"] * splits
                                           // index.rows_per_page)
        latches = ("PAGELATCH", *["BTREE"] * self.case.reads("flow_control_names_page"))
        waiters = {
            "page_latch": [x for x in loads if (x.wait or "").startswith(latches)],
            "tree_page_latch": [x for x in loads if x.page == "root"],
            "page_io_latch": [x for x in loads if (x.wait or "").startswith("PAGEIOLATCH")],
            "row_lock": [x for x in loads if x.lock in ("key", "rid")],
        }
        for kind, group in waiters.items():
            counts[f"{kind}_wait_count"], counts[f"{kind}_wait_in_ms"] = self._wait_totals(
                group, since)
        return {name: count // index.partitions for name, count in counts.items()}

    def dm_db_index_operational_stats(self):
        if self.now < self.epochs.index_stats:
            return []
        operations = {i.ordinal: self._operations(i) for i in self.case.indexes.values()}
        # These were busy once, so their totals are larger than any other's.
        quiet = [dict(database_id=self.case.database_ids["shop"], object_id=1000 + n, index_id=1,
                      partition_number=1, hobt_id=n, leaf_insert_count=10**12,
                      page_latch_wait_in_ms=10**12) for n in range(self.server.quiet_tables)]
        unnamed = dict(hobt_id=None) if self.case.reads("hobt_id_null") else {}
        return [ids | operations[index.ordinal] | unnamed
                for index, _, ids in self._partitions()] + quiet

    def _size(self, index, partition):
        first, last = self._leaves(index, partition, self.now)
        return last - first + 1

    def dm_db_partition_stats(self, database):
        if not self._sees_definitions():
            raise SqlError(262, f"VIEW DEFINITION permission denied in database '{database}'.", 14)
        return [dict(ids, in_row_data_page_count=(pages := self._size(index, partition)),
                     used_page_count=pages + 1, row_count=pages * index.rows_per_page)
                for index, partition, ids in self._partitions() if index.database == database]

    def dm_db_index_physical_stats(self):
        def rows(dense):
            return [dict(ids, index_level=0, index_depth=3, alloc_unit_type_desc="IN_ROW_DATA",
                         page_count=self._size(index, partition),
                         avg_fragmentation_in_percent=index.fragmentation,
                         avg_page_space_used_in_percent=index.density if dense else None)
                    for index, partition, ids in self._partitions()]

        return {"LIMITED": rows(False), "SAMPLED": rows(True), "DETAILED": rows(True)}

    def page_info_delay(self):
        """Seconds from seeing a request wait for a page to reading that page's header."""
        if self.case.reads("page_info_queues"):
            return max((x.ms_per_wait / 1000 for x in self.case.loads if x.page), default=0)
        return 0

    def dm_db_page_info(self):
        when = self.now + self.page_info_delay() + self.random.uniform(0, 0.005)
        runs = [dict(database_id=id, file_id=file, first=page, last=page, page_type=kind,
                     object_id=99, index_id=0, page_level=0, linked=False)
                for id in self.case.database_ids.values() for file in (1, 2)
                for page, kind in ((0, 15), (1, 11), (2, 8), (3, 9))]
        for index, partition, ids in self._partitions():
            first, last = self._leaves(index, partition, when)
            root = index.root(partition)
            ids.update(file_id=1, alloc_unit_id=index.hobt(partition) + 1)
            runs.append(dict(ids, first=first, last=last, page_level=0, linked=index.id > 0,
                             page_type=2 if index.id > 1 else 1))
            runs.append(dict(ids, first=root, last=root, page_level=2, linked=False, page_type=2))
            for spot in range(SPOTS * any(x.page == "spots" for x in self._loads_on(index))):
                wall = first + 100 * (spot + 1)
                begin, end = self._spot(index, spot, when)
                runs.append(dict(runs[-2 - spot], first=begin, last=end, before=wall - 1,
                                 after=wall))
        return dict(runs=runs, no_neighbour=None if self.case.reads("null_neighbour") else 0,
                    limited_has_links=not self.case.reads("limited_lacks_links"))
