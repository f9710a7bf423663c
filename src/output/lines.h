/* A line for each interval, like vmstat's. Every figure is one plain word, for awk. */
#ifndef KEYTOP_OUTPUT_LINES_H
#define KEYTOP_OUTPUT_LINES_H

#include "analyze/report.h"
#include "output/document.h"

/* A style narrower than this gets only the main columns. */
#define LINES_WIDE_COLUMNS 110

void lines_write_header(struct buffer *out, const struct style *style);

/* The figures are the timeline's over the interval. The verdict is the report's. */
void lines_write(struct buffer *out, const struct style *style, const struct report *report,
		 const struct timeline *timeline, struct span interval);

#endif
