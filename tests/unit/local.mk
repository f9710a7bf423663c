# A test program is named after the module that it tests.
UNIT_LIBS = $(LDADD) $(CMOCKA_LIBS)
EXTRA_DIST += tests/unit/unit.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/util_test
tests_unit_util_test_LDADD = $(UNIT_LIBS)
endif
