#include "util/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Most arenas hold one small record, so blocks start small and double. */
enum {
	FIRST_BLOCK_BYTES = 512,
	LARGEST_BLOCK_BYTES = 32768,
	FIRST_ARRAY_LENGTH = 4,
};

struct arena_block {
	struct arena_block *older;
	size_t used, size;
	alignas(max_align_t) char bytes[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	struct arena_block *block = arena->newest;
	size_t align = alignof(max_align_t);

	if (size && count > SIZE_MAX / 2 / size)
		abort();
	size_t needed = (count * size + align - 1) / align * align;

	if (!block || block->size - block->used < needed) {
		size_t usual =
			block ? MIN(block->size * 2, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;

		block = xcalloc(1, sizeof(*block) + MAX(needed, usual));
		block->size = MAX(needed, usual);
		block->older = arena->newest;
		arena->newest = block;
	}
	block->used += needed;
	return block->bytes + block->used - needed;
}

const char *arena_bytes(struct arena *arena, const char *bytes, size_t length)
{
	return bytes ? memcpy(arena_alloc(arena, length + 1, 1), bytes, length) : NULL;
}

const char *arena_text(struct arena *arena, const char *text)
{
	return text ? arena_bytes(arena, text, strlen(text)) : NULL;
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	va_list measuring;

	va_copy(measuring, args);
	int length = vsnprintf(NULL, 0, format, measuring);
	va_end(measuring);

	size_t size = (size_t)MAX(length, 0) + 1;
	char *text = arena_alloc(arena, size, 1);

	(void)vsnprintf(text, size, format, args);
	return text;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
	/* Capacities are powers of two, so the count alone tells when an array is full. */
	if (count == 0)
		return arena_alloc(arena, FIRST_ARRAY_LENGTH, size);
	if (count >= FIRST_ARRAY_LENGTH && (count & (count - 1)) == 0)
		return memcpy(arena_alloc(arena, count * 2, size), items, count * size);
	memset((char *)items + count * size, 0, size);
	return items;
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
}
