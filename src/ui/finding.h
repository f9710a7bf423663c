/* The verdict on screen: in its box, along the time axis, and with all of its reasoning. */
#ifndef KEYTOP_UI_FINDING_H
#define KEYTOP_UI_FINDING_H

#include "ui/trend.h"

unsigned finding_ink(enum verdict_id id);

/* The rows that the box would like, at this width. */
int finding_box_rows(const struct frame *frame, int columns);

/* With too few rows for a border, it does without. */
void finding_draw_box(const struct frame *frame, struct area area, bool selected);

/* The headline and the confidence. */
void finding_draw_line(const struct frame *frame, struct pen pen);

/* Each verdict's name over the columns in which it stood. */
void finding_draw_history(const struct axis *axis, struct pen pen);

/* The latest second with a finding before the moment shown, or -1. */
int64_t finding_last_second(const struct scene *scene);

void finding_describe(const struct frame *frame, struct flow *flow);

/* The span's last finding, so that a short one is not lost in a wide column; else its last verdict.
 */
struct timeline_verdict finding_in_span(const struct timeline *timeline, struct span span);

#endif
