#include "app/recording.h"

#include "app/console.h"
#include "app/signals.h"
#include "app/textfile.h"

static bool show_progress(void *context, double share)
{
	(void)context;
	console_progress("Reading", share);
	return !signals_stop();
}

struct history *history_for_range(int64_t from_us, int64_t to_us)
{
	int64_t seconds = to_us / SECOND_US - from_us / SECOND_US + 1;

	return history_new(MIN((size_t)MAX(seconds, 1), LONGEST_TIMELINE_S));
}

enum outcome recording_open(struct recording *recording, const char *path,
			    const struct options *options, const struct replay_observer *observer,
			    struct error *err)
{
	const struct replay_observer plain = { .progress = show_progress };
	enum outcome outcome = OUTCOME_DONE;

	if (!textfile_check(options, err))
		return OUTCOME_FAILED;
	recording->replay = replay_open(path, err);
	if (!recording->replay ||
	    !replay_index(recording->replay, observer ? observer : &plain, err)) {
		outcome = signals_stop() ? OUTCOME_STOPPED : OUTCOME_FAILED;
	} else if (!replay_find_range(recording->replay, options->from, options->to,
				      &recording->from_us, &recording->to_us, err)) {
		if (options->mode == MODE_COMPARE)
			error_set(err, "%s: %s", path, err->message);
		outcome = OUTCOME_MISUSED;
	} else if (options->duration_us) {
		recording->to_us = MIN(recording->to_us, recording->from_us + options->duration_us);
	}
	if (outcome != OUTCOME_DONE)
		replay_close(recording->replay);
	return outcome;
}

void recording_close(struct recording *recording)
{
	const char *warning = replay_warning(recording->replay);

	if (warning)
		console_complain(warning);
	replay_close(recording->replay);
}
