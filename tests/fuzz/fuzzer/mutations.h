/* Changes that leave a trace well-formed. Nearly all of libFuzzer's own get it refused before any
 * report is made of it. */
#ifndef GPUSPAN_TESTS_FUZZ_FUZZER_MUTATIONS_H
#define GPUSPAN_TESTS_FUZZ_FUZZER_MUTATIONS_H

#include "base/bytes.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/random.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);

/* These put a changed copy of the input in `out`, which must be empty. */
void gs_mutate_text(struct gs_fuzz_input input, struct gs_random *random, struct gs_bytes *out);
void gs_mutate_protobuf(struct gs_fuzz_input input, struct gs_random *random, struct gs_bytes *out);

#endif
