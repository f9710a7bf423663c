/*
 * Text from the server's encodings. keytop asks for the bytes as they are, because one statement
 * that the server cannot convert would fail a whole sample.
 */
#ifndef KEYTOP_BACKEND_POSTGRES_ENCODING_H
#define KEYTOP_BACKEND_POSTGRES_ENCODING_H

#include "util/arena.h"

/* To UTF-8, from an encoding as PostgreSQL names it. What cannot be converted is kept as it is. */
const char *pg_decode(struct arena *arena, const char *text, const char *encoding);

/* For roles and databases, whose names are in the encoding of whichever session made them. */
const char *pg_decode_shared(struct arena *arena, const char *text, const char *encoding);

#endif
