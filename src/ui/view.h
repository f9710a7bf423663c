/* The views that the digits choose between, and what they share. */
#ifndef KEYTOP_UI_VIEW_H
#define KEYTOP_UI_VIEW_H

#include "ui/table.h"

struct hint {
	const char *keys, *ascii_keys; /* the second is NULL if the first will do */
	const char *action;
};

/* Active sessions over time, with the verdict as it was, above the view. */
enum chart {
	CHART_NONE,
	CHART_IF_ROOM,
	CHART_LARGE
};

struct view {
	const char *title;
	void (*draw)(const struct frame *frame, struct area area); /* only with a report */
	const struct table_spec
		*table; /* the list that the cursor moves in; NULL for the overview */
	enum chart chart;
	struct hint hint; /* its own key, if it has one */
};

extern const struct view overview_view, waits_view, pages_view, indexes_view, sessions_view,
	load_view;

/* For the overview: the sessions at the root of a blocking tree, and the busiest statements. */
extern const struct table_spec blockers_table, statements_table;

/* The state of the probe of that name, if it is unavailable; else NULL. */
const struct probe_state *probe_unavailable(const struct report *report, const char *name);

/* Its name as words. */
const char *probe_title(const struct probe_state *probe, struct arena *arena);

/* Its reason and its fix. */
void probe_describe(const struct probe_state *probe, struct flow *flow);

#endif
