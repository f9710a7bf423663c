/* The parts of a timeline in which the server did one kind of work, however hard it was driven. */
#ifndef KEYTOP_ANALYZE_WORKLOAD_H
#define KEYTOP_ANALYZE_WORKLOAD_H

#include "analyze/timeline.h"

/* Averages over a few seconds. */
struct step {
	struct span span;
	double sessions, connections;
	double rows_per_s, commits_per_s;
};

struct workload {
	struct step sample; /* what the steps are like; all 0 if the server was idle throughout */
	struct step *steps; /* those of steady load, in no order; the caller's to free */
	size_t n_steps;
};

/* The last workload that ran before the second `focus`, wherever it occurs within the span. */
struct workload workload_find(const struct timeline *timeline, struct span span, int64_t focus);

#endif
