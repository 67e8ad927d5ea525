/* The results of a plan, for the terminal, a browser and other programs. */
#ifndef VB_REGRESS_REPORT_H
#define VB_REGRESS_REPORT_H

#include "regress/triage.h"

struct vb_report {
    const struct vb_plan *plan;
    const struct vb_triage *triage;
    json_t *results; /* what results.json holds */
    json_t *trends;  /* see vb_read_trends */
};

/* The performance may be NULL. The results take over its reference. */
json_t *vb_describe_results(const struct vb_plan *plan, const struct vb_triage *triage,
                            json_t *performance);

/* Reads results.json from a folder. Returns NULL, having said why. */
json_t *vb_load_results(const char *folder);

/* One line of the pass/fail table: a test in one configuration, with a column for each format,
 * and one for all mixed pairings. */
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
unsigned vb_column_count(const struct vb_plan *plan);
const char *vb_column_name(const struct vb_plan *plan, unsigned column);
struct vb_cell vb_cell_of(const struct vb_plan *plan, const struct vb_row *row, unsigned column);

/* "N passed, N failed", and any that were lost. The caller frees it. */
char *vb_tally_text(const struct vb_tally *tally);

/* Of a run that did not pass: which it was and what stopped it. The caller frees both. */
char *vb_run_name(const struct vb_plan *plan, const struct vb_planned_run *run);
char *vb_run_cause(const struct vb_planned_run *run);

/* These put parts of the results into words, which the caller frees. */
char *vb_counts_text(json_t *counts);    /* "1 fault, 3 requests" */
char *vb_night_text(json_t *regression); /* "commit 0123456789ab, 2031-03-30" */
char *vb_absence_text(json_t *absent);
char *vb_group_command(const struct vb_plan *plan, const char *command, size_t number);

/* The terminal's table, which grows as tests finish. */
struct vb_table {
    const struct vb_plan *plan;
    int name_width;
    int cell_width;
    size_t printed; /* runs */
    size_t judged;  /* runs before the first that is pending */
};

void vb_start_table(struct vb_table *table, const struct vb_plan *plan);
void vb_extend_table(struct vb_table *table);
void vb_finish_table(const struct vb_report *report);

/* Each returns false if the file did not take it. */
bool vb_write_results_json(const struct vb_report *report, FILE *file);
bool vb_write_junit(const struct vb_report *report, FILE *file);
bool vb_write_rerun(const struct vb_report *report, FILE *file);
bool vb_write_kept_rerun(const struct vb_plan *plan, FILE *file);
bool vb_write_html(const struct vb_report *report, FILE *file);

#endif
