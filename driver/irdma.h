/* What the two halves of the irdma (GEN2) format share. */
#ifndef VB_DRIVER_IRDMA_H
#define VB_DRIVER_IRDMA_H

#include "driver/format.h"

enum {
    VB_IRDMA_VALID_BYTE = VB_IRDMA_QUANTUM_BYTES - 1, /* of a quantum, or of half a long CQE */
    VB_IRDMA_VALID_BIT = 0x80,
};

static inline void vb_irdma_ring_number(const struct vb_doorbell_page *page, uint32_t offset,
                                        uint32_t number)
{
    uint8_t bytes[VB_IRDMA_DOORBELL_BYTES];

    vb_irdma_doorbell_pack(&(struct vb_irdma_doorbell){.number = number}, bytes);
    vb_ring_doorbell(page, offset, bytes, sizeof bytes);
}

#endif
