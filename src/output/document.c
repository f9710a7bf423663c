#include "output/document.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

#define INDENT 2
#define COLUMN_GAP 2
/* Narrower than this, text is left for the terminal to fold. */
#define MIN_WRAP_COLUMNS 20
#define MIN_ELASTIC_COLUMNS 12

enum block {
	BLOCK_NONE,
	BLOCK_HEADING,
	BLOCK_PARAGRAPH,
	BLOCK_ITEM,
	BLOCK_TABLE
};

/* CommonMark reads no emphasis into an underscore inside a word, as in orders_pkey. */
static bool is_markup(const char *start, const char *at)
{
	if (*at == '_')
		return at == start || !isalnum((unsigned char)at[-1]) ||
		       !isalnum((unsigned char)at[1]);
	if (*at == '.' || *at == ')')
		return at > start && start + strspn(start, "0123456789") == at &&
		       (!at[1] || at[1] == ' ');
	if (*at == '-' || *at == '+')
		return at == start && !isdigit((unsigned char)at[1]);
	return strchr("\\`*[]<>|&~#$", *at) != NULL;
}

/* Takes text that text_escape() has been over. */
static void markdown_escape(struct buffer *out, const char *text)
{
	text += strspn(text, " ");
	for (const char *at = text; *at; at++) {
		if (is_markup(text, at))
			buffer_add_char(out, '\\');
		buffer_add_char(out, *at);
	}
}

static const char *shown(const struct document *doc, struct arena *arena, const char *text)
{
	struct buffer escaped = { 0 };

	text_escape(&escaped, text, doc->style.ascii);
	return buffer_finish(&escaped, arena);
}

/* The length of the longest prefix that fits the columns. */
static size_t fitting(const char *text, int columns)
{
	size_t length = 0;

	while (text[length]) {
		char one[5] = "";
		uint32_t character;
		size_t size = text_decode(text + length, &character);

		memcpy(one, text + length, size);
		if ((columns -= text_columns(one)) < 0)
			break;
		length += size;
	}
	return length;
}

/* Goes on from column indent. A word longer than the line stays whole: it may be a name. */
static void wrap(struct document *doc, const char *text, int indent)
{
	int room = MAX(doc->style.columns - indent, MIN_WRAP_COLUMNS);

	for (;;) {
		size_t length = fitting(text, room);

		while (length > 0 && text[length] && text[length] != ' ')
			length--;
		if (length == 0)
			length = strcspn(text, " ");
		buffer_add_bytes(doc->out, text, length);
		text += length + strspn(text + length, " ");
		if (!*text)
			return;
		buffer_printf(doc->out, "\n%*s", indent, "");
	}
}

static void begin_block(struct document *doc, enum block block)
{
	bool in_list = block == BLOCK_ITEM && doc->last_block == BLOCK_ITEM;
	bool under_heading =
		doc->last_block == BLOCK_HEADING && block != BLOCK_HEADING && !doc->style.markdown;

	if (doc->last_block != BLOCK_NONE && !in_list && !under_heading)
		buffer_add_char(doc->out, '\n');
	doc->last_block = block;
}

PRINTF_LIKE(5, 0)
static void prose(struct document *doc, enum block block, const char *prefix, int indent,
		  const char *format, va_list args)
{
	struct arena arena = { 0 };
	const char *text = shown(doc, &arena, arena_vprintf(&arena, format, args));
	bool bold = block == BLOCK_HEADING && doc->style.bold && !doc->style.markdown;

	begin_block(doc, block);
	buffer_printf(doc->out, "%s%s", bold ? "\033[1m" : "", prefix);
	if (doc->style.markdown)
		markdown_escape(doc->out, text);
	else
		wrap(doc, text, indent);
	buffer_add(doc->out, bold ? "\033[m\n" : "\n");
	arena_free(&arena);
}

void document_title(struct document *doc, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	prose(doc, BLOCK_HEADING, doc->style.markdown ? "## " : "", 0, format, args);
	va_end(args);
}

