/* Throughput against active sessions, and the phases between marks side by side. */
#include "analyze/phases.h"
#include "ui/finding.h"
#include "ui/view.h"

#define SCALE_COLUMNS 7

/* The plot's dots are averages of at least this long, and no more numerous than this. */
#define DOT_SECONDS 2
#define MOST_DOTS 600

enum {
	NAME,
	LENGTH,
	SESSIONS,
	ROWS,
	COMMITS,
	CHANGE,
	WAIT,
	LOG,
	VERDICT
};

static const struct column columns[] = {
	[NAME] = { "PHASE", COLUMN_NAME, 5, 0 },
	[LENGTH] = { "FOR", COLUMN_NUMBER, 5, 3 },
	[SESSIONS] = { "SESSIONS", COLUMN_NUMBER, 0, 2 },
	[ROWS] = { "ROWS/S", COLUMN_NUMBER, 0, 0 },
	[COMMITS] = { "COMMITS/S", COLUMN_NUMBER, 0, 0 },
	[CHANGE] = { "CHANGE", COLUMN_TEXT, 18, 1 },
	[WAIT] = { "WAIT EACH", COLUMN_NUMBER, 0, 4 },
	[LOG] = { "LOG EACH", COLUMN_NUMBER, 0, 6 },
	[VERDICT] = { "VERDICT", COLUMN_TEXT, 12, 5 },
};

static struct field field_change(const struct frame *frame, const struct phase *phase)
{
	enum change_result result = phase->change.result;

	if (result == CHANGE_UNKNOWN)
		return (struct field){ .text = phase->baseline ? "baseline" : "-",
				       .style = INK_FAINT };
	return (struct field){ .text = arena_printf(frame->arena, "%+.0f%% %s",
						    phase->change.throughput_pct,
						    change_result_title(result)),
			       .style = result == CHANGE_FASTER	  ? INK_GOOD
					: result == CHANGE_SLOWER ? INK_BAD
								  : INK_PLAIN };
}

static void gather(struct listing *listing)
{
	const struct frame *frame = listing->frame;
	struct phases phases = phases_compare(frame->scene->timeline, frame->arena);

	for (size_t i = 0; i < phases.count; i++) {
		const struct phase *phase = &phases.items[i];
		struct field *fields =
			listing_add(listing, phase, NULL,
				    arena_printf(frame->arena, "%s, from %s", phase->name,
						 format_clock(phase->span.from * SECOND_US).text));

		fields[NAME] = field_text(phase->name);
		fields[LENGTH] = field_number(frame, (double)(phase->span.to - phase->span.from),
					      format_duration);
		fields[SESSIONS] = field_number(frame, phase->sessions, format_sessions);
		fields[phases.metric == METRIC_COMMITS ? COMMITS : ROWS] =
			field_number(frame, phase->throughput, format_count);
		fields[CHANGE] = field_change(frame, phase);
		fields[WAIT] = field_number(frame, phase->cost.wait_ms / 1000, format_duration);
		fields[LOG] = field_number(frame, phase->cost.log_bytes, format_bytes);
		fields[VERDICT] = field_text(verdict_title(phase->verdict.id));
	}
}

static void describe(const struct frame *frame, const struct row *row, struct flow *flow)
{
	const struct phase *phase = row->item;
	enum metric metric = row->fields[COMMITS].text ? METRIC_COMMITS : METRIC_ROWS;

	(void)frame;
	flow_fact(flow, "Throughput", "%s %s/s for %s, with %s active sessions",
		  format_count(phase->throughput).text, metric_id(metric), row->fields[LENGTH].text,
		  row->fields[SESSIONS].text);
	if (phase->change.result != CHANGE_UNKNOWN)
		flow_fact(flow, "Change", "%s, against the baseline; noise could explain %.0f%%",
			  row->fields[CHANGE].text, phase->change.noise_pct);
	flow_fact(flow, "Cost", "%s of waiting and %s of log for each %s", row->fields[WAIT].text,
		  row->fields[LOG].text, metric_unit(metric));
	flow_fact(flow, "Verdict", "%s%s%s", verdict_title(phase->verdict.id),
		  phase->verdict.object ? " on " : "",
		  phase->verdict.object ? phase->verdict.object : "");
	flow_heading(flow, "SESSIONS      EACH  CAUSE");
	for (int cause = 0; cause < CAUSE_COUNT; cause++)
		if (phase->cause_sessions[cause] >= 0.05)
			flow_printf(flow, INK_PLAIN, "%8s  %8s  %s",
				    format_sessions(phase->cause_sessions[cause]).text,
				    format_duration(phase->cost.cause_ms[cause] / 1000).text,
				    wait_cause_title(cause));
}

static void explain_empty(const struct frame *frame, struct flow *flow)
{
	(void)frame;
	flow_text(flow, INK_PLAIN, "There is no history yet.");
}

static const struct table table = { .columns = columns,
				    .n_columns = ARRAY_LEN(columns),
				    .gather = gather,
				    .describe = describe,
				    .explain_empty = explain_empty };

struct plot {
	struct area area;
	double most_sessions, most_throughput;
	struct load_level *dots;
	size_t n_dots;
};

static void read_dots(const struct frame *frame, struct plot *plot)
{
	const struct timeline *timeline = frame->scene->timeline;
	struct span all = timeline ? timeline_extent(timeline) : (struct span){ 0 };

	all.to = MIN(all.to, frame->report->time_us / SECOND_US);
	int64_t step = MAX(DOT_SECONDS, (all.to - all.from) / MOST_DOTS + 1);

	for (int64_t at = all.from / step * step; at + step <= all.to && timeline; at += step) {
		struct span span = { at, at + step };
		double sessions = timeline_value(timeline, SERIES_SESSIONS, span);
		double throughput = timeline_value(timeline, frame->report->scaling.metric, span);

		if (!(sessions > 0 && throughput > 0))
			continue;
		*ARENA_APPEND(frame->arena, plot->dots, plot->n_dots) =
			(struct load_level){ sessions, throughput, (double)step };
		plot->most_sessions = fmax(plot->most_sessions, sessions);
		plot->most_throughput = fmax(plot->most_throughput, throughput);
	}
}

