/* Decides what became of a run from what its process left behind. */
#ifndef VB_REGRESS_JUDGE_H
#define VB_REGRESS_JUDGE_H

#include "regress/plan.h"

struct vb_remains {
    int wait_status;
    bool timed_out;
    FILE *output;
    FILE *errors;
};

/* The cause, which it frees, then the end of standard error. The caller frees that. */
char *vb_with_last_words(char *cause, const struct vb_remains *remains);

/* No simulator does this to itself: the farm is taking its host back, or is out of memory. */
bool vb_was_evicted(const struct vb_remains *remains);

/* A pass takes both exit status 0 and a result that says so. */
void vb_judge(struct vb_planned_run *run, const struct vb_remains *remains);

#endif
