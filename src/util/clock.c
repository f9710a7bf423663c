#include "util/clock.h"

#include <limits.h>
#include <pthread.h>
#include <time.h>

#include "util/base.h"

/* Time asleep counts where it can, or a laptop would wake with every timestamp hours late. */
#ifdef CLOCK_BOOTTIME
#define STEADY_CLOCK CLOCK_BOOTTIME
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

static int64_t epoch_offset_us;

static int64_t read_us(clockid_t clock)
{
	struct timespec now = { 0 };

	(void)clock_gettime(clock, &now);
	return now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

static void anchor(void)
{
	epoch_offset_us = read_us(CLOCK_REALTIME) - read_us(STEADY_CLOCK);
}

int64_t clock_now_us(void)
{
	static pthread_once_t anchored = PTHREAD_ONCE_INIT;

	(void)pthread_once(&anchored, anchor);
	return epoch_offset_us + read_us(STEADY_CLOCK);
}

int clock_timeout_ms(int64_t deadline_us)
{
	int64_t now_us = clock_now_us();

	if (deadline_us <= now_us)
		return 0;
	return (int)MIN((deadline_us - now_us - 1) / MILLISECOND_US + 1, INT_MAX);
}
