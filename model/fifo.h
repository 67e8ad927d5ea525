/*
 * A queue between two stages, with the timing of the RTL's vb_fifo: what is pushed in one cycle
 * can be popped in the next, and so can the room that a pop leaves be used. Each stage sees a
 * queue as it stood at the clock edge, so stages that share only queues can run in any order.
 * A queue takes at most one push and one pop in a cycle.
 */
#ifndef VB_MODEL_FIFO_H
#define VB_MODEL_FIFO_H

#include "model/clock.h"

#include <stdbool.h>

struct fifo_state {
    stamp_t filled_at; /* when it last ceased to be empty; never, while it is */
    uint32_t count;
    uint32_t head;
    stamp_t pushed_at;
    stamp_t popped_at;
};

#define FIFO(type, depth)                                                                          \
    struct {                                                                                       \
        struct fifo_state state;                                                                   \
        type items[depth];                                                                         \
    }

#define DEPTH(fifo) ((uint32_t)(sizeof(fifo)->items / sizeof(fifo)->items[0]))
#define CAN_POP(fifo, clock) fifo_can_pop(&(fifo)->state, clock)
#define CAN_PUSH(fifo, clock) fifo_can_push(&(fifo)->state, DEPTH(fifo), clock)

/* Whether there is room for one more item besides those already promised a place. */
#define CAN_PROMISE(fifo, promised, clock)                                                         \
    (fifo_level(&(fifo)->state, clock) + (promised) < DEPTH(fifo))

/* Items that it held at the clock edge. */
#define LEVEL(fifo, clock) fifo_level(&(fifo)->state, clock)

/* These three give a pointer to the item. After POP it stays good until the end of the cycle. */
#define FRONT(fifo) (&(fifo)->items[(fifo)->state.head])
#define POP(fifo, clock) (&(fifo)->items[fifo_pop(&(fifo)->state, DEPTH(fifo), clock)])
#define PUSH(fifo, clock) (&(fifo)->items[fifo_push(&(fifo)->state, DEPTH(fifo), clock)])

#define DROP(fifo, clock) ((void)fifo_pop(&(fifo)->state, DEPTH(fifo), clock))

/* For the output pins, which show a queue as it stands after the clock edge. */
#define HOLDS_ANY(fifo) ((fifo)->state.count != 0)
#define HAS_ROOM(fifo) ((fifo)->state.count != DEPTH(fifo))

static inline uint32_t fifo_level(const struct fifo_state *fifo, const struct clock *clock)
{
    return fifo->count - (fifo->pushed_at == clock->now) + (fifo->popped_at == clock->now);
}

static inline bool fifo_can_pop(const struct fifo_state *fifo, const struct clock *clock)
{
    return fifo->filled_at > clock->now;
}

static inline bool fifo_can_push(const struct fifo_state *fifo, uint32_t depth,
                                 const struct clock *clock)
{
    return fifo->count + (fifo->popped_at == clock->now) < depth;
}

static inline uint32_t fifo_pop(struct fifo_state *fifo, uint32_t depth, struct clock *clock)
{
    uint32_t index = fifo->head;

    fifo->head = (index + 1) & (depth - 1);
    fifo->filled_at = --fifo->count ? fifo->filled_at : 0;
    fifo->popped_at = clock->now;
    note_move(clock);
    return index;
}

static inline uint32_t fifo_push(struct fifo_state *fifo, uint32_t depth, struct clock *clock)
{
    fifo->filled_at = fifo->count ? fifo->filled_at : clock->now;
    fifo->pushed_at = clock->now;
    note_move(clock);
    return (fifo->head + fifo->count++) & (depth - 1);
}

#endif
