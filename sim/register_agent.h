/* The AXI4-Lite master. Writes are posted, and reads overlap, but each kind waits for the other. */
#ifndef VB_SIM_REGISTER_AGENT_H
#define VB_SIM_REGISTER_AGENT_H

#include <sys/queue.h>

#include "sim/site.h"

struct vb_access;

struct vb_register_agent {
    struct vb_site *site;
    STAILQ_HEAD(, vb_access) queue; /* a read stays here until it is answered */
    size_t queued;
    size_t writes_unanswered;
    uint64_t accesses_made;
    struct vb_gate write_response_gate;
    struct vb_gate read_response_gate;
};

void vb_register_agent_init(struct vb_register_agent *agent, struct vb_site *site);
/* Forgets every access. Reads are done, with all ones, only if their callers still wait. */
void vb_register_agent_clear(struct vb_register_agent *agent, bool callers_wait);
void vb_register_agent_step(struct vb_register_agent *agent);

static inline bool vb_register_agent_is_busy(const struct vb_register_agent *agent,
                                             const struct vb_site *site)
{
    return (agent->queued != 0) | site->out->reg_bvalid | site->out->reg_rvalid |
           site->in.reg_awvalid | site->in.reg_wvalid | site->in.reg_arvalid;
}

/* Queues a read if there is a place for its result, and otherwise a write. */
void vb_register_agent_queue(struct vb_register_agent *agent, uint32_t address, uint64_t value,
                             unsigned length, struct vb_register_read *read);

#endif
