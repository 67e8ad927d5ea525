#include "tb/test.h"

/* Enough for each of these rings to cross a page and wrap. */
enum { REQUESTS = 300 };

/* An entry's low 12 bits are no part of the page's address. */
static void litter_page_list(const struct vb_block *list)
{
    for (size_t at = 0; at < list->bytes; at += VB_PAGE_ENTRY_BYTES) {
        list->host[at] |= vb_between(0, 0xff);
        list->host[at + 1] |= vb_between(0, 0xf);
    }
}

VB_TEST(ring_paged, "An SQ, RQ, SRQ and CQ on scattered pages wrap, with WQEs across the edges")
{
    const struct vb_qp_options *options =
        VB_QP(.paged = true, .send_depth = 64, .receive_depth = 64, .receive_sges = 7,
              .send_sges = 7);
    struct vb_pair pair = vb_make_pair(options);
    struct vb_host *host = pair.b->host;

    litter_page_list(&pair.a->qp.sq.page_list);
    litter_page_list(&pair.b->qp.rq.page_list);
    litter_page_list(&pair.b->receive_cq->ring.page_list);
    for (unsigned i = 0; i < REQUESTS; i++)
        vb_start(pair.a, VB_WORK(.length = 20, .sges = 5 + i % 3, .no_doorbell = i % 4 < 3));
    /* The fetch for a read's data can cross an edge too. */
    for (unsigned i = 0; i < REQUESTS; i++)
        vb_start(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = 20, .sges = vb_between(1, 7)));
    vb_finish(pair.a);
    VB_CHECK(pair.a->qp.sq.ring.bytes > VB_AXI_PAGE_BYTES &&
             pair.b->qp.rq.ring.bytes > VB_AXI_PAGE_BYTES);
    VB_CHECK(pair.b->receive_cq->ring.memory.bytes > VB_AXI_PAGE_BYTES);
    VB_CHECK(host->reads[VB_READ_CLIENT_RING_PAGE] > 0);

    if (!vb_format_has(host->format, VB_FEATURE_SRQ))
        return;
    struct vb_shared *srq =
        vb_make_srq(host, VB_SRQ(.paged = true, .depth = 15, .sges = 31, .receive_bytes = 300));
    pair = vb_connect_to_srq(srq, options);
    vb_start_mix(pair.a, 60, 300);
    vb_finish(pair.a);
}
