/* Statement text without its constants, so that like statements group and no secret is kept. */
#ifndef KEYTOP_BACKEND_STATEMENT_H
#define KEYTOP_BACKEND_STATEMENT_H

#include "util/arena.h"

enum {
	STATEMENT_MAX_BYTES = 400
};

/* The lexical rules on which dialects differ. */
struct sql_syntax {
	bool dollar_quotes;   /* $tag$text$tag$ */
	bool escape_strings;  /* E'it\'s' */
	bool bracketed_names; /* [a name] */
};

/*
 * Replaces each constant with "?", shortens lists of them, drops comments and squeezes white space.
 * The text may be cut anywhere, even inside a string. NULL gives NULL.
 */
const char *statement_fold(struct arena *arena, const char *text, const struct sql_syntax *syntax);

#endif
