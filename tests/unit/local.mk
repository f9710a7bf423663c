# A test program is named after the module that it tests.
UNIT_LIBS = $(LDADD) $(CMOCKA_LIBS)
EXTRA_DIST += tests/unit/unit.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/util_test
tests_unit_util_test_LDADD = $(UNIT_LIBS)
endif

STORY = tests/unit/story.c tests/unit/story.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/history_test tests/unit/judge_test tests/unit/page_cause_test
tests_unit_history_test_SOURCES = tests/unit/history_test.c $(STORY)
tests_unit_history_test_LDADD = $(UNIT_LIBS)
tests_unit_judge_test_SOURCES = tests/unit/judge_test.c $(STORY)
tests_unit_judge_test_LDADD = $(UNIT_LIBS)
tests_unit_page_cause_test_SOURCES = tests/unit/page_cause_test.c $(STORY)
tests_unit_page_cause_test_LDADD = $(UNIT_LIBS)
endif

STAGE = tests/unit/stage.c tests/unit/stage.h
EXTRA_DIST += tests/unit/screens

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/canvas_test tests/unit/dashboard_test tests/unit/keys_test
tests_unit_canvas_test_SOURCES = tests/unit/canvas_test.c $(STAGE)
tests_unit_canvas_test_LDADD = $(UNIT_LIBS)
tests_unit_dashboard_test_SOURCES = tests/unit/dashboard_test.c $(STAGE)
tests_unit_dashboard_test_LDADD = $(UNIT_LIBS)
tests_unit_keys_test_SOURCES = tests/unit/keys_test.c $(STAGE)
tests_unit_keys_test_LDADD = $(UNIT_LIBS)
endif

TAPE = tests/unit/tape.c tests/unit/tape.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/codec_test tests/unit/recorder_test tests/unit/replay_test
tests_unit_codec_test_SOURCES = tests/unit/codec_test.c $(TAPE)
tests_unit_codec_test_LDADD = $(UNIT_LIBS)
tests_unit_recorder_test_SOURCES = tests/unit/recorder_test.c $(TAPE)
tests_unit_recorder_test_LDADD = $(UNIT_LIBS)
tests_unit_replay_test_SOURCES = tests/unit/replay_test.c $(TAPE)
tests_unit_replay_test_LDADD = $(UNIT_LIBS)
check_PROGRAMS += tests/unit/replay_fuzz_test tests/unit/compare_test tests/unit/scaling_test
tests_unit_replay_fuzz_test_SOURCES = tests/unit/replay_fuzz_test.c $(TAPE) \
	tests/unit/replay_fuzz.c tests/unit/replay_fuzz.h
tests_unit_replay_fuzz_test_LDADD = $(UNIT_LIBS)
tests_unit_compare_test_SOURCES = tests/unit/compare_test.c $(TAPE)
tests_unit_compare_test_LDADD = $(UNIT_LIBS)
tests_unit_scaling_test_SOURCES = tests/unit/scaling_test.c $(TAPE)
tests_unit_scaling_test_LDADD = $(UNIT_LIBS)
endif

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/dial_test tests/unit/pacer_test tests/unit/statement_test \
	tests/unit/waits_postgres_test
tests_unit_dial_test_LDADD = $(UNIT_LIBS)
tests_unit_pacer_test_LDADD = $(UNIT_LIBS)
tests_unit_statement_test_LDADD = $(UNIT_LIBS)
tests_unit_waits_postgres_test_SOURCES = tests/unit/waits_postgres_test.c $(STORY)
tests_unit_waits_postgres_test_LDADD = $(UNIT_LIBS)
if HAVE_LIBPQ
check_PROGRAMS += tests/unit/postgres_test
tests_unit_postgres_test_LDADD = $(UNIT_LIBS)
endif
endif

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/options_test tests/unit/output_test
tests_unit_options_test_LDADD = $(UNIT_LIBS)
tests_unit_output_test_SOURCES = tests/unit/output_test.c $(STAGE)
tests_unit_output_test_LDADD = $(UNIT_LIBS)
endif
