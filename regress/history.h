/* Past regressions, in an SQLite file. The first error is reported, and sets `failed`. */
#ifndef VB_REGRESS_HISTORY_H
#define VB_REGRESS_HISTORY_H

#include "regress/triage.h"

struct vb_history {
    struct sqlite3 *database;
    char *path;
    int64_t id; /* of this regression, once it is recorded */
    bool failed;
};

/* Makes the file if there is none. Either way it must be closed. */
bool vb_open_history(struct vb_history *history, const struct vb_regress_options *options);
void vb_close_history(struct vb_history *history);

/* A regression that was recorded before it was resumed keeps its place. */
void vb_record_runs(struct vb_history *history, const struct vb_plan *plan);

/* The rest come after that. This one dates the failure groups, and lists what has been fixed. */
void vb_consult_history(struct vb_history *history, const struct vb_plan *plan,
                        struct vb_triage *triage);

/* Takes the pass rate, coverage and performance from what goes into results.json. */
void vb_record_figures(struct vb_history *history, json_t *results);

/*
 * Of the latest regressions with the same choice of runs, oldest first: an array with the
 * `finished`, `commit` and `figures` of each, the last as an array of {topic, name, value}.
 */
json_t *vb_read_trends(struct vb_history *history);

#endif
