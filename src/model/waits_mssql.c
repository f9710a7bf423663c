/* SQL Server's wait types. */
#include "model/waits.h"

static const struct wait_kind kinds[] = {
	{ "PAGELATCH_*", CAUSE_PAGE, "Queued for a page in memory that another task is changing" },
	{ "BTREE_INSERT_FLOW_CONTROL", CAUSE_PAGE, "Held back from an index's hot page" },
	{ "WRITELOG", CAUSE_LOG_FLUSH, "Flushing the log to storage, as each commit must" },
	{ "PAGEIOLATCH_*", CAUSE_DATA_IO, "Reading a page that is not in the buffer pool" },
	{ "LCK_M_*", CAUSE_OBJECT_LOCK, "Waiting for a lock that another session holds" },
};

static const char *const *pinned(int major)
{
	static const char *const names[] = { "PAGELATCH_EX", "WRITELOG", NULL };

	(void)major;
	return names;
}

const struct wait_table waits_mssql = { kinds, ARRAY_LEN(kinds), pinned };
