/* The load over time in a few lines of text: throughput and the leading waits. */
#ifndef KEYTOP_OUTPUT_CHART_H
#define KEYTOP_OUTPUT_CHART_H

#include "analyze/report.h"
#include "output/document.h"

/* The figures are the report's. The trends are the timeline's, which may be NULL, over the span. */
void chart_write(struct document *doc, const struct report *report, const struct timeline *timeline,
		 struct span span);

#endif
