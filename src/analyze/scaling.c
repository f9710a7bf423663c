#include "analyze/scaling.h"

#include <stdlib.h>

#include "analyze/workload.h"
#include "util/format.h"

enum {
	LEAST_LEVEL_SECONDS = 4,
	/* Two levels cannot show that throughput rose first and stopped then. */
	LEAST_LEVELS = 3,
	/* A load that has been over for this long is spoken of in the past. */
	OVER_SECONDS = 6,
};

/* A level holds the steps from its fewest sessions to this many times as many. */
static const double level_factor = 1.5;

/* Throughput within this share of the best is as good as the best: runs differ by that much. */
static const double noise_share = 0.10;

/* A plateau counts once the sessions have grown by this factor along it. */
static const double plateau_factor = 1.7;

/* Sessions alone also swing with the sampling. Levels must span this much to be different loads. */
static const double least_range_factor = 2.5;

#define CANNOT_TELL "Cannot tell whether throughput has stopped rising: "

static int by_sessions(const void *a, const void *b)
{
	return compare_descending(((const struct step *)b)->sessions,
				  ((const struct step *)a)->sessions);
}

static int by_value(const void *a, const void *b)
{
	return compare_descending(*(const double *)a, *(const double *)b);
}

/* Throughput is the mean of the steps' middle half, which a stall does not move. */
static struct load_level level_of(const struct step *steps, size_t count, enum series metric)
{
	double *rates = xcalloc(count, sizeof(*rates));
	struct load_level level = { 0 };
	size_t outliers = count / 4;

	for (size_t i = 0; i < count; i++) {
		rates[i] = metric == SERIES_COMMITS ? steps[i].commits_per_s : steps[i].rows_per_s;
		level.sessions += steps[i].sessions / (double)count;
		level.connections += steps[i].connections / (double)count;
		level.seconds += (double)(steps[i].span.to - steps[i].span.from);
	}
	qsort(rates, count, sizeof(*rates), by_value);
	for (size_t i = outliers; i < count - outliers; i++)
		level.throughput += rates[i] / (double)(count - 2 * outliers);
	free(rates);
	return level;
}

static void find_levels(struct scaling *scaling, struct workload *workload, struct arena *arena)
{
	struct step *steps = workload->steps;
	size_t count = workload->n_steps;

	scaling->span = workload->sample.span;
	for (size_t i = 0; i < count; i++)
		scaling->span = (struct span){ MIN(scaling->span.from, steps[i].span.from),
					       MAX(scaling->span.to, steps[i].span.to) };
	if (count > 0)
		qsort(steps, count, sizeof(*steps), by_sessions);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && steps[end].sessions <= steps[first].sessions * level_factor)
			end++;

		struct load_level level = level_of(steps + first, end - first, scaling->metric);

		if (level.seconds >= LEAST_LEVEL_SECONDS && level.throughput > 0)
			*ARENA_APPEND(arena, scaling->levels, scaling->n_levels) = level;
	}
}

/* Whole sessions, unless that would make two light loads look alike. */
static const char *sessions_of(const struct load_level *level, struct arena *arena)
{
	return arena_printf(arena, "%.*f", level->sessions < 0.95, level->sessions);
}

/* "218k rows/s with 8 sessions, 190k with 32" */
static const char *two_levels(const struct scaling *scaling, const struct load_level *lower,
			      const struct load_level *higher, struct arena *arena)
{
	return arena_printf(
		arena, "%s %s/s with %s active, %s with %s", format_count(lower->throughput).text,
		scaling->metric == SERIES_COMMITS ? "commits" : "rows", sessions_of(lower, arena),
		format_count(higher->throughput).text, sessions_of(higher, arena));
}

static void judge_levels(struct scaling *scaling, bool over, struct arena *arena)
{
	const char *subject = over ? "The last load's throughput" : "Throughput";
	const struct load_level *bottom = scaling->levels, *knee = bottom;
	const struct load_level *top = &scaling->levels[scaling->n_levels - 1];
	double best = 0;

	for (size_t i = 0; i < scaling->n_levels; i++)
		best = MAX(best, scaling->levels[i].throughput);
	while (knee->throughput < best * (1 - noise_share))
		knee++;

	/*
	 * Sessions also pile up when a fixed demand is served more slowly. So if throughput was
	 * never seen to rise, only new clients show that more was asked for.
	 */
	if (knee == bottom &&
	    !(top->connections - bottom->connections >= (top->sessions - bottom->sessions) / 2)) {
		scaling->summary = CANNOT_TELL "more sessions were active at times, but no more "
					       "clients came.";
	} else if (top->sessions >= knee->sessions * plateau_factor) {
		scaling->result = SCALING_CEILING;
		scaling->ceiling_sessions = knee->sessions;
		scaling->summary = arena_printf(
			arena, "%s stopped rising %s about %.0f active session%s: %s.", subject,
			knee == bottom ? "at or below" : "at", MAX(knee->sessions, 1),
			knee->sessions < 1.5 ? "" : "s", two_levels(scaling, knee, top, arena));
	} else if (knee == top) {
		scaling->result = SCALING_RISING;
		scaling->summary =
			arena_printf(arena, "%s %s still rising with more sessions: %s.", subject,
				     over ? "was" : "is", two_levels(scaling, top - 1, top, arena));
	} else {
		scaling->summary =
			arena_printf(arena, CANNOT_TELL "try about %.0f active sessions.",
				     ceil(knee->sessions * 2));
	}
}

static struct scaling judge(const struct timeline *timeline, struct span span, int64_t focus,
			    struct arena *arena)
{
	struct scaling scaling = {
		.metric = SERIES_ROWS_WRITTEN,
		.ceiling_sessions = UNKNOWN,
		.summary = CANNOT_TELL "that takes three levels of the same load.",
	};

	if (!timeline)
		return scaling;

	struct workload workload = workload_find(timeline, timeline_clip(timeline, span), focus);

	scaling.metric = scaling_metric(timeline, workload.sample.span);
	find_levels(&scaling, &workload, arena);
	free(workload.steps);
	if (scaling.n_levels >= LEAST_LEVELS &&
	    scaling.levels[scaling.n_levels - 1].sessions >=
		    scaling.levels[0].sessions * least_range_factor)
		judge_levels(&scaling, focus - workload.sample.span.to >= OVER_SECONDS, arena);
	return scaling;
}

struct scaling scaling_judge(const struct timeline *timeline, struct span span, struct arena *arena)
{
	return judge(timeline, span, span.to, arena);
}

static double sessions_in(const struct timeline *timeline, int64_t second)
{
	return or_zero(
		timeline_value(timeline, SERIES_SESSIONS, (struct span){ second, second + 1 }));
}

/* The second by which half of the span's session-seconds have passed. */
static int64_t midst_of_load(const struct timeline *timeline, struct span span)
{
	double balance = 0;

	while (span.from < span.to)
		balance += balance <= 0 ? sessions_in(timeline, span.from++)
					: -sessions_in(timeline, --span.to);
	return span.to;
}

struct scaling scaling_judge_range(const struct timeline *timeline, struct span span,
				   struct arena *arena)
{
	int64_t focus = timeline ? midst_of_load(timeline, timeline_clip(timeline, span)) : 0;

	/* A workload is known by the seconds before the focus, so that goes a little past it. */
	return judge(timeline, span, focus + 3, arena);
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
