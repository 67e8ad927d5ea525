/* Faults on the link and the memory bus, at random or aimed; and watching both. */
#ifndef VB_TB_FAULTS_H
#define VB_TB_FAULTS_H

#include "tb/formats.h"
#include "tb/host.h"
#include "tb/packet.h"

struct vb_end;

/* ---- At random ---- */

struct vb_link_faults { /* each in frames per million */
    uint32_t delay;
    uint32_t drop;
    uint32_t duplicate;
    uint32_t reorder;
    uint32_t corrupt;
    uint32_t max_wait_cycles; /* 0 means 256 */
};

/* vb_set_link_faults(VB_LINK()) mends the link. */
#define VB_LINK(...) (&(struct vb_link_faults){.delay = 0, __VA_ARGS__})
void vb_set_link_faults(const struct vb_link_faults *faults);

/* Declares that a round trip may outlast the ACK timeout, so retries may run out with no loss. */
void vb_allow_early_timeouts(void);
void vb_allow_early_timeouts_on(const struct vb_end *end); /* until it is reset */

/* ---- Aimed ----
 *
 * A rule lets `skip` matches pass and then hits `count` of them. With no fault it only counts. A
 * rule with a fault that is still there at the end of the test must have hit. */

#define VB_ALL UINT32_MAX /* as a count, an opcode, a PSN or a client */

struct vb_rule {
    uint32_t hits;
    uint64_t last_cycle;          /* of the last hit */
    struct vb_packet last_packet; /* for frames; without its payload */
};

struct vb_frame_rule {
    const struct vb_end *from; /* NULL: from any QP */
    uint32_t opcode;           /* a vb_bth_opcode, or VB_UC or VB_UD of one */
    uint32_t psn;
    /* If not NULL, sees each frame that matches so far, and has a say. It must not wait. */
    bool (*filter)(const struct vb_packet *packet, void *context);
    void *context;
    uint32_t skip;
    uint32_t count;
    unsigned faults;      /* vb_frame_fault bits: VB_FRAME_DROP ... */
    uint32_t wait_cycles; /* of a delay, a duplicate or a reordering */
};

#define VB_FRAMES(...)                                                                             \
    (&(struct vb_frame_rule){                                                                      \
        .opcode = VB_ALL, .psn = VB_ALL, .count = VB_ALL, .wait_cycles = 200, __VA_ARGS__})

struct vb_burst_rule {
    bool is_write;
    uint32_t client;  /* a vb_read_client or a vb_write_client */
    uint64_t address; /* with a length, only bursts that touch these bus addresses */
    uint64_t length;
    bool spares_engine; /* never in the engine's own tables and rings, where an error is fatal */
    uint32_t skip;
    uint32_t count;
    enum vb_bus_fault fault;
};

#define VB_BURSTS(...) (&(struct vb_burst_rule){.client = VB_ALL, .count = VB_ALL, __VA_ARGS__})

struct vb_rule *vb_on_frames(const struct vb_frame_rule *match);
struct vb_rule *vb_on_bursts(struct vb_host *host, const struct vb_burst_rule *match);

/* Drops the end's next frame with this opcode, or with any for VB_ALL. */
struct vb_rule *vb_drop_next(const struct vb_end *from, uint32_t opcode);
/* Answers the host's next such burst with an error. */
struct vb_rule *vb_fail_next_read(struct vb_host *host, enum vb_read_client client);
struct vb_rule *vb_fail_next_write(struct vb_host *host, enum vb_write_client client);

/* The client that reads first when a message needs a receive of an RQ. */
static inline enum vb_read_client vb_first_receive_read(const struct vb_host *host)
{
    return vb_format_has_trait(host->format, VB_PROBES_RECEIVES) ? VB_READ_CLIENT_RECEIVE_PROBE
                                                                 : VB_READ_CLIENT_CLAIM;
}

void vb_wait_for_hits(struct vb_rule *rule, uint32_t hits);
/* Frees the rule, and returns its hits. */
uint32_t vb_remove_rule(struct vb_rule *rule);

#endif
