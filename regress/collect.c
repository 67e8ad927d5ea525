#include "regress/collect.h"

#include "regress/files.h"
#include "regress/text.h"

bool vb_has_usable_hits(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    if (run->outcome != VB_OUTCOME_PASS)
        return true;

    uint64_t *hits = vb_cov_parse_hits(plan->options->simulator.coverage_model, run->hits);
    bool usable = hits != NULL;
    free(hits);
    return usable;
}

static void add_run(struct vb_coverage *merged, const struct vb_planned_run *run)
{
    struct vb_invocation invocation = run->invocation;
    char *peer = invocation.peer != NULL ? vb_text("peer=%s", invocation.peer) : NULL;
    uint64_t *hits = vb_cov_parse_hits(merged, run->hits);

    invocation.settings = (const char *const[]){peer};
    invocation.setting_count = peer != NULL;
    vb_cov_add_run(merged, &invocation, run->cycles, hits);
    free(hits);
    free(peer);
}

static void collect_configuration(struct vb_plan *plan, unsigned configuration)
{
    struct vb_collected *collected = &plan->coverage[plan->coverage_count++];

    collected->configuration = vb_build.configurations[configuration];
    collected->program = plan->programs[configuration].name;
    vb_cov_copy_model(&collected->merged, plan->options->simulator.coverage_model);
    vb_cov_set_build(&collected->merged, plan->programs[configuration].digest);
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

static char *path_of(const struct vb_plan *plan, const char *configuration, const char *ending)
{
    return vb_text("%s/coverage-%s.%s", plan->options->folder, configuration, ending);
}

static bool write_files(const struct vb_plan *plan, const struct vb_collected *collected)
{
    const struct vb_cov_note notes[] = {
        {"configuration", collected->configuration},
        {"commit", vb_build.commit},
        {"compiler", vb_build.compiler},
        {"verilator", vb_build.verilator},
        {0},
    };
    struct vb_cov_error error; /* the draft tells of a failure, under the file's final name */
    struct vb_draft draft;

    if (!vb_begin_draft(&draft, path_of(plan, collected->configuration, "cov"), 0666) ||
        !vb_end_draft(&draft, vb_cov_write(&collected->merged, draft.draft_path, &error)))
        return false;
    return vb_begin_draft(&draft, path_of(plan, collected->configuration, "ucis.xml"), 0666) &&
           vb_end_draft(&draft,
                        vb_cov_write_ucis(&collected->merged, &collected->waivers,
                                          collected->program, notes, draft.draft_path, &error));
}

bool vb_write_coverage_files(const struct vb_plan *plan)
{
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        if (plan->coverage[i].merged.run_count > 0 && !write_files(plan, &plan->coverage[i]))
            return false;
    }
    return true;
}

bool vb_remove_coverage_files(const struct vb_plan *plan)
{
    for (unsigned i = 0; i < vb_build.configuration_count; i++) {
        if (!vb_remove_file(path_of(plan, vb_build.configurations[i], "cov")) ||
            !vb_remove_file(path_of(plan, vb_build.configurations[i], "ucis.xml")))
            return false;
    }
    return true;
}
