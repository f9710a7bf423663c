#include "util/wakeup.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "util/clock.h"

bool wakeup_open(struct wakeup *wakeup, struct error *err)
{
	int ends[2];

	if (pipe(ends) != 0)
		return error_set_errno(err, "cannot create a pipe");
	for (size_t i = 0; i < ARRAY_LEN(ends); i++) {
		(void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
		(void)fcntl(ends[i], F_SETFL, O_NONBLOCK);
	}
	wakeup->fd = ends[0];
	wakeup->write_fd = ends[1];
	atomic_init(&wakeup->raised, false);
	return true;
}

void wakeup_raise(struct wakeup *wakeup)
{
	int interrupted_errno = errno;

	atomic_store(&wakeup->raised, true);
	/* The write fails only on a full pipe, which is readable already. */
	ssize_t written = write(wakeup->write_fd, "", 1);
	(void)written;
	errno = interrupted_errno;
}

bool wakeup_is_raised(const struct wakeup *wakeup)
{
	return atomic_load(&wakeup->raised);
}

void wakeup_lower(struct wakeup *wakeup)
{
	char discarded[256];

	atomic_store(&wakeup->raised, false);
	while (read(wakeup->fd, discarded, sizeof(discarded)) > 0)
		;
}

bool wakeup_wait(const struct wakeup *wakeup, int64_t deadline_us)
{
	struct pollfd readable = { .fd = wakeup->fd, .events = POLLIN };

	while (!wakeup_is_raised(wakeup)) {
		int timeout_ms = clock_timeout_ms(deadline_us);

		if (timeout_ms == 0)
			return false;
		if (poll(&readable, 1, timeout_ms) > 0)
			break;
	}
	return true;
}

void wakeup_close(struct wakeup *wakeup)
{
	(void)close(wakeup->fd);
	(void)close(wakeup->write_fd);
}
