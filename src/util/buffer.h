/* A growing string. A zeroed buffer is empty and ready. */
#ifndef KEYTOP_UTIL_BUFFER_H
#define KEYTOP_UTIL_BUFFER_H

#include "util/arena.h"

struct buffer {
	char *bytes; /* NUL-terminated once anything was added */
	size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Never NULL; valid until the buffer next changes. */
const char *buffer_text(const struct buffer *buffer);

/* Shortens the text, keeping the memory. */
void buffer_truncate(struct buffer *buffer, size_t length);

/* Copies the text into the arena and frees the buffer. */
const char *buffer_finish(struct buffer *buffer, struct arena *arena);

void buffer_free(struct buffer *buffer);

#endif
