#include "app/survey.h"

#include "analyze/window.h"
#include "app/console.h"
#include "app/recording.h"
#include "app/signals.h"
#include "output/finding.h"
#include "output/json.h"

static void begin(struct survey *survey, int64_t from_us)
{
	*survey = (struct survey){ .from_us = from_us,
				   .window = window_new(from_us),
				   .timeline = timeline_new(LONGEST_TIMELINE_S) };
}

static void add(void *context, const struct record *record)
{
	struct survey *survey = context;

	window_add(survey->window, record);
	timeline_add(survey->timeline, record);
}

void survey_follow(struct survey *survey, struct watch *watch, int64_t from_us)
{
	begin(survey, from_us);
	watch->observe = add;
	watch->context = survey;
}

void survey_end(struct survey *survey, struct watch *watch)
{
	watch->observe = NULL;
	survey->report = report_build(survey->window, survey->timeline, watch->now_us);
	if (watch->recorder)
		recorder_set_range(watch->recorder, survey->from_us, watch->now_us);
}

void survey_replay(struct survey *survey, struct replay *replay, int64_t from_us, int64_t to_us)
{
	begin(survey, from_us);
	replay_seek(replay, from_us - RECORD_LEAD_IN_US);
	for (struct record *record; !signals_stop() && (record = replay_next(replay, to_us));) {
		add(survey, record);
		record_free(record);
	}
	survey->report = report_build(survey->window, survey->timeline, to_us);
}

int survey_print(const struct survey *survey, const struct options *options, struct error *err)
{
	const struct report *report = survey->report;
	struct buffer out = { 0 };
	struct document doc = { .out = &out, .style = console_style(options) };
	/* The nearest whole seconds: one that was barely seen would be a false dip or peak. */
	struct span span = { (survey->from_us + SECOND_US / 2) / SECOND_US,
			     (report->time_us + SECOND_US / 2) / SECOND_US };
	int status = OUTCOME_DONE;

	if (options->mode == MODE_CHECK)
		status = (int)check_write(&out, report, options->thresholds);
	else if (options->form == FORM_JSON)
		json_print(&out, json_of_report(report), false);
	else
		finding_write(&doc, report, survey->timeline, span);
	return console_print(&out, err) ? status : OUTCOME_FAILED;
}

void survey_free(struct survey *survey)
{
	if (survey->report)
		report_free(survey->report);
	timeline_free(survey->timeline);
	window_free(survey->window);
}
