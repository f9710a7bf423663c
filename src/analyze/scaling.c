#include "analyze/scaling.h"

#include <stdlib.h>

#include "util/format.h"

enum {
	/* Servers publish their counters up to a second late, so single seconds mislead. */
	STEP_SECONDS = 2,
	/* A long span is read in longer steps, so that judging it stays cheap. */
	MOST_STEPS = 1800,
	LEAST_LEVEL_SECONDS = 4,
	/* Two levels cannot show that throughput rose first and stopped then. */
	LEAST_LEVELS = 3,
};

/* Below this, the samples are too sparse to tell one level from another. */
static const double least_sessions = 0.2;

/* Neighbouring steps that differ by more are a change of load, and belong to no level. */
static const double steady_factor = 1.35;

/* A level holds the steps from its fewest sessions to this many times as many. */
static const double level_factor = 1.5;

/* Throughput within this share of the best is as good as the best: runs differ by that much. */
static const double noise_share = 0.10;

/* A plateau counts once the sessions have grown by this factor along it. */
static const double plateau_factor = 1.7;

/* Sessions alone also swing with the sampling. Levels must span this much to be different loads. */
static const double least_range_factor = 2.5;

/* A stretch of steady load. */
struct step {
	double sessions, throughput, seconds;
	double connections;
};

static int by_sessions(const void *a, const void *b)
{
	return compare_descending(((const struct step *)b)->sessions,
				  ((const struct step *)a)->sessions);
}

static int by_throughput(const void *a, const void *b)
{
	return compare_descending(((const struct step *)a)->throughput,
				  ((const struct step *)b)->throughput);
}

static bool alike(double a, double b)
{
	return MAX(a, b) <= MIN(a, b) * steady_factor + least_sessions && is_known(a + b);
}

/* The steps in which the load was what it had been in the step before. Returns their number. */
static size_t steady_steps(const struct timeline *timeline, enum series metric, struct span span,
			   struct step *steps)
{
	int64_t length = MAX(STEP_SECONDS, (span.to - span.from) / MOST_STEPS + 1);
	double before = UNKNOWN;
	size_t count = 0;

	/* Steps start at multiples of their length, so that they stay put as the span moves on. */
	for (int64_t at = (span.from + length - 1) / length * length; at + length <= span.to;
	     at += length) {
		struct span step = { at, at + length };
		double sessions = timeline_value(timeline, SERIES_SESSIONS, step);
		double throughput = timeline_value(timeline, metric, step);

		if (sessions >= least_sessions && throughput > 0 && alike(sessions, before))
			steps[count++] =
				(struct step){ sessions, throughput, (double)length,
					       timeline_value(timeline, SERIES_CONNECTIONS, step) };
		before = sessions;
	}
	return count;
}

/* Reorders the steps. Throughput is the mean of their middle half, which a stall does not move. */
static struct step level_of(struct step *steps, size_t count)
{
	struct step level = { 0 };
	size_t outliers = count / 4;

	qsort(steps, count, sizeof(*steps), by_throughput);
	for (size_t i = 0; i < count; i++) {
		level.sessions += steps[i].sessions / (double)count;
		level.connections += steps[i].connections / (double)count;
		level.seconds += steps[i].seconds;
		if (i >= outliers && i < count - outliers)
			level.throughput += steps[i].throughput / (double)(count - 2 * outliers);
	}
	return level;
}

/* Returns how many more clients were connected at the highest level than at the lowest. */
static double find_levels(struct scaling *scaling, const struct timeline *timeline,
			  struct span span, struct arena *arena)
{
	struct step *steps = xcalloc(MOST_STEPS + 1, sizeof(*steps));
	size_t count = steady_steps(timeline, scaling->metric, span, steps);
	double at_lowest = UNKNOWN, at_highest = UNKNOWN;

