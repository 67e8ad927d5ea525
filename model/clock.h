/* The model's time. */
#ifndef VB_MODEL_CLOCK_H
#define VB_MODEL_CLOCK_H

#include <stdint.h>

/*
 * Names a cycle. Stamps count down from the largest, so that a zeroed one stands for "never", and
 * "before this cycle" is a single comparison.
 */
typedef uint64_t stamp_t;

#define STAMP_OF_RESET UINT64_MAX

struct clock {
    stamp_t now;
    stamp_t last_move; /* when the engine last did something; see idle.c */
};

static inline uint64_t cycles_since(const struct clock *clock, stamp_t stamp)
{
    return stamp - clock->now;
}

static inline void note_move(struct clock *clock)
{
    clock->last_move = clock->now;
}

#endif
