#include "backend/mssql/resource.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
	PFS_INTERVAL = 8088,
	GAM_INTERVAL = 511232
};

/* Reads numbers that colons separate. False if there are fewer. */
static bool read_numbers(const char *text, int64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *end;

		errno = 0;
		numbers[i] = strtoll(text, &end, 10);
		if (end == text || errno || (i + 1 < count && *end != ':'))
			return false;
		text = end + 1;
	}
	return true;
}

static bool is_id(int64_t number)
{
	return number > 0 && number <= INT16_MAX;
}

bool resource_page(const char *text, struct page_id *page)
{
	int64_t numbers[3];

	if (!text || !read_numbers(text, numbers, 3) || !is_id(numbers[0]) || !is_id(numbers[1]) ||
	    numbers[2] < 0 || numbers[2] > INT32_MAX)
		return false;
	*page = (struct page_id){ (int)numbers[0], (int)numbers[1], (int)numbers[2] };
	return true;
}

/* What follows the label, or NULL. */
static const char *after(const char *text, const char *label)
{
	return starts_with(text, label) ? text + strlen(label) : NULL;
}

struct lock_resource resource_lock(const char *text)
{
	struct lock_resource lock = { 0 };
	int64_t numbers[2];
	const char *rest;

	if (!text)
		return lock;
	/* With optimized locking the wait is for a transaction, and the row is named after it. */
	if (starts_with(text, "XACT: ")) {
		lock.row = true;
		if ((rest = strstr(text, "KEY: ")) || (rest = strstr(text, "RID: ")))
			text = rest;
	}
	lock.row |= starts_with(text, "KEY: ") || starts_with(text, "RID: ");
	if ((rest = after(text, "RID: ")) || (rest = after(text, "PAGE: "))) {
		if (!resource_page(rest, &lock.page))
			lock.page = (struct page_id){ 0 };
	} else if ((rest = after(text, "KEY: ")) || (rest = after(text, "OBJECT: ")) ||
		   (rest = after(text, "TAB: "))) {
		if (!read_numbers(rest, numbers, 2) || !is_id(numbers[0]))
			return lock;
		lock.page.database = (int)numbers[0];
		if (lock.row)
			lock.hobt_id = numbers[1];
		else if (numbers[1] >= INT32_MIN && numbers[1] <= INT32_MAX)
			lock.object_id = (int)numbers[1];
	}
	return lock;
}

bool page_is_allocation(int page)
{
	int offset = page % GAM_INTERVAL;

	/* The first interval's GAM and SGAM are pages 2 and 3, after the header and the PFS. */
	return page % PFS_INTERVAL == 0 || page <= 3 || offset <= 1 || offset == 6 || offset == 7;
}
