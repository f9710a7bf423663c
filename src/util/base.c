#include "util/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_abort(void *block)
{
	if (!block) {
		(void)fputs("keytop: out of memory\n", stderr);
		abort();
	}
	return block;
}

void *xcalloc(size_t count, size_t size)
{
	return or_abort(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xrealloc(void *block, size_t count, size_t size)
{
	bool overflows = size && count > SIZE_MAX / size;

	return or_abort(overflows ? NULL : realloc(block, MAX(count * size, 1)));
}

char *xstrdup(const char *text)
{
	return text ? or_abort(strdup(text)) : NULL;
}

bool same_text(const char *a, const char *b)
{
	return a == b || (a && b && strcmp(a, b) == 0);
}

bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

int compare_descending(double a, double b)
{
	if (!is_known(a) || !is_known(b))
		return is_known(b) - is_known(a);
	return (a < b) - (a > b);
}
