/* Shared receive queues. A completion goes to the end that took the receive. */
#ifndef VB_TB_SEQUENCES_SRQS_H
#define VB_TB_SEQUENCES_SRQS_H

#include "tb/sequences/work.h"

struct vb_srq_options {
    uint32_t number;
    uint32_t pd;
    struct vb_doorbell_page *page; /* NULL: the host's */
    uint32_t depth;
    uint32_t sges;
    bool paged;
    uint32_t receive_bytes; /* of those that vb_start posts, since any message may take them */
};

#define VB_SRQ(...)                                                                                \
    (&(struct vb_srq_options){.number = VB_ANY_NUMBER,                                             \
                              .pd = VB_HOST_PD,                                                    \
                              .depth = 63,                                                         \
                              .sges = 3,                                                           \
                              .receive_bytes = 6000,                                               \
                              __VA_ARGS__})

struct vb_shared {
    struct vb_host *host;
    struct vb_srq srq; /* srq.number, srq.shape.granted_wrs */
    struct vb_srq_options options;
};

struct vb_shared *vb_make_srq(struct vb_host *host, const struct vb_srq_options *options);
void vb_remove_srq(struct vb_shared *shared);

/* A pair whose end b is on the SRQ, and whose end a is on the other host. */
struct vb_pair vb_connect_to_srq(struct vb_shared *shared, const struct vb_qp_options *options);

/* Posts a receive, as vb_receive does for an end on the SRQ. */
uint64_t vb_share(struct vb_shared *shared, const struct vb_work *work);

/* Offers a list without waiting for room, and returns how many of it the driver took. */
uint32_t vb_share_list(struct vb_shared *shared, const struct vb_work *work, uint32_t count,
                       uint64_t *first_id);

/* Receives posted and not polled. Those that a QP held when it was reset stay among them. */
uint32_t vb_shared_outstanding(const struct vb_shared *shared);

/* Returns the engine's vb_command_status. */
int vb_try_limit(struct vb_shared *shared, uint32_t limit);
struct vb_srq_report vb_query_shared(struct vb_shared *shared);

#endif
