/* Host memory's side of the AXI4 write channels. */
#ifndef VB_SIM_WRITE_AGENT_H
#define VB_SIM_WRITE_AGENT_H

#include "sim/burst_queue.h"

enum { VB_EARLY_BEATS = 4 };

struct vb_early_beat {
    uint8_t bytes[VB_BEAT_BYTES];
    uint32_t strobes;
    bool last;
};

struct vb_write_agent {
    struct vb_gate address_gate;
    struct vb_gate data_gate;
    /* AXI lets a slave wait for a burst's data before it takes the address. */
    bool address_waits_for_data;
    struct vb_transaction_list collecting; /* the address has come, and not all of the data */
    unsigned early_count;
    struct vb_early_beat early[VB_EARLY_BEATS]; /* data that came before its address */
    struct vb_transaction *answering;           /* the burst that has the B channel */
    struct vb_burst_queue queue;
};

void vb_write_agent_init(struct vb_write_agent *agent, struct vb_site *site);
void vb_write_agent_clear(struct vb_write_agent *agent);
void vb_write_agent_step(struct vb_write_agent *agent);

static inline bool vb_write_agent_is_busy(const struct vb_write_agent *agent,
                                          const struct vb_site *site)
{
    return site->out->mem_awvalid | site->out->mem_wvalid | site->in.mem_bvalid |
           vb_burst_queue_is_busy(&agent->queue, site->run->cycle);
}

#endif
