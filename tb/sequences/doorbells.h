/* Doorbells that the end's own driver did not ring. */
#ifndef VB_TB_SEQUENCES_DOORBELLS_H
#define VB_TB_SEQUENCES_DOORBELLS_H

#include "tb/sequences/ends.h"

/*
 * Stores into a page of the end's host what a driver of the page's format would, to announce the
 * end's last request and to arm its send CQ. They come from a twin on the other host, so the
 * numbers of that QP and CQ must be free there.
 */
void vb_forge_doorbells(const struct vb_doorbell_page *page, const struct vb_end *end);

/* What the driver stores to ring, or to arm. Neither the engine nor the scoreboard hears of it. */
struct vb_store vb_catch_ring(struct vb_end *end);
struct vb_store vb_catch_arm(struct vb_host *host, struct vb_cq *cq);

/* Stores into the host's own page, behind the driver's back. */
void vb_store_doorbell(struct vb_host *host, struct vb_store store);

#endif
