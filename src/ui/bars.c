#include "ui/bars.h"

#include <string.h>
#include <time.h>

#include "ui/finding.h"
#include "ui/trend.h"
#include "util/text.h"

/* Below this many rows, the overview has none to spare for hints. */
#define ROOMY_ROWS 27

#define DATED_COLUMNS 56

#define BANNER (STYLE_REVERSE | STYLE_BOLD)

static void append_badge(struct pen *pen, unsigned ink, const char *text)
{
	if (pen_append_right(pen, ink | BANNER, arena_printf(&pen->canvas->scratch, " %s ", text)))
		pen_take_right(pen, 1);
}

static const char *pause_badge(const struct frame *frame)
{
	const struct timeline *timeline = frame->scene->timeline;
	int64_t behind = 0;

	if (timeline && frame->report)
		behind = timeline_extent(timeline).to - 1 - frame->report->time_us / SECOND_US;
	if (behind < 1)
		return "PAUSED";
	return arena_printf(frame->arena, "PAUSED %s ago", format_duration((double)behind).text);
}

/* A recording may be of any day. */
static const char *replay_badge(const struct frame *frame, int room)
{
	time_t moment = frame->report ? (time_t)(frame->report->time_us / SECOND_US) : 0;
	struct tm parts;
	char text[32];

	if (moment && room >= DATED_COLUMNS && localtime_r(&moment, &parts) &&
	    strftime(text, sizeof(text), "REPLAY %Y-%m-%d", &parts))
		return arena_text(frame->arena, text);
	return "REPLAY";
}

static const char *place(const struct frame *frame)
{
	const struct server *server = frame->report ? &frame->report->server : NULL;

	if (!server || !server->engine || !server->host)
		return frame->scene->replay ? frame->scene->replay : frame->scene->target;
	/* As in psql's prompt: a socket's directory would run into the database's name. */
	const char *host = server->host[0] == '/' ? "[local]" : server->host;

	return server->database ? arena_printf(frame->arena, "%s/%s", host, server->database)
				: host;
}

static void draw_sampling(const struct frame *frame, struct pen *pen)
{
	const struct report *report = frame->report;
	double cost = report->cost_share * 100;

	if (report->stale || !(report->sample_hz > 0) || !is_known(cost))
		return;
	const char *rate =
		arena_printf(frame->arena, "%.*f Hz", report->sample_hz < 0.95, report->sample_hz);

	if (!pen_append_right(pen, INK_FAINT,
			      arena_printf(frame->arena, "  %s%s %s cost %.*f%% ", rate,
					   canvas_choose(frame->canvas, " ·", ","),
					   report->starting_up ? "start-up" : "server", cost < 0.95,
					   cost)))
		pen_append_right(pen, INK_FAINT,
				 arena_printf(frame->arena, " cost %.*f%% ", cost < 0.95, cost));
}

static void draw_header(const struct frame *frame, struct pen pen)
{
	const struct scene *scene = frame->scene;
	const struct server *server = frame->report ? &frame->report->server : NULL;

	pen_text(&pen, STYLE_HEADING, " keytop  ");
	if (frame->report)
		pen_append_right(&pen, STYLE_BOLD,
				 arena_printf(frame->arena, "%s ",
					      format_clock(frame->report->time_us).text));
	pen_take_right(&pen, 1);
	if (scene->replay)
		append_badge(&pen, INK_ACCENT, replay_badge(frame, pen_room(&pen)));
	else if (scene->paused)
		append_badge(&pen, INK_WARNING, pause_badge(frame));
	if (scene->recording)
		append_badge(&pen, INK_BAD, "REC");
	pen_name(&pen,
		 MIN(canvas_measure(pen.canvas, place(frame)),
		     MAX(pen_room(&pen) * 3 / 5, MIN(pen_room(&pen), 20))),
		 STYLE_BOLD, place(frame));
	if (!server || !server->engine)
		return;
	const char *product = arena_printf(
		frame->arena, "  %s %s%s",
		server->service ? server->service : server->engine->title,
		server->version ? server->version : "", server->standby ? " standby" : "");

	if (canvas_measure(pen.canvas, product) <= pen_room(&pen))
		pen_text(&pen, INK_PLAIN, product);
	draw_sampling(frame, &pen);
}

