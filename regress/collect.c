#include "regress/collect.h"

#include "regress/files.h"
#include "regress/html_coverage.h"
#include "regress/text.h"

#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 4 };

static const struct vb_coverage *model_of(const struct vb_plan *plan, unsigned configuration)
{
    const struct vb_program *program = &plan->programs[configuration];

    return program->is_instrumented ? &program->coverage_model
                                    : plan->options->simulator.coverage_model;
}

bool vb_has_usable_hits(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    if (run->outcome != VB_OUTCOME_PASS)
        return true;

    uint64_t *hits = vb_cov_parse_hits(model_of(plan, run->configuration), run->hits);
    bool usable = hits != NULL;
    free(hits);
    return usable;
}

static void add_run(struct vb_coverage *merged, const struct vb_planned_run *run)
{
    struct vb_invocation invocation = run->invocation;
    char *peer = invocation.peer != NULL ? vb_text("peer=%s", invocation.peer) : NULL;
    uint64_t *hits = vb_cov_parse_hits(merged, run->hits);
    const char *settings[invocation.setting_count + 1];

    invocation.settings = settings;
    invocation.setting_count = 0;
    if (peer != NULL)
        settings[invocation.setting_count++] = peer;
    for (size_t i = 0; i < run->invocation.setting_count; i++)
        settings[invocation.setting_count++] = run->invocation.settings[i];
    vb_cov_add_run(merged, &invocation, run->cycles, hits);
    free(hits);
    free(peer);
}

static void collect_configuration(struct vb_plan *plan, unsigned configuration)
{
    struct vb_collected *collected = &plan->coverage[plan->coverage_count++];

    collected->configuration = vb_build.configurations[configuration];
    collected->program = plan->programs[configuration].name;
    vb_cov_copy_model(&collected->merged, model_of(plan, configuration));
    vb_cov_set_build(&collected->merged, plan->programs[configuration].digest,
                     collected->configuration);
    for (const struct vb_planned_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->configuration == configuration && run->outcome == VB_OUTCOME_PASS)
            add_run(&collected->merged, run);
    }
    collected->waivers = vb_cov_apply_waivers(&plan->waivers, &collected->merged);
}

void vb_collect_coverage(struct vb_plan *plan)
{
    plan->coverage = vb_allocated(calloc(vb_build.configuration_count, sizeof *plan->coverage));
    for (unsigned i = 0; i < vb_build.configuration_count; i++) {
        if (plan->programs[i].name != NULL)
            collect_configuration(plan, i);
    }
}

void vb_print_code_coverage(FILE *out, const struct vb_plan *plan)
{
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        const struct vb_collected *collected = &plan->coverage[i];

        if (collected->merged.source_count == 0)
            continue;
        fprintf(out, "Code coverage of %s:", collected->configuration);
        for (enum vb_cov_kind kind = VB_COV_COVER; kind < VB_COV_KINDS; kind++) {
            struct vb_cov_figures figures = vb_collected_figures(collected, kind);

            if (figures.points == 0)
                continue;
            fprintf(out, " %s %.1f%%", vb_cov_kinds[kind].name, vb_cov_without_waivers(figures));
            if (figures.waived > 0)
                fprintf(out, " (%.1f%% with waivers)", vb_cov_with_waivers(figures));
            fputc(kind + 1 < VB_COV_KINDS ? ',' : '.', out);
        }
        fputc('\n', out);
    }
}

static char *path_of(const struct vb_plan *plan, const char *configuration, const char *ending)
{
    return vb_text("%s/coverage-%s%s", plan->options->folder, configuration, ending);
}

/* The text is beside its page for genhtml, which then shows what was built. */
static bool write_source(const struct vb_plan *plan, const struct vb_collected *collected,
                         size_t number)
{
    const struct vb_cov_source *source = &collected->merged.sources[number];
    char *path =
        vb_text("%s/coverage-%s/%s", plan->options->folder, collected->configuration, source->path);
    char *page = vb_text("%s.html", path);
    char *folder = vb_text("%s", path);
    struct vb_draft draft;

    vb_make_folders(dirname(folder)); /* the draft tells of a failure */
    free(folder);
    if (!vb_begin_draft(&draft, path, 0666) ||
        !vb_end_draft(&draft, fputs(source->text, draft.file) >= 0)) {
        free(page);
        return false;
    }
    return vb_begin_draft(&draft, page, 0666) &&
           vb_end_draft(&draft, vb_write_source_page(plan, collected, number, draft.file));
}

static bool write_files(const struct vb_plan *plan, const struct vb_collected *collected)
{
    const struct vb_coverage *merged = &collected->merged;
    const char *configuration = collected->configuration;
    struct vb_cov_error error; /* the draft tells of a failure, under the file's final name */
    struct vb_draft draft;

    if (!vb_begin_draft(&draft, path_of(plan, configuration, ".cov"), 0666) ||
        !vb_end_draft(&draft, vb_cov_write(merged, draft.draft_path, &error)))
        return false;
    if (!vb_begin_draft(&draft, path_of(plan, configuration, ".ucis.xml"), 0666) ||
        !vb_end_draft(&draft, vb_cov_write_ucis(merged, &collected->waivers, collected->program,
                                                draft.draft_path, &error)))
        return false;
    for (size_t source = 0; source < merged->source_count; source++) {
        if (!write_source(plan, collected, source))
            return false;
    }
    return merged->source_count == 0 ||
           (vb_begin_draft(&draft, path_of(plan, configuration, ".info"), 0666) &&
            vb_end_draft(&draft, vb_cov_write_lcov(merged, draft.draft_path, &error)));
}

bool vb_write_coverage_files(const struct vb_plan *plan)
{
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        if (plan->coverage[i].merged.run_count > 0 && !write_files(plan, &plan->coverage[i]))
            return false;
    }
    return true;
}

/* Only the sources and pages of an earlier regression go. Anything else keeps its folder. */
static int remove_page(const char *path, const struct stat *status, int type, struct FTW *place)
{
    static const char *const endings[] = {"*.sv", "*.svh", "*.[ch]"};

    (void)status;
    (void)place;
    if (type == FTW_DP)
        rmdir(path);
    if (type != FTW_F || fnmatch("*.html", path, 0) != 0)
        return 0;

    char *source = vb_text("%.*s", (int)(strlen(path) - strlen(".html")), path);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (fnmatch(endings[i], source, 0) == 0) {
            unlink(source);
            unlink(path);
        }
    }
    free(source);
    return 0;
}

bool vb_remove_coverage_files(const struct vb_plan *plan)
{
    for (unsigned i = 0; i < vb_build.configuration_count; i++) {
        const char *configuration = vb_build.configurations[i];
        char *pages = path_of(plan, configuration, "");

        nftw(pages, remove_page, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
        free(pages);
        if (!vb_remove_file(path_of(plan, configuration, ".cov")) ||
            !vb_remove_file(path_of(plan, configuration, ".ucis.xml")) ||
            !vb_remove_file(path_of(plan, configuration, ".info")))
            return false;
    }
    return true;
}
