#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    prepare_target();
    return 0;
}

void crash(const char *condition)
{
    fprintf(stderr, "not true: %s\n", condition);
    abort();
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void offer_seed(const void *bytes, size_t size)
{
    static unsigned count;
    const char *folder = getenv("VB_FUZZ_SEEDS");
    char path[PATH_MAX];

    if (!folder)
        return;
    snprintf(path, sizeof path, "%s/seed-%u", folder, count++);
    write_file(path, bytes, size);
}

const char *make_scratch_file(void)
{
    int descriptor = memfd_create("fuzz", 0);
    char *path;

    REQUIRE(descriptor >= 0 && asprintf(&path, "/proc/self/fd/%d", descriptor) > 0);
    return path;
}

void take_bytes(struct input *input, void *bytes, size_t count)
{
    size_t taken = count < input->left ? count : input->left;

    memset(bytes, 0, count);
    memcpy(bytes, input->bytes, taken);
    input->bytes += taken;
    input->left -= taken;
}

uint64_t take_number(struct input *input, size_t bytes)
{
    uint64_t number = 0;

    for (size_t index = 0; index < bytes; index++) {
        uint8_t byte;
        take_bytes(input, &byte, 1);
        number |= (uint64_t)byte << 8 * index;
    }
    return number;
}
