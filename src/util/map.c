#include "util/map.h"

/* FNV-1a. */
static uint32_t hash_text(uint32_t hash, const char *text)
{
	for (; text && *text; text++)
		hash = (hash ^ (unsigned char)*text) * 16777619U;
	return hash;
}

/* The slot that holds this key, or the free one where it belongs. */
static uint32_t *find_slot(const struct map *map, const char *scope, const char *name)
{
	for (size_t at = hash_text(hash_text(2166136261U, scope), name);; at++) {
		uint32_t *slot = &map->slots[at & (map->n_slots - 1)];

		if (*slot == 0 || (same_text(map->entries[*slot - 1].name, name) &&
				   same_text(map->entries[*slot - 1].scope, scope)))
			return slot;
	}
}

void *map_find(const struct map *map, const char *scope, const char *name)
{
	uint32_t index = map->count ? *find_slot(map, scope, name) : 0;

	return index ? map->entries[index - 1].item : NULL;
}

static void add_slots(struct map *map, struct arena *arena)
{
	map->n_slots = MAX(map->n_slots * 4, 16);
	map->slots = arena_alloc(arena, map->n_slots, sizeof(*map->slots));
	for (size_t i = 0; i < map->count; i++)
		*find_slot(map, map->entries[i].scope, map->entries[i].name) = (uint32_t)i + 1;
}

struct map_entry *map_enter(struct map *map, struct arena *arena, const char *scope,
			    const char *name)
{
	if (map->count * 2 >= map->n_slots)
		add_slots(map, arena);

	uint32_t *slot = find_slot(map, scope, name);

	if (*slot == 0) {
		struct map_entry *entry = ARENA_APPEND(arena, map->entries, map->count);

		entry->scope = arena_text(arena, scope);
		entry->name = arena_text(arena, name);
		*slot = (uint32_t)map->count;
	}
	return &map->entries[*slot - 1];
}
