/* The pass/fail table, and how the terminal shows it. */
#include "regress/report.h"
#include "regress/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CELL_WIDTH = 14, FAILURES_SHOWN = 20 };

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

    for (const struct vb_planned_run *run = row->first; run < row->end; run++) {
        runs += run->pairing == pairing;
        failures += run->pairing == pairing && run->outcome != VB_OUTCOME_PASS;
    }

    struct vb_cell cell = {.failed = failures > 0};
    const char *verdict = cell.failed ? "FAIL" : "pass";
    if (runs > 1)
        snprintf(cell.text, sizeof cell.text, "%s %zu/%zu", verdict, cell.failed ? failures : runs,
                 runs);
    else
        snprintf(cell.text, sizeof cell.text, "%s", runs == 0 ? "-" : verdict);
    return cell;
}

char *vb_run_name(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    return vb_text("%s, %s, seed %" PRIu64, run->invocation.test, plan->pairings[run->pairing].name,
                   run->invocation.seed);
}

char *vb_run_cause(const struct vb_planned_run *run)
{
    if (run->outcome == VB_OUTCOME_FAIL)
        return vb_text("%s at cycle %" PRIu64, run->checker, run->failure_cycle);
    return vb_text("%s", vb_outcome_name(run->outcome));
}

void vb_start_table(struct vb_table *table, const struct vb_plan *plan)
{
    const struct vb_regress_options *options = plan->options;

    *table = (struct vb_table){.plan = plan, .name_width = (int)strlen("test")};
    for (size_t i = 0; i < plan->run_count; i = vb_end_of_test(plan, i)) {
        int width = (int)strlen(plan->runs[i].invocation.test);
        table->name_width = width > table->name_width ? width : table->name_width;
    }
    fprintf(options->table, "%s suite, %s: %zu runs from seed %" PRIu64 ", %u at a time\n\n",
            options->suite, options->dut, plan->run_count, options->first_seed, options->jobs);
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

    fprintf(options->table, "%-*s  ", table->name_width, invocation->test);
    for (unsigned i = 0; i < table->plan->pairing_count; i++)
        fprintf(options->table, "%-*s", CELL_WIDTH, vb_cell_of(row, i).text);
    fprintf(options->table, "%10" PRIu64 " %8.1f", row->cycles, row->seconds);
    if (strcmp(invocation->dut, options->dut) != 0)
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
        const char *test = plan->runs[table->printed].invocation.test;
        if (table->judged < plan->run_count && plan->runs[table->judged].invocation.test == test)
            continue;
        struct vb_row row = vb_row_at(plan, table->printed);
        print_row(table, &row);
        table->printed = table->judged;
    }
}

static void print_failure(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    char *name = vb_run_name(plan, run);
    char *cause = vb_run_cause(run);
    char *line = vb_invocation_line(&run->invocation);

    fprintf(plan->options->table, "\nFAIL %s: %s\n%s\nTo repeat it:\n  %s\n", name, cause,
            run->message, line);
    free(name);
    free(cause);
    free(line);
}

void vb_finish_table(const struct vb_table *table)
{
    const struct vb_plan *plan = table->plan;
    FILE *out = plan->options->table;
    size_t failed = 0;

    for (size_t i = 0; i < plan->run_count; i++) {
        if (plan->runs[i].outcome != VB_OUTCOME_PASS && failed++ < FAILURES_SHOWN)
            print_failure(plan, &plan->runs[i]);
    }
    if (failed > FAILURES_SHOWN)
        fprintf(out, "\nThe report has the other %zu failures.\n", failed - FAILURES_SHOWN);
    fprintf(out, "\nTook %.1f s. Report: %s/index.html\n", plan->seconds, plan->options->folder);
    fprintf(out, "%zu passed, %zu failed\n", plan->run_count - failed, failed);
}
