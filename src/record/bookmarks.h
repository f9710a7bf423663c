/* Places from which reading can go on, found by time. Their memory is bounded for any length. */
#ifndef KEYTOP_RECORD_BOOKMARKS_H
#define KEYTOP_RECORD_BOOKMARKS_H

#include "record/unpacker.h"

struct bookmark {
	struct unpacker_place place;
	int64_t last_us;    /* the time of the last record before it */
	struct buffer part; /* the start of the line that the place is in */
	size_t bytes;
};

/* A zeroed set is empty and ready. */
struct bookmarks {
	struct bookmark *items;
	size_t count, bytes;
	int thinned;	      /* how often every other one was dropped */
	uint64_t text_passed; /* since the last one; the reader adds to it */
};

/* Notes the unpacker's place if enough text has passed to be worth the memory. */
void bookmarks_offer(struct bookmarks *bookmarks, struct unpacker *unpacker, int64_t last_us,
		     const struct buffer *part);

/* The last one that no record at or after this time precedes, or NULL. */
const struct bookmark *bookmarks_find(const struct bookmarks *bookmarks, int64_t time_us);

void bookmarks_free(struct bookmarks *bookmarks);

#endif
