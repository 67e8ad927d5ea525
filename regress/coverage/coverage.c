/* Coverage in memory. */
#include "regress/coverage/internal.h"

#include <stdarg.h>
#include <sys/param.h>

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

void vb_cov_add_group(struct vb_coverage *coverage, const char *kind, const char *name,
                      const char *description)
{
    coverage->groups = cov_grow(coverage->groups, coverage->group_count, sizeof *coverage->groups);
    coverage->groups[coverage->group_count++] = (struct vb_cov_group){
        .kind = vb_printable(kind),
        .name = vb_printable(name),
        .description = vb_printable(description),
        .first = coverage->point_count,
    };
}

void vb_cov_add_point(struct vb_coverage *coverage, const char *name)
{
    coverage->points = cov_grow(coverage->points, coverage->point_count, sizeof *coverage->points);
    coverage->points[coverage->point_count++] = (struct vb_cov_point){.name = vb_printable(name)};
    coverage->groups[coverage->group_count - 1].count++;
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

void vb_cov_copy_model(struct vb_coverage *coverage, const struct vb_coverage *from)
{
    const struct vb_cov_exclusion *exclusion = from->exclusions;

    for (size_t i = 0, copied = 0; i < from->group_count; i++) {
        const struct vb_cov_group *group = &from->groups[i];

        vb_cov_add_group(coverage, group->kind, group->name, group->description);
        for (size_t point = group->first; point < group->first + group->count; point++)
            vb_cov_add_point(coverage, from->points[point].name);
        for (; copied < from->exclusion_count && exclusion->group == i; copied++, exclusion++)
            vb_cov_add_exclusion(coverage, exclusion->name, exclusion->illegal, exclusion->reason);
    }
    vb_cov_seal_model(coverage);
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

void vb_cov_add_run(struct vb_coverage *coverage, const struct vb_invocation *invocation,
                    uint64_t cycles, const uint64_t *hits)
{
    struct vb_cov_run *run = cov_new_run(coverage, invocation, cycles);

    for (size_t point = 0; point < coverage->point_count; point++) {
        coverage->points[point].hits += hits[point];
        run->hit[point / 64] |= (uint64_t)(hits[point] > 0) << point % 64;
    }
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
        free(coverage->groups[i].kind);
        free(coverage->groups[i].name);
        free(coverage->groups[i].description);
    }
    for (size_t i = 0; i < coverage->point_count; i++)
        free(coverage->points[i].name);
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

const struct vb_cov_run *vb_cov_witness(const struct vb_coverage *coverage, size_t point)
{
    const struct vb_cov_run *shortest = NULL;

    for (size_t i = 0; i < coverage->run_count; i++) {
        const struct vb_cov_run *run = &coverage->runs[i];
        if (vb_cov_run_hit(run, point) && (shortest == NULL || run->cycles < shortest->cycles))
            shortest = run;
    }
    return shortest;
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
