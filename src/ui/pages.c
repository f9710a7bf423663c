/* Where in each object sessions crowd, and how that place moves. */
#include "ui/trend.h"
#include "ui/view.h"

#define BLOCK_COLUMNS 9

/* Fewer sessions than this on page latches are no reason to miss a scan. */
#define QUEUE_SESSIONS 1.0

enum {
	NAME,
	DATABASE,
	KIND,
	BLOCK,
	PINS,
	WAITING,
	PLACE,
	PATTERN
};

static const struct column columns[] = {
	[NAME] = { "HOT PAGES IN", COLUMN_NAME, 12, 0 },
	[DATABASE] = { "DATABASE", COLUMN_NAME, 0, 4 },
	[KIND] = { "PAGE", COLUMN_TEXT, 15, 5 },
	[BLOCK] = { "BLOCK", COLUMN_NUMBER, 6, 3 },
	[PINS] = { "PINS", COLUMN_NUMBER, 0, 0 },
	[WAITING] = { "QUEUE", COLUMN_NUMBER, 0, 0 },
	[PLACE] = { "", COLUMN_PICTURE, 13, 2 },
	[PATTERN] = { "PATTERN", COLUMN_TEXT, 19, 1 },
};

static const char *page_kind(const struct hot_page_row *heat)
{
	static const char *const by_role[ROLE_COUNT] = {
		[ROLE_LEAF] = "index leaf",
		[ROLE_BRANCH] = "index branch",
		[ROLE_META] = "metapage",
		[ROLE_DATA] = "table",
		[ROLE_ALLOCATION] = "allocation map",
	};
	static const char *const by_kind[OBJECT_KIND_COUNT] = {
		[OBJECT_UNKNOWN] = "unknown",	[OBJECT_TABLE] = "table",
		[OBJECT_BTREE] = "B-tree",	[OBJECT_GIN] = "GIN index",
		[OBJECT_OTHER_INDEX] = "index", [OBJECT_SEQUENCE] = "sequence",
	};

	if (heat->kind == OBJECT_SEQUENCE || heat->kind == OBJECT_GIN || !by_role[heat->role])
		return by_kind[heat->kind];
	return by_role[heat->role];
}

static const char *pattern(const struct frame *frame, const struct hot_page_row *heat)
{
	static const char *const motions[] = { [MOTION_UNKNOWN] = "seen once",
					       [MOTION_FIXED] = "fixed",
					       [MOTION_MOVING] = "moving",
					       [MOTION_SCATTERED] = "scattered" };
	static const char *const leaves[POSITION_COUNT] = { [POSITION_FIRST] = "first leaf",
							    [POSITION_INTERIOR] = "inner leaf",
							    [POSITION_LAST] = "last leaf",
							    [POSITION_ONLY] = "only leaf" };
	const char *where = leaves[heat->position];

	if (heat->motion == MOTION_SCATTERED)
		return motions[heat->motion];
	if (heat->kind == OBJECT_SEQUENCE)
		return "sequence, fixed";
	if (!where)
		where = heat->kind == OBJECT_TABLE && heat->place > 0.98 &&
					heat->motion == MOTION_MOVING
				? "table's end"
			: heat->motion == MOTION_FIXED ? "one page"
						       : "few pages";
	return arena_printf(frame->arena, "%s, %s", where, motions[heat->motion]);
}

static const char *block_name(const struct frame *frame, int file, int64_t block)
{
	if (file)
		return arena_printf(frame->arena, "%d:%lld", file, (long long)block);
	return arena_printf(frame->arena, "%lld", (long long)block);
}

static void gather(struct listing *listing)
{
	const struct frame *frame = listing->frame;

	for (size_t i = 0; i < frame->report->n_hot_pages; i++) {
		const struct hot_page_row *heat = &frame->report->hot_pages[i];
		const char *name = heat->object			   ? heat->object
				   : heat->role == ROLE_ALLOCATION ? "(allocation maps)"
								   : "(not traced)";
		struct field *fields = listing_add(listing, heat, heat->database, name);

		fields[NAME] = field_text(name);
		fields[DATABASE] = field_database(frame, heat->database);
		fields[KIND] = field_text(page_kind(heat));
		fields[BLOCK] = (struct field){ block_name(frame, heat->file, heat->block),
						(double)heat->block, INK_PLAIN };
		fields[heat->pins ? PINS : WAITING] =
			field_number(frame, heat->sessions, format_sessions);
		fields[PATTERN] = field_text(pattern(frame, heat));
	}
}

/* An edge of the key order counts for more than the place in the file, which reuses its pages. */
static double place_of(const struct hot_page_row *heat, const struct sighting *sighting)
{
	enum page_position position = sighting->position ? sighting->position : heat->position;

	if (heat->motion != MOTION_SCATTERED &&
	    (position == POSITION_LAST || position == POSITION_FIRST))
		return position == POSITION_LAST;
	return sighting->place;
}

