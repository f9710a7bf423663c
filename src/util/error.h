/* Why something failed, in words for the user. It may quote a server: escape it to show it. */
#ifndef KEYTOP_UTIL_ERROR_H
#define KEYTOP_UTIL_ERROR_H

#include "util/base.h"

struct error {
	char message[1024]; /* no "keytop:" in front, no newline behind */
};

/* The arguments may include err->message. Returns false, for `return error_set(...)`. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, followed by ": " and the text of errno. */
bool error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
