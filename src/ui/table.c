#include "ui/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define GAP 2

/* A name is not squeezed below this for the sake of an optional column. */
#define NAME_COMFORT 26

/* FNV-1a, with the terminator, so that two texts cannot run together. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
	while (*text++);
	return hash;
}

uint64_t listing_key(const char *database, const char *name)
{
	return hash_text(hash_text(UINT64_C(0xCBF29CE484222325), database ? database : ""),
			 name ? name : "");
}

struct field *listing_add(struct listing *listing, const void *item, const char *database,
			  const char *name)
{
	struct row *row = ARENA_APPEND(listing->frame->arena, listing->rows, listing->count);

	row->item = item;
	row->database = database;
	row->name = name;
	row->key = listing_key(database, name);
	return row->fields;
}

struct field field_text(const char *text)
{
	return (struct field){ .text = text };
}

struct field field_number(const struct frame *frame, double number, struct label (*format)(double))
{
	return (struct field){ .text = frame_label(frame, format(number)),
			       .number = number,
			       .style = number > 0 ? INK_PLAIN : INK_FAINT };
}

struct field field_database(const struct frame *frame, const char *database)
{
	const struct report *report = frame->report;
	const char *home =
		report->verdict.database ? report->verdict.database : report->server.database;

	return (struct field){ .text = database,
			       .implied = !database || same_text(database, home) };
}

static bool is_blamed(const struct frame *frame, const char *database, const char *object)
{
	const struct verdict *verdict = &frame->report->verdict;

	return object && same_text(verdict->object, object) &&
	       same_text(verdict->database, database);
}

struct field field_object(const struct frame *frame, const char *database, const char *object)
{
	return (struct field){ .text = object,
			       .style = is_blamed(frame, database, object) ? INK_BAD | STYLE_BOLD
									   : INK_PLAIN };
}

struct listing listing_gather(const struct frame *frame, const struct table_spec *table)
{
	struct listing listing = { .table = table, .frame = frame };

	table->gather(&listing);
	listing.unfiltered = listing.count;
	for (size_t i = 1; i < listing.count; i++) {
		struct row row = listing.rows[i];

		if (!is_blamed(frame, row.database, row.name))
			continue;
		memmove(listing.rows + 1, listing.rows, i * sizeof(row));
		listing.rows[0] = row;
	}
	return listing;
}

static bool contains(const char *text, const char *part)
{
	for (size_t length = strlen(part); text && *text; text++)
		if (strncasecmp(text, part, length) == 0)
			return true;
	return false;
}

static void filter(struct listing *listing, const char *wanted)
{
	size_t kept = 0;

	for (size_t i = 0; i < listing->count; i++) {
		const struct row *row = &listing->rows[i];
		bool found = contains(row->name, wanted) || contains(row->database, wanted);

		for (int c = 0; c < listing->table->n_columns && !found; c++)
			found = listing->table->columns[c].kind != COLUMN_NUMBER &&
				contains(row->fields[c].text, wanted);
		if (found)
			listing->rows[kept++] = *row;
	}
	listing->count = kept;
}

struct sort_key {
	const struct row *row;
	const char *text;
	double number;
	int direction;
};

/* Ties keep the list's own order, and what is unknown comes last either way. */
static int compare_keys(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;
	int order =
		a->text ? strcasecmp(a->text, b->text)
			: compare_descending(a->number * a->direction, b->number * a->direction);

	if (a->text && a->direction < 0)
		order = -order;
	return order ? order : (a->row > b->row) - (a->row < b->row);
}

static void sort(struct listing *listing, int column, bool reversed)
{
	struct arena *arena = listing->frame->arena;
	struct sort_key *keys = arena_alloc(arena, listing->count, sizeof(*keys));
	struct row *sorted = arena_alloc(arena, listing->count, sizeof(*sorted));

	for (size_t i = 0; i < listing->count; i++) {
		const struct field *field = &listing->rows[i].fields[column];

		keys[i] = (struct sort_key){ &listing->rows[i], NULL,
					     field->text ? field->number : UNKNOWN,
					     reversed ? -1 : 1 };
		if (listing->table->columns[column].kind != COLUMN_NUMBER)
			keys[i].text = field->text ? field->text : "";
	}
	qsort(keys, listing->count, sizeof(*keys), compare_keys);
	for (size_t i = 0; i < listing->count; i++)
		sorted[i] = *keys[i].row;
	listing->rows = sorted;
}

static void reverse(struct listing *listing)
{
	for (size_t i = 0; i < listing->count / 2; i++) {
		struct row row = listing->rows[i];

		listing->rows[i] = listing->rows[listing->count - 1 - i];
		listing->rows[listing->count - 1 - i] = row;
	}
}

