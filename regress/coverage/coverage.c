/* Coverage in memory. */
#include "regress/coverage/internal.h"

#include <stdarg.h>
#include <sys/param.h>

const struct vb_cov_kind_names vb_cov_kinds[VB_COV_KINDS] = {
    [VB_COV_FUNCTIONAL] = {"functional", "Functional bins"},
    [VB_COV_COVER] = {"cover", "RTL cover points"},
    [VB_COV_LINE] = {"line", "RTL lines"},
    [VB_COV_BRANCH] = {"branch", "RTL branches"},
    [VB_COV_MODEL] = {"model", "Model lines"},
    [VB_COV_TOGGLE] = {"toggle", "RTL toggles"},
};

bool cov_refuse(struct vb_cov_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void *cov_grow(void *items, size_t count, size_t item_bytes)
{
    if (!powerof2(count))
        return items;
    return vb_allocated(reallocarray(items, count > 0 ? 2 * count : 1, item_bytes));
}

void vb_cov_add_group(struct vb_coverage *coverage, const char *name, const char *description)
{
    coverage->groups = cov_grow(coverage->groups, coverage->group_count, sizeof *coverage->groups);
    coverage->groups[coverage->group_count++] = (struct vb_cov_group){
        .name = vb_printable(name),
        .description = vb_printable(description),
        .first = coverage->point_count,
    };
}

void vb_cov_add_code_group(struct vb_coverage *coverage, enum vb_cov_kind kind, size_t source)
{
    const char *path = coverage->sources[source].path;
    char *name = vb_text("%s.%s", vb_cov_kinds[kind].name, basename(path));
    char *description = vb_text("%s of %s", vb_cov_kinds[kind].title, path);

    vb_cov_add_group(coverage, name, description);
    coverage->groups[coverage->group_count - 1].kind = kind;
    coverage->groups[coverage->group_count - 1].source = source;
    free(description);
    free(name);
}

void vb_cov_add_code_point(struct vb_coverage *coverage, const char *name, unsigned line,
                           const char *lines)
{
    coverage->points = cov_grow(coverage->points, coverage->point_count, sizeof *coverage->points);
    coverage->points[coverage->point_count++] = (struct vb_cov_point){
        .name = vb_printable(name),
        .witness = SIZE_MAX,
        .line = line,
        .lines = lines != NULL && *lines != '\0' ? vb_printable(lines) : NULL,
    };
    coverage->groups[coverage->group_count - 1].count++;
}

void vb_cov_add_point(struct vb_coverage *coverage, const char *name)
{
    vb_cov_add_code_point(coverage, name, 0, NULL);
    coverage->bin_count++;
}

void vb_cov_add_exclusion(struct vb_coverage *coverage, const char *name, bool illegal,
                          const char *reason)
{
    coverage->exclusions =
        cov_grow(coverage->exclusions, coverage->exclusion_count, sizeof *coverage->exclusions);
    coverage->exclusions[coverage->exclusion_count++] = (struct vb_cov_exclusion){
        .group = coverage->group_count - 1,
        .name = vb_printable(name),
        .illegal = illegal,
        .reason = vb_printable(reason),
    };
}

struct vb_cov_run *cov_new_run(struct vb_coverage *coverage, const struct vb_invocation *invocation,
                               uint64_t cycles)
{
    coverage->runs = cov_grow(coverage->runs, coverage->run_count, sizeof *coverage->runs);
    struct vb_cov_run *run = &coverage->runs[coverage->run_count++];

    *run = (struct vb_cov_run){
        .test = vb_printable(invocation->test),
        .seed = invocation->seed,
        .format = vb_printable(invocation->format),
        .dut = vb_printable(invocation->dut),
        .settings = cov_array(invocation->setting_count, sizeof(char *)),
        .setting_count = invocation->setting_count,
        .cycles = cycles,
        .hit = cov_new_bits(coverage),
    };
    for (size_t i = 0; i < run->setting_count; i++)
        run->settings[i] = vb_printable(invocation->settings[i]);
    return run;
}

void cov_credit_run(struct vb_coverage *coverage, size_t number)
{
    const struct vb_cov_run *run = &coverage->runs[number];

    COV_FOR_EACH_HIT (point, coverage, run) {
        struct vb_cov_point *own = &coverage->points[point];

        if (own->witness == SIZE_MAX || run->cycles < coverage->runs[own->witness].cycles)
            own->witness = number;
        own->hits += point >= coverage->bin_count;
    }
}

void vb_cov_add_run(struct vb_coverage *coverage, const struct vb_invocation *invocation,
                    uint64_t cycles, const uint64_t *hits)
{
    struct vb_cov_run *run = cov_new_run(coverage, invocation, cycles);

    for (size_t point = 0; point < coverage->point_count; point++)
        run->hit[point / 64] |= (uint64_t)(hits[point] > 0) << point % 64;
    cov_credit_run(coverage, coverage->run_count - 1);
    for (size_t bin = 0; bin < coverage->bin_count; bin++)
        coverage->points[bin].hits += hits[bin];
}

void cov_drop_runs_from(struct vb_coverage *coverage, size_t first)
{
    while (coverage->run_count > first) {
        struct vb_cov_run *run = &coverage->runs[--coverage->run_count];

        for (size_t i = 0; i < run->setting_count; i++)
            free(run->settings[i]);
        free(run->settings);
        free(run->test);
        free(run->format);
        free(run->dut);
        free(run->hit);
    }
}

void vb_cov_clear(struct vb_coverage *coverage)
{
    cov_drop_runs_from(coverage, 0);
    for (size_t i = 0; i < coverage->group_count; i++) {
        free(coverage->groups[i].name);
        free(coverage->groups[i].description);
    }
    for (size_t i = 0; i < coverage->point_count; i++) {
        free(coverage->points[i].name);
        free(coverage->points[i].lines);
    }
    for (size_t i = 0; i < VB_COV_NOTES; i++)
        free(coverage->notes[i]);
    cov_free_sources(coverage);
    for (size_t i = 0; i < coverage->exclusion_count; i++) {
        free(coverage->exclusions[i].name);
        free(coverage->exclusions[i].reason);
    }
    free(coverage->groups);
    free(coverage->points);
    free(coverage->exclusions);
    free(coverage->runs);
    *coverage = (struct vb_coverage){0};
}

char *vb_cov_run_line(const struct vb_cov_run *run, const char *program)
{
    return vb_invocation_line(&(struct vb_invocation){
        .program = program,
        .test = run->test,
        .seed = run->seed,
        .format = run->format,
        .dut = run->dut,
        .settings = (const char *const *)run->settings,
        .setting_count = run->setting_count,
    });
}

struct vb_cov_figures vb_cov_figures_of(const struct vb_coverage *coverage,
                                        const struct vb_cov_waivers *waivers,
                                        const struct vb_cov_group *group)
{
    size_t first = group != NULL ? group->first : 0;
    struct vb_cov_figures figures = {.points =
                                         group != NULL ? group->count : coverage->point_count};

    for (size_t point = first; point < first + figures.points; point++) {
        figures.covered += coverage->points[point].hits > 0;
        figures.waived += vb_cov_waiver_of(waivers, point) != NULL;
    }
    return figures;
}

struct vb_cov_figures vb_cov_figures_of_kind(const struct vb_coverage *coverage,
                                             const struct vb_cov_waivers *waivers,
                                             enum vb_cov_kind kind)
{
    struct vb_cov_figures sum = {0};

    for (size_t i = 0; i < coverage->group_count; i++) {
        if (coverage->groups[i].kind != kind)
            continue;
        struct vb_cov_figures figures = vb_cov_figures_of(coverage, waivers, &coverage->groups[i]);
        sum.points += figures.points;
        sum.covered += figures.covered;
        sum.waived += figures.waived;
    }
    return sum;
}

static double percent(size_t covered, size_t points)
{
    size_t tenths = points > 0 ? covered * 1000 / points : 1000;

    return (double)tenths / 10;
}

double vb_cov_without_waivers(struct vb_cov_figures figures)
{
    return percent(figures.covered, figures.points);
}

double vb_cov_with_waivers(struct vb_cov_figures figures)
{
    return percent(figures.covered, figures.points - figures.waived);
}
