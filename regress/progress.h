/* A regression under way: each outcome goes to the journal, the table and the progress line. */
#ifndef VB_REGRESS_PROGRESS_H
#define VB_REGRESS_PROGRESS_H

#include "regress/report.h"

struct vb_progress {
    struct vb_plan *plan;
    FILE *journal;
    struct vb_table table;
    struct vb_tally tally;
    size_t pending;
    size_t pending_at_start;
    double earlier_seconds; /* before a resume */
    double started;
    double shown;
    bool on_terminal;
};

void vb_start_progress(struct vb_progress *progress, struct vb_plan *plan, FILE *journal);

/* For a run that has just been judged. Returns false, having said why, if it was not kept. */
bool vb_keep_outcome(struct vb_progress *progress, struct vb_planned_run *run);

/* May be called as often as one likes. */
void vb_show_progress(struct vb_progress *progress);
void vb_clear_progress(const struct vb_progress *progress);

#endif
