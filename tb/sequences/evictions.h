/* Sending a context through memory, so that its next use shows whether all of it was kept. */
#ifndef VB_TB_SEQUENCES_EVICTIONS_H
#define VB_TB_SEQUENCES_EVICTIONS_H

#include "tb/host.h"

void vb_evict_cq(struct vb_host *host, const struct vb_cq *cq);
void vb_evict_key(struct vb_host *host, uint32_t key);

#endif
