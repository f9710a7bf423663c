#include "model/waits.h"

#include <string.h>
#include <strings.h>

static const struct {
	enum wait_class wait_class;
	const char *title;
} causes[CAUSE_COUNT + 1] = {
	[CAUSE_CPU] = { CLASS_CPU, "CPU" },
	[CAUSE_PAGE] = { CLASS_PAGE_LATCH, "page latches" },
	[CAUSE_LOG_FLUSH] = { CLASS_LOG, "log flush" },
	[CAUSE_LOG_INSERT] = { CLASS_LOG, "log buffers" },
	[CAUSE_LOG_RATE] = { CLASS_LOG, "log rate cap" },
	[CAUSE_REPLICA] = { CLASS_REPLICA, "replica" },
	[CAUSE_DATA_IO] = { CLASS_DATA_IO, "data I/O" },
	[CAUSE_EXTEND] = { CLASS_EXTEND, "file extension" },
	[CAUSE_ROW_LOCK] = { CLASS_LOCK, "row locks" },
	[CAUSE_OBJECT_LOCK] = { CLASS_LOCK, "object locks" },
	[CAUSE_LOCK_TABLE] = { CLASS_LATCH, "lock table" },
	[CAUSE_WORKERS] = { CLASS_OTHER, "worker threads" },
	[CAUSE_MEMORY] = { CLASS_MEMORY, "memory grants" },
	[CAUSE_CLIENT] = { CLASS_CLIENT, "clients" },
	[CAUSE_LATCH] = { CLASS_LATCH, "other latches" },
	[CAUSE_OTHER] = { CLASS_OTHER, "other waits" },
	[CAUSE_IDLE] = { CLASS_OTHER, "idle" },
};

static bool matches(const char *pattern, const char *name)
{
	size_t last = strlen(pattern) - 1;

	if (pattern[last] == '*')
		return strncasecmp(pattern, name, last) == 0;
	return strcasecmp(pattern, name) == 0;
}

const struct wait_kind *wait_lookup(const struct wait_table *table, const char *name)
{
	static const struct wait_kind running = {
		WAIT_NAME_CPU, CAUSE_CPU, "Running, or ready to run and waiting for a core"
	};
	static const struct wait_kind unknown = { "*", CAUSE_OTHER, NULL };

	if (same_text(name, WAIT_NAME_CPU))
		return &running;
	for (size_t i = 0; name && i < table->n_kinds; i++)
		if (matches(table->kinds[i].pattern, name))
			return &table->kinds[i];
	return &unknown;
}

enum wait_class wait_class_of(enum wait_cause cause)
{
	return causes[cause].wait_class;
}

const char *wait_class_id(enum wait_class wait_class)
{
	static const char *const ids[CLASS_COUNT] = {
		[CLASS_CPU] = "cpu",	     [CLASS_PAGE_LATCH] = "page_latch",
		[CLASS_LATCH] = "latch",     [CLASS_LOG] = "log",
		[CLASS_REPLICA] = "replica", [CLASS_DATA_IO] = "data_io",
		[CLASS_EXTEND] = "extend",   [CLASS_LOCK] = "lock",
		[CLASS_MEMORY] = "memory",   [CLASS_CLIENT] = "client",
		[CLASS_OTHER] = "other",
	};

	return ids[wait_class];
}

const char *wait_cause_title(enum wait_cause cause)
{
	return causes[cause].title;
}
