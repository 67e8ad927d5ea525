/*
 * What the launcher and Slurm share. A run becomes a script in a folder that all hosts see, and the
 * script leaves the outcome there. No outcome means that the host was lost.
 * Functions that return false or NULL have said why, unless they say otherwise.
 */
#ifndef VB_REGRESS_FARM_H
#define VB_REGRESS_FARM_H

#include "regress/plan.h"

struct vb_farm {
    const struct vb_plan *plan;
    char *folder; /* absolute */
};

/* Copies the programs into the folder, where no build replaces them. */
bool vb_open_farm(struct vb_farm *farm, const struct vb_plan *plan);
void vb_close_farm(struct vb_farm *farm);

/* Removes whatever a farm has left among the plan's results. */
void vb_clear_farm(const struct vb_plan *plan);

/* The shell command that carries out the run on any host. The caller frees it. */
char *vb_job_command(const struct vb_farm *farm, const struct vb_planned_run *run);

/* Frees the name and the commands, and returns the script's path, which the caller frees. */
char *vb_write_script(const struct vb_farm *farm, char *name, char *commands);

/* Returns false, in silence, if the run has left no outcome. */
bool vb_collect_job(const struct vb_farm *farm, struct vb_planned_run *run);

/* The run stays pending, until it has been lost too often. Frees the cause. */
void vb_lose_job(struct vb_planned_run *run, char *cause);

#endif
