/* Untrusted bytes, read as UTF-8 and made safe to show. */
#ifndef KEYTOP_UTIL_TEXT_H
#define KEYTOP_UTIL_TEXT_H

#include "util/buffer.h"

/* What text_decode() gives for a byte that starts no valid character. */
#define TEXT_BAD_BYTE UINT32_MAX

/* Decodes the character at the start of a non-empty string. Returns its bytes, at least 1. */
size_t text_decode(const char *text, uint32_t *character);

void text_encode(struct buffer *out, uint32_t character);

/* Controls, line breaks, bidi marks and invisible characters: all that could act or deceive. */
bool text_is_unsafe(uint32_t character);

/*
 * Appends text with unsafe characters and bad bytes spelled out (\n, \x1B, \u202E). With ascii, so
 * is everything beyond ASCII. The result is valid UTF-8 on one line. NULL appends nothing.
 */
void text_escape(struct buffer *out, const char *text, bool ascii);

/* The length of the longest prefix that fits max_bytes and splits no character. */
size_t text_prefix(const char *text, size_t max_bytes);

/* Terminal columns that escaped text takes, by the current locale. */
int text_columns(const char *escaped);

#endif