static void draw_banner(struct area *area, const char *text)
{
	struct flow flow = { .area = area_inset(*area, 1), .clip = true };
	struct flow measure = { .area = flow.area };

	measure.area.rows = 0;
	flow_text(&measure, INK_PLAIN, text);
	struct area banner = area_take_top(area, MIN(measure.lines, area->rows >= 16 ? 2 : 1));

	for (int row = 0; row < banner.rows; row++) {
		struct pen pen = area_pen(banner, row);

		pen_clear(&pen, INK_BAD | BANNER);
	}
	flow.area = area_inset(banner, banner.columns > 20);
	flow_text(&flow, INK_BAD | BANNER, text);
}

static bool shows_overview(const struct dashboard *dashboard)
{
	return dashboard->view == VIEW_OVERVIEW && !dashboard->sheet;
}

void bars_draw_top(const struct dashboard *dashboard, const struct frame *frame, struct area *area)
{
	const struct report *report = frame->report;

	draw_header(frame, area_pen(area_take_top(area, area->rows >= 3), 0));
	if (report && (report->stale || report->outage)) {
		const char *age =
			is_known(report->data_age_s)
				? arena_printf(frame->arena, "NO DATA for %s",
					       format_duration(fmax(report->data_age_s, 1)).text)
				: "NO DATA";
		const char *why = report->outage ? report->outage : "the server is not answering";
		bool said_below =
			shows_overview(dashboard) && same_text(why, report->verdict.summary);

		draw_banner(area,
			    said_below ? age : arena_printf(frame->arena, "%s: %s", age, why));
	}
	if (frame->scene->error)
		draw_banner(area, frame->scene->error);
}

struct footer bars_take_footer(const struct dashboard *dashboard, const struct scene *scene,
			       struct area *area)
{
	int rows = area->canvas->rows;
	struct footer footer = { .tabs = area_take_bottom(area, rows >= 6) };
	bool in_past = scene->paused && !scene->replay; /* the way back must be shown */
	bool scarce = rows < 12 || (rows < ROOMY_ROWS && shows_overview(dashboard) && !in_past);

	footer.position = area_take_bottom(area, scene->replay && !scene->indexing && rows >= 10);
	footer.status = *area;
	footer.overlaps = scarce;
	area_take_bottom(area, !scarce);
	return footer;
}

/* The whole recording, heavy wherever there was a finding, with its marks and the moment shown. */
static void draw_track(const struct frame *frame, struct pen pen)
{
	const struct timeline *timeline = frame->scene->timeline;
	struct span extent = timeline_extent(timeline);
	struct area track = { pen.canvas, pen.x, pen.y, pen_room(&pen), 1 };
	int64_t seconds = extent.to - extent.from;
	size_t n_marks;
	const struct timeline_mark *marks = timeline_marks(timeline, &n_marks);

	for (int column = 0; column < track.columns; column++) {
		struct span span = { extent.from + seconds * column / track.columns,
				     extent.from + seconds * (column + 1) / track.columns };
		bool found = verdict_is_finding(finding_in_span(timeline, span).id);

		pen_glyph(&pen, found ? INK_BAD : INK_FAINT, found ? GLYPH(U'━', '=') : GLYPH_RULE);
	}
	for (size_t i = 0; i <= n_marks; i++) {
		double at = to_seconds(i < n_marks ? marks[i].time_us : frame->report->time_us) -
			    (double)extent.from;

		area_put(track, scale_to(at / (double)seconds, track.columns), 0,
			 i < n_marks ? INK_ACCENT : STYLE_BOLD,
			 i < n_marks ? GLYPH(U'◆', '*') : GLYPH(U'●', 'O'));
	}
}

