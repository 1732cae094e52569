/* Crucible's structure-aware mutators for libFuzzer and AFL++ 4, on Linux.
 *
 * libFuzzer refers to custom mutators only weakly, so the linker has to be told to take them:
 *
 *   clang++ -fsanitize=fuzzer,address target.cpp libcrucible_mutator.a \
 *       -Wl,-u,LLVMFuzzerCustomMutator -Wl,-u,LLVMFuzzerCustomCrossOver
 *
 * AFL++ loads the shared library:
 *
 *   AFL_CUSTOM_MUTATOR_LIBRARY=libcrucible_mutator.so afl-fuzz ...
 *
 * The format is detected for each input, unless the environment variable CRUCIBLE_FORMAT names one.
 * CRUCIBLE_SCHEMA is the path of its schema, and CRUCIBLE_ROOT the type of a whole file. If
 * CRUCIBLE_MUTATOR_PROOF names a file, the first structural mutation creates it.
 */
#ifndef CRUCIBLE_MUTATOR_H
#define CRUCIBLE_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both return the mutant's size. One call in five, and every input that no strategy suits, goes to
 * LLVMFuzzerMutate. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size,
                                 unsigned int seed);

void *afl_custom_init(void *afl, unsigned int seed);
/* Returns the mutant's size, or 0 for a decline. *out is valid until the next call. */
size_t afl_custom_fuzz(void *state, uint8_t *input, size_t input_size, uint8_t **out,
                       uint8_t *donor, size_t donor_size, size_t max_size);
/* The name of the last mutant's first strategy, in at most max_len bytes with its NUL. */
const char *afl_custom_describe(void *state, size_t max_len);
void afl_custom_deinit(void *state);

#ifdef __cplusplus
}
#endif

#endif
