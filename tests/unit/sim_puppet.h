/*
 * A scripted engine behind model/model.h, for tests of the harness. It offers what a test has
 * queued, keeps to the bus rules unless it is tampered with, and logs what it is given.
 */
#ifndef VB_TESTS_SIM_PUPPET_H
#define VB_TESTS_SIM_PUPPET_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/model.h"
#include "sim/sim.h"

enum {
    PUPPETS = 3,
    PUPPET_MAC = 0x10, /* plus its index */
    NOBODYS_MAC = 0x99,
    MEMORY_BYTES = 1 << 16, /* from address 0; nothing is above it */
    LOG_ENTRIES = 1 << 14,
    SMALLEST_FRAME = 58
};

/* A transfer on any channel, with the fields that the channel has. */
struct transfer {
    uint64_t cycle;
    unsigned id;
    uint64_t address;
    unsigned beats;
    uint8_t bytes[VB_BEAT_BYTES];
    uint32_t mask;
    unsigned response;
    bool last;
};

struct transfers {
    unsigned count;
    unsigned taken; /* of those that the puppet offers */
    struct transfer items[LOG_ENTRIES];
};

struct vb_model {
    struct vb_pins_out out;
    uint64_t cycle;
    unsigned resets;
    bool refuses_frames;
    bool can_idle; /* once its scripts have run out */
    /* May change the outputs after each clock edge. */
    void (*tamper)(struct vb_model *puppet, const struct vb_pins_in *inputs);
    uint64_t registers[8];
    struct transfers ar, aw, w, tx;
    struct transfers r, b, rx, reg_aw, reg_w;
    unsigned register_writes_done;
};

/* An observer's event. Its bytes are not kept. */
struct event {
    uint64_t cycle;
    union {
        struct vb_dma dma;
        struct vb_link_frame frame;
        struct transfer register_write;
    };
};

struct events {
    unsigned count;
    struct event items[LOG_ENTRIES];
};

/* A simulation of puppets over one memory, with everything that the observers were told. */
struct stage {
    struct vb_sim_config config;
    struct vb_node_config nodes[PUPPETS];
    struct vb_sim *sim;
    struct vb_model *puppets[PUPPETS];
    uint8_t memory[MEMORY_BYTES];
    struct events dma, sent, delivered, written;
};

/* Replaces the last stage with one whose configuration a test may change before it starts. */
struct stage *stage_prepare(uint64_t seed);
/* Returns the first puppet. */
struct vb_model *stage_start(struct stage *stage);
void stage_run_until_quiet(struct stage *stage);
/* Runs until a check fails, which must be this one, with these words in its message. */
void stage_expect_failure(struct stage *stage, const char *checker, const char *words);
int stage_teardown(void **state);

void assert_contains(const char *text, const char *words);

/* Latencies, stalls and splits all at once. */
extern const struct vb_bus_timing ROUGH_TIMING;

void puppet_read(struct vb_model *puppet, unsigned id, uint64_t address, unsigned beats);
/* Writes this value to each byte from the address up to the end. */
void puppet_write(struct vb_model *puppet, unsigned id, uint64_t address, uint64_t end,
                  uint8_t value);
void puppet_send_bytes(struct vb_model *puppet, const uint8_t *bytes, size_t length);
/* Sends a well-formed frame, which make_frame can make again. */
void puppet_send(struct vb_model *puppet, uint64_t mac, size_t length, unsigned psn);
void make_frame(uint8_t *bytes, uint64_t mac, size_t length, unsigned psn);
/* Gathers the frame that starts at *beat in the puppet's rx log, and returns its length. */
size_t puppet_received(const struct vb_model *puppet, unsigned *beat, uint8_t *bytes);

#endif