static void draw_position(const struct frame *frame, struct pen pen)
{
	const struct scene *scene = frame->scene;

	if (!scene->timeline || !frame->report)
		return;
	struct span extent = timeline_extent(scene->timeline);
	bool ended = to_seconds(frame->report->time_us) + 1 > (double)extent.to;

	pen_left(&pen, 15, scene->paused ? INK_WARNING | STYLE_BOLD : STYLE_HEADING,
		 arena_printf(frame->arena, " %s %gx",
			      !scene->paused ? "playing"
			      : ended	     ? "ended"
					     : "paused",
			      scene->speed));
	pen_printf(&pen, INK_FAINT, "%s ", format_clock(extent.from * SECOND_US).text);
	if (pen_room(&pen) >= 52)
		pen_append_right(&pen, INK_FAINT,
				 !scene->paused ? "Space pause  - + speed "
				 : ended	? "Space again  - + speed "
						: " Space play  - + speed ");
	pen_append_right(
		&pen, INK_FAINT,
		arena_printf(frame->arena, " %s  ", format_clock(extent.to * SECOND_US).text));
	draw_track(frame, pen);
}

static void draw_hint(struct pen *pen, struct hint hint)
{
	const char *keys = pen->canvas->ascii && hint.ascii_keys ? hint.ascii_keys : hint.keys;

	if (!keys ||
	    canvas_measure(pen->canvas, keys) + (int)strlen(hint.action) + 2 > pen_room(pen))
		return;
	pen_printf(pen, STYLE_BOLD, " %s", keys);
	pen_printf(pen, INK_FAINT, " %s", hint.action);
	pen_skip(pen, 1);
}

static void hint(struct pen *pen, const char *keys, const char *action)
{
	draw_hint(pen, (struct hint){ keys, NULL, action });
}

static void draw_tabs(const struct dashboard *dashboard, struct pen pen)
{
	bool named = pen_room(&pen) >= 76;
	struct pen right = pen_take_right(&pen, pen_room(&pen) >= 44 ? 16 : 0);

	for (int id = 0; id < VIEW_COUNT; id++) {
		const char *title = dashboard_views[id]->title;

		if (id == (int)dashboard->view) {
			pen_printf(&pen, STYLE_HEADING | STYLE_REVERSE, " %d %s ", id + 1, title);
			continue;
		}
		pen_printf(&pen, STYLE_HEADING, " %d ", id + 1);
		if (named)
			pen_printf(&pen, INK_PLAIN, "%s ", title);
	}
	hint(&right, "?", "help");
	hint(&right, "q", "quit");
}

static void hint_at_pause(const struct scene *scene, struct pen *pen, bool paused)
{
	if (!scene->replay && scene->paused == paused)
		hint(pen, "Space", paused ? "back to now" : "pause");
}

static void draw_sheet_hints(const struct dashboard *dashboard, const struct frame *frame,
			     struct pen pen)
{
	const struct outcome *outcome = frame->outcome;

	if (outcome->lines_below > 0)
		pen_append_right(&pen, INK_WARNING | STYLE_BOLD,
				 arena_printf(frame->arena, "%s%d more line%s ",
					      canvas_choose(pen.canvas, "▼ ", ""),
					      outcome->lines_below,
					      outcome->lines_below == 1 ? "" : "s"));
	hint(&pen, "Esc", "back");
	if (outcome->scrolls)
		draw_hint(&pen, (struct hint){ "↑↓", "j/k", "scroll" });
	hint_at_pause(frame->scene, &pen, true);
	if (outcome->n_sql > 0)
		hint(&pen, "c", "copy SQL");
	if (dashboard->sheet == SHEET_VERDICT)
		hint(&pen, "y", "copy finding");
	if (dashboard->sheet != SHEET_HELP)
		hint_at_pause(frame->scene, &pen, false);
}

