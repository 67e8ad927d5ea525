#include "tb/test.h"

#include <endian.h>

enum { DEPTH = 7 };

/* Says that the end's empty queue holds one receive more than it has slots. */
static void overclaim(const struct vb_end *end)
{
    struct vb_host *host = end->host;
    const struct vb_srq *srq = end->options.srq ? &end->options.srq->srq : NULL;
    const uint32_t number = srq ? srq->number : end->qp.number;
    const uint32_t count = (srq ? srq->shape.ring.slots : end->qp.shape.rq.slots) + 1;
    uint8_t *record = srq ? srq->record.host : end->qp.record.host;
    uint32_t offset;
    uint64_t value;

    if (host->format == VB_FORMAT_TAVOR) {
        offset = VB_TAVOR_RECEIVE_DOORBELL;
        vb_tavor_receive_doorbell_pack(
            &(struct vb_tavor_receive_doorbell){.number = number, .count = count, .size = !srq},
            (uint8_t *)&value);
    } else if (host->format != VB_FORMAT_HNS) {
        vb_mellanox_counter_pack(&(struct vb_mellanox_counter){.count = count}, record);
        return;
    } else if (srq) {
        offset = VB_HNS_DOORBELL;
        vb_hns_doorbell_pack(&(struct vb_hns_doorbell){.number = number,
                                                       .command = VB_HNS_COMMAND_SHARED_RECEIVE,
                                                       .index = count},
                             (uint8_t *)&value);
    } else {
        vb_hns_record_pack(&(struct vb_hns_record){.count = count}, record);
        return;
    }
    vb_store_doorbell(host, (struct vb_store){offset, sizeof value, le64toh(value)});
}

static void expect_empty(struct vb_pair pair)
{
    struct vb_rule *not_ready = vb_count_rnr_naks(pair.b);

    overclaim(pair.b);
    vb_wait_for_doorbells(pair.b->host);
    vb_post(pair.a, VB_WORK());
    vb_wait_for_hits(not_ready, 1);

    uint64_t id = vb_receive(pair.b, VB_WORK());
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).id, id);
    vb_expect_send(pair.a, VB_WC_SUCCESS);
}

/* The one format without an SRQ has no count of receives either. */
VB_TEST(receive_overclaimed, "A count of more receives than an RQ or an SRQ holds posts none",
        .features = VB_FEATURE_SRQ)
{
    const struct vb_qp_options *options = VB_QP(.receive_depth = DEPTH, .min_rnr_timer = 1);

    expect_empty(vb_make_pair(options));
    expect_empty(vb_connect_to_srq(vb_make_srq(vb_host(1), VB_SRQ(.depth = DEPTH)), options));
}
