/* The pass/fail table, and how the terminal shows it. */
#include "regress/report.h"
#include "regress/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CELL_WIDTH = 14, GROUPS_SHOWN = 20 };

struct vb_row vb_row_at(const struct vb_plan *plan, size_t first)
{
    struct vb_row row = {&plan->runs[first], &plan->runs[vb_end_of_test(plan, first)], 0, 0};

    for (const struct vb_planned_run *run = row.first; run < row.end; run++) {
        row.cycles += run->cycles;
        row.seconds += run->seconds;
    }
    return row;
}

struct vb_cell vb_cell_of(const struct vb_row *row, unsigned pairing)
{
    size_t runs = 0;
    size_t failures = 0;
    size_t lost = 0;

    for (const struct vb_planned_run *run = row->first; run < row->end; run++) {
        runs += run->pairing == pairing;
        failures += run->pairing == pairing && vb_has_failed(run);
        lost += run->pairing == pairing && run->outcome == VB_OUTCOME_LOST;
    }

    struct vb_cell cell = {.failed = failures + lost > 0};
    const char *verdict = failures > 0 ? "FAIL" : lost > 0 ? "LOST" : "pass";
    size_t count = failures > 0 ? failures : lost > 0 ? lost : runs;
    if (runs > 1)
        snprintf(cell.text, sizeof cell.text, "%s %zu/%zu", verdict, count, runs);
    else
        snprintf(cell.text, sizeof cell.text, "%s", runs == 0 ? "-" : verdict);
    return cell;
}

char *vb_tally_text(const struct vb_tally *tally)
{
    if (tally->lost > 0)
        return vb_text("%zu passed, %zu failed, %zu lost", tally->passed, tally->failed,
                       tally->lost);
    return vb_text("%zu passed, %zu failed", tally->passed, tally->failed);
}

char *vb_run_name(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    return vb_text("%s, %s, %s, seed %" PRIu64, run->invocation.test,
                   vb_build.configurations[run->configuration], plan->pairings[run->pairing].name,
                   run->invocation.seed);
}

char *vb_run_cause(const struct vb_planned_run *run)
{
    if (run->outcome == VB_OUTCOME_FAIL)
        return vb_text("%s at cycle %" PRIu64, run->checker, run->failure_cycle);
    return vb_text("%s", vb_outcome_name(run->outcome));
}

static void print_heading(const struct vb_plan *plan)
{
    const struct vb_selection *selection = &plan->selection;
    const struct vb_regress_options *options = plan->options;
    size_t pending = vb_count_outcome(plan, VB_OUTCOME_PENDING);

    fprintf(options->table, "%s suite, %s: %zu runs from seed %" PRIu64, selection->suite,
            selection->dut, plan->run_count, selection->seed);
    if (selection->shards > 1)
        fprintf(options->table, ", shard %u of %u", selection->shard, selection->shards);
    if (options->resume)
        fprintf(options->table, ", %zu still to do", pending);
    if (options->jobs > 0 && pending > 0)
        fprintf(options->table, ", %u at a time", options->jobs);
    fputs("\n\n", options->table);
}

void vb_start_table(struct vb_table *table, const struct vb_plan *plan)
{
    const struct vb_regress_options *options = plan->options;

    *table = (struct vb_table){.plan = plan, .name_width = (int)strlen("test")};
    for (size_t i = 0; i < plan->run_count; i = vb_end_of_test(plan, i)) {
        int width = (int)strlen(plan->runs[i].invocation.test);
        table->name_width = width > table->name_width ? width : table->name_width;
    }
    print_heading(plan);
    fprintf(options->table, "%-*s  ", table->name_width, "test");
    for (unsigned i = 0; i < plan->pairing_count; i++)
        fprintf(options->table, "%-*s", CELL_WIDTH, plan->pairings[i].name);
    fprintf(options->table, "%10s %8s\n", "cycles", "seconds");
    fflush(options->table);
}

