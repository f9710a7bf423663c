/* cmocka, with the headers that it expects first. */
#ifndef KEYTOP_TESTS_UNIT_H
#define KEYTOP_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Unlike assert_float_equal, it fails on NaN. */
#define assert_near(actual, expected, tolerance)                                                   \
	do {                                                                                       \
		if (!(fabs((double)(actual) - (double)(expected)) <= (tolerance)))                 \
			fail_msg("%s is %g, not %g", #actual, (double)(actual),                    \
				 (double)(expected));                                              \
	} while (0)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		if (!strstr((text), (part)))                                                       \
			fail_msg("\"%s\" is not in \"%s\"", (part), (text));                       \
	} while (0)

#endif
