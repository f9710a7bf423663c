/* Each record's fields and their names in a recording. keytop-recording(5) describes the same. */
#ifndef KEYTOP_RECORD_SCHEMA_H
#define KEYTOP_RECORD_SCHEMA_H

#include "model/record.h"

/* JSON has no infinity, and a count beyond this is no measurement either. */
#define LARGEST_NUMBER 1e18

enum field_type {
	FIELD_TEXT,   /* const char * */
	FIELD_NUMBER, /* double */
	FIELD_INT,
	FIELD_INT64,
	FIELD_SPAN, /* int64_t microseconds, never negative */
	FIELD_FLAG,
	FIELD_CHOICE, /* an enum, written as a word */
	FIELD_ENGINE,
	FIELD_LIST /* a pointer to structs, and their number */
};

struct field {
	const char *name;
	enum field_type type;
	bool required; /* readers of the record rely on it */
	size_t offset;
	const char *const *words; /* of a choice, by value; NULL for the unknown value */
	size_t n_words;
	const struct shape *item; /* of a list */
	size_t count_offset;
};

struct shape {
	const char *name;
	size_t size;
	const struct field *fields;
	size_t n_fields;
};

/* Their offsets count from the start of the record's union. */
extern const struct shape record_shapes[RECORD_KIND_COUNT];

#endif
