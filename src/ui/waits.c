/* Active sessions over time with the verdict as it was, each wait, and the statements behind it. */
#include "ui/finding.h"
#include "ui/stack.h"
#include "ui/view.h"

enum {
	NAME,
	CLASS,
	SESSIONS,
	SHARE,
	MS_PER_S,
	PER_WAIT,
	MEANING
};

static const struct column columns[] = {
	[NAME] = { "WAIT", COLUMN_NAME, 12, 0 },
	[CLASS] = { "CLASS", COLUMN_TEXT, 11, 3 },
	[SESSIONS] = { "SESSIONS", COLUMN_NUMBER, 0, 0 },
	[SHARE] = { "SHARE", COLUMN_NUMBER, 0, 1 },
	[MS_PER_S] = { "MS/S", COLUMN_NUMBER, 5, 2 },
	[PER_WAIT] = { "PER WAIT", COLUMN_NUMBER, 0, 2 },
	[MEANING] = { "MEANING", COLUMN_TEXT, 20, 4 },
};

static void gather(struct listing *listing)
{
	const struct frame *frame = listing->frame;
	const struct report *report = frame->report;
	bool timed = false;

	for (size_t i = 0; i < report->n_waits; i++)
		timed |= is_known(report->waits[i].ms_per_wait);
	for (size_t i = 0; i < report->n_waits; i++) {
		const struct wait_row *wait = &report->waits[i];
		struct field *fields = listing_add(listing, wait, NULL, wait->name);

		fields[NAME] = field_text(wait->name);
		fields[CLASS] = field_text(stack_class_title(wait->wait_class));
		fields[CLASS].style = class_ink(wait->wait_class);
		fields[SESSIONS] = field_number(frame, wait->sessions, format_sessions);
		fields[SHARE] = field_number(frame, wait->share, format_percent);
		fields[MEANING] = (struct field){ .text = wait->meaning, .style = INK_FAINT };
		if (!timed)
			continue;
		fields[MS_PER_S] = field_number(frame, wait->sessions * 1000, format_count);
		fields[PER_WAIT] = field_number(frame, wait->ms_per_wait / 1000, format_duration);
	}
}

static void describe(const struct frame *frame, const struct row *row, struct flow *flow)
{
	const struct wait_row *wait = row->item;

	if (wait->meaning)
		flow_printf(flow, INK_PLAIN, "%s.", wait->meaning);
	else
		flow_text(flow, INK_FAINT, "keytop has no description of this wait.");
	for (size_t i = 0; i < wait->n_statements; i++) {
		const struct statement_share *share = &wait->statements[i];
		const char *database = field_database(frame, share->database).text;
		const char *text = share->text ? share->text : "(statement not known)";
		const char *lead =
			arena_printf(frame->arena, "%6s", format_sessions(share->sessions).text);

		if (database)
			text = arena_printf(frame->arena, "[%s] %s", database, text);
		if (flow->clip && i + 1 < wait->n_statements) {
			struct pen pen = flow_line(flow);

			pen_left(&pen, 8, STYLE_BOLD, lead);
			pen_text(&pen, INK_PLAIN, text);
		} else {
			flow_item(flow, 8, STYLE_BOLD, lead, INK_PLAIN, text);
		}
	}
	if (wait->n_statements == 0)
		flow_printf(flow, INK_FAINT, "No statement was seen in it in the last %s.",
			    format_duration(frame->report->window_s).text);
}

static void explain_empty(const struct frame *frame, struct flow *flow)
{
	flow_text(flow, INK_PLAIN, "No waits have been sampled.");
	flow_text(flow, INK_FAINT, frame->report->verdict.summary);
}

static const struct table table = { .columns = columns,
				    .n_columns = ARRAY_LEN(columns),
				    .gather = gather,
				    .describe = describe,
				    .explain_empty = explain_empty };

static struct pen next_under_plot(struct area *area, const char *title)
{
	struct pen pen = area_next_pen(area);

	pen_left(&pen, STACK_SCALE_COLUMNS, INK_FAINT, title);
	return pen;
}

static void draw_history(const struct frame *frame, struct area area, const struct row *selected)
{
	struct axis axis = axis_make(frame, area.columns - STACK_SCALE_COLUMNS);
	struct stack stack = stack_read(&axis);
	struct pen pen = area_next_pen(&area);
	struct area below = area_take_bottom(&area, 3);

	pen_skip(&pen, 1);
	pen_printf(&pen, STYLE_BOLD, "%s active",
		   format_sessions(frame->report->active_sessions).text);
	pen_skip(&pen, 2);
	pen_append_right(&pen, INK_FAINT,
			 arena_printf(frame->arena, " %s wide",
				      format_duration((double)axis.columns * axis.step).text));
	stack_draw_legend_row(&stack, pen);
	stack_draw(&stack, area);
	axis_draw(&axis, next_under_plot(&below, NULL));
	finding_draw_history(&axis, next_under_plot(&below, NULL));
	if (selected) {
		const struct wait_row *wait = selected->item;
		struct trend trend = trend_of_wait(&axis, wait->name);

		trend_draw(&trend,
			   next_under_plot(&below, canvas_choose(frame->canvas, "▸wait", ">wait")),
			   fmax(trend.peak, 1), class_ink(wait->wait_class));
	}
}

static void draw(const struct frame *frame, struct area area)
{
	struct listing listing = listing_arrange(frame, &table);
	int rows = area.rows;

	finding_draw_line(frame, area_pen(area_inset(area_take_top(&area, rows >= 6), 1), 0));
	if (rows >= 12) {
		struct area history = area_take_top(&area, MAX(rows / 2, 6));

		area_take_right(&history, 1);
		draw_history(frame, history, listing.selected);
	}
	listing_draw_detail(&listing, area_take_bottom(&area, rows >= 16 ? area.rows * 2 / 5 : 0));
	listing_draw(&listing, area);
}

const struct view waits_view = {
	.title = "Waits", .draw = draw, .table = &table, .hint = { "[ ]", NULL, "zoom" }
};
