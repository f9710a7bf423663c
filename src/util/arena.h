/* Many small allocations with one owner, freed together. A zeroed arena is empty and ready. */
#ifndef KEYTOP_UTIL_ARENA_H
#define KEYTOP_UTIL_ARENA_H

#include <stdarg.h>

#include "util/base.h"

struct arena {
	struct arena_block *newest;
};

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Copies. NULL gives NULL. */
const char *arena_text(struct arena *arena, const char *text);
const char *arena_bytes(struct arena *arena, const char *bytes, size_t length);

const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Returns items, moved if need be, with room for one more. Only for arrays that grew this way. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Appends a zeroed element and points to it. Earlier pointers into the array go stale. */
#define ARENA_APPEND(arena, items, count)                                                          \
	((items) = arena_grow((arena), (items), (count), sizeof(*(items))), &(items)[(count)++])

void arena_free(struct arena *arena);

#endif
