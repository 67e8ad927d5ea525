/* Seeded random streams (SplitMix64), cheap enough to start one for every transaction. */
#ifndef VB_SIM_RANDOM_H
#define VB_SIM_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct vb_random {
    uint64_t state;
};

static inline uint64_t vb_random_next(struct vb_random *random)
{
    random->state += 0x9e3779b97f4a7c15;
    uint64_t value = random->state;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* The stream of a parent's child with this number. The parent does not advance. */
static inline struct vb_random vb_random_child(struct vb_random parent, uint64_t number)
{
    struct vb_random mixed = {vb_random_next(&parent) ^ number};
    return (struct vb_random){vb_random_next(&mixed)};
}

/* From 0 to limit - 1, or 0 if the limit is 0. */
static inline uint32_t vb_random_below(struct vb_random *random, uint32_t limit)
{
    return (uint32_t)((vb_random_next(random) >> 32) * limit >> 32);
}

static inline bool vb_random_percent(struct vb_random *random, uint32_t percent)
{
    return percent != 0 && vb_random_below(random, 100) < percent;
}

static inline void vb_random_fill(struct vb_random *random, uint8_t *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = vb_random_next(random);
        memcpy(bytes + at, &word, length - at < sizeof word ? length - at : sizeof word);
    }
}

#endif