/* The most useful first, as those that do not fit are left out. */
static void draw_hints(const struct dashboard *dashboard, const struct frame *frame, struct pen pen)
{
	const struct view *view = dashboard_views[dashboard->view];
	const struct hint time = { "←→", "Left/Right", "time" };
	bool live = !frame->scene->replay, listed = frame->outcome->object;
	bool timed = view == &waits_view || frame->scene->paused || !live;

	if (frame->cursor->filter[0]) {
		pen_printf(&pen, INK_WARNING | STYLE_BOLD, " Filter: %s ", frame->cursor->filter);
		hint(&pen, "Esc", "clear");
	}
	hint_at_pause(frame->scene, &pen, true);
	if (frame->outcome->n_sql > 0)
		hint(&pen, "c", "copy SQL");
	if (view == &waits_view || (live && (listed || view != &indexes_view)))
		draw_hint(&pen, view->hint);
	if (timed)
		draw_hint(&pen, time);
	if (timed && !view->table)
		hint(&pen, "N n", "verdict changes");
	if (listed || !view->table) {
		draw_hint(&pen, (struct hint){ "↑↓", "j/k", "select" });
		hint(&pen, "Enter", "open");
	}
	if (listed) {
		hint(&pen, "/", "filter");
		hint(&pen, "< >", "sort");
	}
	if (view->table)
		hint(&pen, "v", "verdict");
	if (!timed)
		draw_hint(&pen, time);
	if (!view->table)
		draw_hint(&pen, waits_view.hint);
	hint_at_pause(frame->scene, &pen, false);
	if (live && !view->table)
		draw_hint(&pen, load_view.hint);
	hint(&pen, "y", "copy finding");
	if (live && !view->table)
		hint(&pen, "s", "save");
}

/* Wraps text upwards from the bottom of the area, over whatever is there. */
static void draw_notice(struct area *area, unsigned style, const char *text)
{
	struct flow flow = { .area = area_inset(*area, 1) };

	flow.area.rows = 0;
	flow_text(&flow, style, text);
	struct area rows = area_take_bottom(area, MIN(flow.lines, 4));

	for (int row = 0; row < rows.rows; row++) {
		struct pen pen = area_pen(rows, row);

		pen_clear(&pen, style);
	}
	flow = (struct flow){ .area = area_inset(rows, 1), .clip = true };
	flow_text(&flow, style, text);
}

static void draw_prompt(const struct prompt *prompt, struct area area)
{
	struct pen pen = area_pen(area_take_bottom(&area, 1), 0);
	const char *input = canvas_escape(pen.canvas, prompt->input);

	pen_clear(&pen, INK_PLAIN);
	pen_printf(&pen, STYLE_HEADING, " %s ", prompt->question);
	for (uint32_t character; *input && text_columns(input) >= pen_room(&pen);)
		input += text_decode(input, &character);
	pen_text(&pen, INK_PLAIN, input);
	pen_glyph(&pen, STYLE_REVERSE, GLYPH(' ', ' '));
	if (!*prompt->input)
		pen_text(&pen, INK_FAINT, prompt->fallback);
	pen_append_right(&pen, INK_FAINT, " Esc cancels ");
	if (prompt->warning)
		draw_notice(&area, INK_WARNING | STYLE_REVERSE, prompt->warning);
}

void bars_draw_footer(const struct dashboard *dashboard, const struct frame *frame,
		      struct footer footer)
{
	const struct scene *scene = frame->scene;

	draw_tabs(dashboard, area_pen(footer.tabs, 0));
	if (footer.position.rows > 0)
		draw_position(frame, area_pen(footer.position, 0));
	if (dashboard->prompt.kind)
		draw_prompt(&dashboard->prompt, footer.status);
	else if (dashboard->note || scene->message)
		draw_notice(&footer.status, INK_ACCENT | STYLE_REVERSE,
			    dashboard->note ? dashboard->note : scene->message);
	else if (scene->measuring)
		draw_notice(&footer.status, INK_WARNING | STYLE_REVERSE,
			    arena_printf(frame->arena, "Reading all of %s. Esc cancels.",
					 scene->measuring));
	else if (!footer.overlaps && dashboard->sheet)
		draw_sheet_hints(dashboard, frame, area_pen(footer.status, footer.status.rows - 1));
	else if (!footer.overlaps && frame->report)
		draw_hints(dashboard, frame, area_pen(footer.status, footer.status.rows - 1));
}
