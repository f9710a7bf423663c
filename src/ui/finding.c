#include "ui/finding.h"

#include <string.h>

#include "ui/view.h"

#define BOX_BORDER_ROWS 2
#define BOX_LEAST_LINES 4
#define BOX_SUMMARY_LINES 2

/* No finding is much shorter than this, so a long history need not be read second by second. */
#define STRIDE_S 3

unsigned finding_ink(enum verdict_id id)
{
	if (id == VERDICT_HEALTHY)
		return INK_GOOD;
	return verdict_is_finding(id) ? INK_BAD : INK_WARNING;
}

/* A queue that is too young to judge: healthy so far, which is no reason to show green. */
static bool is_provisional(const struct verdict *verdict)
{
	return verdict->id == VERDICT_HEALTHY && verdict->confidence == CONFIDENCE_LIKELY;
}

static unsigned verdict_ink(const struct verdict *verdict)
{
	return is_provisional(verdict) ? INK_WARNING : finding_ink(verdict->id);
}

static const char *headline(const struct verdict *verdict)
{
	return verdict->headline ? verdict->headline : verdict_title(verdict->id);
}

/* "confirmed, 42 s", or "" if it has no confidence. */
static const char *standing(const struct frame *frame)
{
	const struct report *report = frame->report;
	const char *confidence = confidence_name(report->verdict.confidence);

	if (report->stale)
		return report->verdict.id == VERDICT_INSUFFICIENT_DATA ? "" : "not current";
	if (is_provisional(&report->verdict))
		return "";
	if (report->verdict.id == VERDICT_HEALTHY && report->verdict_held_s >= 1)
		return arena_printf(frame->arena, "for %s",
				    format_duration(report->verdict_held_s).text);
	if (report->verdict.id == VERDICT_HEALTHY)
		return "";
	if (!confidence || !(report->verdict_held_s >= 1))
		return confidence ? confidence : "";
	return arena_printf(frame->arena, "%s, %s", confidence,
			    format_duration(report->verdict_held_s).text);
}

/* Said only if it is not the one in the header. */
static const char *in_database(const struct frame *frame)
{
	const char *database = frame->report->verdict.database;

	if (!database || same_text(database, frame->report->server.database) ||
	    frame->report->verdict.id == VERDICT_PAGE_ALLOCATION /* its headline names it */)
		return "";
	return arena_printf(frame->arena, "in database %s ", database);
}

void finding_draw_line(const struct frame *frame, struct pen pen)
{
	const struct verdict *verdict = &frame->report->verdict;
	const char *status = standing(frame);

	if (canvas_measure(pen.canvas, headline(verdict)) + (int)strlen(status) >= pen_room(&pen))
		status = arena_bytes(frame->arena, status, strcspn(status, ","));
	/* Room is kept for the confidence: without it, an inference would read as proof. */
	int kept = MIN((int)strlen(status) + 1, pen_room(&pen) / 2);

	pen.end -= kept;
	pen_text(&pen, verdict_ink(verdict) | STYLE_BOLD, headline(verdict));
	pen_skip(&pen, 1);
	if (canvas_measure(pen.canvas, in_database(frame)) <= pen_room(&pen))
		pen_text(&pen, INK_PLAIN, in_database(frame));
	pen.end += kept;
	pen_skip(&pen, 1);
	pen_text(&pen, INK_FAINT, status);
}

static int summary_lines(const struct frame *frame, int columns)
{
	struct flow flow = { .area = { .canvas = frame->canvas, .columns = columns } };

	flow_text(&flow, INK_PLAIN, frame->report->verdict.summary);
	return MIN(flow.lines, BOX_SUMMARY_LINES);
}

/* Whether it matters how throughput scales. Behind a blocker, it does not. */
static bool is_about_load(const struct verdict *verdict)
{
	return verdict_is_finding(verdict->id) && verdict->id != VERDICT_BLOCKED;
}

/* A sentence that is too long for the pen reads better without its last clause than cut off. */
static const char *fit_clauses(const struct pen *pen, const char *text)
{
	const char *end = text ? strstr(text, ": ") : NULL;

	if (!end || canvas_measure(pen->canvas, text) <= pen_room(pen) ||
	    end - text < pen_room(pen) / 2)
		return text;
	return arena_printf(&pen->canvas->scratch, "%.*s.", (int)(end - text), text);
}

