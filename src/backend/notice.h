/* What a connection has told of its probes: each change once, and each failure again and again. */
#ifndef KEYTOP_BACKEND_NOTICE_H
#define KEYTOP_BACKEND_NOTICE_H

#include "backend/backend.h"

#define PROBE_NAME_NAMES "object_names"

/* A zeroed set is empty and ready. */
struct notices {
	struct notice *items;
	size_t count;
};

/* The name under which a probe is listed as unavailable, on every engine. */
const char *notice_name(enum probe_kind kind);

/*
 * Adds a probe record to out, unless it would repeat the last one. A NULL reason says that the
 * probe works. The probe's name must be a constant.
 */
void notices_post(struct notices *notices, struct record_list *out, const char *probe,
		  const char *reason, const char *fix);

/* Repeats the failures that were last told RECORD_RESTATE_US ago. */
void notices_restate(struct notices *notices, struct record_list *out);

void notices_free(struct notices *notices);

#endif
