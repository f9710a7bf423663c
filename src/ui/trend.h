/* Figures from the timeline laid out along a time axis, and drawn as sparklines. */
#ifndef KEYTOP_UI_TREND_H
#define KEYTOP_UI_TREND_H

#include "ui/frame.h"

#define AXIS_ZOOMS 11

struct axis {
	const struct frame *frame;
	int columns;
	int step;	    /* seconds to a column */
	struct span span;   /* of all columns; the last one may be cut short */
	struct span extent; /* of the timeline */
	int cursor;	    /* the column of the moment shown; -1 when that is simply now */
};

struct trend {
	const struct axis *axis;
	double *values; /* one a column */
	double peak;	/* UNKNOWN if they all are */
};

/* Seconds to a column, for a zoom from 0 to AXIS_ZOOMS - 1. */
int axis_step(int zoom);

/* Pans the viewport as far as is needed to keep the moment shown in sight. */
struct axis axis_make(const struct frame *frame, int columns);

/* Its last columns. */
struct axis axis_tail(struct axis axis, int columns);

struct span axis_column(const struct axis *axis, int column);

/* Times of day, marks and the cursor. */
void axis_draw(const struct axis *axis, struct pen pen);

struct trend trend_of_series(const struct axis *axis, enum series series);
struct trend trend_of_class(const struct axis *axis, enum wait_class wait_class);
struct trend trend_of_wait(const struct axis *axis, const char *wait);

/* Draws what stands for a zero or a missing figure. False, with nothing drawn, for any other. */
bool trend_draw_gap(const struct trend *trend, int column, struct pen *pen);

/* A sparkline whose full height stands for top. */
void trend_draw(const struct trend *trend, struct pen pen, double top, unsigned style);
void trend_draw_column(const struct trend *trend, int column, struct pen *pen, double top,
		       unsigned style);

/* A bar of 1 to 8 eighths of a cell. */
struct glyph trend_bar(int eighths);

/* The least round number that is at least the value, for the top of a scale. */
double round_scale(double value);

/* Which of so many cells a share from 0 to 1 falls in. */
int scale_to(double share, int cells);

/* An upright axis from 0 to top, along the right side of the area. */
void draw_scale(struct area area, double top);

/* For a scale: 80k, where format_count() has 80.0k. */
struct label format_round(double count);

/* A line along the pen, heavy for a share of it from 0 to 1. */
void draw_gauge(struct pen pen, double share, unsigned ink);

#endif