/* A line of the box below the summary. */
struct remark {
	const char *lead, *text;
};

#define MOST_REMARKS 4

int64_t finding_last_second(const struct scene *scene)
{
	if (!scene->timeline)
		return -1;
	struct span extent = timeline_extent(scene->timeline);
	int64_t second = MIN(scene->report->time_us / SECOND_US, extent.to);

	while (second-- > extent.from)
		if (verdict_is_finding(timeline_verdict(scene->timeline, second).id))
			return second;
	return -1;
}

/* What a calm or a silent server suffered from last, or NULL. */
static const char *last_finding(const struct frame *frame)
{
	int64_t second = finding_last_second(frame->scene);

	if (second < 0)
		return NULL;
	return arena_printf(frame->arena, "%s, until %s. N goes back to it.",
			    verdict_title(timeline_verdict(frame->scene->timeline, second).id),
			    format_clock((second + 1) * SECOND_US).text);
}

/* The most important first. Returns their number. */
static int gather_remarks(const struct frame *frame, struct remark *remarks)
{
	const struct report *report = frame->report;
	const struct verdict *verdict = &report->verdict;
	bool found = verdict_is_finding(verdict->id);
	const char *earlier = found ? NULL : last_finding(frame);
	int count = 0;

	if (verdict->n_advice > 0 && !verdict->advice[0].futile)
		remarks[count++] = (struct remark){ "Try first: ", verdict->advice[0].brief };
	if (report->n_secondary > 0)
		remarks[count++] = (struct remark){ "Also: ", headline(&report->secondary[0]) };
	if (earlier)
		remarks[count++] = (struct remark){ "Earlier: ", earlier };
	if (verdict->ruled_out.count > 0)
		remarks[count++] = (struct remark){ NULL, verdict->ruled_out.items[0] };
	if (report->scaling.result != SCALING_UNKNOWN && is_about_load(verdict))
		remarks[count++] = (struct remark){ NULL, report->scaling.summary };
	return count;
}

int finding_box_rows(const struct frame *frame, int columns)
{
	struct remark remarks[MOST_REMARKS];
	int lines = 1 + summary_lines(frame, columns - 4) + gather_remarks(frame, remarks);

	return MAX(lines, BOX_LEAST_LINES) + BOX_BORDER_ROWS;
}

/* All that lies below the headline. */
static void draw_box_text(const struct frame *frame, struct area area)
{
	const struct verdict *verdict = &frame->report->verdict;
	struct remark remarks[MOST_REMARKS];
	int count = gather_remarks(frame, remarks);
	int lines = MIN(summary_lines(frame, area.columns), MAX(area.rows - MIN(count, 2), 1));
	struct flow flow = { .area = area_take_top(&area, lines), .clip = true };

	flow_text(&flow, INK_PLAIN, verdict->summary);
	for (count = MIN(count, area.rows); count-- > 0;) {
		struct pen pen = area_next_pen(&area);

		pen_text(&pen, STYLE_BOLD, remarks[count].lead);
		pen_text(&pen, INK_PLAIN, fit_clauses(&pen, remarks[count].text));
	}
}

static const char *blame(const struct verdict *verdict)
{
	if (verdict->key_is_cause == ANSWER_UNKNOWN)
		return "cannot tell if a key is to blame";
	if (verdict->key_is_cause == ANSWER_NO)
		return "no key is to blame";
	return verdict->confidence == CONFIDENCE_LIKELY ? "the key is likely to blame"
							: "the key is to blame";
}

/* The keys are not cleared while a secondary finding accuses one. */
static const char *overall_blame(const struct report *report)
{
	for (size_t i = 0; i < report->n_secondary; i++)
		if (report->verdict.key_is_cause == ANSWER_NO &&
		    report->secondary[i].key_is_cause == ANSWER_YES)
			return report->secondary[i].confidence == CONFIDENCE_LIKELY
				       ? "a key may be partly to blame"
				       : "a key is partly to blame";
	return blame(&report->verdict);
}

/* Draws the corners and the rule, and returns the part that may be written over. */
static struct pen draw_edge(struct pen pen, unsigned ink, uint32_t left, uint32_t right)
{
	struct pen inner = pen;

