#include "model/dma.h"

#include <string.h>

enum { AXI_SIZE_32_BYTES = 5, AXI_BURST_INCR = 1 };

static const uint32_t read_limits[READ_CLIENTS] = {
    [VB_READ_CLIENT_COMMAND] = VB_COMMAND_READ_BEATS,
    [VB_READ_CLIENT_QP_CONTEXT] = VB_QP_CONTEXT_READ_BEATS,
    [VB_READ_CLIENT_CQ_CONTEXT] = VB_WORD_READ_BEATS,
    [VB_READ_CLIENT_KEY_CONTEXT] = VB_WORD_READ_BEATS,
    [VB_READ_CLIENT_LIST] = VB_WORD_READ_BEATS,
    [VB_READ_CLIENT_RING_PAGE] = VB_RING_USERS,
    [VB_READ_CLIENT_SEND_WQE] = VB_WQE_READ_BEATS,
    [VB_READ_CLIENT_RETIRE_WQE] = VB_WQE_READ_BEATS,
    [VB_READ_CLIENT_RECEIVE_PROBE] = VB_WORD_READ_BEATS,
    [VB_READ_CLIENT_SCATTER_WQE] = VB_WQE_READ_BEATS,
    [VB_READ_CLIENT_GATHER_PAGE] = VB_WORD_READ_BEATS,
    [VB_READ_CLIENT_SCATTER_PAGE] = VB_WORD_READ_BEATS,
    [VB_READ_CLIENT_PAYLOAD] = VB_PAYLOAD_READ_BEATS,
    [VB_READ_CLIENT_CLAIM] = 1,
    [VB_READ_CLIENT_ATOMIC] = VB_MAX_READS,
    [VB_READ_CLIENT_SEND_EXTENSION] = VB_EXTENSION_READ_BEATS,
    [VB_READ_CLIENT_SCATTER_EXTENSION] = VB_EXTENSION_READ_BEATS,
    [VB_READ_CLIENT_CQ_RECORD] = VB_WORD_READ_BEATS,
};

/* An error on the engine's own state has no work request to blame. */
static bool read_error_is_fatal(unsigned client)
{
    return client <= VB_READ_CLIENT_RING_PAGE;
}

static bool write_error_is_fatal(unsigned client)
{
    return client != VB_WRITE_CLIENT_PAYLOAD && client != VB_WRITE_CLIENT_CQE;
}

void vb_dma_reset(struct dma *dma)
{
    uint32_t start = 0;

    for (unsigned client = 0; client < READ_CLIENTS; client++) {
        struct read_port *port = &dma->read[client];

        port->pool_start = start;
        port->depth = 1;
        while (port->depth < read_limits[client])
            port->depth *= 2;
        start += port->depth;
    }
}

static void issue_read(struct dma *dma, struct clock *clock)
{
    for (uint32_t waiting = dma->reads_waiting; waiting;) {
        unsigned client = next_in_turn(waiting, dma->next_reader);
        struct read_port *port = &dma->read[client];
        const struct vb_read_request *request = FRONT(&port->requests);

        if (port->claimed + request->beats > read_limits[client]) {
            waiting &= ~(1U << client);
            continue;
        }
        *PUSH(&dma->ar, clock) = (struct burst){request->address, request->beats, (uint8_t)client};
        port->claimed += request->beats;
        DROP(&port->requests, clock);
        if (!HOLDS_ANY(&port->requests))
            dma->reads_waiting &= ~(1U << client);
        dma->next_reader = client + 1;
        return;
    }
}

static bool start_burst(struct dma *dma, struct clock *clock)
{
    if (dma->fatal || !CAN_PUSH(&dma->aw, clock))
        return false;
    for (uint32_t waiting = dma->writes_waiting; waiting;) {
        unsigned client = next_in_turn(waiting, dma->next_writer);
        struct write_port *port = &dma->write[client];
        const struct vb_write_beat *beat = FRONT(&port->beats);

        if (port->claimed == VB_WRITE_RESPONSE_DEPTH) {
            waiting &= ~(1U << client);
            continue;
        }
        *PUSH(&dma->aw, clock) = (struct burst){beat->address, beat->beats, (uint8_t)client};
        port->claimed++;
        dma->writer = client;
        dma->next_writer = client + 1;
        return true;
    }
    return false;
}

