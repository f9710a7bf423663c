/* SQL Server's wait types, from 2016 to 2025 and in Azure SQL. */
#include "model/engine_mssql.h"
#include "model/waits.h"

static const char log_cap[] = "Held back by the service tier's cap on the log rate";
static const char schema_lock[] = "Waiting behind a schema change, or for the chance to make one";
static const char parallel[] = "The threads of a parallel query are waiting for each other";
static const char backup[] = "A backup or a restore is waiting for its device";

static const struct wait_kind kinds[] = {
	{ "PAGELATCH_EX", CAUSE_PAGE, "Queued to change a page in memory" },
	{ "PAGELATCH_SH", CAUSE_PAGE, "Queued to read a page that another task is changing" },
	{ "PAGELATCH_UP", CAUSE_PAGE,
	  "Queued to change a page, usually one that tracks free space" },
	{ "PAGELATCH_*", CAUSE_PAGE, "Queued for a page in memory" },
	{ "BTREE_INSERT_FLOW_CONTROL", CAUSE_PAGE,
	  "Held back from a hot page by OPTIMIZE_FOR_SEQUENTIAL_KEY, as intended" },

	{ "WRITELOG", CAUSE_LOG_FLUSH, "Flushing the log to storage, as each commit must" },
	{ "LOGMGR_FLUSH", CAUSE_LOG_FLUSH, "Waiting for another task's flush of the log" },
	{ "LOGBUFFER", CAUSE_LOG_INSERT, "Waiting for room in a log buffer" },
	{ "LOG_RATE_GOVERNOR", CAUSE_LOG_RATE, log_cap },
	{ "POOL_LOG_RATE_GOVERNOR", CAUSE_LOG_RATE,
	  "Held back by the elastic pool's log rate cap" },
	{ "INSTANCE_LOG_RATE_GOVERNOR", CAUSE_LOG_RATE, log_cap },
	{ "HADR_THROTTLE_LOG_RATE*", CAUSE_LOG_RATE, "Held back so that a replica can keep up" },
	{ "RBIO_RG_*", CAUSE_LOG_RATE, "Held back so that Hyperscale's log readers can keep up" },
	{ "HADR_SYNC_COMMIT", CAUSE_REPLICA,
	  "Waiting for a synchronous replica to harden a commit" },
	{ "DBMIRROR_SEND", CAUSE_REPLICA, "Waiting to send log to the mirror" },

	{ "PAGEIOLATCH_SH", CAUSE_DATA_IO, "Reading a page that is not in the buffer pool" },
	{ "PAGEIOLATCH_*", CAUSE_DATA_IO, "Reading a page from storage in order to change it" },

	/* Most lock modes serve rows and tables alike, and only the wait's resource tells which. */
	{ "LCK_M_R*", CAUSE_ROW_LOCK, "Waiting for a range of keys, as SERIALIZABLE locks them" },
	{ "LCK_M_S_XACT*", CAUSE_ROW_LOCK, "Waiting for the transaction that changed a row" },
	{ "LCK_M_SCH_*", CAUSE_OBJECT_LOCK, schema_lock },
	{ "LCK_M_*", CAUSE_OBJECT_LOCK, "Waiting for a lock that another session holds" },

	{ "SOS_SCHEDULER_YIELD", CAUSE_CPU,
	  "Has used up its turn on a core, and queues for another" },
	{ "THREADPOOL", CAUSE_WORKERS, "Cannot start until a worker thread is free" },
	{ "RESOURCE_SEMAPHORE_QUERY_COMPILE", CAUSE_OTHER, "Waiting for memory to compile in" },
	{ "RESOURCE_SEMAPHORE_MUTEX", CAUSE_LATCH, "Queued to ask for memory or threads" },
	{ "RESOURCE_SEMAPHORE*", CAUSE_MEMORY, "Waiting for a grant of memory to sort or hash in" },
	{ "ASYNC_NETWORK_IO", CAUSE_CLIENT, "Waiting for the client to take its results" },

	{ "LATCH_*", CAUSE_LATCH,
	  "Queued for a structure that is no page, such as a B-tree's root pointer or a growing "
	  "file" },
	{ "CMEMTHREAD", CAUSE_LATCH, "Queued for a shared memory object, often the plan cache's" },

	{ "CXPACKET", CAUSE_OTHER, parallel },
	{ "CXSYNC_PORT", CAUSE_OTHER, parallel },
	{ "HTBUILD", CAUSE_OTHER, parallel },
	{ "HTDELETE", CAUSE_OTHER, parallel },
	{ "HTMEMO", CAUSE_OTHER, parallel },
	{ "HTREINIT", CAUSE_OTHER, parallel },
	{ "HTREPARTITION", CAUSE_OTHER, parallel },
	{ "IO_COMPLETION", CAUSE_OTHER,
	  "Reading or writing what is no data page, such as a spill" },
	{ "ASYNC_IO_COMPLETION", CAUSE_OTHER,
	  "Waiting for a backup's reads, or for a file to grow" },
	{ "PREEMPTIVE_OS_WRITEFILEGATHER", CAUSE_OTHER, "Filling a file with zeros as it grows" },
	{ "BACKUPIO", CAUSE_OTHER, backup },
	{ "BACKUPBUFFER", CAUSE_OTHER, backup },
	{ "BACKUPTHREAD", CAUSE_OTHER, backup },
	{ "OLEDB", CAUSE_OTHER, "Waiting for a linked server, or reading a management view" },
	{ "DTC*", CAUSE_OTHER, "Waiting for the coordinator of a distributed transaction" },
	{ "WAIT_ON_SYNC_STATISTICS_REFRESH", CAUSE_OTHER, "Waiting for statistics to be updated" },
	{ "HADR_DATABASE_FLOW_CONTROL", CAUSE_OTHER, "Waiting to send log to a lagging replica" },

	/* Parallel consumers wait for their producers; whoever works is counted. */
	{ "CXCONSUMER", CAUSE_IDLE, NULL },
	{ "CXSYNC_CONSUMER", CAUSE_IDLE, NULL },
	{ "EXECSYNC", CAUSE_IDLE, NULL },

	/* Sleepers, and the server's own loops. */
	{ "AZURE_IMDS_VERSIONS", CAUSE_IDLE, NULL },
	{ "BROKER_*", CAUSE_IDLE, NULL },
	{ "CHECKPOINT_QUEUE", CAUSE_IDLE, NULL },
	{ "CHKPT", CAUSE_IDLE, NULL },
	{ "CLR_AUTO_EVENT", CAUSE_IDLE, NULL },
	{ "CLR_MANUAL_EVENT", CAUSE_IDLE, NULL },
	{ "CLR_SEMAPHORE", CAUSE_IDLE, NULL },
	{ "DBMIRRORING_CMD", CAUSE_IDLE, NULL },
	{ "DBMIRROR_DBM_EVENT", CAUSE_IDLE, NULL },
	{ "DBMIRROR_DBM_MUTEX", CAUSE_IDLE, NULL },
	{ "DBMIRROR_EVENTS_QUEUE", CAUSE_IDLE, NULL },
	{ "DBMIRROR_WORKER_QUEUE", CAUSE_IDLE, NULL },
	{ "DIRTY_PAGE_POLL", CAUSE_IDLE, NULL },
	{ "DISPATCHER_QUEUE_SEMAPHORE", CAUSE_IDLE, NULL },
	{ "FSAGENT", CAUSE_IDLE, NULL },
	{ "FT_IFTS*", CAUSE_IDLE, NULL },
	{ "HADR_CLUSAPI_CALL", CAUSE_IDLE, NULL },
	{ "HADR_FABRIC_CALLBACK", CAUSE_IDLE, NULL },
	{ "HADR_FILESTREAM_IOMGR_IOCOMPLETION", CAUSE_IDLE, NULL },
	{ "HADR_LOGCAPTURE_WAIT", CAUSE_IDLE, NULL },
	{ "HADR_NOTIFICATION_DEQUEUE", CAUSE_IDLE, NULL },
	{ "HADR_TIMER_TASK", CAUSE_IDLE, NULL },
	{ "HADR_WORK_QUEUE", CAUSE_IDLE, NULL },
	{ "KSOURCE_WAKEUP", CAUSE_IDLE, NULL },
	{ "LAZYWRITER_SLEEP", CAUSE_IDLE, NULL },
	{ "LOGMGR_QUEUE", CAUSE_IDLE, NULL },
	{ "MEMORY_ALLOCATION_EXT", CAUSE_IDLE, NULL },
	{ "ONDEMAND_TASK_QUEUE", CAUSE_IDLE, NULL },
	{ "PARALLEL_REDO_*", CAUSE_IDLE, NULL },
	{ "POPULATE_LOCK_ORDINALS", CAUSE_IDLE, NULL },
	{ "PREEMPTIVE_HADR_LEASE_MECHANISM", CAUSE_IDLE, NULL },
	{ "PREEMPTIVE_SP_SERVER_DIAGNOSTICS", CAUSE_IDLE, NULL },
	{ "PREEMPTIVE_XE_*", CAUSE_IDLE, NULL },
	{ "PVS_PREALLOCATE", CAUSE_IDLE, NULL },
	{ "PWAIT_ALL_COMPONENTS_INITIALIZED", CAUSE_IDLE, NULL },
	{ "PWAIT_DIRECTLOGCONSUMER_GETNEXT", CAUSE_IDLE, NULL },
	{ "PWAIT_EXTENSIBILITY_CLEANUP_TASK", CAUSE_IDLE, NULL },
	{ "QDS_ASYNC_QUEUE", CAUSE_IDLE, NULL },
	{ "QDS_CLEANUP_STALE_QUERIES_TASK_MAIN_LOOP_SLEEP", CAUSE_IDLE, NULL },
	{ "QDS_PERSIST_TASK_MAIN_LOOP_SLEEP", CAUSE_IDLE, NULL },
	{ "QDS_SHUTDOWN_QUEUE", CAUSE_IDLE, NULL },
	{ "REDO_THREAD_PENDING_WORK", CAUSE_IDLE, NULL },
	{ "REQUEST_FOR_DEADLOCK_SEARCH", CAUSE_IDLE, NULL },
	{ "RESERVED_MEMORY_ALLOCATION_EXT", CAUSE_IDLE, NULL },
	{ "RESOURCE_QUEUE", CAUSE_IDLE, NULL },
	{ "SERVER_IDLE_CHECK", CAUSE_IDLE, NULL },
	{ "SLEEP_*", CAUSE_IDLE, NULL },
	{ "SNI_HTTP_ACCEPT", CAUSE_IDLE, NULL },
	{ "SOS_WORK_DISPATCHER", CAUSE_IDLE, NULL },
	{ "SP_SERVER_DIAGNOSTICS_SLEEP", CAUSE_IDLE, NULL },
	{ "SQLTRACE_*", CAUSE_IDLE, NULL },
	{ "STARTUP_DEPENDENCY_MANAGER", CAUSE_IDLE, NULL },
	{ "UCS_SESSION_REGISTRATION", CAUSE_IDLE, NULL },
	{ "VDI_CLIENT_OTHER", CAUSE_IDLE, NULL },
	{ "WAITFOR*", CAUSE_IDLE, NULL },
	{ "WAIT_FOR_RESULTS", CAUSE_IDLE, NULL },
	{ "WAIT_XTP_CKPT_CLOSE", CAUSE_IDLE, NULL },
	{ "WAIT_XTP_HOST_WAIT", CAUSE_IDLE, NULL },
	{ "WAIT_XTP_OFFLINE_CKPT_NEW_LOG", CAUSE_IDLE, NULL },
	{ "WAIT_XTP_RECOVERY", CAUSE_IDLE, NULL },
	{ "XE_*", CAUSE_IDLE, NULL },

	{ "PREEMPTIVE_*", CAUSE_OTHER, "Waiting for the operating system or other outside code" },
};

static const char *const *pinned(int major)
{
	static const char *const v2016[] = { "PAGELATCH_EX", "WRITELOG", "PAGEIOLATCH_SH", NULL };
	static const char *const v2019[] = { "PAGELATCH_EX", "BTREE_INSERT_FLOW_CONTROL",
					     "WRITELOG", "PAGEIOLATCH_SH", NULL };

	return major >= MSSQL_2019 ? v2019 : v2016;
}

const struct wait_table waits_mssql = { kinds, ARRAY_LEN(kinds), pinned };
