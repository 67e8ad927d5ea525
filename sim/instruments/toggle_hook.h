/* What toggles.awk puts in the place of Verilator's tests of single bits. */
#ifndef VB_SIM_INSTRUMENTS_TOGGLE_HOOK_H
#define VB_SIM_INSTRUMENTS_TOGGLE_HOOK_H

#include <cstdint>

struct vb_toggle_point {
    uint64_t mask;
    uint32_t counter;
};

template <class Word>
__attribute__((noinline)) void vb_count_toggles(uint64_t changed, Word &earlier, uint32_t *counters,
                                                const vb_toggle_point *points)
{
    earlier ^= changed;
    for (const vb_toggle_point *point = points; point->mask != 0; point++)
        counters[point->counter] |= (changed & point->mask) != 0;
}

/* The last arguments are the points of the bits in `mask`. */
#define VB_COUNT_TOGGLES(now, earlier, mask, ...)                                                  \
    if (uint64_t changed = ((now) ^ (earlier)) & (mask)) {                                         \
        static const vb_toggle_point points[] = {__VA_ARGS__, {0, 0}};                             \
        vb_count_toggles(changed, earlier, vlSymsp->__Vcoverage, points);                          \
    }

#endif
