/* The results of a plan, for the terminal, a browser and other programs. */
#ifndef VB_REGRESS_REPORT_H
#define VB_REGRESS_REPORT_H

#include "regress/triage.h"

/* One line of the pass/fail table: a test in one configuration, with a cell for each pairing of
 * formats. */
struct vb_row {
    const struct vb_planned_run *first;
    const struct vb_planned_run *end;
    uint64_t cycles;
    double seconds;
};

struct vb_cell {
    bool failed;
    char text[48];
};

struct vb_row vb_row_at(const struct vb_plan *plan, size_t first);
struct vb_cell vb_cell_of(const struct vb_row *row, unsigned pairing);

/* "N passed, N failed", and any that were lost. The caller frees it. */
char *vb_tally_text(const struct vb_tally *tally);

/* Of a run that did not pass: which it was and what stopped it. The caller frees both. */
char *vb_run_name(const struct vb_plan *plan, const struct vb_planned_run *run);
char *vb_run_cause(const struct vb_planned_run *run);

/* The terminal's table, which grows as tests finish. */
struct vb_table {
    const struct vb_plan *plan;
    int name_width;
    size_t printed; /* runs */
    size_t judged;  /* runs before the first that is pending */
};

void vb_start_table(struct vb_table *table, const struct vb_plan *plan);
void vb_extend_table(struct vb_table *table);
void vb_finish_table(const struct vb_plan *plan, const struct vb_triage *triage);

/* Each returns false if the file did not take it. */
bool vb_write_results_json(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file);
bool vb_write_junit(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file);
bool vb_write_rerun(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file);
bool vb_write_html(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file);

#endif