static int column_of(const struct plot *plot, double sessions)
{
	return scale_to(sessions / plot->most_sessions, plot->area.columns);
}

static int row_of(const struct plot *plot, double throughput)
{
	return plot->area.rows - 1 - scale_to(throughput / plot->most_throughput, plot->area.rows);
}

static void draw_axes(const struct frame *frame, struct plot *plot)
{
	struct area bottom = area_take_bottom(&plot->area, 2);
	struct area left = area_take_left(&plot->area, SCALE_COLUMNS);
	struct pen rule = area_pen(bottom, 0), labels = area_pen(bottom, 1);

	draw_scale(left, plot->most_throughput);
	pen_right(&rule, SCALE_COLUMNS - 1, INK_FAINT, "0");
	pen_glyph(&rule, INK_FAINT, GLYPH(U'└', '+'));
	pen_skip(&labels, SCALE_COLUMNS);
	for (int quarter = 1, done = 0; quarter <= 4; quarter++) {
		int width = plot->area.columns * quarter / 4 - done;
		struct pen label = pen_take(&labels, width);

		pen_repeat(&rule, width - 1, INK_FAINT, GLYPH_RULE);
		pen_glyph(&rule, INK_FAINT, GLYPH(U'┬', '+'));
		pen_append_right(
			&label, INK_FAINT,
			frame_label(frame, format_count(plot->most_sessions * quarter / 4)));
		done += width;
	}
}

static void join_levels(const struct plot *plot, const struct load_level *from,
			const struct load_level *to)
{
	int first = column_of(plot, from->sessions), last = column_of(plot, to->sessions);

	for (int column = first + 1; column < last; column++) {
		double throughput = from->throughput + (to->throughput - from->throughput) *
							       (column - first) / (last - first);

		area_put(plot->area, column, row_of(plot, throughput), INK_ACCENT,
			 GLYPH(U'╌', '-'));
	}
}

static void draw_levels(const struct scaling *scaling, const struct plot *plot)
{
	for (int row = 0; row < plot->area.rows && scaling->result == SCALING_CEILING; row++)
		area_put(plot->area, column_of(plot, scaling->ceiling_sessions), row, INK_WARNING,
			 GLYPH(U'┊', ':'));
	for (size_t i = 1; i < scaling->n_levels; i++)
		join_levels(plot, &scaling->levels[i - 1], &scaling->levels[i]);
	for (size_t i = 0; i < scaling->n_levels; i++)
		area_put(plot->area, column_of(plot, scaling->levels[i].sessions),
			 row_of(plot, scaling->levels[i].throughput), INK_ACCENT | STYLE_BOLD,
			 GLYPH(U'●', 'O'));
}

static void draw_plot(const struct frame *frame, struct area area)
{
	const struct report *report = frame->report;
	bool commits = report->scaling.metric == SERIES_COMMITS;
	double throughput = commits ? report->commits_per_s : report->rows_written_per_s;
	struct pen title = area_next_pen(&area);
	struct plot plot = { area, fmax(report->active_sessions, 4), fmax(throughput, 10), NULL,
			     0 };

	pen_printf(&title, STYLE_HEADING, "%s/S AGAINST ACTIVE SESSIONS",
		   commits ? "COMMITS" : "ROWS WRITTEN");
	pen_append_right(&title, INK_FAINT,
			 canvas_choose(frame->canvas, " · moment  ● steady level  ◆ now",
				       " . moment  O steady level  * now"));
	read_dots(frame, &plot);
	plot.most_sessions = round_scale(plot.most_sessions);
	plot.most_throughput = round_scale(plot.most_throughput);
	draw_axes(frame, &plot);
	for (size_t i = 0; i < plot.n_dots; i++)
		area_put(plot.area, column_of(&plot, plot.dots[i].sessions),
			 row_of(&plot, plot.dots[i].throughput), INK_FAINT, GLYPH_DOT);
	draw_levels(&report->scaling, &plot);
	if (is_known(report->active_sessions + throughput))
		area_put(plot.area, column_of(&plot, report->active_sessions),
			 row_of(&plot, throughput), INK_WARNING | STYLE_BOLD, GLYPH(U'◆', '*'));
}

static void draw(const struct frame *frame, struct area area)
{
	struct listing listing = listing_arrange(frame, &table);
	int list_rows = MAX(MIN((int)listing.unfiltered + 1, area.rows / 3), 3);

	if (area.rows >= 12) {
		struct area top = area_inset(area_take_top(&area, area.rows - list_rows - 1), 1);
		struct flow flow = { .area = area_take_top(&top, 2), .clip = true };

		flow_text(&flow, STYLE_BOLD, frame->report->scaling.summary);
		draw_plot(frame, top);
		area_take_top(&area, 1);
	}
	listing_draw(&listing, area);
	if (listing.unfiltered == 1 && !frame->scene->replay) {
		struct pen pen = area_pen(area_inset(area, 1), 2);

		pen_text(&pen, INK_FAINT,
			 "Press m when you change something: each mark starts a phase to compare.");
	}
}

const struct view load_view = {
	.title = "Load", .draw = draw, .table = &table, .hint = { "m", NULL, "mark" }
};
