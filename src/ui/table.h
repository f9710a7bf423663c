/* Lists that can be selected from, sorted and filtered, in columns that give way on a narrow
 * screen. */
#ifndef KEYTOP_UI_TABLE_H
#define KEYTOP_UI_TABLE_H

#include "ui/frame.h"

#define TABLE_MAX_COLUMNS 12

enum column_kind {
	COLUMN_NAME, /* as wide as its longest text, if there is room */
	COLUMN_TEXT, /* the same, but it loses its end where a name loses its middle */
	COLUMN_NUMBER,
	COLUMN_PICTURE /* takes what is left over */
};

struct column {
	const char *title;
	enum column_kind kind;
	int least;    /* columns that it needs */
	int optional; /* its rank, up to TABLE_MAX_COLUMNS: the highest goes first; 0 stays */
};

struct field {
	const char *text; /* a column in which every row has NULL is left out */
	double number;	  /* by which a COLUMN_NUMBER is sorted */
	unsigned style;
	bool implied; /* it goes without saying: no reason by itself to show the column */
};

struct row {
	const void *item;
	const char *database, *name;
	uint64_t key; /* made of those two */
	struct field fields[TABLE_MAX_COLUMNS];
};

struct listing {
	const struct table_spec *table;
	const struct frame *frame;
	struct row *rows;
	size_t count;
	size_t unfiltered;
	const struct row *selected; /* NULL if there are no rows */
	bool lost;		    /* the row that the selection followed is gone */
};

struct table_spec {
	const struct column *columns;
	int n_columns;
	const char *first_title; /* in place of the first column's, or NULL */
	/* Calls listing_add() for each item, in the list's own order. */
	void (*gather)(struct listing *listing);
	/* For a COLUMN_PICTURE: a row's, and with no row its heading. */
	void (*paint)(const struct listing *listing, const struct row *row, struct pen pen);
	/* All that is known of a row. */
	void (*describe)(const struct frame *frame, const struct row *row, struct flow *flow);
	/* Why there are no rows. */
	void (*explain_empty)(const struct frame *frame, struct flow *flow);
};

/* Returns the new row's fields, to be filled before the next call. */
struct field *listing_add(struct listing *listing, const void *item, const char *database,
			  const char *name);

uint64_t listing_key(const char *database, const char *name);

struct field field_text(const char *text);
struct field field_number(const struct frame *frame, double number, struct label (*format)(double));

/* A database's name. The verdict's is implied, or else the one in the header. */
struct field field_database(const struct frame *frame, const char *database);

/* An object's name, which stands out if it is blamed. */
struct field field_object(const struct frame *frame, const char *database, const char *object);

/* In the table's own order, but for the verdict's object, which is first. Nothing is selected. */
struct listing listing_gather(const struct frame *frame, const struct table_spec *table);

/* Filtered, sorted and selected by the frame's cursor, which is brought up to date. */
struct listing listing_arrange(const struct frame *frame, const struct table_spec *table);

/* An arranged listing, scrolled to its selection; or the reason why it is empty. */
void listing_draw(const struct listing *listing, struct area area);

/* The first rows of any listing. The row at index marked, if there is one, looks selected. */
void listing_draw_head(const struct listing *listing, struct area area, int marked);

/* A rule that names the selected row, and as much of that row's description as fits. */
void listing_draw_detail(const struct listing *listing, struct area area);

/* For a list that is steady and often short: the detail follows it, with at least these rows. */
void listing_draw_above_detail(const struct listing *listing, struct area area, int detail_rows);

/* A line across the pen, with a title if it is not NULL. */
void draw_rule(struct pen pen, const char *title);

/* A name and a figure, in a row of such. It is left out if it is unknown or does not fit. */
void pen_figure(struct pen *pen, const char *name, double value, struct label (*format)(double));

#endif
