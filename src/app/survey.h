/* A report on one fixed span. Live or replayed, the same records give the same report. */
#ifndef KEYTOP_APP_SURVEY_H
#define KEYTOP_APP_SURVEY_H

#include "app/watch.h"

struct survey {
	int64_t from_us;
	struct window *window;
	struct timeline *timeline;
	struct report *report; /* once it has ended */
};

/* Takes the watch's records from here on. Those up to from_us only supply state. */
void survey_follow(struct survey *survey, struct watch *watch, int64_t from_us);

/* Ends it at the watch's present, and notes the span in the recording. */
void survey_end(struct survey *survey, struct watch *watch);

/* All in one. If keytop is asked to stop, it covers less. */
void survey_replay(struct survey *survey, struct replay *replay, int64_t from_us, int64_t to_us);

/* Prints the report in the form that the options ask for. The status of --check, or an outcome. */
MUST_CHECK int survey_print(const struct survey *survey, const struct options *options,
			    struct error *err);

void survey_free(struct survey *survey);

#endif
