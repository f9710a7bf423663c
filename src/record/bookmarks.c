#include "record/bookmarks.h"

#include <stdlib.h>

enum {
	/* A seek skims this much text in about a millisecond. */
	LEAST_TEXT_BETWEEN = 256 * 1024,
	TEXT_PER_BYTE_SPENT = 64,
	MOST_BYTES = 12 * 1024 * 1024,
};

static void bookmark_free(struct bookmark *bookmark)
{
	unpacker_place_free(&bookmark->place);
	buffer_free(&bookmark->part);
}

static void thin_out(struct bookmarks *bookmarks)
{
	size_t kept = 0;

	for (size_t i = 0; i < bookmarks->count; i++) {
		if (i % 2 == 0) {
			bookmarks->items[kept++] = bookmarks->items[i];
		} else {
			bookmarks->bytes -= bookmarks->items[i].bytes;
			bookmark_free(&bookmarks->items[i]);
		}
	}
	bookmarks->count = kept;
	bookmarks->thinned++;
}

void bookmarks_offer(struct bookmarks *bookmarks, struct unpacker *unpacker, int64_t last_us,
		     const struct buffer *part)
{
	struct bookmark bookmark = {
		.last_us = last_us,
		.bytes = sizeof(bookmark) + unpacker_place_bytes(unpacker) + part->length,
	};

	if (bookmarks->text_passed >> bookmarks->thinned <
		    MAX(LEAST_TEXT_BETWEEN, bookmark.bytes * TEXT_PER_BYTE_SPENT) ||
	    !unpacker_note(unpacker, &bookmark.place))
		return;
	if (part->length > 0)
		buffer_add_bytes(&bookmark.part, part->bytes, part->length);
	bookmarks->items = xrealloc(bookmarks->items, bookmarks->count + 1, sizeof(bookmark));
	bookmarks->items[bookmarks->count++] = bookmark;
	bookmarks->bytes += bookmark.bytes;
	bookmarks->text_passed = 0;
	if (bookmarks->bytes > MOST_BYTES)
		thin_out(bookmarks);
}

const struct bookmark *bookmarks_find(const struct bookmarks *bookmarks, int64_t time_us)
{
	size_t count = bookmarks->count;

	while (count > 0 && bookmarks->items[count - 1].last_us >= time_us)
		count--;
	return count > 0 ? &bookmarks->items[count - 1] : NULL;
}

void bookmarks_free(struct bookmarks *bookmarks)
{
	for (size_t i = 0; i < bookmarks->count; i++)
		bookmark_free(&bookmarks->items[i]);
	free(bookmarks->items);
}