	pen_glyph(&pen, ink, GLYPH(left, '+'));
	pen_repeat(&pen, pen_room(&pen) - 1, ink, GLYPH_RULE);
	pen_glyph(&pen, ink, GLYPH(right, '+'));
	pen_skip(&inner, 1);
	pen_take_right(&inner, 1);
	return inner;
}

void finding_draw_box(const struct frame *frame, struct area area, bool selected)
{
	const struct verdict *verdict = &frame->report->verdict;
	unsigned ink = verdict_ink(verdict);
	const char *status = standing(frame), *blamed = overall_blame(frame->report);

	if (area.rows < BOX_BORDER_ROWS + 2 || area.columns < 30) {
		finding_draw_line(frame, area_next_pen(&area));
		draw_box_text(frame, area);
		return;
	}
	struct pen top = draw_edge(area_next_pen(&area), ink, U'┌', U'┐');
	struct pen bottom = draw_edge(area_pen(area_take_bottom(&area, 1), 0), ink, U'└', U'┘');

	pen_text(&top, ink | STYLE_BOLD, " Verdict ");
	if (*status)
		pen_append_right(&top, STYLE_BOLD, arena_printf(frame->arena, " %s ", status));
	pen_text(&top, INK_PLAIN, in_database(frame));
	pen_append_right(&bottom, INK_FAINT,
			 arena_printf(frame->arena, " %s: evidence%s ", selected ? "Enter" : "v",
				      verdict->n_advice ? " and fixes" : ""));
	pen_skip(&bottom, 1);
	if (verdict_is_finding(verdict->id) && (int)strlen(blamed) + 2 <= pen_room(&bottom))
		pen_printf(&bottom, STYLE_BOLD, " %s ", blamed);
	for (int row = 0; row < area.rows; row++) {
		area_put(area, 0, row, ink, GLYPH_BAR);
		area_put(area, area.columns - 1, row, ink, GLYPH_BAR);
	}
	area = area_inset(area, 2);
	struct pen first = area_next_pen(&area);

	pen_text(&first, ink | STYLE_BOLD, headline(verdict));
	draw_box_text(frame, area);
}

struct timeline_verdict finding_in_span(const struct timeline *timeline, struct span span)
{
	for (int64_t second = span.to - 1; second >= span.from; second -= STRIDE_S) {
		struct timeline_verdict verdict = timeline_verdict(timeline, second);

		if (verdict_is_finding(verdict.id))
			return verdict;
	}
	return timeline_verdict(timeline, MAX(span.to - 1, span.from));
}

static struct timeline_verdict verdict_at(const struct axis *axis, int column)
{
	struct span span = axis_column(axis, column);

	if (span.to <= axis->extent.from || span.from >= axis->extent.to)
		return (struct timeline_verdict){ .id = VERDICT_INSUFFICIENT_DATA };
	return finding_in_span(
		axis->frame->scene->timeline,
		(struct span){ MAX(span.from, axis->extent.from), MIN(span.to, axis->extent.to) });
}

void finding_draw_history(const struct axis *axis, struct pen pen)
{
	struct pen blank = { 0 }; /* just before this stretch */

	for (int column = 0, end; column < axis->columns; column = end) {
		struct timeline_verdict verdict = verdict_at(axis, column);

		for (end = column + 1; end < axis->columns; end++) {
			struct timeline_verdict next = verdict_at(axis, end);

			if (next.id != verdict.id || !same_text(next.object, verdict.object))
				break;
		}
		struct pen stretch = pen_take(&pen, end - column);
		unsigned ink = finding_ink(verdict.id);
		const char *title = verdict_title(verdict.id);

		if (verdict.id == VERDICT_INSUFFICIENT_DATA) {
			blank = stretch;
			continue;
		}
		pen_glyph(&stretch, ink, GLYPH(U'├', '|'));
		bool before = pen_room(&stretch) < (int)strlen(title) &&
			      pen_append_right(&blank, ink, title);

		if (!before && pen_room(&stretch) > 4) {
			pen_text(&stretch, ink, title);
			pen_skip(&stretch, 1);
		}
		blank = (struct pen){ 0 };
		pen_repeat(&stretch, pen_room(&stretch), ink, GLYPH_RULE);
	}
}

