/* The statements that most sessions are running. */
#include "ui/view.h"

enum {
	TEXT,
	DATABASE,
	SESSIONS,
	WAIT
};

static const struct column columns[] = {
	[TEXT] = { "STATEMENT", COLUMN_TEXT, 24, 0 },
	[DATABASE] = { "DATABASE", COLUMN_NAME, 0, 2 },
	[SESSIONS] = { "SESSIONS", COLUMN_NUMBER, 0, 0 },
	[WAIT] = { "MOSTLY IN", COLUMN_NAME, 0, 1 },
};

/* A row goes by the name of its top wait, whose detail has the statement in full. */
static void gather(struct listing *listing)
{
	const struct frame *frame = listing->frame;

	for (size_t i = 0; i < frame->report->n_statements; i++) {
		const struct statement_row *row = &frame->report->statements[i];
		struct field *fields = listing_add(listing, row, NULL, row->top_wait);

		fields[TEXT] = field_text(row->text ? row->text : "(not known)");
		fields[DATABASE] = field_database(frame, row->database);
		fields[SESSIONS] = field_number(frame, row->sessions, format_sessions);
		fields[WAIT] = field_text(row->top_wait);
	}
}

const struct table_spec statements_table = { .columns = columns,
					     .n_columns = ARRAY_LEN(columns),
					     .gather = gather };
