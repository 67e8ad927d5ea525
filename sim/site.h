/*
 * What the agents around one engine share. On each cycle an agent looks at the engine's outputs,
 * sets its own input pins, and acts on the handshakes that the coming clock edge will complete.
 * An agent that is not busy is not stepped, and its pins stay as they are.
 */
#ifndef VB_SIM_SITE_H
#define VB_SIM_SITE_H

#include "sim/random.h"
#include "sim/run.h"
#include "vb_spec.h"

#define VB_NEVER UINT64_MAX

enum vb_channel {
    VB_CHANNEL_RESET,
    VB_CHANNEL_INTERRUPTS,
    VB_CHANNEL_REG_AW,
    VB_CHANNEL_REG_W,
    VB_CHANNEL_REG_B,
    VB_CHANNEL_REG_AR,
    VB_CHANNEL_REG_R,
    VB_CHANNEL_MEM_AR,
    VB_CHANNEL_MEM_R,
    VB_CHANNEL_MEM_AW,
    VB_CHANNEL_MEM_W,
    VB_CHANNEL_MEM_B,
    VB_CHANNEL_TX,
    VB_CHANNEL_RX,
    VB_CHANNEL_COUNT
};

enum vb_axi_response { VB_AXI_OKAY = 0, VB_AXI_SLVERR = 2, VB_AXI_DECERR = 3 };

struct vb_site {
    struct vb_run *run;
    unsigned index;
    const struct vb_pins_out *out;
    struct vb_pins_in in;
    struct vb_random random; /* the parent of each channel's stream */
    struct vb_random noise;  /* for input pins that mean nothing just now */
    struct vb_node_config config;
};

/* Records a failure whose message names this engine. */
void vb_site_fail(struct vb_site *site, const char *checker, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* As malloc, but running out is recorded as a failure. */
void *vb_site_allocate(struct vb_site *site, size_t size);

/* Adds a transfer to the digest: up to 40 bits of detail, and its payload. */
static inline void vb_site_digest(struct vb_site *site, enum vb_channel channel, uint64_t detail,
                                  const void *payload, size_t length)
{
    uint64_t cycle = site->run->cycle;
    uint64_t what = detail << 24 | (site->index * VB_CHANNEL_COUNT + channel);
    uint8_t *record = vb_digest_extend(&site->run->digest, sizeof cycle + sizeof what + length);
    memcpy(record, &cycle, sizeof cycle);
    memcpy(record + sizeof cycle, &what, sizeof what);
    if (length != 0)
        memcpy(record + sizeof cycle + sizeof what, payload, length);
}

/* Spreads one draw over a whole beat, which is noise enough for pins that must be ignored. */
static inline void vb_fill_with_noise(uint8_t beat[VB_BEAT_BYTES], uint64_t noise)
{
    const uint64_t words[] = {noise, noise * 3, ~noise, noise * 9};
    memcpy(beat, words, VB_BEAT_BYTES);
}

/* The cycles for which one transfer is held up. */
static inline uint32_t vb_draw_stall(struct vb_random *random, uint32_t stall_percent)
{
    enum { LONGEST_STALL = 8 };
    if (!vb_random_percent(random, stall_percent))
        return 0;
    return 1 + vb_random_below(random, LONGEST_STALL);
}

/* Back-pressure on a channel that the engine drives. It stands still while nothing is offered. */
struct vb_gate {
    struct vb_random random;
    uint32_t stall; /* cycles for which the next transfer must still be offered */
};

static inline struct vb_gate vb_gate_for(const struct vb_site *site, enum vb_channel channel)
{
    struct vb_random gates = vb_random_child(site->random, VB_CHANNEL_COUNT);
    return (struct vb_gate){.random = vb_random_child(gates, channel)};
}

/* Returns this cycle's ready pin, which is low unless the agent is willing. */
static inline bool vb_gate_ready(struct vb_gate *gate, bool valid, bool willing,
                                 uint32_t stall_percent)
{
    bool ready = willing && gate->stall == 0;
    if (valid && willing)
        gate->stall = ready ? vb_draw_stall(&gate->random, stall_percent) : gate->stall - 1;
    return ready;
}

#endif
