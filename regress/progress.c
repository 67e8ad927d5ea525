#include "regress/progress.h"

#include "regress/collect.h"
#include "regress/journal.h"
#include "regress/process.h"
#include "regress/text.h"

#include <unistd.h>

enum { TERMINAL_INTERVAL = 1, LOG_INTERVAL = 60 };

void vb_start_progress(struct vb_progress *progress, struct vb_plan *plan, FILE *journal)
{
    *progress = (struct vb_progress){
        .plan = plan,
        .journal = journal,
        .tally = vb_tally_plan(plan),
        .pending = vb_count_outcome(plan, VB_OUTCOME_PENDING),
        .earlier_seconds = plan->seconds,
        .started = vb_wall_clock(),
        .shown = vb_wall_clock(),
        .on_terminal = isatty(STDERR_FILENO),
    };
    progress->pending_at_start = progress->pending;
    vb_start_table(&progress->table, plan);
    vb_extend_table(&progress->table);
}

static void print_line(const struct vb_progress *progress)
{
    size_t runs = progress->plan->run_count;
    size_t done = progress->pending_at_start - progress->pending;

    fprintf(stderr, "%zu of %zu runs, %zu failed", runs - progress->pending, runs,
            progress->tally.failed);
    if (progress->tally.lost > 0)
        fprintf(stderr, ", %zu lost", progress->tally.lost);
    if (done > 0) {
        double each = (vb_wall_clock() - progress->started) / (double)done;
        unsigned left = (unsigned)(each * (double)progress->pending);
        fprintf(stderr, ", about %u:%02u:%02u left", left / 3600, left / 60 % 60, left % 60);
    }
    fputs(progress->on_terminal ? "\033[K\r" : "\n", stderr);
}

void vb_show_progress(struct vb_progress *progress)
{
    if (vb_wall_clock() - progress->shown <
        (progress->on_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL))
        return;
    progress->shown = vb_wall_clock();
    print_line(progress);
}

void vb_clear_progress(const struct vb_progress *progress)
{
    if (progress->on_terminal)
        fputs("\033[K", stderr);
}

bool vb_keep_outcome(struct vb_progress *progress, struct vb_planned_run *run)
{
    if (!vb_has_usable_hits(progress->plan, run)) {
        vb_forget_outcome(run);
        run->outcome = VB_OUTCOME_ERROR;
        run->message = vb_text("it passed, but gave no hits of this program's coverage model");
    }
    vb_clear_progress(progress);
    progress->plan->seconds = progress->earlier_seconds + vb_wall_clock() - progress->started;
    if (!vb_extend_journal(progress->journal, progress->plan, run))
        return false;
    progress->pending--;
    progress->tally.failed += vb_has_failed(run);
    progress->tally.lost += run->outcome == VB_OUTCOME_LOST;
    vb_extend_table(&progress->table);
    if (progress->on_terminal)
        print_line(progress);
    return true;
}
