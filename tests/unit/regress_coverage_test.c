/* Properties of the coverage library, on seeded random coverage with two kinds of point. */
#include "regress/coverage/coverage.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { SEEDS = 200, BINS = 5, MAX_POINTS = 130, MAX_RUNS = 10, MAX_FILE_BYTES = 4096 };

static char path[] = "/tmp/verbatim-coverage-XXXXXX";
static struct vb_cov_error error;
static unsigned short random_state[3];

struct sample {
    size_t points;
    size_t runs;
    uint64_t hits[MAX_RUNS][MAX_POINTS];
};

static size_t below(size_t limit)
{
    return (size_t)nrand48(random_state) % limit;
}

static struct sample draw_sample(int seed)
{
    memcpy(random_state, (unsigned short[3]){1, seed, seed}, sizeof random_state);
    struct sample sample = {.points = 1 + below(seed % 2 ? MAX_POINTS : 16)};
    size_t rarity = 2 + below(4);

    sample.runs = 1 + below(MAX_RUNS);
    for (size_t run = 0; run < sample.runs; run++) {
        for (size_t point = 0; point < sample.points; point++)
            sample.hits[run][point] = below(rarity) == 0 ? below(1000) << 30 : 0;
    }
    return sample;
}

/* Of the runs from `first` to before `end`. */
static struct vb_coverage coverage_of(const struct sample *sample, size_t first, size_t end)
{
    static const char *const settings[] = {"peer=mlx5", "note=\"it's <odd>\"\n"};
    struct vb_coverage coverage = {.build = "0123456789abcdef"};

    for (size_t point = 0; point < sample->points; point++) {
        char name[32];
        snprintf(name, sizeof name, "signal%zu.%zu", point / 9, point % 9);
        if (point == 0) {
            vb_cov_add_group(&coverage, name, "A group");
            vb_cov_add_exclusion(&coverage, "never", true, "it is forbidden");
        }
        if (point == BINS)
            vb_cov_add_code_group(&coverage, VB_COV_TOGGLE,
                                  vb_cov_add_source(&coverage, "rtl/a.sv", "logic a;\r\nlogic b;"));
        if (point < BINS)
            vb_cov_add_point(&coverage, name);
        else
            vb_cov_add_code_point(&coverage, name, 1 + point % 7 / 6, NULL);
    }
    vb_cov_seal_model(&coverage);
    for (size_t run = first; run < end; run++) {
        struct vb_invocation invocation = {.test = "random",
                                           .seed = UINT64_MAX - run,
                                           .format = "irdma",
                                           .dut = "model",
                                           .settings = settings,
                                           .setting_count = run % 3};
        vb_cov_add_run(&coverage, &invocation, 1000 - run, sample->hits[run]);
    }
    return coverage;
}

static void write_runs(const struct sample *sample, size_t first, size_t end)
{
    struct vb_coverage coverage = coverage_of(sample, first, end);

    assert_true(vb_cov_write(&coverage, path, &error));
    vb_cov_clear(&coverage);
}

static void expect_all_of(const struct vb_coverage *coverage, const struct sample *sample)
{
    assert_int_equal(coverage->point_count, sample->points);
    assert_int_equal(coverage->run_count, sample->runs);
    for (size_t point = 0; point < sample->points; point++) {
        const struct vb_cov_run *shortest = NULL;
        uint64_t sum = 0;

        for (size_t run = 0; run < sample->runs; run++) {
            sum += point < BINS ? sample->hits[run][point] : sample->hits[run][point] > 0;
            if (sample->hits[run][point] > 0)
                shortest = &coverage->runs[run];
            assert_int_equal(vb_cov_run_hit(&coverage->runs[run], point),
                             sample->hits[run][point] > 0);
        }
        assert_int_equal(coverage->points[point].hits, sum);
        assert_ptr_equal(vb_cov_witness(coverage, point), shortest);
    }
    for (size_t run = 0; run < sample->runs; run++) {
        assert_int_equal(coverage->runs[run].seed, UINT64_MAX - run);
        assert_int_equal(coverage->runs[run].setting_count, run % 3);
    }
}

static void any_split_into_files_merges_to_the_same(void **state)
{
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct sample sample = draw_sample(seed);
        struct vb_coverage merged = {0};

        for (size_t first = 0, end; first < sample.runs; first = end) {
            end = first + 1 + below(sample.runs - first);
            write_runs(&sample, first, end);
            assert_true(vb_cov_merge_file(&merged, path, &error));
        }
        expect_all_of(&merged, &sample);
        vb_cov_clear(&merged);
    }
}

