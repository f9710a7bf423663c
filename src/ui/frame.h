/* What every panel draws from: the scene, and where the user has got to in it. */
#ifndef KEYTOP_UI_FRAME_H
#define KEYTOP_UI_FRAME_H

#include "ui/flow.h"
#include "ui/scene.h"
#include "util/format.h"

enum view_id {
	VIEW_OVERVIEW,
	VIEW_WAITS,
	VIEW_PAGES,
	VIEW_INDEXES,
	VIEW_SESSIONS,
	VIEW_LOAD,
	VIEW_COUNT
};

#define INPUT_BYTES 256

/* The user's place in one view's list. Zeroed, it is the top row in the list's own order. */
struct cursor {
	int index, top;
	uint64_t key; /* of the selected row */
	bool follows; /* the selection stays with that row, wherever it moves */
	int sort;     /* a column, counting from 1 */
	bool reversed;
	unsigned sortable; /* a bit for each column on screen that can be sorted */
	char filter[INPUT_BYTES];
};

/* The stretch of time that charts show. */
struct viewport {
	int zoom;    /* for axis_step() */
	int64_t end; /* the second at the right edge */
};

/* What a frame found out that the next key may need. Its strings live in the canvas's scratch. */
struct outcome {
	int page_rows;	      /* how far Page Down goes */
	bool scrolls;	      /* the sheet is longer than the screen */
	int lines_below;      /* of the sheet */
	bool charted;	      /* there is a time axis to zoom */
	enum view_id link;    /* where Enter leads from the overview */
	uint64_t link_key;    /* the row to select there */
	const char *database; /* of the selected row */
	const char *object;   /* its name; NULL if no row is selected */
	double object_bytes;
	const char *sql[FLOW_MAX_SQL]; /* on offer for copying */
	int n_sql;
};

struct frame {
	const struct scene *scene;
	const struct report *report;
	struct canvas *canvas;
	struct arena *arena; /* the canvas's scratch */
	struct cursor *cursor;
	struct viewport *viewport;
	struct outcome *outcome;
};

/* A copy that outlives the expression. */
static inline const char *frame_label(const struct frame *frame, struct label label)
{
	return arena_text(frame->arena, label.text);
}

/* Lets the next key copy the SQL that a flow has numbered. */
static inline void outcome_offer_sql(const struct frame *frame, const struct flow *flow)
{
	frame->outcome->n_sql = flow->n_sql;
	for (int i = 0; i < flow->n_sql; i++)
		frame->outcome->sql[i] = arena_text(frame->arena, flow->sql[i]);
}

#endif
