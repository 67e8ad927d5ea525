/* The pass/fail table, and how the terminal shows it. */
#include "regress/collect.h"
#include "regress/json.h"
#include "regress/keep.h"
#include "regress/report.h"

#include <inttypes.h>

enum { CELL_GAP = 2, GROUPS_SHOWN = 20 };

struct vb_row vb_row_at(const struct vb_plan *plan, size_t first)
{
    struct vb_row row = {&plan->runs[first], &plan->runs[vb_end_of_test(plan, first)], 0, 0};

    for (const struct vb_planned_run *run = row.first; run < row.end; run++) {
        row.cycles += run->cycles;
        row.seconds += run->seconds;
    }
    return row;
}

unsigned vb_column_count(const struct vb_plan *plan)
{
    return plan->like_pairings + (plan->pairing_count > plan->like_pairings);
}

const char *vb_column_name(const struct vb_plan *plan, unsigned column)
{
    return column < plan->like_pairings ? plan->pairings[column].name : "mixed";
}

struct vb_cell vb_cell_of(const struct vb_plan *plan, const struct vb_row *row, unsigned column)
{
    size_t runs = 0;
    size_t failures = 0;
    size_t lost = 0;

    for (const struct vb_planned_run *run = row->first; run < row->end; run++) {
        if (column != (run->pairing < plan->like_pairings ? run->pairing : plan->like_pairings))
            continue;
        runs++;
        failures += vb_has_failed(run);
        lost += run->outcome == VB_OUTCOME_LOST;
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

static void widen(int *width, const char *text)
{
    *width = (int)strlen(text) > *width ? (int)strlen(text) : *width;
}

void vb_start_table(struct vb_table *table, const struct vb_plan *plan)
{
    const struct vb_regress_options *options = plan->options;

    *table = (struct vb_table){.plan = plan, .name_width = (int)strlen("test")};
    for (size_t i = 0; i < plan->run_count; i = vb_end_of_test(plan, i)) {
        struct vb_row row = vb_row_at(plan, i);
        widen(&table->name_width, row.first->invocation.test);
        for (unsigned column = 0; column < vb_column_count(plan); column++) {
            widen(&table->cell_width, vb_column_name(plan, column));
            widen(&table->cell_width, vb_cell_of(plan, &row, column).text);
        }
    }
    table->cell_width += CELL_GAP;
    print_heading(plan);
    fprintf(options->table, "%-*s  ", table->name_width, "test");
    for (unsigned i = 0; i < vb_column_count(plan); i++)
        fprintf(options->table, "%-*s", table->cell_width, vb_column_name(plan, i));
    fprintf(options->table, "%10s %8s\n", "cycles", "seconds");
    fflush(options->table);
}

static void print_row(const struct vb_table *table, const struct vb_row *row)
{
    const struct vb_regress_options *options = table->plan->options;
    const struct vb_invocation *invocation = &row->first->invocation;
    const char *configuration = vb_build.configurations[row->first->configuration];

    fprintf(options->table, "%-*s  ", table->name_width, invocation->test);
    for (unsigned i = 0; i < vb_column_count(table->plan); i++)
        fprintf(options->table, "%-*s ", table->cell_width - 1,
                vb_cell_of(table->plan, row, i).text);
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

/* Frees the text. */
static void print_line(FILE *out, const char *label, char *text)
{
    fprintf(out, "%s%s\n", label, text);
    free(text);
}

static void print_group(const struct vb_plan *plan, const struct vb_failure_group *group,
                        size_t number)
{
    const struct vb_planned_run *run = group->shortest;
    json_t *shrunk = json_object_get(group->findings, "shrunk");
    json_t *last_passed = json_object_get(group->findings, "last_passed");
    FILE *out = plan->options->table;
    char *name = vb_run_name(plan, run);

    fprintf(out, "\nGroup %zu. ", number);
    print_line(out, "", vb_group_heading(group));
    fprintf(out, "FAIL %s: ", name);
    free(name);
    print_line(out, "", vb_run_cause(run));
    fprintf(out, "%s\n", run->message);
    if (last_passed != NULL)
        print_line(out, "Last passed: ", vb_night_text(last_passed));
    print_line(out, "To repeat it:\n  ", vb_invocation_line(&run->invocation));
    if (shrunk != NULL) {
        print_line(out, "Shrunk to ", vb_counts_text(json_object_get(shrunk, "steps")));
        fprintf(out, "  %s\n", vb_word_at(shrunk, "reproduce"));
    }
    if (json_object_get(json_object_get(group->findings, "files"), "waves") != NULL)
        print_line(out, "To see its waves:\n  ", vb_group_command(plan, "waves", number));
}

static void print_failures(const struct vb_report *report)
{
    const struct vb_triage *triage = report->triage;
    const char *bench = vb_text_at(json_object_get(report->results, "performance"), "failure");
    FILE *out = report->plan->options->table;

    for (size_t i = 0; i < triage->group_count && i < GROUPS_SHOWN; i++)
        print_group(report->plan, &triage->groups[i], i + 1);
    if (triage->group_count > GROUPS_SHOWN)
        fprintf(out, "\nThe report has the other %zu groups.\n",
                triage->group_count - GROUPS_SHOWN);
    if (triage->group_count > 0) {
        fprintf(out, "\nTo repeat all that failed: %s/rerun.sh\n", report->plan->options->folder);
        print_line(out, "The same after a rebuild: ", vb_kept_path(report->plan, "rerun.sh"));
    }
    for (size_t i = 0; i < json_array_size(triage->absent) && i < GROUPS_SHOWN; i++)
        print_line(out, i == 0 ? "\n" : "", vb_absence_text(json_array_get(triage->absent, i)));
    if (bench != NULL)
        fprintf(out, "\nFAIL bench: %s\n", bench);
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
        struct vb_cov_figures figures = vb_collected_figures(collected, VB_COV_FUNCTIONAL);

        fprintf(out, "%s %s %.1f%%", i > 0 ? "," : "", collected->configuration,
                vb_cov_without_waivers(figures));
        if (plan->options->waivers != NULL)
            fprintf(out, " (%.1f%% with waivers, %zu stale)", vb_cov_with_waivers(figures),
                    vb_cov_count_stale(&collected->waivers));
    }
    fputs(".\n", out);
    vb_print_code_coverage(out, plan);
}

void vb_finish_table(const struct vb_report *report)
{
    const struct vb_plan *plan = report->plan;
    FILE *out = plan->options->table;
    struct vb_tally tally = vb_tally_plan(plan);
    char *summary = vb_tally_text(&tally);

    print_failures(report);
    print_first_lost(plan);
    print_coverage(plan);
    fprintf(out, "Took %.1f s. Report: %s/index.html\n%s\n", plan->seconds, plan->options->folder,
            summary);
    free(summary);
}
