/* A model with a flat memory, a looped link, and a driver that has made queues of every format. */
#ifndef VB_TESTS_FUZZ_PINS_BENCH_H
#define VB_TESTS_FUZZ_PINS_BENCH_H

#include "driver/driver.h"
#include "model/model.h"

enum {
    MEMORY_BYTES = 1 << 19,
    DRIVER_STATE_BYTES = 1 << 17,
    FORMATS = VB_FORMAT_HNS + 1,
    QPS = 2 * FORMATS, /* of each format an RC one, and a UD one on any SRQ */
    MOST_BLOCKS = 128,
    BURSTS = 1 << 10,
    FRAME_BYTES = 1 << 13,
    BUFFER_BYTES = 1 << 13,
    QKEY = 7,
};

struct burst {
    uint64_t address;
    uint8_t id;
    uint16_t beats;
};

struct bursts {
    struct burst list[BURSTS];
    uint32_t taken;
    uint32_t done;
};

/* All but the model, so that one copy restores it. */
extern struct world {
    _Alignas(VB_AXI_PAGE_BYTES) uint8_t memory[MEMORY_BYTES]; /* it repeats all over the bus */
    _Alignas(VB_AXI_PAGE_BYTES) uint8_t driver_state[DRIVER_STATE_BYTES];
    size_t memory_used;
    size_t driver_state_used;
    struct vb_block blocks[MOST_BLOCKS]; /* those in memory */
    unsigned block_count;
    struct vb_device device;
    struct vb_doorbell_page pages[FORMATS];
    struct vb_cq cqs[FORMATS];
    struct vb_srq srqs[FORMATS];
    struct vb_qp qps[QPS];
    struct vb_key key; /* of BUFFER_BYTES from address 0 */
    struct vb_key window;
    struct vb_address address;
    struct bursts reads;
    struct bursts writes;
    uint32_t writes_answered;
    uint32_t bus_errors;        /* a bit for each of the next answers */
    uint8_t frame[FRAME_BYTES]; /* the last one sent */
    size_t frame_length;
    size_t frame_position;
    uint64_t cycles;
} world;

extern struct vb_model *model;

void build_world(void);
void restore_world(void);

/* One cycle, in which the memory and the link drive their pins and the caller the others. */
void clock_with(struct vb_pins_in in);
void let_pass(unsigned cycles);
void write_register(void *context, uint32_t address, uint64_t value, unsigned bytes);

#endif
