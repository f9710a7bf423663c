/* A report in Prometheus's text format, with a bounded number of series. */
#ifndef KEYTOP_OUTPUT_METRICS_H
#define KEYTOP_OUTPUT_METRICS_H

#include "analyze/report.h"

/* What keytop knows about itself. */
struct exporter {
	const char *server; /* labels every series, so that several files can share a collector */
	const char *version;
	double cpu_s, peak_memory_bytes;
};

void metrics_write(struct buffer *out, const struct report *report,
		   const struct exporter *exporter);

#endif
