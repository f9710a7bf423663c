/* Active sessions over time, stacked by wait class. */
#ifndef KEYTOP_UI_STACK_H
#define KEYTOP_UI_STACK_H

#include "ui/trend.h"

/* The columns that the scale takes, to the left of the plot. */
#define STACK_SCALE_COLUMNS 6

struct stack {
	struct trend total, classes[CLASS_COUNT];
};

struct stack stack_read(const struct axis *axis);

/* The area is STACK_SCALE_COLUMNS wider than the axis. */
void stack_draw(const struct stack *stack, struct area area);

/* The same on one row, each column in the colour of its largest class. */
void stack_draw_line(const struct stack *stack, struct pen pen);

/* The classes in the chart with their sessions at the moment shown: in a row, or in a column. */
void stack_draw_legend_row(const struct stack *stack, struct pen pen);
void stack_draw_legend_column(const struct stack *stack, struct area area);

/* The top of a scale of sessions. On a calm server it does not magnify the noise. */
double stack_scale(double peak);

/* The class's sample in the legend, and a space. */
void stack_draw_swatch(struct pen *pen, enum wait_class wait_class);

const char *stack_class_title(enum wait_class wait_class);

#endif
