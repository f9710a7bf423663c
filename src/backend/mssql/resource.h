/* What a task waits for, read from the text in which the server describes it. */
#ifndef KEYTOP_BACKEND_MSSQL_RESOURCE_H
#define KEYTOP_BACKEND_MSSQL_RESOURCE_H

#include "util/base.h"

struct page_id {
	int database, file, page;
};

/* At most one of object_id, hobt_id and page.page is set. */
struct lock_resource {
	bool row;	     /* a key, a row, or the transaction that changed one */
	struct page_id page; /* its database is that of any lock; 0 if unknown */
	int object_id;
	int64_t hobt_id;
};

/* "5:1:4144", whatever follows. False for anything else, "0:0:0" included. */
MUST_CHECK bool resource_page(const char *text, struct page_id *page);

/* "KEY: 5:72057594043236352 (8194443284a0)" and its kin. NULL is allowed. */
struct lock_resource resource_lock(const char *text);

/* Whether a page with this number keeps track of space: a file header, PFS, GAM, SGAM, DCM, BCM. */
bool page_is_allocation(int page);

#endif
