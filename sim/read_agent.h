/* Host memory's side of the AXI4 read channels. */
#ifndef VB_SIM_READ_AGENT_H
#define VB_SIM_READ_AGENT_H

#include "sim/burst_queue.h"

struct vb_read_agent {
    struct vb_gate address_gate;
    struct vb_transaction *answering; /* the burst that has the R channel */
    uint64_t next_beat_cycle;
    struct vb_burst_queue queue;
};

void vb_read_agent_init(struct vb_read_agent *agent, struct vb_site *site);
void vb_read_agent_clear(struct vb_read_agent *agent);
void vb_read_agent_step(struct vb_read_agent *agent);

static inline bool vb_read_agent_is_busy(const struct vb_read_agent *agent,
                                         const struct vb_site *site)
{
    return site->out->mem_arvalid | site->in.mem_rvalid |
           vb_burst_queue_is_busy(&agent->queue, site->run->cycle);
}

#endif
