/*
 * Coverage files, and every report on one that is accepted. The input is a file's lines, which are
 * packed here; HASH in them stands for the model's. An input that starts as gzip does is the file.
 */
#include "regress/coverage/internal.h"
#include "tests/fuzz/fuzz.h"

#include <zlib.h>

#define HASH "@@@@@@@@@@@@@@@@"

/* A few bytes can ask for millions of points, and reports on those are slow by rights. */
enum { MOST_REPORTED = 5000, GZIP_FIRST_BYTE = 0x1f };

static const char SEED[] =
    "{\"type\":\"" COV_FILE_TYPE "\",\"format_version\":1,\"build\":\"0123456789abcdef\","
    "\"model\":\"" HASH "\",\"runs\":2,\"commit\":\"c\"}\n"
    "{\"sources\":[{\"path\":\"rtl/a.sv\",\"text\":\"one\\ntwo <\\r\\nthree\"}],\"groups\":["
    "{\"kind\":\"functional\",\"name\":\"g\",\"description\":\"d\",\"points\":[\"a.x\",\"b.y\"],"
    "\"exclusions\":[{\"name\":\"c.z\",\"illegal\":true,\"reason\":\"r\"}]},"
    "{\"kind\":\"line\",\"source\":0,\"points\":[[\"top.block\",1,\"1,2-3\",0]]},"
    "{\"kind\":\"branch\",\"source\":0,\"points\":[[\"top.if\",2,\"2\",0]]},"
    "{\"kind\":\"toggle\",\"source\":0,\"points\":[[\"top.signal\",3,\"\",3]]}]}\n"
    "{\"test\":\"t\",\"seed\":\"1\",\"format\":\"mlx5\",\"dut\":\"model\",\"settings\":[\"a=1\"],"
    "\"cycles\":9,\"hit\":\"51\"}\n"
    "{\"test\":\"u\",\"seed\":\"2\",\"format\":\"hns\",\"dut\":\"rtl\",\"settings\":[],"
    "\"cycles\":5,\"hit\":\"9\"}\n"
    "{\"hits\":[4,0]}\n";

static const char *input_path;
static const char *output_path;
static FILE *nowhere;

static void fill_in_hash(char *text)
{
    char *place = strstr(text, HASH);
    const char *second_line = strchr(text, '\n');
    json_t *model = second_line ? json_loads(second_line, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    struct vb_coverage coverage = {0};

    if (place && model && !cov_exceeded_limit(model) && cov_take_model(&coverage, model))
        memcpy(place, coverage.model, strlen(HASH));
    vb_cov_clear(&coverage);
    json_decref(model);
}

static void pack(const uint8_t *data, size_t size)
{
    char *text = memcpy(calloc(size + 1, 1), data, size);
    gzFile file = gzopen(input_path, "wb0");

    fill_in_hash(text);
    REQUIRE(file && gzwrite(file, text, size) == (int)size && gzclose(file) == Z_OK);
    free(text);
}

static void report(const struct vb_coverage *coverage)
{
    const struct vb_cov_waivers none = {0};
    struct vb_coverage copy = {0};
    struct vb_cov_error error;

    vb_cov_print_summary(nowhere, coverage, &none);
    vb_cov_print_points(nowhere, coverage, &none, "*", "verbatim");
    vb_cov_print_ranking(nowhere, coverage, "verbatim");
    vb_cov_write_ucis(coverage, &none, "verbatim", output_path, &error);
    vb_cov_write_lcov(coverage, output_path, &error);

    REQUIRE(vb_cov_write(coverage, output_path, &error));
    REQUIRE(vb_cov_merge_file(&copy, output_path, &error));
    REQUIRE(copy.point_count == coverage->point_count && copy.run_count == coverage->run_count);
    vb_cov_clear(&copy);
}

/* Returns whether the file was accepted. */
static bool try_input(const uint8_t *data, size_t size)
{
    struct vb_coverage coverage = {0};
    struct vb_cov_error error;

    if (size > 0 && data[0] == GZIP_FIRST_BYTE)
        write_file(input_path, data, size);
    else
        pack(data, size);
    if (!vb_cov_merge_file(&coverage, input_path, &error)) {
        REQUIRE(coverage.point_count == 0 && coverage.run_count == 0);
        return false;
    }
    vb_cov_merge_file(&coverage, input_path, &error);
    if (coverage.point_count <= MOST_REPORTED)
        report(&coverage);
    vb_cov_clear(&coverage);
    return true;
}

void prepare_target(void)
{
    input_path = make_scratch_file();
    output_path = make_scratch_file();
    nowhere = fopen("/dev/null", "w");
    REQUIRE(try_input((const uint8_t *)SEED, strlen(SEED)));
    offer_seed(SEED, strlen(SEED));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_input(data, size);
    return 0;
}
