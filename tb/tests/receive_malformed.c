#include "tb/test.h"

enum { SGES = 3, PIECE = 30 };

/* Each is given the slot of a receive that follows another. */
typedef void spoil_fn(uint8_t *slot, size_t slot_bytes);

static void outgrow_irdma_slot(uint8_t *slot, size_t slot_bytes)
{
    struct vb_irdma_wqe wqe = vb_irdma_wqe_unpack(slot);
    wqe.extra_fragments = slot_bytes / VB_IRDMA_FRAGMENT_BYTES - 1;
    vb_irdma_wqe_pack(&wqe, slot);
}

static void invalidate_last_quantum(uint8_t *slot, size_t slot_bytes)
{
    uint8_t *last = slot + slot_bytes - VB_IRDMA_FRAGMENT_BYTES;
    struct vb_irdma_fragment fragment = vb_irdma_fragment_unpack(last);
    fragment.valid = !fragment.valid;
    vb_irdma_fragment_pack(&fragment, last);
}

static void outgrow_tavor_slot(uint8_t *slot, size_t slot_bytes)
{
    struct vb_mthca_next link = vb_mthca_next_unpack(slot - slot_bytes);
    link.next_size = slot_bytes / VB_MELLANOX_DATA_BYTES + 1;
    vb_mthca_next_pack(&link, slot - slot_bytes);
}

static void make_entry_inline(uint8_t *slot, size_t slot_bytes)
{
    uint8_t *entry = slot + slot_bytes / 2;
    struct vb_mellanox_data data = vb_mellanox_data_unpack(entry);
    data.is_inline = true;
    vb_mellanox_data_pack(&data, entry);
}

static void expect_refused(spoil_fn *spoil)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.receive_sges = SGES));
    struct vb_sge piece = vb_slice(vb_make_region(pair.b->host, VB_REGION()), 0, PIECE);

    vb_receive(pair.b, VB_WORK());
    vb_receive(pair.b, VB_WORK(VB_LOCAL(piece, piece, piece), .malformed = true));
    spoil(vb_last_receive(pair.b), (size_t)1 << pair.b->qp.shape.rq.stride_log);

    vb_perform(pair.a, VB_WORK());
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    vb_post_doomed(pair.a, VB_WORK(.length = PIECE), VB_WC_REMOTE_OP);
    vb_expect_receive(pair.b, VB_WC_LOCAL_QP_OP);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
}

VB_TEST(receive_malformed,
        "A receive that outgrows its slot, is only partly valid, or is inline, takes no byte",
        .formats = VB_ONLY(IRDMA) | VB_ONLY(MLX5) | VB_ONLY(MLX4) | VB_ONLY(TAVOR) | VB_ONLY(ARBEL))
{
    const enum vb_format format = vb_host(1)->format;

    if (format == VB_FORMAT_IRDMA) {
        expect_refused(outgrow_irdma_slot);
        expect_refused(invalidate_last_quantum);
        return;
    }
    expect_refused(make_entry_inline);
    if (format == VB_FORMAT_TAVOR)
        expect_refused(outgrow_tavor_slot);
}
