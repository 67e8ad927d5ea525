/* What the files of the hns (HIP09) format share. */
#ifndef VB_DRIVER_HNS_H
#define VB_DRIVER_HNS_H

#include "driver/format.h"

/* The least slots of an SQ, an RQ or a CQ. */
enum { VB_HNS_MIN_SLOTS = 64 };

static inline void vb_hns_ring(const struct vb_doorbell_page *page, struct vb_hns_doorbell doorbell)
{
    uint8_t bytes[VB_HNS_DOORBELL_BYTES];

    vb_hns_doorbell_pack(&doorbell, bytes);
    vb_ring_doorbell(page, VB_HNS_DOORBELL, bytes, sizeof bytes);
}

static inline void vb_hns_store_count(const struct vb_device *device, const struct vb_block *record,
                                      size_t offset, uint32_t count)
{
    uint8_t bytes[VB_HNS_RECORD_BYTES];

    vb_hns_record_pack(&(struct vb_hns_record){.count = count}, bytes);
    vb_store_record(device, record, offset, bytes, sizeof bytes);
}

/* hns keeps a MAC with its bytes in the other order. */
static inline uint64_t vb_hns_reverse_mac(uint64_t mac)
{
    uint64_t reversed = 0;

    for (unsigned i = 0; i < 6; i++, mac >>= 8)
        reversed = reversed << 8 | (mac & 0xff);
    return reversed;
}

/* hns_shape.c */

int vb_hns_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape);
int vb_hns_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape);

#endif
