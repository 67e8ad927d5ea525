/* Tasks: coroutines that take turns, and let simulated time pass only when all of them wait. */
#ifndef VB_TB_TASK_H
#define VB_TB_TASK_H

#include "sim/random.h"

struct vb_task;

/* The task starts once the caller waits. Joining is optional, and allowed once. */
struct vb_task *vb_spawn(void (*body)(void *argument), void *argument);
void vb_join(struct vb_task *task);

uint64_t vb_now(void);
void vb_sleep(uint64_t cycles);

/* Ends the run as failed, with the checker "test". */
_Noreturn void vb_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Each task has a random stream of its own, which comes from the run's seed. */
struct vb_random *vb_stream(void);
uint32_t vb_between(uint32_t low, uint32_t high); /* both included */
bool vb_chance(uint32_t percent);

/* Something to wait for. Zeroed, it is ready for use. A task that waits costs nothing. */
struct vb_signal {
    struct vb_task *waiters;
};

void vb_raise(struct vb_signal *signal);

/* Waits until the condition holds, looking again at each vb_raise. A hang report quotes `what`. */
#define VB_WAIT(signal, condition, what)                                                           \
    for (uint64_t vb_since = vb_now(); !(condition);)                                              \
    vb_wait_once(signal, what, vb_since)

/* The same for a condition that has no signal: it is looked at every few dozen cycles. */
#define VB_WAIT_UNTIL(condition) VB_WAIT(NULL, condition, #condition)

/* One turn of a wait that began in cycle `since`. With no `what` it may last for ever. */
void vb_wait_once(struct vb_signal *signal, const char *what, uint64_t since);

/* Waiting this many cycles with no progress is a hang. It starts as the knob "patience". */
void vb_set_patience(uint64_t cycles);

#endif