/* The object from its first page to its last, with a bar wherever sessions were seen. */
static void draw_strip(const struct frame *frame, const struct hot_page_row *heat, struct pen pen)
{
	int cells = pen_room(&pen);
	double *sessions = arena_alloc(frame->arena, (size_t)cells + 1, sizeof(double)), most = 0;
	int64_t since_us = frame->report->time_us - to_us(fmax(frame->report->window_s, 1));

	for (size_t i = heat->n_sightings; i-- > 0 && cells > 0;) {
		const struct sighting *sighting = &heat->sightings[i];
		double place = place_of(heat, sighting);

		if (is_known(place) && (most == 0 || sighting->time_us >= since_us))
			most = fmax(most, sessions[scale_to(place, cells)] += sighting->sessions);
	}
	if (!(most > 0) || heat->kind == OBJECT_SEQUENCE) {
		pen_text(&pen, INK_FAINT,
			 heat->kind == OBJECT_SEQUENCE ? "has one page" : "not known");
		return;
	}
	for (int cell = 0; cell < cells; cell++) {
		int tallest = heat->motion == MOTION_SCATTERED ? 3 : 7;

		if (sessions[cell] > 0)
			pen_glyph(&pen, class_ink(CLASS_PAGE_LATCH),
				  trend_bar(1 + scale_to(sessions[cell] / most, tallest)));
		else
			pen_glyph(&pen, INK_FAINT, GLYPH_DOT);
	}
}

static void paint(const struct listing *listing, const struct row *row, struct pen pen)
{
	if (row) {
		draw_strip(listing->frame, row->item, pen);
		return;
	}
	pen_text(&pen, STYLE_HEADING, "FIRST ");
	pen_append_right(&pen, STYLE_HEADING, " LAST");
	pen_repeat(&pen, pen_room(&pen), INK_FAINT, GLYPH_DOT);
}

struct block_range {
	double low, high;
	double most_sessions;
	int64_t from_us;
};

static struct block_range range_of(const struct frame *frame, const struct hot_page_row *heat)
{
	struct block_range range = { UNKNOWN, UNKNOWN, 0, frame->report->time_us };

	for (size_t i = 0; i < heat->n_sightings; i++) {
		const struct sighting *sighting = &heat->sightings[i];

		range.low = fmin(range.low, (double)sighting->block);
		range.high = fmax(range.high, (double)sighting->block);
		range.most_sessions = fmax(range.most_sessions, sighting->sessions);
		range.from_us = MIN(range.from_us, sighting->time_us);
	}
	return range;
}

/* Block against time: an append climbs, a fixed page is level, and scattered writes are a cloud. */
static void draw_plot(const struct frame *frame, const struct hot_page_row *heat, struct area area)
{
	struct block_range range = range_of(frame, heat);
	struct pen times = area_pen(area_take_bottom(&area, 1), 0);
	struct area scale = area_take_left(&area, BLOCK_COLUMNS + 1);
	double seconds =
		fmin(ceil(to_seconds(frame->report->time_us - range.from_us) / 15), 8) * 15;
	bool level = !(range.high > range.low);

	seconds = fmax(seconds, 15);
	for (int row = 0; row < scale.rows; row++) {
		struct pen pen = area_pen(scale, row);
		bool labelled = level ? row == scale.rows - 1 - scale.rows / 2
				      : row == 0 || row == scale.rows - 1;

		pen_right(&pen, BLOCK_COLUMNS, INK_FAINT,
			  labelled
				  ? arena_printf(frame->arena, "%.0f", row ? range.low : range.high)
				  : "");
		pen_glyph(&pen, INK_FAINT, labelled ? GLYPH(U'┤', '+') : GLYPH_BAR);
	}
	pen_right(&times, BLOCK_COLUMNS, INK_FAINT, "block");
	pen_glyph(&times, INK_FAINT, GLYPH(U'└', '+'));
	pen_printf(&times, INK_FAINT, " %.0f s before ", seconds);
	pen_append_right(
		&times, INK_FAINT,
		arena_printf(frame->arena, " %s", format_clock(frame->report->time_us).text));
	draw_rule(times, NULL);

	/* Crowds are drawn last, over the lone sessions that share their cell. */
	for (int crowds = 0; crowds <= 1; crowds++)
		for (size_t i = 0; i < heat->n_sightings; i++) {
			const struct sighting *sighting = &heat->sightings[i];
			double age = to_seconds(frame->report->time_us - sighting->time_us);
			double height = level ? 0.5
					      : ((double)sighting->block - range.low) /
							(range.high - range.low);

			if (age >= 0 && age <= seconds &&
			    crowds == (sighting->sessions >= fmax(range.most_sessions / 4, 2)))
				area_put(area, scale_to(1 - age / seconds, area.columns),
					 area.rows - 1 - scale_to(height, area.rows),
					 class_ink(CLASS_PAGE_LATCH),
					 crowds ? GLYPH(U'●', 'O') : GLYPH(U'∙', '.'));
		}
}