static void the_hits_of_a_run_survive_as_text(void **state)
{
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct sample sample = draw_sample(seed);
        struct vb_coverage coverage = coverage_of(&sample, 0, 1);
        char *text = vb_cov_hits_as_text(&coverage);
        uint64_t *hits = vb_cov_parse_hits(&coverage, text);

        assert_non_null(hits);
        for (size_t point = 0; point < sample.points; point++)
            assert_int_equal(hits[point], coverage.points[point].hits);
        /* A run that gave only its bins is not taken for one that hit no code. */
        *strchrnul(text, '/') = '\0';
        free(hits);
        hits = vb_cov_parse_hits(&coverage, text);
        assert_int_equal(hits == NULL, sample.points > BINS);
        free(hits);
        free(text);
        vb_cov_clear(&coverage);
    }
}

static void write_bytes(const uint8_t *bytes, size_t length)
{
    FILE *file = fopen(path, "wb");

    assert_int_equal(fwrite(bytes, 1, length, file), length);
    fclose(file);
}

/* Some bits of a gzip file, such as its date, mean nothing. */
static void expect_refused_or_unharmed(const struct sample *sample, bool may_be_unharmed)
{
    struct vb_coverage coverage = coverage_of(sample, 0, 1);
    struct sample first_run = *sample;
    bool merged = vb_cov_merge_file(&coverage, path, &error);

    first_run.runs = 1;
    assert_true(!merged || may_be_unharmed);
    assert_true(merged || strstr(error.message, path) != NULL);
    expect_all_of(&coverage, merged ? sample : &first_run);
    vb_cov_clear(&coverage);

    assert_int_equal(vb_cov_merge_file(&coverage, path, &error), merged);
    assert_int_equal(coverage.point_count, merged ? sample->points : 0);
    vb_cov_clear(&coverage);
}

static void a_cut_or_altered_file_adds_nothing(void **state)
{
    struct sample sample = draw_sample(3);
    uint8_t bytes[MAX_FILE_BYTES];
    (void)state;

    sample.runs = 3;
    write_runs(&sample, 1, sample.runs);
    FILE *file = fopen(path, "rb");
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    assert_in_range(length, 100, sizeof bytes - 1);

    for (size_t at = 0; at < length; at++) {
        uint8_t flip = (uint8_t)(1U << below(8));

        write_bytes(bytes, at);
        expect_refused_or_unharmed(&sample, false);
        bytes[at] ^= flip;
        write_bytes(bytes, length);
        expect_refused_or_unharmed(&sample, true);
        bytes[at] ^= flip;
    }
}

static void a_file_that_is_wrong_in_its_last_line_adds_nothing(void **state)
{
    struct sample sample = draw_sample(3);
    (void)state;

    sample.runs = 3;
    sample.hits[2][0] = 1;
    struct vb_coverage coverage = coverage_of(&sample, 1, sample.runs);
    coverage.points[0].hits = 0;
    assert_true(vb_cov_write(&coverage, path, &error));
    vb_cov_clear(&coverage);
    expect_refused_or_unharmed(&sample, false);
}

/* `runs` has a bit for each. */
static size_t points_hit_by(const struct sample *sample, unsigned runs)
{
    size_t count = 0;

    for (size_t point = 0; point < sample->points; point++) {
        bool hit = false;
        for (size_t run = 0; run < sample->runs; run++)
            hit |= (runs >> run & 1) && sample->hits[run][point] > 0;
        count += hit;
    }
    return count;
}

static size_t fewest_runs_for(const struct sample *sample, size_t points)
{
    size_t fewest = sample->runs;

    for (unsigned runs = 0; runs < 1U << sample->runs; runs++) {
        size_t count = (size_t)__builtin_popcount(runs);
        if (count < fewest && points_hit_by(sample, runs) == points)
            fewest = count;
    }
    return fewest;
}

static void a_ranking_keeps_its_promises_against_a_full_search(void **state)
{
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct sample sample = draw_sample(seed);
        struct vb_coverage coverage = coverage_of(&sample, 0, sample.runs);
        struct vb_cov_ranking ranking = vb_cov_rank(&coverage);
        size_t covered = points_hit_by(&sample, ~0U);
        size_t total = 0;
        unsigned chosen = 0;

        for (size_t i = 0; i < ranking.count; i++) {
            chosen |= 1U << ranking.ranks[i].run;
            total += ranking.ranks[i].new_points;
            assert_int_equal(points_hit_by(&sample, chosen), total);
        }
        assert_int_equal(total, covered);
        for (size_t i = 0; i < ranking.count; i++)
            assert_true(points_hit_by(&sample, chosen & ~(1U << ranking.ranks[i].run)) < covered);
        assert_in_range(fewest_runs_for(&sample, covered), ranking.lower_bound, ranking.count);
        assert_int_equal(ranking.lower_bound > 0, covered > 0);
        free(ranking.ranks);
        vb_cov_clear(&coverage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_into_files_merges_to_the_same),
        cmocka_unit_test(the_hits_of_a_run_survive_as_text),
        cmocka_unit_test(a_cut_or_altered_file_adds_nothing),
        cmocka_unit_test(a_file_that_is_wrong_in_its_last_line_adds_nothing),
        cmocka_unit_test(a_ranking_keeps_its_promises_against_a_full_search),
    };
    close(mkstemp(path));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
