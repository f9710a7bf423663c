/* Cumulative counters under a key, kept from one reading to the next to give their increases. */
#ifndef KEYTOP_BACKEND_MSSQL_TALLY_H
#define KEYTOP_BACKEND_MSSQL_TALLY_H

#include "backend/mssql/reply.h"
#include "util/map.h"

/* One reading. Keys that the next one lacks are forgotten with it. A zeroed tally is empty. */
struct tally {
	struct arena arena;
	struct map values;
	int64_t time_us; /* 0 if nothing has been read */
};

enum tally_change {
	TALLY_ROSE,
	TALLY_NEW, /* the increases are the counters themselves */
	TALLY_FELL /* the increases mean nothing */
};

/* Stores a row's counters in next, and compares them with last. A NULL column gives UNKNOWN. */
enum tally_change tally_add(struct tally *next, const struct tally *last, const char *key,
			    const struct row *row, const char *const *columns, size_t n_columns,
			    double *increases);

/* True if last has a key that next lacks. */
bool tally_lost_keys(const struct tally *next, const struct tally *last);

/* Frees last, and moves next into its place. */
void tally_replace(struct tally *last, struct tally *next);
void tally_free(struct tally *tally);

#endif
