/* Items found by a pair of strings, kept in the order of their arrival. It lives in an arena. */
#ifndef KEYTOP_UTIL_MAP_H
#define KEYTOP_UTIL_MAP_H

#include "util/arena.h"

struct map_entry {
	const char *scope, *name; /* the map's own copies; either may be NULL */
	void *item;
};

/* A zeroed map is empty and ready. */
struct map {
	struct map_entry *entries;
	size_t count;
	uint32_t *slots; /* an index into entries, plus one; 0 is free */
	size_t n_slots;
};

/* The item, or NULL. */
void *map_find(const struct map *map, const char *scope, const char *name);

/* The entry for this key, added with a NULL item if it is new. Valid until the next call. */
struct map_entry *map_enter(struct map *map, struct arena *arena, const char *scope,
			    const char *name);

#endif
