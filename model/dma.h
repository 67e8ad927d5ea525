/*
 * The AXI master. Each client has an ID of its own, so its answers come in order, and a burst is
 * issued only once there is room for its answer, so no client can hold up another.
 */
#ifndef VB_MODEL_DMA_H
#define VB_MODEL_DMA_H

#include "model/arithmetic.h"
#include "model/fifo.h"

enum {
    READ_CLIENTS = VB_READ_CLIENT_CQ_RECORD + 1,
    WRITE_CLIENTS = VB_WRITE_CLIENT_EVENT + 1,
    READ_POOL_BEATS = VB_COMMAND_READ_BEATS + VB_QP_CONTEXT_READ_BEATS + VB_RING_USERS + 1 +
                      VB_MAX_READS + 2 * VB_EXTENSION_READ_BEATS + 3 * VB_WQE_READ_BEATS +
                      7 * VB_WORD_READ_BEATS + 2 * VB_PAYLOAD_READ_BEATS,
};

struct read_port {
    struct fifo_state data; /* its items lie in the pool */
    uint32_t pool_start;
    uint32_t depth;   /* the power of two that holds its limit */
    uint32_t claimed; /* beats issued and not yet taken */
    FIFO(struct vb_read_request, VB_LINK_DEPTH) requests;
};

struct write_port {
    uint32_t claimed; /* bursts issued whose response has not been taken */
    FIFO(struct vb_write_beat, VB_LINK_DEPTH) beats;
    FIFO(bool, VB_WRITE_RESPONSE_DEPTH) errors;
};

struct burst {
    uint64_t address;
    uint8_t beats;
    uint8_t client;
};

struct dma {
    uint32_t reads_waiting; /* a bit for each client whose queue is not empty */
    uint32_t writes_waiting;
    unsigned next_reader;
    unsigned next_writer;
    unsigned writer; /* the client whose burst is under way */
    bool in_burst;
    bool fatal;
    FIFO(struct burst, VB_LINK_DEPTH) ar;
    FIFO(struct burst, VB_LINK_DEPTH) aw;
    FIFO(struct vb_write_beat, VB_LINK_DEPTH) w;
    struct read_port read[READ_CLIENTS];
    struct write_port write[WRITE_CLIENTS];
    struct vb_read_beat pool[READ_POOL_BEATS];
};

void vb_dma_reset(struct dma *dma);

/* Runs before the clients, so that it sees their claims as they stood at the clock edge. */
void vb_dma_issue(struct dma *dma, struct clock *clock);

/* Runs after everything that reads `fatal`. */
void vb_dma_exchange(struct dma *dma, const struct vb_pins_in *in, struct vb_pins_out *out,
                     struct clock *clock);

static inline bool can_read(const struct dma *dma, unsigned client, struct clock *clock)
{
    return CAN_PUSH(&dma->read[client].requests, clock);
}

static inline void start_read(struct dma *dma, unsigned client, uint64_t address, unsigned beats,
                              struct clock *clock)
{
    *PUSH(&dma->read[client].requests, clock) =
        (struct vb_read_request){.address = beat_address(address), .beats = (uint8_t)beats};
    dma->reads_waiting |= 1U << client;
}

static inline bool has_beat(const struct dma *dma, unsigned client, struct clock *clock)
{
    return fifo_can_pop(&dma->read[client].data, clock);
}

static inline const struct vb_read_beat *peek_beat(const struct dma *dma, unsigned client)
{
    const struct read_port *port = &dma->read[client];

    return &dma->pool[port->pool_start + port->data.head];
}

static inline const struct vb_read_beat *take_beat(struct dma *dma, unsigned client,
                                                   struct clock *clock)
{
    struct read_port *port = &dma->read[client];

    port->claimed--;
    return &dma->pool[port->pool_start + fifo_pop(&port->data, port->depth, clock)];
}

static inline bool can_write(const struct dma *dma, unsigned client, struct clock *clock)
{
    return CAN_PUSH(&dma->write[client].beats, clock);
}

/* Queues beat `index` of a burst, with every strobe set and no data yet. */
static inline struct vb_write_beat *write_beat(struct dma *dma, unsigned client, uint64_t address,
                                               unsigned index, unsigned beats, struct clock *clock)
{
    struct vb_write_beat *beat = PUSH(&dma->write[client].beats, clock);

    *beat = (struct vb_write_beat){
        .address = beat_address(address),
        .strobes = UINT32_MAX,
        .beats = (uint8_t)beats,
        .last = index + 1 == beats,
    };
    dma->writes_waiting |= 1U << client;
    return beat;
}

static inline bool has_response(const struct dma *dma, unsigned client, struct clock *clock)
{
    return CAN_POP(&dma->write[client].errors, clock);
}

/* Returns whether the burst met a bus error. */
static inline bool take_response(struct dma *dma, unsigned client, struct clock *clock)
{
    dma->write[client].claimed--;
    return *POP(&dma->write[client].errors, clock);
}

#endif
