#include "util/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the end of the text, with room there for extra bytes and a NUL. */
static char *reserve(struct buffer *buffer, size_t extra)
{
	if (!buffer->bytes || buffer->capacity - buffer->length <= extra) {
		buffer->capacity = MAX(buffer->capacity * 2, buffer->length + extra + 64);
		buffer->bytes = xrealloc(buffer->bytes, buffer->capacity, 1);
	}
	return buffer->bytes + buffer->length;
}

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t length)
{
	char *end = reserve(buffer, length);

	if (length)
		memcpy(end, bytes, length);
	end[length] = '\0';
	buffer->length += length;
}

void buffer_add(struct buffer *buffer, const char *text)
{
	buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
	buffer_add_bytes(buffer, &c, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0)
		return;

	char *end = reserve(buffer, (size_t)length);

	va_start(args, format);
	(void)vsnprintf(end, (size_t)length + 1, format, args);
	va_end(args);
	buffer->length += (size_t)length;
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->bytes ? buffer->bytes : "";
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	if (length < buffer->length) {
		buffer->length = length;
		buffer->bytes[length] = '\0';
	}
}

const char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
	const char *text = arena_bytes(arena, buffer_text(buffer), buffer->length);

	buffer_free(buffer);
	return text;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}