const struct probe_state *probe_unavailable(const struct report *report, const char *name)
{
	for (size_t i = 0; i < report->n_unavailable; i++)
		if (same_text(report->unavailable[i].probe, name))
			return &report->unavailable[i];
	return NULL;
}

const char *probe_title(const struct probe_state *probe, struct arena *arena)
{
	struct buffer title = { 0 };

	for (const char *at = probe->probe; at && *at; at++)
		buffer_add_char(&title, (char)(*at == '_' ? ' ' : *at));
	return buffer_finish(&title, arena);
}

void probe_describe(const struct probe_state *probe, struct flow *flow)
{
	size_t length = probe->fix ? strlen(probe->fix) : 0;

	flow_printf(flow, INK_PLAIN, "Cannot see %s: %s",
		    probe_title(probe, &flow->area.canvas->scratch), probe->reason);
	if (length > 0 && probe->fix[length - 1] == ';')
		flow_sql(flow, 3, probe->fix);
	else
		flow_item(flow, 8, INK_FAINT, "   Fix:", INK_PLAIN, probe->fix);
}

static void describe_sentences(struct flow *flow, const char *heading,
			       const struct sentences *sentences)
{
	if (sentences->count > 0)
		flow_heading(flow, heading);
	for (size_t i = 0; i < sentences->count; i++)
		flow_item(flow, 3, INK_FAINT, canvas_choose(flow->area.canvas, " •", " *"),
			  INK_PLAIN, sentences->items[i]);
}

static void describe_advice(const struct frame *frame, const struct verdict *verdict,
			    struct flow *flow)
{
	for (size_t i = 0; i < verdict->n_advice; i++) {
		const struct advice *advice = &verdict->advice[i];

		if (i == 0 || advice->futile != advice[-1].futile)
			flow_heading(flow, advice->futile ? "WHAT WILL NOT HELP"
							  : "WHAT TO TRY, CHEAPEST FIRST");
		flow_item(flow, 3, advice->futile ? INK_BAD : STYLE_BOLD,
			  advice->futile ? canvas_choose(frame->canvas, " ×", " x")
					 : arena_printf(frame->arena, "%zu.", i + 1),
			  INK_PLAIN, advice->text);
		flow_sql(flow, 3, advice->sql);
	}
}

static void describe_verdict(const struct frame *frame, const struct verdict *verdict,
			     struct flow *flow)
{
	flow_text(flow, verdict_ink(verdict) | STYLE_BOLD, headline(verdict));
	flow_text(flow, INK_PLAIN, verdict->summary);
	if (verdict_is_finding(verdict->id))
		flow_printf(flow, INK_PLAIN, "%s%s%s; %s.",
			    verdict->confidence == CONFIDENCE_CONFIRMED ? "Confirmed"
									: "Inferred, not proven",
			    verdict->database ? ", in database " : "",
			    verdict->database ? verdict->database : "", blame(verdict));
	describe_sentences(flow, "EVIDENCE", &verdict->evidence);
	describe_sentences(flow, "RULED OUT", &verdict->ruled_out);
	describe_advice(frame, verdict, flow);
}

void finding_describe(const struct frame *frame, struct flow *flow)
{
	const struct report *report = frame->report;

	describe_verdict(frame, &report->verdict, flow);
	if (is_about_load(&report->verdict) && report->scaling.summary) {
		flow_heading(flow, "IS THIS THE CEILING?");
		flow_text(flow, INK_PLAIN, report->scaling.summary);
	}
	for (size_t i = 0; i < report->n_secondary; i++) {
		flow_line(flow);
		draw_rule(flow_line(flow), "Also found");
		describe_verdict(frame, &report->secondary[i], flow);
	}
	if (report->n_unavailable > 0)
		flow_heading(flow, "WHAT KEYTOP CANNOT SEE");
	for (size_t i = 0; i < report->n_unavailable; i++)
		probe_describe(&report->unavailable[i], flow);
	flow_line(flow);
	flow_printf(flow, INK_FAINT, "From %lld samples in the %s up to %s. Verdict id: %s.",
		    (long long)report->samples, format_duration(report->window_s).text,
		    format_clock(report->time_us).text, verdict_id_name(report->verdict.id));
}
