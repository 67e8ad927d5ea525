/*
 * What one of rdma-core's providers expects of its kernel driver. A provider is one file that fills
 * this in, and one line in provider.c.
 */
#ifndef VB_VERBS_PROVIDER_H
#define VB_VERBS_PROVIDER_H

#include "verbs/kernel.h"

struct vb_provider {
    enum vb_format format;
    const char *device_name;
    uint16_t pci_vendor;
    uint16_t pci_device;
    uint32_t hardware_version;
    uint32_t abi_version;
    uint32_t max_requests; /* in a queue, as QUERY_DEVICE says */
    uint32_t max_sges;
    uint32_t max_srq_sges;
    uint32_t max_cqes;
    uint32_t cqe_bytes;
    uint32_t spare_cq_slots;        /* a response gives a CQ's size as its slots less these */
    uint32_t second_page_start;     /* the place in the doorbell page of VB_MAP_SECOND_PAGE */
    bool cqe_starts_with_ownership; /* else a slot's last byte hands it to software */
    bool has_lid;                   /* port 1 is InfiniBand. Any other port is Ethernet */
    bool has_second_port;           /* it leads to the same engine, at the same address */
    bool has_type_2_windows;
    bool can_reuse_qp; /* it starts its rings again after a move to RESET */

    /* Each reads the provider's part of a command, and writes its part of the response. */
    int (*open_context)(struct vb_call *call);
    void (*answer_pd)(struct vb_call *call, uint32_t number);
    /* Optional: true if a REG_MR only announces a ring. */
    bool (*is_ring_memory)(const struct vb_call *call);
    /* Optional. */
    void (*answer_address)(struct vb_call *call, const struct vb_address *address);

    /* Each describe_ function maps the rings for the object, and completes the engine's command. */
    int (*describe_cq)(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                       struct vb_create_cq_command *rings);
    /* Optional. */
    int (*describe_new_cq_ring)(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                                struct vb_create_cq_command *ring);
    void (*answer_cq)(struct vb_call *call, const struct vb_cq *cq);
    /* It may change the capabilities, which go into the response. */
    int (*describe_qp)(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings);
    /* Optional. */
    void (*answer_qp)(struct vb_call *call, const struct vb_qp_object *qp);
    /* Optional, both or neither. */
    int (*describe_srq)(struct vb_call *call, struct vb_srq_object *srq,
                        struct vb_create_qp_command *ring);
    void (*answer_srq)(struct vb_call *call, const struct vb_srq *srq);
    /* Optional: after a MODIFY_QP that succeeded. */
    int (*finish_modify)(struct vb_call *call, struct vb_qp_object *qp);
};

extern const struct vb_provider vb_irdma_provider, vb_mlx5_provider, vb_mlx4_provider,
    vb_tavor_provider, vb_arbel_provider, vb_hns_provider;

/* NULL if the format has none. */
const struct vb_provider *vb_find_provider(enum vb_format format);

static inline unsigned vb_port_count(const struct vb_provider *provider)
{
    return 1 + provider->has_second_port;
}

static inline bool vb_has_port(const struct vb_provider *provider, unsigned port)
{
    return port >= 1 && port <= vb_port_count(provider);
}

static inline bool vb_port_has_lid(const struct vb_provider *provider, unsigned port)
{
    return provider->has_lid && port == 1;
}

/* For the providers. The first does nothing for a length of 0; the second reads ring->slots. */
int vb_map_ring(struct vb_call *call, struct vb_object *object, uint64_t address, uint64_t length,
                uint64_t *bus);
int vb_map_cq_ring(struct vb_call *call, struct vb_object *object, uint64_t address,
                   struct vb_create_cq_command *ring);

/* Each of these maps the rings of a shape at the program's addresses, and describes them. */
int vb_map_work_queues(struct vb_call *call, struct vb_qp_object *qp,
                       const struct vb_qp_shape *shape, uint64_t sq, uint64_t rq,
                       struct vb_create_qp_command *rings);
int vb_map_shared_ring(struct vb_call *call, struct vb_srq_object *srq,
                       const struct vb_srq_shape *shape, uint64_t address,
                       struct vb_create_qp_command *ring);
/* Does nothing for a QP with no RQ of its own, or for a length of 0. */
int vb_map_receive_record(struct vb_call *call, struct vb_qp_object *qp, uint64_t address,
                          uint32_t length, struct vb_create_qp_command *rings);

/* Gives the driver's result. */
int vb_size_srq_object(const struct vb_srq_object *srq, struct vb_srq_shape *shape);

static inline uint64_t vb_ring_bytes(const struct vb_ring_shape *ring)
{
    return (uint64_t)ring->slots << ring->stride_log;
}

enum { VB_WIDE_CQ_SLOT_BYTES = 64, VB_REFUSED_RING_LOG = 31 };

uint32_t vb_cq_slot_bytes(const struct vb_object *cq, const struct vb_create_cq_command *ring);

/* The log2 of a ring's bytes, 0 for none, or one that the engine refuses if it has no log2. */
uint8_t vb_ring_log(uint64_t bytes);

#endif