void document_heading(struct document *doc, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	prose(doc, BLOCK_HEADING, doc->style.markdown ? "### " : "", 0, format, args);
	va_end(args);
}

void document_paragraph(struct document *doc, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	prose(doc, BLOCK_PARAGRAPH, "", 0, format, args);
	va_end(args);
}

void document_item(struct document *doc, int number, const char *format, ...)
{
	int indent = doc->style.markdown ? 0 : INDENT;
	char marker[32];
	va_list args;

	if (number)
		(void)snprintf(marker, sizeof(marker), "%*s%d. ", indent, "", number);
	else
		(void)snprintf(marker, sizeof(marker), "%*s- ", indent, "");
	doc->item_indent = (int)strlen(marker);
	va_start(args, format);
	prose(doc, BLOCK_ITEM, marker, doc->item_indent, format, args);
	va_end(args);
}

/* The fence is longer than any run of backticks inside, so nothing inside can close it. */
static void add_fenced(struct buffer *out, int indent, const char *language, const char *lines)
{
	struct buffer fence = { 0 };

	buffer_add(&fence, "```");
	while (strstr(lines, fence.bytes))
		buffer_add_char(&fence, '`');
	buffer_printf(out, "%*s%s%s\n%s%*s%s\n", indent, "", fence.bytes, language, lines, indent,
		      "", fence.bytes);
	buffer_free(&fence);
}

/* The length of the first statement. Where quoting gets subtle, all the rest counts as one. */
static size_t statement_length(const char *sql)
{
	char closer = '\0';

	for (const char *at = sql; *at; at++) {
		if (*at == '\\' || starts_with(at, "]]"))
			break;
		if (closer) {
			if (*at == closer)
				closer = '\0';
		} else if (*at == '$' || starts_with(at, "--") || starts_with(at, "/*")) {
			break;
		} else if (strchr("'\"[", *at)) {
			closer = (char)(*at == '[' ? ']' : *at);
		} else if (starts_with(at, "; ")) {
			return (size_t)(at + 1 - sql);
		}
	}
	return strlen(sql);
}

void document_sql(struct document *doc, const char *sql)
{
	int indent = doc->item_indent + (doc->style.markdown ? 0 : INDENT);
	struct arena arena = { 0 };
	struct buffer lines = { 0 };

	for (const char *rest = shown(doc, &arena, sql); *rest; rest += strspn(rest, " ")) {
		size_t length = statement_length(rest);

		buffer_printf(&lines, "%*s%.*s\n", indent, "", (int)length, rest);
		rest += length;
	}
	if (doc->style.markdown)
		add_fenced(doc->out, doc->item_indent, "sql", buffer_text(&lines));
	else
		buffer_add(doc->out, buffer_text(&lines));
	buffer_free(&lines);
	arena_free(&arena);
}

void table_column(struct table *table, const char *title, enum alignment alignment)
{
	*ARENA_APPEND(&table->arena, table->columns, table->n_columns) =
		(struct table_column){ arena_text(&table->arena, title), alignment };
}

void table_cell(struct table *table, const char *text)
{
	*ARENA_APPEND(&table->arena, table->cells, table->n_cells) =
		arena_text(&table->arena, text);
}

void table_cellf(struct table *table, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*ARENA_APPEND(&table->arena, table->cells, table->n_cells) =
		arena_vprintf(&table->arena, format, args);
	va_end(args);
}

/* A table as it will be shown: escaped, with the titles as its first row. */
struct grid {
	const struct table_column *columns;
	size_t n_columns, n_rows;
	const char **cells;
	int *widths; /* 0 for a column that is left out */
	bool titled;
};

static struct grid make_grid(const struct document *doc, struct table *table)
{
	size_t n_columns = table->n_columns;
	struct grid grid = { .columns = table->columns,
			     .n_columns = n_columns,
			     .n_rows = 1 + table->n_cells / n_columns };