static const char *interpret(const struct hot_page_row *heat)
{
	if (heat->motion == MOTION_UNKNOWN)
		return "Seen once: too early to say how it moves.";
	if (heat->motion == MOTION_SCATTERED)
		return "Scattered: sessions are spread over many pages, and crowd on none.";
	if (heat->motion == MOTION_FIXED)
		return "Fixed: sessions come back to the same page, look after look.";
	if (heat->position == POSITION_LAST)
		return "Appending: the crowd follows the last leaf as it fills and splits.";
	if (heat->position == POSITION_FIRST)
		return "At the left edge: the crowd follows the first leaf.";
	return "Moving: sessions crowd on a few pages, and on new ones each time.";
}

static void describe(const struct frame *frame, const struct row *row, struct flow *flow)
{
	const struct hot_page_row *heat = row->item;

	flow_text(flow, INK_PLAIN, interpret(heat));
	if (heat->database)
		flow_fact(flow, "Database", "%s", heat->database);
	flow_fact(flow, "Page", "%s, block %s", page_kind(heat), row->fields[BLOCK].text);
	if (is_known(heat->place))
		flow_fact(flow, "Place", "%s of the way along its file",
			  format_percent(heat->place).text);
	if (heat->position != POSITION_UNKNOWN)
		flow_fact(flow, "Position", "%s in key order, %s",
			  page_position_ids[heat->position],
			  heat->position_read ? "as read from the page"
					      : "inferred from the key's shape and the motion");
	flow_fact(flow, "Sessions", "%s a look, %s", format_sessions(heat->sessions).text,
		  heat->pins ? "counting all that hold its pages" : "queued for its pages");
	flow_fact(flow, "Seen", "in %d of %d looks", heat->looks_seen, frame->report->looks);
	flow_heading(flow, "    TIME         BLOCK  SESSIONS  POSITION");
	for (size_t i = heat->n_sightings; i-- > 0;) {
		const struct sighting *sighting = &heat->sightings[i];
		struct pen pen = flow_line(flow);

		pen_text(&pen, INK_PLAIN, format_clock(sighting->time_us).text);
		pen_right(&pen, 14, INK_PLAIN, block_name(frame, 0, sighting->block));
		pen_right(&pen, 10, INK_PLAIN, format_count(sighting->sessions).text);
		pen_skip(&pen, 2);
		pen_text(&pen, INK_PLAIN, page_position_ids[sighting->position]);
	}
}

static void explain_empty(const struct frame *frame, struct flow *flow)
{
	const struct report *report = frame->report;
	const struct probe_state *probe = probe_unavailable(report, PROBE_NAME_PAGES);

	if (probe) {
		flow_text(flow, INK_WARNING, "keytop cannot look at pages.");
		probe_describe(probe, flow);
	} else if (report->looks > 0) {
		flow_printf(flow, INK_PLAIN, "No page was crowded in the last %d look%s.",
			    report->looks, report->looks == 1 ? "" : "s");
	} else if (report->cause_sessions[CAUSE_PAGE] >= QUEUE_SESSIONS) {
		flow_text(flow, INK_PLAIN,
			  "Sessions queue for pages, but keytop has not looked yet.");
	} else {
		flow_text(flow, INK_PLAIN, "keytop has not looked at pages.");
		flow_text(flow, INK_FAINT,
			  "A look costs the server time, so it is made only while sessions queue "
			  "for pages.");
	}
}

static const struct table table = { .columns = columns,
				    .n_columns = ARRAY_LEN(columns),
				    .gather = gather,
				    .paint = paint,
				    .describe = describe,
				    .explain_empty = explain_empty };

static void draw(const struct frame *frame, struct area area)
{
	struct listing listing = listing_arrange(frame, &table);
	int list_rows = listing.selected && area.rows >= 10 ? MAX(area.rows / 3, 4) : area.rows;

	listing_draw(&listing, area_take_top(&area, list_rows));
	area = listing_draw_divider(&listing, area);
	if (!listing.selected)
		return;
	const struct hot_page_row *heat = listing.selected->item;
	struct pen pen = area_next_pen(&area);

	pen_text(&pen, INK_PLAIN, interpret(heat));
	pen = area_next_pen(&area);
	pen_printf(&pen, INK_FAINT, "Seen in %d of %d looks.", heat->looks_seen,
		   frame->report->looks);
	if (heat->position != POSITION_UNKNOWN)
		pen_text(&pen, INK_FAINT,
			 heat->position_read ? " Its position was read from the page."
					     : " Its position is inferred.");
	if (heat->n_sightings > 0)
		draw_plot(frame, heat, area);
}

const struct view pages_view = {
	.title = "Pages", .draw = draw, .table = &table, .hint = { "f", NULL, "look now" }
};
