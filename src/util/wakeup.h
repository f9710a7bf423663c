/* A flag that poll() can wait for. Any thread, or a signal handler, may raise it. */
#ifndef KEYTOP_UTIL_WAKEUP_H
#define KEYTOP_UTIL_WAKEUP_H

#include <stdatomic.h>

#include "util/error.h"

struct wakeup {
	int fd; /* readable while raised */
	int write_fd;
	atomic_bool raised;
};

MUST_CHECK bool wakeup_open(struct wakeup *wakeup, struct error *err);
void wakeup_raise(struct wakeup *wakeup);
bool wakeup_is_raised(const struct wakeup *wakeup);

/* Lower it first and look for work afterwards, so that no raise is missed. */
void wakeup_lower(struct wakeup *wakeup);

/* Sleeps until it is raised (true) or the deadline passes (false). */
bool wakeup_wait(const struct wakeup *wakeup, int64_t deadline_us);

void wakeup_close(struct wakeup *wakeup);

#endif