static void print_row(const struct vb_table *table, const struct vb_row *row)
{
    const struct vb_regress_options *options = table->plan->options;
    const struct vb_invocation *invocation = &row->first->invocation;
    const char *configuration = vb_build.configurations[row->first->configuration];

    fprintf(options->table, "%-*s  ", table->name_width, invocation->test);
    for (unsigned i = 0; i < table->plan->pairing_count; i++)
        fprintf(options->table, "%-*s ", CELL_WIDTH - 1, vb_cell_of(row, i).text);
    fprintf(options->table, "%10" PRIu64 " %8.1f", row->cycles, row->seconds);
    if (strcmp(configuration, vb_build.configuration) != 0)
        fprintf(options->table, "  %s", configuration);
    if (strcmp(invocation->dut, table->plan->selection.dut) != 0)
        fprintf(options->table, "  (%s only)", invocation->dut);
    fputc('\n', options->table);
    fflush(options->table);
}

void vb_extend_table(struct vb_table *table)
{
    const struct vb_plan *plan = table->plan;

    while (table->judged < plan->run_count &&
           plan->runs[table->judged].outcome != VB_OUTCOME_PENDING) {
        table->judged++;
        const struct vb_planned_run *first = &plan->runs[table->printed];
        const struct vb_planned_run *next = &plan->runs[table->judged];
        if (table->judged < plan->run_count && next->test == first->test &&
            next->configuration == first->configuration)
            continue;
        struct vb_row row = vb_row_at(plan, table->printed);
        print_row(table, &row);
        table->printed = table->judged;
    }
}

static void print_group(const struct vb_plan *plan, const struct vb_failure_group *group)
{
    const struct vb_planned_run *run = group->shortest;
    char *heading = vb_group_heading(group);
    char *name = vb_run_name(plan, run);
    char *cause = vb_run_cause(run);
    char *line = vb_invocation_line(&run->invocation);

    fprintf(plan->options->table, "\n%s\nFAIL %s: %s\n%s\nTo repeat it:\n  %s\n", heading, name,
            cause, run->message, line);
    free(heading);
    free(name);
    free(cause);
    free(line);
}

static void print_first_lost(const struct vb_plan *plan)
{
    for (size_t i = 0; i < plan->run_count; i++) {
        if (plan->runs[i].outcome != VB_OUTCOME_LOST)
            continue;
        fprintf(plan->options->table,
                "\nRuns were lost, and --resume tries them again. The first: %s\n",
                plan->runs[i].message);
        return;
    }
}

static void print_coverage(const struct vb_plan *plan)
{
    FILE *out = plan->options->table;

    fputs("\nCoverage:", out);
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        const struct vb_collected *collected = &plan->coverage[i];
        struct vb_cov_figures figures =
            vb_cov_figures_of(&collected->merged, &collected->waivers, NULL);

        fprintf(out, "%s %s %.1f%%", i > 0 ? "," : "", collected->configuration,
                vb_cov_without_waivers(figures));
        if (plan->options->waivers != NULL)
            fprintf(out, " (%.1f%% with waivers, %zu stale)", vb_cov_with_waivers(figures),
                    vb_cov_count_stale(&collected->waivers));
    }
    fputs(".\n", out);
}

void vb_finish_table(const struct vb_plan *plan, const struct vb_triage *triage)
{
    FILE *out = plan->options->table;
    struct vb_tally tally = vb_tally_plan(plan);
    char *summary = vb_tally_text(&tally);

    for (size_t i = 0; i < triage->group_count && i < GROUPS_SHOWN; i++)
        print_group(plan, &triage->groups[i]);
    if (triage->group_count > GROUPS_SHOWN)
        fprintf(out, "\nThe report has the other %zu groups.\n",
                triage->group_count - GROUPS_SHOWN);
    if (tally.failed > 0)
        fprintf(out, "\nTo repeat all that failed: %s/rerun.sh\n", plan->options->folder);
    print_first_lost(plan);
    print_coverage(plan);
    fprintf(out, "Took %.1f s. Report: %s/index.html\n%s\n", plan->seconds, plan->options->folder,
            summary);
    free(summary);
}
