/*
 * A queue between two stages, with the timing of the RTL's vb_fifo: what is pushed in one cycle
 * can be popped in the next, and so can the room that a pop leaves be used. Each stage sees a
 * queue as it stood at the clock edge, so stages that share only queues can run in any order.
 * A queue takes at most one push and one pop in a cycle.
 */
#ifndef VB_MODEL_FIFO_H
#define VB_MODEL_FIFO_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t cycle_t;

struct fifo_state {
    uint32_t count;
    uint32_t head;
    cycle_t pushed_at;
    cycle_t popped_at;
};

#define FIFO(type, depth)                                                                          \
    struct {                                                                                       \
        struct fifo_state state;                                                                   \
        type items[depth];                                                                         \
    }

#define DEPTH(fifo) ((uint32_t)(sizeof(fifo)->items / sizeof(fifo)->items[0]))
#define CAN_POP(fifo, now) fifo_can_pop(&(fifo)->state, now)
#define CAN_PUSH(fifo, now) fifo_can_push(&(fifo)->state, DEPTH(fifo), now)

/* Whether there is room for one more item besides those already promised a place. */
#define CAN_PROMISE(fifo, promised, now)                                                           \
    (fifo_level(&(fifo)->state, now) + (promised) < DEPTH(fifo))

/* Items that it held at the clock edge. */
#define LEVEL(fifo, now) fifo_level(&(fifo)->state, now)

/* These three give a pointer to the item. After POP it stays good until the end of the cycle. */
#define FRONT(fifo) (&(fifo)->items[(fifo)->state.head])
#define POP(fifo, now) (&(fifo)->items[fifo_pop(&(fifo)->state, DEPTH(fifo), now)])
#define PUSH(fifo, now) (&(fifo)->items[fifo_push(&(fifo)->state, DEPTH(fifo), now)])

#define DROP(fifo, now) ((void)fifo_pop(&(fifo)->state, DEPTH(fifo), now))

/* For the output pins, which show a queue as it stands after the clock edge. */
#define HOLDS_ANY(fifo) ((fifo)->state.count != 0)
#define HAS_ROOM(fifo) ((fifo)->state.count != DEPTH(fifo))

static inline uint32_t fifo_level(const struct fifo_state *fifo, cycle_t now)
{
    return fifo->count - (fifo->pushed_at == now) + (fifo->popped_at == now);
}

static inline bool fifo_can_pop(const struct fifo_state *fifo, cycle_t now)
{
    return fifo->count > (uint32_t)(fifo->pushed_at == now);
}

static inline bool fifo_can_push(const struct fifo_state *fifo, uint32_t depth, cycle_t now)
{
    return fifo->count + (fifo->popped_at == now) < depth;
}

static inline uint32_t fifo_pop(struct fifo_state *fifo, uint32_t depth, cycle_t now)
{
    uint32_t index = fifo->head;

    fifo->head = (index + 1) & (depth - 1);
    fifo->count--;
    fifo->popped_at = now;
    return index;
}

static inline uint32_t fifo_push(struct fifo_state *fifo, uint32_t depth, cycle_t now)
{
    fifo->pushed_at = now;
    return (fifo->head + fifo->count++) & (depth - 1);
}

#endif
