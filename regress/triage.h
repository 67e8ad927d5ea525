/* Failures grouped by signature, and held against those that are known. */
#ifndef VB_REGRESS_TRIAGE_H
#define VB_REGRESS_TRIAGE_H

#include "regress/plan.h"

struct vb_known_failure {
    const char *signature;
    const char *ticket;
    const char *expires; /* YYYY-MM-DD, the last day on which it counts */
    json_t *tests;       /* as keys, the only tests in which it is known; with none, all */
    bool has_expired;
    bool was_seen;
};

struct vb_failure_group {
    char *signature;
    size_t count;
    const struct vb_planned_run *shortest;
    const struct vb_known_failure *known; /* or NULL */
    json_t *findings; /* what else is found out, under the keys that results.json gives it */
};

struct vb_triage {
    struct vb_yaml yaml; /* holds the texts of the known failures */
    struct vb_known_failure *known;
    size_t known_count;
    struct vb_failure_group *groups; /* the new before the known, then the largest first */
    size_t group_count;
    json_t *absent; /* signatures that are known, or failed last time, and that no run showed */
};

/* Returns false, having said why. Either way the triage must be freed. */
bool vb_start_triage(struct vb_triage *triage, const struct vb_regress_options *options);
void vb_group_failures(struct vb_triage *triage, const struct vb_plan *plan);
void vb_free_triage(struct vb_triage *triage);

/* Takes the last day on which a ticket counts. */
bool vb_has_expired(const char *expires);
bool vb_is_known(const struct vb_failure_group *group);

/* The caller frees these. The first is of a run that failed. */
char *vb_signature(const struct vb_planned_run *run);
char *vb_group_heading(const struct vb_failure_group *group);

#endif
