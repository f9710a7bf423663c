/* The lines above and below the view. Each cuts what it needs off the area. */
#ifndef KEYTOP_UI_BARS_H
#define KEYTOP_UI_BARS_H

#include "ui/dashboard.h"

/* The server and the time; then a banner for whatever makes the screen untrustworthy. */
void bars_draw_top(const struct dashboard *dashboard, const struct frame *frame, struct area *area);

/* The tabs, a replay's position, and the line for hints, news and questions. */
struct footer {
	struct area tabs, position;
	struct area status; /* ends with that line; longer news grows upwards, over the view */
	bool overlaps;	    /* rows are scarce, so that line is the view's too, and has no hints */
};

struct footer bars_take_footer(const struct dashboard *dashboard, const struct scene *scene,
			       struct area *area);

/* Last, as the hints depend on what the view found. */
void bars_draw_footer(const struct dashboard *dashboard, const struct frame *frame,
		      struct footer footer);

#endif