static void select_row(struct listing *listing, struct cursor *cursor)
{
	const struct frame *frame = listing->frame;

	listing->lost = cursor->follows && cursor->key;
	for (size_t i = 0; i < listing->count && listing->lost; i++)
		if (listing->rows[i].key == cursor->key) {
			cursor->index = (int)i;
			listing->lost = false;
		}
	if (listing->count == 0)
		return;
	cursor->index = MAX(0, MIN(cursor->index, (int)listing->count - 1));
	listing->selected = &listing->rows[cursor->index];
	if (!listing->lost)
		cursor->key = listing->selected->key;
	frame->outcome->link_key = listing->selected->key;
	frame->outcome->database = arena_text(frame->arena, listing->selected->database);
	frame->outcome->object = arena_text(frame->arena, listing->selected->name);
}

struct listing listing_arrange(const struct frame *frame, const struct table_spec *table)
{
	struct listing listing = listing_gather(frame, table);
	struct cursor *cursor = frame->cursor;

	if (cursor->filter[0])
		filter(&listing, cursor->filter);
	if (cursor->sort && listing.count > 0)
		sort(&listing, cursor->sort - 1, cursor->reversed);
	else if (cursor->reversed)
		reverse(&listing);
	select_row(&listing, cursor);
	return listing;
}

static const char *title_of(const struct table_spec *table, int c)
{
	return c == 0 && table->first_title ? table->first_title : table->columns[c].title;
}

/* The width of a column's content; 0 if it has none. */
static int wanted_width(const struct listing *listing, int c)
{
	const struct column *column = &listing->table->columns[c];
	int widest = 0;
	bool telling = false;

	if (column->kind == COLUMN_PICTURE)
		return column->least;
	for (size_t i = 0; i < listing->count; i++) {
		const struct field *field = &listing->rows[i].fields[c];
		int width = canvas_measure(listing->frame->canvas, field->text);

		widest = MAX(widest, width);
		telling |= field->text && !field->implied;
	}
	return telling ? MAX(MAX(widest, column->least), (int)strlen(title_of(listing->table, c)))
		       : 0;
}

/* The least that a column can do with, given what it would like. */
static int least_width(const struct column *column, int wanted)
{
	if (column->kind == COLUMN_NAME)
		return MIN(wanted, NAME_COMFORT);
	return column->kind == COLUMN_TEXT ? MIN(wanted, column->least) : wanted;
}

/* Optional columns come in while they fit. Texts then grow together; a picture takes the rest. */
static void lay_out(const struct listing *listing, int room, int *widths)
{
	const struct column *columns = listing->table->columns;
	int count = listing->table->n_columns, wanted[TABLE_MAX_COLUMNS] = { 0 };
	int spare = room + GAP;

	for (int rank = 0; rank <= TABLE_MAX_COLUMNS; rank++)
		for (int c = 0; c < count; c++) {
			if (columns[c].optional != rank)
				continue;
			wanted[c] = wanted_width(listing, c);
			int width = least_width(&columns[c], wanted[c]);

			if (width > 0 && (rank == 0 || width + GAP <= spare)) {
				widths[c] = width;
				spare -= width + GAP;
			}
		}
	if (spare < 0)
		widths[0] = MAX(widths[0] + spare, MIN(widths[0], columns[0].least));
	for (int before = 0; spare > 0 && spare != before;) {
		before = spare;
		for (int c = 0; c < count && spare > 0; c++)
			if (widths[c] && widths[c] < wanted[c]) {
				widths[c]++;
				spare--;
			}
	}
	for (int c = 0; c < count && spare > 0; c++)
		if (widths[c] && columns[c].kind == COLUMN_PICTURE)
			widths[c] += spare;
}

static void draw_titles(const struct listing *listing, struct pen pen, const int *widths,
			const struct cursor *cursor)
{
	pen_skip(&pen, 1);
	for (int c = 0; c < listing->table->n_columns; c++) {
		const struct column *column = &listing->table->columns[c];
		bool sorted = cursor && cursor->sort == c + 1;
		unsigned style = STYLE_HEADING | (sorted ? STYLE_REVERSE : 0);

		if (!widths[c])
			continue;
		struct pen field = pen_take(&pen, widths[c]), gap = pen_take(&pen, GAP);

		if (column->kind == COLUMN_PICTURE)
			listing->table->paint(listing, NULL, field);
		else if (column->kind == COLUMN_NUMBER)
			pen_right(&field, widths[c], style, column->title);
		else
			pen_text(&field, style, title_of(listing->table, c));
		if (sorted)
			pen_glyph(pen_room(&field) ? &field : &gap, STYLE_HEADING,
				  (column->kind == COLUMN_NUMBER) == cursor->reversed
					  ? GLYPH(U'▲', '^')
					  : GLYPH(U'▼', 'v'));
	}
}

static void draw_row(const struct listing *listing, const struct row *row, struct pen pen,
		     const int *widths, bool marked)
{
	pen_glyph(&pen, STYLE_HEADING, marked ? GLYPH(U'▸', '>') : GLYPH(' ', ' '));
	for (int c = 0; c < listing->table->n_columns; c++) {
		const struct field *field = &row->fields[c];
		unsigned style = marked && c == 0 ? STYLE_REVERSE : field->style;

		if (!widths[c])
			continue;
		struct pen cell = pen_take(&pen, widths[c]);

		if (style & STYLE_REVERSE)
			pen_clear(&cell, style);
		switch (listing->table->columns[c].kind) {
		case COLUMN_NAME:
			pen_name(&cell, widths[c], style, field->text);
			break;
		case COLUMN_TEXT:
			pen_text(&cell, style, field->text);
			break;
		case COLUMN_NUMBER:
			pen_right(&cell, widths[c], style, field->text);
			break;
		case COLUMN_PICTURE:
			listing->table->paint(listing, row, cell);
			break;
		}
		pen_skip(&pen, GAP);
	}
}

