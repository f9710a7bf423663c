/* A report for people: in full as text, or as Markdown that is short enough for a chat channel. */
#ifndef KEYTOP_OUTPUT_FINDING_H
#define KEYTOP_OUTPUT_FINDING_H

#include "analyze/report.h"
#include "output/document.h"

/* The chart shows the timeline, which may be NULL, over the span. */
void finding_write(struct document *doc, const struct report *report,
		   const struct timeline *timeline, struct span span);

/* The verdict once more, for the end of a report whose start has scrolled off the screen. */
void finding_write_recap(struct document *doc, const struct report *report);

#endif
