#include "cli/run_coverage.h"

#include "cli/cli.h"
#include "cli/code_coverage.h"
#include "regress/build.h"
#include "regress/files.h"
#include "scoreboard/coverage.h"
#include "sim/instruments.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_built(const struct vb_sb_bin *bin)
{
    return bin->formats & VB_FORMATS_BUILT;
}

bool vb_is_group_of_any_build(const char *name)
{
    for (size_t number = 0; number < vb_sb_bin_count(); number++) {
        if (strcmp(vb_sb_describe_bin(number).group, name) == 0)
            return true;
    }
    return false;
}

void vb_describe_coverage_model(struct vb_coverage *own)
{
    const char *group = NULL;

    for (size_t number = 0; number < vb_sb_bin_count(); number++) {
        struct vb_sb_bin bin = vb_sb_describe_bin(number);

        if (!is_built(&bin))
            continue;
        if (bin.group != group)
            vb_cov_add_group(own, bin.group, bin.group_description);
        group = bin.group;
        if (bin.role == VB_SB_GOAL)
            vb_cov_add_point(own, bin.name);
        else
            vb_cov_add_exclusion(own, bin.name, bin.role == VB_SB_ILLEGAL, bin.reason);
    }
    vb_cov_seal_model(own);
}

static bool has_same_bins(const struct vb_coverage *a, const struct vb_coverage *b)
{
    for (size_t bin = 0; a->bin_count == b->bin_count && bin < a->bin_count; bin++) {
        if (strcmp(a->points[bin].name, b->points[bin].name) != 0)
            return false;
    }
    return a->bin_count == b->bin_count;
}

/* Where only one of them has code coverage, the bins are still compared. */
static void check_baseline(const struct vb_run_coverage *coverage)
{
    const struct vb_coverage *own = &coverage->own;
    const struct vb_coverage *baseline = &coverage->baseline;
    bool both_have_code = own->source_count > 0 && baseline->source_count > 0;

    if (both_have_code ? strcmp(baseline->model, own->model) != 0 : !has_same_bins(own, baseline))
        VB_REFUSE("%s is of a different coverage model: %s, where this program has %s",
                  coverage->baseline_path, baseline->model, own->model);
}

/* The build may differ, since a new test makes a new build. */
static void read_baseline(struct vb_run_coverage *coverage)
{
    struct vb_cov_error error;
    struct stat baseline, own;

    if (!vb_cov_merge_path(&coverage->baseline, coverage->baseline_path, &error))
        VB_REFUSE("%s", error.message);
    check_baseline(coverage);
    if (coverage->path != NULL && stat(coverage->path, &own) == 0 &&
        stat(coverage->baseline_path, &baseline) == 0 && own.st_dev == baseline.st_dev &&
        own.st_ino == baseline.st_ino)
        VB_REFUSE("--coverage would overwrite %s, which --against names", coverage->baseline_path);
}

/* So that a run that fails or is killed leaves nothing that could be taken for its coverage. */
static void clear_the_way(const char *path)
{
    FILE *file = fopen(path, "we");
    struct stat status;

    if (file == NULL)
        VB_REFUSE("cannot write %s: %s", path, strerror(errno));
    fclose(file);
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
}

static void identify_build(struct vb_coverage *own)
{
    uint64_t digest;

    if (!vb_digest_file("/proc/self/exe", program_invocation_name, &digest))
        exit(VB_COULD_NOT_RUN);
    vb_cov_set_build(own, digest, vb_build.configuration);
}

void vb_write_coverage_model(const char *path)
{
    struct vb_coverage model = {0};
    struct vb_cov_error error;

    vb_describe_coverage_model(&model);
    free(vb_add_code_coverage(&model));
    identify_build(&model);
    if (!vb_cov_write(&model, path, &error))
        VB_REFUSE("%s", error.message);
    vb_cov_clear(&model);
}

