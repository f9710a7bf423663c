/* The fuzz target: any bytes as a recording, through the reader, the analysis and the outputs. */
#ifndef KEYTOP_TESTS_REPLAY_FUZZ_H
#define KEYTOP_TESTS_REPLAY_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry point. It aborts where a promise of the reader is broken. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* Over all inputs so far, to show that they get past the header. */
extern size_t fuzz_records_read;

#endif
