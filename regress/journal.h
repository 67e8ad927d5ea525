/*
 * journal.jsonl keeps results as they arrive. Its first line says which regression it is, and each
 * later line is the outcome of one run. Functions that return false have said why.
 */
#ifndef VB_REGRESS_JOURNAL_H
#define VB_REGRESS_JOURNAL_H

#include "regress/plan.h"

#include <jansson.h>

/* One line, for the journal or from a farm's job. Reading says nothing if it is not one. */
bool vb_write_outcome(const struct vb_planned_run *run, double elapsed, FILE *file);
bool vb_take_outcome(struct vb_planned_run *run, json_t *line);

/* Fills in what the selection leaves open. Its texts last as long as the returned reference. */
json_t *vb_recall_selection(struct vb_selection *selection, const char *folder);

/* Takes the outcomes, if they are of the same regression and build. Lost runs stay pending. */
bool vb_read_journal(struct vb_plan *plan, const char *folder);

/* Replaces the journal of the plan's folder by the outcomes so far, and opens it for more. */
FILE *vb_start_journal(const struct vb_plan *plan);
bool vb_extend_journal(FILE *journal, const struct vb_plan *plan, const struct vb_planned_run *run);

#endif
