/* The program under `verbatim exec`, as a child process. */
#ifndef VB_VERBS_PROGRAM_H
#define VB_VERBS_PROGRAM_H

#include "sim/sim.h"
#include "verbs/watch.h"

#include <sys/types.h>

struct vb_program {
    pid_t id; /* 0 unless it is running */
    int wait_status;
    bool is_unwanted; /* a signal came after its end, so what it left behind is not waited for */
    int signals;
};

/* Sets the environment in which a program finds the device of this name and its sysfs tree. */
bool vb_prepare_environment(const char *device_name, const char *sysfs, struct vb_sim_error *error);

/* From here on, signals that are sent to this process go to the program. */
bool vb_start_program(struct vb_program *program, char *const *words, struct vb_sim_error *error);
void vb_watch_program(struct vb_program *program, struct vb_watch_list *list);
/* Kills it, if it still runs. */
void vb_end_program(struct vb_program *program);

#endif
