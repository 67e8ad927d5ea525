/* Arithmetic on beats, PSNs and counters that wrap. */
#ifndef VB_MODEL_ARITHMETIC_H
#define VB_MODEL_ARITHMETIC_H

#include "vb_pipeline.h"
#include "vb_spec.h"

#include <endian.h>
#include <string.h>

enum { KEY_BYTE_BITS = 8 };

static inline uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint64_t low_bits(uint64_t value, unsigned bits)
{
    return value & ((UINT64_C(1) << bits) - 1);
}

static inline uint32_t wrap24(uint32_t value)
{
    return value & 0xffffff;
}

/* How far one PSN lies ahead of another. */
static inline uint32_t psn_distance(uint32_t from, uint32_t to)
{
    return wrap24(to - from);
}

/* Packets of a message; an empty one still takes a packet. */
static inline uint32_t packets_of(uint32_t length, unsigned mtu_log)
{
    return length ? ((length - 1) >> mtu_log) + 1 : 1;
}

static inline uint64_t beat_address(uint64_t address)
{
    return address & ~(uint64_t)(VB_BEAT_BYTES - 1);
}

static inline unsigned beat_offset(uint64_t address)
{
    return address % VB_BEAT_BYTES;
}

static inline unsigned beats_covering(uint64_t address, uint32_t length)
{
    return (beat_offset(address) + length + VB_BEAT_BYTES - 1) / VB_BEAT_BYTES;
}

static inline uint64_t page_start(uint64_t page)
{
    return page * VB_AXI_PAGE_BYTES;
}

static inline uint32_t bytes_to_page_end(uint64_t address)
{
    return VB_AXI_PAGE_BYTES - address % VB_AXI_PAGE_BYTES;
}

static inline struct vb_location plain_location(uint64_t address)
{
    return (struct vb_location){.address = address, .offset = address % VB_AXI_PAGE_BYTES};
}

/* The place of a byte of a ring that is contiguous, or else reached through a page list. */
static inline struct vb_location locate(uint64_t ring_address, bool paged, uint32_t position)
{
    if (!paged)
        return plain_location(ring_address + position);
    return (struct vb_location){
        .address = ring_address + (uint64_t)(position / VB_AXI_PAGE_BYTES) * VB_PAGE_ENTRY_BYTES,
        .offset = position % VB_AXI_PAGE_BYTES,
        .paged = true,
    };
}

/* Whether a counter of 16 bits has come up to a mark. */
static inline bool has_reached(uint16_t count, uint16_t mark)
{
    return (int16_t)(count - mark) >= 0;
}

static inline uint64_t little_endian_word(const uint8_t *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static inline uint64_t reversed_mac(uint64_t mac)
{
    return __builtin_bswap64(mac) >> 16;
}

/* Most copies are of a whole beat, which a constant size makes two instructions. */
static inline void copy_up_to_a_beat(uint8_t *to, const uint8_t *from, size_t length)
{
    if (length == VB_BEAT_BYTES)
        memcpy(to, from, VB_BEAT_BYTES);
    else
        memcpy(to, from, length);
}

/* Round robin: the first bit of a non-empty mask at or after a position, wrapping around. */
static inline unsigned next_in_turn(uint32_t mask, unsigned position)
{
    uint32_t later = mask >> position << position;

    return (unsigned)__builtin_ctz(later ? later : mask);
}

#endif