/* Returns a bit for each column that can be sorted by. */
static unsigned draw_rows(const struct listing *listing, struct area area, int top, int marked,
			  const struct cursor *cursor)
{
	int widths[TABLE_MAX_COLUMNS] = { 0 };
	unsigned sortable = 0;
	struct area all = area;

	lay_out(listing, area.columns - 2, widths);
	draw_titles(listing, area_next_pen(&area), widths, cursor);
	area_take_right(&area, 1);
	for (int i = top; i < (int)listing->count && area.rows > 0; i++)
		draw_row(listing, &listing->rows[i], area_next_pen(&area), widths, i == marked);
	for (int c = 0; c < listing->table->n_columns; c++)
		if (widths[c] && listing->table->columns[c].kind != COLUMN_PICTURE)
			sortable |= 1U << c;
	if (listing->frame->report->stale)
		area_fade(all);
	return sortable;
}

void listing_draw_head(const struct listing *listing, struct area area, int marked)
{
	draw_rows(listing, area, 0, marked, NULL);
}

/* In the last column, if there are more lines than rows. top lines lie above the area. */
static void draw_scroll_bar(struct area area, int top, int lines)
{
	if (lines <= area.rows)
		return;
	int thumb = MAX(area.rows * area.rows / lines, 1);
	int start = (int)((int64_t)(area.rows - thumb) * top / (lines - area.rows));

	for (int row = 0; row < area.rows; row++)
		area_put(area, area.columns - 1, row, INK_FAINT,
			 row >= start && row < start + thumb ? GLYPH(U'┃', '|') : GLYPH(U'┊', ':'));
}

void listing_draw(const struct listing *listing, struct area area)
{
	struct cursor *cursor = listing->frame->cursor;
	struct flow flow = { .area = area_inset(area, 1), .clip = true };
	int rows = MAX(area.rows - 1, 1);

	if (listing->unfiltered == 0) {
		listing->table->explain_empty(listing->frame, &flow);
		outcome_offer_sql(listing->frame, &flow);
	} else if (listing->count == 0) {
		flow_printf(&flow, INK_PLAIN, "Nothing matches \"%s\". Esc clears the filter.",
			    cursor->filter);
	} else {
		cursor->top = MIN(MIN(cursor->top, cursor->index), (int)listing->count - rows);
		cursor->top = MAX(MAX(cursor->top, cursor->index - rows + 1), 0);
		cursor->sortable = draw_rows(listing, area, cursor->top, cursor->index, cursor);
		listing->frame->outcome->page_rows = rows;
		draw_scroll_bar(area_take_bottom(&area, rows), cursor->top, (int)listing->count);
	}
}

void draw_rule(struct pen pen, const char *title)
{
	pen_glyph(&pen, INK_FAINT, GLYPH_RULE);
	if (title) {
		pen_skip(&pen, 1);
		pen_text(&pen, STYLE_BOLD, title);
		pen_skip(&pen, 1);
	}
	pen_repeat(&pen, pen_room(&pen), INK_FAINT, GLYPH_RULE);
}

void listing_draw_detail(const struct listing *listing, struct area area)
{
	const struct frame *frame = listing->frame;
	struct pen pen = area_next_pen(&area);
	struct flow flow = { .area = area_inset(area, 1), .clip = true };

	if (!listing->selected)
		return;
	pen_append_right(&pen, INK_FAINT,
			 arena_printf(frame->arena, " %d of %zu ", frame->cursor->index + 1,
				      listing->count));
	draw_rule(pen, listing->selected->name);
	listing->table->describe(frame, listing->selected, &flow);
	outcome_offer_sql(frame, &flow);
	if (frame->report->stale)
		area_fade(area);
}

void listing_draw_above_detail(const struct listing *listing, struct area area, int detail_rows)
{
	/* In steps, so that a row that comes and goes does not shake the detail. */
	const int step = 4;
	int wanted = (int)listing->unfiltered / step * step + step;
	int most = area.rows >= 12 ? MAX(area.rows - detail_rows, area.rows / 3) : area.rows;

	listing_draw(listing,
		     area_take_top(&area, listing->selected ? MIN(wanted, most) : area.rows));
	listing_draw_detail(listing, area);
}

void pen_figure(struct pen *pen, const char *name, double value, struct label (*format)(double))
{
	struct label figure = format(value);

	if (!is_known(value) || (int)(strlen(name) + strlen(figure.text)) + 2 > pen_room(pen))
		return;
	pen_printf(pen, INK_FAINT, " %s ", name);
	pen_text(pen, STYLE_BOLD, figure.text);
	pen_skip(pen, 2);
}