static void issue_write(struct dma *dma, struct clock *clock)
{
    if (!dma->in_burst && !start_burst(dma, clock))
        return;

    struct write_port *port = &dma->write[dma->writer];
    if (!CAN_POP(&port->beats, clock))
        return;

    const struct vb_write_beat *beat = POP(&port->beats, clock);
    *PUSH(&dma->w, clock) = *beat;
    dma->in_burst = !beat->last;
    if (!HOLDS_ANY(&port->beats))
        dma->writes_waiting &= ~(1U << dma->writer);
}

void vb_dma_issue(struct dma *dma, struct clock *clock)
{
    if (dma->reads_waiting && !dma->fatal && CAN_PUSH(&dma->ar, clock))
        issue_read(dma, clock);
    if (dma->writes_waiting && CAN_PUSH(&dma->w, clock))
        issue_write(dma, clock);
}

/* After a fatal error nothing more is delivered, so no client acts on bad data. */
static void take_answers(struct dma *dma, const struct vb_pins_in *in, struct clock *clock)
{
    if (in->mem_rvalid && in->mem_rid < READ_CLIENTS) {
        struct read_port *port = &dma->read[in->mem_rid];

        if (in->mem_rresp && read_error_is_fatal(in->mem_rid)) {
            dma->fatal = true;
        } else {
            struct vb_read_beat *beat =
                &dma->pool[port->pool_start + fifo_push(&port->data, port->depth, clock)];

            memcpy(beat->data, in->mem_rdata, sizeof beat->data);
            beat->error = in->mem_rresp != 0;
        }
    }
    if (in->mem_bvalid && in->mem_bid < WRITE_CLIENTS) {
        if (in->mem_bresp && write_error_is_fatal(in->mem_bid))
            dma->fatal = true;
        else
            *PUSH(&dma->write[in->mem_bid].errors, clock) = in->mem_bresp != 0;
    }
}

static void drive_addresses(const struct dma *dma, struct vb_pins_out *out)
{
    out->mem_arvalid = HOLDS_ANY(&dma->ar);
    if (out->mem_arvalid) {
        out->mem_arid = FRONT(&dma->ar)->client;
        out->mem_araddr = FRONT(&dma->ar)->address;
        out->mem_arlen = FRONT(&dma->ar)->beats - 1;
        out->mem_arsize = AXI_SIZE_32_BYTES;
        out->mem_arburst = AXI_BURST_INCR;
    }
    out->mem_awvalid = HOLDS_ANY(&dma->aw);
    if (out->mem_awvalid) {
        out->mem_awid = FRONT(&dma->aw)->client;
        out->mem_awaddr = FRONT(&dma->aw)->address;
        out->mem_awlen = FRONT(&dma->aw)->beats - 1;
        out->mem_awsize = AXI_SIZE_32_BYTES;
        out->mem_awburst = AXI_BURST_INCR;
    }
}

void vb_dma_exchange(struct dma *dma, const struct vb_pins_in *in, struct vb_pins_out *out,
                     struct clock *clock)
{
    if (out->mem_arvalid && in->mem_arready)
        DROP(&dma->ar, clock);
    if (out->mem_awvalid && in->mem_awready)
        DROP(&dma->aw, clock);
    if (out->mem_wvalid && in->mem_wready)
        DROP(&dma->w, clock);
    if (!dma->fatal)
        take_answers(dma, in, clock);

    drive_addresses(dma, out);
    out->mem_wvalid = HOLDS_ANY(&dma->w);
    if (out->mem_wvalid) {
        memcpy(out->mem_wdata, FRONT(&dma->w)->data, sizeof out->mem_wdata);
        out->mem_wstrb = FRONT(&dma->w)->strobes;
        out->mem_wlast = FRONT(&dma->w)->last;
    }
    out->irq_fatal = dma->fatal;
}
