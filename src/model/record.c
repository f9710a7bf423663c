#include "model/record.h"

#include <stdlib.h>

struct record *record_new(enum record_kind kind)
{
	struct record *record = xcalloc(1, sizeof(*record));

	record->kind = kind;
	if (kind == RECORD_SERVER) {
		record->server.cache_bytes = record->server.page_bytes = UNKNOWN;
	} else if (kind == RECORD_SAMPLE) {
		record->sample.connections = record->sample.hidden = UNKNOWN;
		record->sample.runnable = record->sample.cost_ms = UNKNOWN;
	} else if (kind == RECORD_COUNTERS) {
		for (int i = 0; i < COUNTER_COUNT; i++)
			record->counters.increase[i] = UNKNOWN;
	} else if (kind == RECORD_DENSITY) {
		record->density.leaf_density = record->density.fragmentation = UNKNOWN;
		record->density.leaf_pages = UNKNOWN;
	}
	return record;
}

void record_free(struct record *record)
{
	if (record)
		arena_free(&record->arena);
	free(record);
}

void record_list_push(struct record_list *list, struct record *record)
{
	record->next = NULL;
	if (list->last)
		list->last->next = record;
	else
		list->first = record;
	list->last = record;
	list->count++;
}

struct record *record_list_add(struct record_list *list, enum record_kind kind)
{
	record_list_push(list, record_new(kind));
	return list->last;
}

struct record *record_list_pop(struct record_list *list)
{
	struct record *record = list->first;

	if (!record)
		return NULL;
	list->first = record->next;
	if (!list->first)
		list->last = NULL;
	list->count--;
	record->next = NULL;
	return record;
}

void record_list_free(struct record_list *list)
{
	while (list->first)
		record_free(record_list_pop(list));
}

struct server server_copy(const struct server *server, struct arena *arena)
{
	struct server copy = *server;

	copy.host = arena_text(arena, server->host);
	copy.version = arena_text(arena, server->version);
	copy.service = arena_text(arena, server->service);
	copy.user = arena_text(arena, server->user);
	copy.database = arena_text(arena, server->database);
	copy.blind_reason = arena_text(arena, server->blind_reason);
	copy.blind_fix = arena_text(arena, server->blind_fix);
	copy.settings = arena_alloc(arena, server->n_settings, sizeof(*copy.settings));
	for (size_t i = 0; i < server->n_settings; i++) {
		copy.settings[i].name = arena_text(arena, server->settings[i].name);
		copy.settings[i].value = arena_text(arena, server->settings[i].value);
	}
	return copy;
}

struct session session_copy(const struct session *session, struct arena *arena)
{
	struct session copy = *session;

	copy.user = arena_text(arena, session->user);
	copy.application = arena_text(arena, session->application);
	copy.client = arena_text(arena, session->client);
	copy.database = arena_text(arena, session->database);
	copy.state = arena_text(arena, session->state);
	copy.wait = arena_text(arena, session->wait);
	copy.statement = arena_text(arena, session->statement);
	copy.lock_object = arena_text(arena, session->lock_object);
	return copy;
}

const char *server_setting(const struct server *server, const char *name)
{
	for (size_t i = 0; i < server->n_settings; i++)
		if (same_text(server->settings[i].name, name))
			return server->settings[i].value;
	return NULL;
}

bool sample_next_load(const struct sample *sample, size_t *cursor, struct wait_load *load)
{
	bool by_timers = sample->timed && !sample->reset && sample->span_us > 0;
	size_t end = sample->n_activity + (by_timers ? sample->n_wait_times : 0);

	while (*cursor < end) {
		size_t i = (*cursor)++;

		if (i < sample->n_activity) {
			*load = (struct wait_load){ sample->activity[i].wait,
						    sample->activity[i].sessions };
			if (by_timers && !same_text(load->wait, WAIT_NAME_CPU))
				continue;
		} else {
			const struct wait_time *time = &sample->wait_times[i - sample->n_activity];

			*load = (struct wait_load){ time->wait,
						    time->ms / 1000 / to_seconds(sample->span_us) };
		}
		if (load->wait && load->sessions > 0)
			return true;
	}
	return false;
}