	grid.cells = arena_alloc(&table->arena, grid.n_rows * n_columns, sizeof(*grid.cells));
	grid.widths = arena_alloc(&table->arena, n_columns, sizeof(*grid.widths));
	for (size_t i = 0; i < grid.n_rows * n_columns; i++) {
		const char *text =
			i < n_columns ? table->columns[i].title : table->cells[i - n_columns];
		int *width = &grid.widths[i % n_columns];

		grid.cells[i] = shown(doc, &table->arena, text);
		*width = MAX(*width, text_columns(grid.cells[i]));
		grid.titled |= i < n_columns && *grid.cells[i];
	}
	return grid;
}

static void shrink(struct grid *grid, int room)
{
	int excess = -COLUMN_GAP - room;

	for (size_t i = 0; i < grid->n_columns; i++)
		excess += grid->widths[i] ? grid->widths[i] + COLUMN_GAP : 0;
	for (; excess > 0; excess--) {
		int *widest = NULL;

		for (size_t i = 0; i < grid->n_columns; i++)
			if (grid->columns[i].alignment == ALIGN_ELASTIC &&
			    grid->widths[i] > (widest ? *widest : MIN_ELASTIC_COLUMNS))
				widest = &grid->widths[i];
		if (!widest)
			return;
		--*widest;
	}
}

static void add_padded(struct buffer *out, const char *text, int width, enum alignment alignment)
{
	static const char ellipsis[] = "...";
	int slack = width - text_columns(text);

	if (slack < 0) {
		size_t start = out->length;

		buffer_add_bytes(out, text, fitting(text, width - (int)strlen(ellipsis)));
		buffer_add(out, ellipsis);
		buffer_printf(out, "%*s", width - text_columns(out->bytes + start), "");
	} else if (alignment == ALIGN_RIGHT) {
		buffer_printf(out, "%*s%s", slack, "", text);
	} else {
		buffer_printf(out, "%s%*s", text, slack, "");
	}
}

static void add_aligned(struct buffer *out, struct grid *grid, int indent, int columns)
{
	shrink(grid, columns - indent);
	for (size_t row = grid->titled ? 0 : 1; row < grid->n_rows; row++) {
		buffer_printf(out, "%*s", indent, "");
		for (size_t i = 0; i < grid->n_columns; i++) {
			if (!grid->widths[i])
				continue;
			add_padded(out, grid->cells[row * grid->n_columns + i], grid->widths[i],
				   grid->columns[i].alignment);
			buffer_printf(out, "%*s", COLUMN_GAP, "");
		}
		while (out->length > 0 && out->bytes[out->length - 1] == ' ')
			buffer_truncate(out, out->length - 1);
		buffer_add_char(out, '\n');
	}
}

static void add_piped(struct buffer *out, const struct grid *grid)
{
	for (size_t row = 0; row < grid->n_rows; row++) {
		for (size_t i = 0; i < grid->n_columns; i++) {
			if (!grid->widths[i])
				continue;
			buffer_add(out, "| ");
			markdown_escape(out, grid->cells[row * grid->n_columns + i]);
			buffer_add_char(out, ' ');
		}
		buffer_add(out, "|\n");
		if (row > 0)
			continue;
		for (size_t i = 0; i < grid->n_columns; i++)
			if (grid->widths[i])
				buffer_add(out, grid->columns[i].alignment == ALIGN_RIGHT ? "|--:"
											  : "|---");
		buffer_add(out, "|\n");
	}
}

void document_table(struct document *doc, struct table *table)
{
	struct grid grid = make_grid(doc, table);

	begin_block(doc, BLOCK_TABLE);
	if (!doc->style.markdown) {
		add_aligned(doc->out, &grid, INDENT, doc->style.columns);
	} else if (table->preformatted) {
		struct buffer lines = { 0 };

		add_aligned(&lines, &grid, 0, doc->style.columns);
		add_fenced(doc->out, 0, "", buffer_text(&lines));
		buffer_free(&lines);
	} else {
		add_piped(doc->out, &grid);
	}
	arena_free(&table->arena);
	*table = (struct table){ 0 };
}