	qsort(steps, count, sizeof(*steps), by_sessions);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && steps[end].sessions <= steps[first].sessions * level_factor)
			end++;

		struct step level = level_of(steps + first, end - first);

		if (level.seconds < LEAST_LEVEL_SECONDS)
			continue;
		if (scaling->n_levels == 0)
			at_lowest = level.connections;
		at_highest = level.connections;
		*ARENA_APPEND(arena, scaling->levels, scaling->n_levels) =
			(struct load_level){ level.sessions, level.throughput, level.seconds };
	}
	free(steps);
	return at_highest - at_lowest;
}

static void judge_levels(struct scaling *scaling, double new_clients, struct arena *arena)
{
	const char *unit = scaling->metric == SERIES_COMMITS ? "commits/s" : "rows/s";
	const struct load_level *top = &scaling->levels[scaling->n_levels - 1];
	const struct load_level *knee = scaling->levels;
	double best = 0;

	for (size_t i = 0; i < scaling->n_levels; i++)
		best = MAX(best, scaling->levels[i].throughput);
	while (knee->throughput < best * (1 - noise_share))
		knee++;

	/*
	 * Sessions also pile up when a fixed demand is served more slowly. So if throughput was
	 * never seen to rise, only new clients show that more was asked for.
	 */
	if (knee == scaling->levels && !(new_clients >= (top->sessions - knee->sessions) / 2)) {
		scaling->summary =
			"Cannot tell whether throughput has stopped rising: the same "
			"clients waited longer at times, and may have asked for no more.";
	} else if (top->sessions >= knee->sessions * plateau_factor) {
		bool falls = top->throughput < knee->throughput * (1 - noise_share);

		scaling->result = SCALING_CEILING;
		scaling->ceiling_sessions = knee->sessions;
		scaling->summary = arena_printf(
			arena,
			"Throughput stopped rising %s about %.0f active session%s (%s %s): "
			"with %.0f it %s %s.",
			knee == scaling->levels ? "at or below" : "at", MAX(knee->sessions, 1),
			knee->sessions < 1.5 ? "" : "s", format_count(knee->throughput).text, unit,
			top->sessions, falls ? "falls to" : "is",
			format_count(top->throughput).text);
	} else if (knee == top) {
		scaling->result = SCALING_RISING;
		scaling->summary = arena_printf(
			arena, "Throughput is still rising: %s %s at %s active sessions, %s at %s.",
			format_count(top[-1].throughput).text, unit,
			format_sessions(top[-1].sessions).text, format_count(top->throughput).text,
			format_sessions(top->sessions).text);
	} else {
		scaling->summary =
			arena_printf(arena,
				     "Cannot tell yet whether throughput has stopped rising: "
				     "try about %.0f active sessions.",
				     ceil(knee->sessions * 2));
	}
}

struct scaling scaling_judge(const struct timeline *timeline, struct span span, struct arena *arena)
{
	struct scaling scaling = {
		.metric = SERIES_ROWS_WRITTEN,
		.ceiling_sessions = UNKNOWN,
		.summary = "Cannot tell whether throughput has stopped rising: "
			   "that takes three levels of load.",
	};

	if (!timeline)
		return scaling;

	struct span extent = timeline_extent(timeline);

	span = (struct span){ MAX(span.from, extent.from), MIN(span.to, extent.to) };
	if (span.from >= span.to)
		return scaling;
	scaling.metric = scaling_metric(timeline, span);

	double new_clients = find_levels(&scaling, timeline, span, arena);

	if (scaling.n_levels >= LEAST_LEVELS &&
	    scaling.levels[scaling.n_levels - 1].sessions >=
		    scaling.levels[0].sessions * least_range_factor)
		judge_levels(&scaling, new_clients, arena);
	return scaling;
}

bool rows_measure_load(double rows_per_s, double commits_per_s)
{
	/* A read-only load still sees a few rows written: by maintenance, or by a heartbeat. */
	return !(commits_per_s > 0) || rows_per_s > commits_per_s * 0.01;
}

enum series scaling_metric(const struct timeline *timeline, struct span span)
{
	bool rows = rows_measure_load(timeline_value(timeline, SERIES_ROWS_WRITTEN, span),
				      timeline_value(timeline, SERIES_COMMITS, span));

	return rows ? SERIES_ROWS_WRITTEN : SERIES_COMMITS;
}
