#include "app/recording.h"

#include "app/console.h"
#include "app/signals.h"
#include "app/textfile.h"
#include "util/format.h"

#define PROGRESS_US (250 * MILLISECOND_US)

struct progress {
	const char *path;
	int64_t due_us;
};

static bool show_progress(void *context, double share)
{
	struct progress *progress = context;

	if (clock_now_us() >= progress->due_us) {
		struct buffer text = { 0 };

		buffer_printf(&text, "Reading %s: %s", progress->path, format_percent(share).text);
		console_status(text.bytes);
		buffer_free(&text);
		progress->due_us = clock_now_us() + PROGRESS_US;
	}
	return !signals_stop();
}

enum outcome recording_open(struct recording *recording, const char *path,
			    const struct options *options, const struct replay_observer *observer,
			    struct error *err)
{
	struct progress progress = { path, clock_now_us() + PROGRESS_US };
	const struct replay_observer plain = { .progress = show_progress, .context = &progress };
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
