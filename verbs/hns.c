/* rdma-core's hns provider, on a HIP09. */
#include "verbs/provider.h"

#include <rdma/hns-abi.h>

enum {
    HIP09 = 0x130,
    MAX_REQUESTS = 1 << 15,
    MAX_SGES = 32,
    MAX_CQ_SLOTS = 1 << 22,
    /* Never direct WQE, with which the provider's first post runs off its mapping. */
    QP_CAPS = HNS_ROCE_QP_CAP_RQ_RECORD_DB | HNS_ROCE_QP_CAP_SQ_RECORD_DB
};

static int open_context(struct vb_call *call)
{
    *(struct hns_roce_ib_alloc_ucontext_resp *)call->provider_response =
        (struct hns_roce_ib_alloc_ucontext_resp){
            .qp_tab_size = 1 << VB_ADAPTER_QP_LOG,
            .srq_tab_size = 1 << VB_ADAPTER_QP_LOG,
            .cqe_size = call->context->takes_other_way ? VB_HNS_CQE_BYTES : VB_WIDE_CQ_SLOT_BYTES,
        };
    return 0;
}

static void answer_pd(struct vb_call *call, uint32_t number)
{
    ((struct hns_roce_ib_alloc_pd_resp *)call->provider_response)->pdn = number;
}

/* The provider asks for slots, not for entries. */
static int describe_cq(struct vb_call *call, struct vb_object *cq, uint32_t slots,
                       struct vb_create_cq_command *rings)
{
    const struct hns_roce_ib_create_cq *request = call->provider_request;

    if (slots > MAX_CQ_SLOTS)
        return EINVAL;
    rings->slots = slots;
    rings->wide_slots = request->cqe_size == VB_WIDE_CQ_SLOT_BYTES;

    int error = vb_map_cq_ring(call, cq, request->buf_addr, rings);

    return error ? error
                 : vb_map_ring(call, cq, request->db_addr, VB_HNS_RECORD_BYTES,
                               &rings->record_address);
}

static void answer_cq(struct vb_call *call, const struct vb_cq *cq)
{
    *(struct hns_roce_ib_create_cq_resp *)call->provider_response =
        (struct hns_roce_ib_create_cq_resp){cq->number, HNS_ROCE_CQ_FLAG_RECORD_DB};
}

/*
 * The provider does not wrap inline data at the extension's end, but writes on over the RQ. So it
 * may have what a WQE holds, or what takes one entry there.
 */
static uint32_t safe_inline_bytes(enum vb_qp_type type)
{
    return type == VB_QP_TYPE_UD ? VB_HNS_DATA_BYTES : VB_HNS_WQE_INLINE_BYTES;
}

/* The buffer is the SQ, the extension and the RQ. Inline data has no part in their sizes. */
static int describe_qp(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings)
{
    const struct hns_roce_ib_create_qp *request = call->provider_request;
    struct vb_qp_caps lists = *caps;
    struct vb_qp_shape shape;

    lists.inline_bytes = 0;
    if (caps->inline_bytes > safe_inline_bytes(rings->qp_type) ||
        vb_size_qp(VB_FORMAT_HNS, rings->qp_type, &lists, &shape) != 0 ||
        vb_ring_log(shape.sq.slots) != request->log_sq_bb_count)
        return EINVAL;

    uint64_t rq = request->buf_addr + vb_ring_bytes(&shape.sq) + vb_ring_bytes(&shape.extension);
    int error = vb_map_work_queues(call, qp, &shape, request->buf_addr, rq, rings);

    return error ? error
                 : vb_map_receive_record(call, qp, request->db_addr, VB_HNS_RECORD_BYTES, rings);
}

static void answer_qp(struct vb_call *call, const struct vb_qp_object *qp)
{
    (void)qp;
    ((struct hns_roce_ib_create_qp_resp *)call->provider_response)->cap_flags = QP_CAPS;
}

static int describe_srq(struct vb_call *call, struct vb_srq_object *srq,
                        struct vb_create_qp_command *ring)
{
    const struct hns_roce_ib_create_srq *request = call->provider_request;
    struct vb_srq_shape shape;

    if (vb_size_srq_object(srq, &shape) != 0)
        return EINVAL;

    int error = vb_map_shared_ring(call, srq, &shape, request->buf_addr, ring);

    return error ? error
                 : vb_map_ring(call, &srq->object, request->que_addr,
                               (uint64_t)shape.ring.slots * VB_HNS_INDEX_ENTRY_BYTES,
                               &ring->record_address);
}

static void answer_srq(struct vb_call *call, const struct vb_srq *srq)
{
    ((struct hns_roce_ib_create_srq_resp *)call->provider_response)->srqn = srq->number;
}

/*
 * After a post to a QP in ERR the provider moves it there again, to ask for a flush. After a move
 * to RESET it counts its receives from 0 again, but leaves the old count in the record.
 */
static int finish_modify(struct vb_call *call, struct vb_qp_object *qp)
{
    static const uint8_t zeros[VB_HNS_RECORD_BYTES];

    (void)call;
    if (qp->receive_record == 0)
        return 0;
    if (qp->qp.state == VB_QP_STATE_RESET)
        return vb_write_client(qp->client, qp->receive_record, zeros, sizeof zeros) ? 0 : EFAULT;
    return qp->qp.state == VB_QP_STATE_ERR ? vb_errno_of(vb_flush_qp(&qp->qp, false, true)) : 0;
}

const struct vb_provider vb_hns_provider = {
    .format = VB_FORMAT_HNS,
    .device_name = "hns_0",
    .pci_vendor = 0x19e5,
    .pci_device = 0xa228,
    .hardware_version = HIP09,
    .abi_version = 1,
    .max_requests = MAX_REQUESTS,
    .max_sges = MAX_SGES,
    .max_srq_sges = MAX_SGES,
    .max_cqes = MAX_CQ_SLOTS,
    .cqe_bytes = VB_HNS_CQE_BYTES,
    .cqe_starts_with_ownership = true,
    .spare_cq_slots = 1,
    .has_type_2_windows = true,
    .can_reuse_qp = true,
    .open_context = open_context,
    .answer_pd = answer_pd,
    .describe_cq = describe_cq,
    .answer_cq = answer_cq,
    .describe_qp = describe_qp,
    .answer_qp = answer_qp,
    .describe_srq = describe_srq,
    .answer_srq = answer_srq,
    .finish_modify = finish_modify,
};
