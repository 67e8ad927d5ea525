/* What the libFuzzer targets share. */
#ifndef VB_TESTS_FUZZ_H
#define VB_TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each target defines these two. It prepares once, and offers its seeds then. */
void prepare_target(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes it to the folder that VB_FUZZ_SEEDS names, if that is set. */
void offer_seed(const void *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : crash(#condition))
_Noreturn void crash(const char *condition);

/* The path of a new, empty file that has no name on any disk. */
const char *make_scratch_file(void);
void write_file(const char *path, const void *bytes, size_t size);

struct input {
    const uint8_t *bytes;
    size_t left;
};

/* Past the input's end both give zeros. */
void take_bytes(struct input *input, void *bytes, size_t count);
uint64_t take_number(struct input *input, size_t bytes);

#endif
