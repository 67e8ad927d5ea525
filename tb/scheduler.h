/* The side of the tasks that only the testbench sees. */
#ifndef VB_TB_SCHEDULER_H
#define VB_TB_SCHEDULER_H

#include "tb/task.h"

/* Runs tasks and the clock in turn, until `first` returns or a check fails. Frees all tasks. */
void vb_run_tasks(void (*first)(void *argument), void *argument);

/* A task that never ends and that nobody waits for, such as an interrupt handler. */
void vb_spawn_daemon(void (*body)(void *argument), void *argument);

/* Waits until the caller is the only task left, daemons aside. */
void vb_join_all(void);

/* Ends the run as failed, from a task or a callback. An earlier failure keeps its place. */
_Noreturn void vb_stop(const char *checker, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
