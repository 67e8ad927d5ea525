/* Moves a transaction's bytes from or to the caller's memory, and tells the observer. */
#ifndef VB_SIM_DMA_H
#define VB_SIM_DMA_H

#include "sim/burst_queue.h"

/* The beats are all lost to an injected error, or none is. Sets the response of those that fail. */
void vb_dma_move(struct vb_site *site, struct vb_transaction *transaction, unsigned first_beat,
                 unsigned beats);

#endif
