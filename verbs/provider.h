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
    uint32_t max_cqes;
    bool can_reuse_qp; /* it starts its rings again after a move to RESET */

    /* Each reads the provider's part of a command, and writes its part of the response. */
    int (*open_context)(struct vb_call *call);
    void (*answer_pd)(struct vb_call *call, uint32_t number);
    /* Optional: true if a REG_MR only announces a ring, which it then notes in the object. */
    bool (*is_ring_memory)(struct vb_call *call, struct vb_mr_object *mr);

    /* These two map the rings for the object, and complete the engine's command. */
    int (*describe_cq)(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                       struct vb_create_cq_command *rings);
    int (*describe_qp)(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings);
    /* Returns the entries that the core response is to give. */
    uint32_t (*answer_cq)(struct vb_call *call, const struct vb_cq *cq);
    void (*answer_qp)(struct vb_call *call, const struct vb_qp *qp, const struct vb_qp_caps *caps);
    /* Optional: after a MODIFY_QP that succeeded. */
    int (*finish_modify)(struct vb_call *call, struct vb_qp_object *qp);
};

extern const struct vb_provider vb_irdma_provider;
extern const struct vb_provider vb_mlx5_provider;

/* NULL if the format has none. */
const struct vb_provider *vb_find_provider(enum vb_format format);

/* For the providers. Each does nothing for a length of 0. */
int vb_map_ring(struct vb_call *call, struct vb_object *object, uint64_t address, uint64_t length,
                uint64_t *bus);
int vb_map_cq_ring(struct vb_call *call, struct vb_object *object, uint64_t address, uint32_t slots,
                   uint32_t slot_bytes, uint32_t ownership_offset, uint64_t *bus);

/* The log2 of a ring's bytes, 0 for none, or one that the engine refuses if it has no log2. */
uint8_t vb_ring_log(uint64_t bytes);

#endif