static void start_instruments(const char *collect, bool with_waves)
{
    enum vb_collect level = vb_has_instruments() ? VB_COLLECT_TOGGLES : VB_COLLECT_BINS;

    if (collect != NULL) {
        for (level = 0; level < VB_COLLECT_LEVELS && strcmp(collect, vb_collect_names[level]) != 0;)
            level++;
    }
    if (level == VB_COLLECT_LEVELS)
        VB_REFUSE("--collect takes bins, lines or toggles, not '%s'", collect);
    if (level == VB_COLLECT_BINS)
        return;
    if (!vb_has_instruments())
        VB_REFUSE("--collect %s needs verbatim-%s-instrumented, which 'make instrumented' builds",
                  collect, vb_build.configuration);
    if (with_waves)
        VB_REFUSE("the RTL that counts code coverage has no waves: use --collect bins");
    vb_start_instruments(level == VB_COLLECT_TOGGLES);
}

void vb_begin_run_coverage(struct vb_run_coverage *coverage, bool with_waves)
{
    bool is_wanted =
        coverage->path != NULL || coverage->baseline_path != NULL || coverage->wants_hits;

    if (is_wanted || coverage->collect != NULL)
        start_instruments(coverage->collect, with_waves);
    if (!is_wanted)
        return;
    vb_describe_coverage_model(&coverage->own);
    if (coverage->baseline_path != NULL)
        read_baseline(coverage);
    if (coverage->path != NULL) {
        identify_build(&coverage->own);
        clear_the_way(coverage->path);
    }
    coverage->bin_hits = vb_allocated(calloc(vb_sb_bin_count(), sizeof *coverage->bin_hits));
}

static json_t *added_points(const struct vb_run_coverage *coverage)
{
    json_t *names = json_array();

    for (size_t point = 0;
         point < coverage->own.point_count && point < coverage->baseline.point_count; point++) {
        if (coverage->own.points[point].hits > 0 && coverage->baseline.points[point].hits == 0)
            json_array_append_new(names, json_string(coverage->own.points[point].name));
    }
    return names;
}

json_t *vb_keep_run_coverage(struct vb_run_coverage *coverage,
                             const struct vb_invocation *invocation, uint64_t cycles)
{
    struct vb_cov_error error;

    if (coverage->bin_hits == NULL)
        return NULL;

    uint64_t *hits = vb_add_code_coverage(&coverage->own);
    if (coverage->baseline_path != NULL)
        check_baseline(coverage);
    /* Only the goals are points. */
    for (size_t number = 0, point = 0; number < vb_sb_bin_count(); number++) {
        struct vb_sb_bin bin = vb_sb_describe_bin(number);
        if (bin.role == VB_SB_GOAL && is_built(&bin))
            hits[point++] = coverage->bin_hits[number];
    }
    vb_cov_add_run(&coverage->own, invocation, cycles, hits);
    free(hits);
    if (coverage->path != NULL && !vb_cov_write(&coverage->own, coverage->path, &error))
        VB_REFUSE("%s", error.message);

    struct vb_cov_figures figures =
        vb_cov_figures_of(&coverage->own, &(struct vb_cov_waivers){0}, NULL);
    char *text = coverage->wants_hits ? vb_cov_hits_as_text(&coverage->own) : NULL;
    json_t *object =
        json_pack("{s:I, s:I, s:o*, s:s*}", "points", (json_int_t)figures.points, "covered",
                  (json_int_t)figures.covered, "adds",
                  coverage->baseline_path != NULL ? added_points(coverage) : NULL, "hits", text);
    free(text);
    return vb_allocated(object);
}

void vb_print_run_coverage(const json_t *figures)
{
    const json_t *adds = json_object_get(figures, "adds");

    printf("Covered: %lld of %lld points.", json_integer_value(json_object_get(figures, "covered")),
           json_integer_value(json_object_get(figures, "points")));
    if (adds != NULL)
        printf(" New: %zu.", json_array_size(adds));
    putchar('\n');
    for (size_t i = 0; i < json_array_size(adds); i++)
        printf("  %s\n", json_string_value(json_array_get(adds, i)));
}

void vb_free_run_coverage(struct vb_run_coverage *coverage)
{
    free(coverage->bin_hits);
    vb_cov_clear(&coverage->own);
    vb_cov_clear(&coverage->baseline);
}
