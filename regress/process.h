/* A child process that does not outlive us, however we end. */
#ifndef VB_REGRESS_PROCESS_H
#define VB_REGRESS_PROCESS_H

#include "regress/judge.h"

#include <sys/types.h>

struct vb_process {
    pid_t id;        /* 0 unless it is running */
    int stop_signal; /* what it is sent at its limit, or when we die */
    double started;
    struct vb_remains remains;
};

/* Seconds on a clock that only goes forward. */
double vb_wall_clock(void);

/* Returns false, having said why. Either way it must be released. */
bool vb_start_process(struct vb_process *process, const char *path, char *const *words,
                      int stop_signal);

/* Stops it, if it has taken more than that many seconds. */
bool vb_process_has_ended(struct vb_process *process, double limit);

/* Returns when any child ends, or after a tenth of a second. */
void vb_await_processes(void);

/* Starts it, and waits for its end or for the limit. Otherwise like vb_start_process. */
bool vb_run_process(struct vb_process *process, const char *path, char *const *words, double limit);

/* Stops it, if it still runs. */
void vb_release_process(struct vb_process *process);

#endif
