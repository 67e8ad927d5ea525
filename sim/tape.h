/*
 * The file of a recording: a header, then numbered and checksummed blocks of entries. A block ends
 * between two cycles, so a file that was cut short is good up to its last whole block.
 */
#ifndef VB_SIM_TAPE_H
#define VB_SIM_TAPE_H

#include "sim/sim.h"

/* A change to these, to what they carry or to the agents' timing needs a new VERSION in tape.c. */
enum vb_entry_kind {
    /* The configuration. */
    VB_ENTRY_SIM,  /* subject: the seed. value: the vb_dut. node: the count. bytes: the build */
    VB_ENTRY_NODE, /* subject: the MAC. value: it has a choose_fault. bytes: its timing */
    /* Calls of the harness. */
    VB_ENTRY_SET_TIMING,     /* bytes: a vb_bus_timing */
    VB_ENTRY_SET_LINK,       /* bytes: a vb_link_config's rates. value: it has a choose_fate */
    VB_ENTRY_REGISTER_WRITE, /* subject: the address. value: the length. bytes: the value */
    VB_ENTRY_REGISTER_READ,  /* subject: the address */
    VB_ENTRY_RESET,
    VB_ENTRY_INJECT_FRAME, /* bytes: the frame */
    VB_ENTRY_KEEP_FRAMES,
    VB_ENTRY_TAKE_FRAME,
    VB_ENTRY_FAIL, /* value: it came from a callback. bytes: the checker, a NUL, the message */
    /* What the callbacks answered. */
    VB_ENTRY_MEMORY_READ,  /* subject: the address. value: the length. bytes: none if it failed */
    VB_ENTRY_MEMORY_WRITE, /* subject: the address. value: whether it succeeded */
    VB_ENTRY_BUS_FAULT,    /* subject: the address. value: a vb_bus_fault */
    VB_ENTRY_FRAME_FATE,   /* subject: the serial. value: the wait << 32 | the faults */
    /* The last entry of a block. */
    VB_ENTRY_MARK, /* value: the digest */
    VB_ENTRY_END   /* value: the digest. bytes: the checker, if one failed */
};

#define VB_MAX_RECORDED_CYCLES (1ULL << 40) /* months of simulation */

struct vb_entry {
    enum vb_entry_kind kind;
    uint16_t node;
    uint64_t cycle; /* of a call: the first in which it can act */
    uint64_t subject;
    uint64_t value;
    const void *bytes;
    uint32_t length;
};

struct vb_tape;

struct vb_tape *vb_tape_create(const char *path, struct vb_sim_error *error);
void vb_tape_append(struct vb_tape *tape, const struct vb_entry *entry);
bool vb_tape_block_is_full(const struct vb_tape *tape);
void vb_tape_end_block(struct vb_tape *tape);

/* Checks the whole file first, and refuses one that is damaged. */
struct vb_tape *vb_tape_open(const char *path, struct vb_sim_error *error);
/* The next entry, or NULL after the last. It is good until the look that follows a skip. */
const struct vb_entry *vb_tape_look(struct vb_tape *tape);
void vb_tape_skip(struct vb_tape *tape);

/* Returns false and the cause if any writing or reading has failed. */
bool vb_tape_close(struct vb_tape *tape, struct vb_sim_error *error);

#endif
