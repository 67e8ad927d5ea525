/* Joins an engine's two AXI4-Stream ports to the link, and checks what the engine sends. */
#ifndef VB_SIM_FRAME_AGENT_H
#define VB_SIM_FRAME_AGENT_H

#include "sim/link.h"

struct vb_frame_agent {
    struct vb_site *site;
    struct vb_link *link;
    struct vb_link_port *port;

    struct vb_packet *inbound; /* the frame on the rx pins */
    size_t inbound_offset;
    uint64_t next_beat_cycle;

    struct vb_gate outbound_gate;
    size_t outbound_length;
    uint8_t outbound[VB_MAX_FRAME_BYTES];
};

void vb_frame_agent_init(struct vb_frame_agent *agent, struct vb_site *site, struct vb_link *link);
void vb_frame_agent_clear(struct vb_frame_agent *agent);
void vb_frame_agent_step(struct vb_frame_agent *agent);

static inline bool vb_frame_agent_has_beats(const struct vb_frame_agent *agent,
                                            const struct vb_site *site)
{
    return site->out->tx_tvalid | site->in.rx_tvalid | (agent->inbound != NULL);
}

static inline bool vb_frame_agent_is_busy(const struct vb_frame_agent *agent,
                                          const struct vb_site *site)
{
    return vb_frame_agent_has_beats(agent, site) | !TAILQ_EMPTY(&agent->port->arriving);
}

#endif
