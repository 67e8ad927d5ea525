#include "tb/test.h"

enum {
    ENTRY = VB_HNS_DATA_BYTES,
    MOST_ENTRIES = 8,
    PIECE = 10,
    MOST_SLOTS = 1 << 12,
    FIRST_ENTRIES = 1 << 24
};

struct sender {
    struct vb_end *end;
    struct vb_sge list[VB_HNS_WQE_SGES + MOST_ENTRIES];
    uint32_t entries_used;
};

/* Only the bits of first_entry that number the extension's slots count. */
static void add_laps(uint8_t *bytes)
{
    struct vb_hns_wqe wqe = vb_hns_wqe_unpack(bytes);

    wqe.first_entry += vb_between(0, FIRST_ENTRIES / MOST_SLOTS - 1) * MOST_SLOTS;
    vb_hns_wqe_pack(&wqe, bytes);
}

static void post_taking(struct sender *sender, uint32_t entries, enum vb_wr_opcode opcode,
                        bool is_inline)
{
    struct vb_end *end = sender->end;
    uint32_t in_wqe = end->qp.type == VB_QP_TYPE_UD ? 0 : VB_HNS_WQE_SGES;
    uint32_t slots = end->qp.shape.extension.slots;

    if (is_inline)
        vb_start(end, VB_WORK(.opcode = opcode, .length = entries * ENTRY - 1, .is_inline = true));
    else
        vb_start(end, VB_WORK(.opcode = opcode, .local = sender->list, .sges = in_wqe + entries,
                              .damage = in_wqe > 0 ? add_laps : NULL));
    VB_CHECK_EQUAL(vb_hns_wqe_unpack(vb_last_wqe(&end->qp)).first_entry % slots,
                   sender->entries_used % slots);
    sender->entries_used += entries;
}

/* Nothing is mapped behind the extension, so a read past its end fails the run. */
static void cross_end(struct sender *sender, uint32_t left, enum vb_wr_opcode opcode,
                      bool is_inline)
{
    const uint32_t slots = sender->end->qp.shape.extension.slots;
    const enum vb_wr_opcode plain =
        sender->end->qp.type == VB_QP_TYPE_UD ? VB_WR_SEND : VB_WR_WRITE;

    for (uint32_t gap; (gap = (slots - left - sender->entries_used) % slots) > 0;)
        post_taking(sender, gap < MOST_ENTRIES ? gap : MOST_ENTRIES, plain, gap >= MOST_ENTRIES);
    vb_finish(sender->end);
    post_taking(sender, MOST_ENTRIES, opcode, is_inline);
    vb_finish(sender->end);
}

static struct sender make_sender(enum vb_qp_type type, bool paged)
{
    struct sender sender = {
        .end = vb_make_pair(
                   VB_QP(.type = type, .paged = paged, .inline_bytes = MOST_ENTRIES * ENTRY,
                         .send_sges = MOST_ENTRIES + (type == VB_QP_TYPE_UD ? 0 : VB_HNS_WQE_SGES)))
                   .a};
    struct vb_region *region = vb_make_region(sender.end->host, VB_REGION());

    for (uint32_t i = 0; i < VB_COUNT(sender.list); i++)
        sender.list[i] = vb_slice(region, 50 * i, PIECE + i);
    return sender;
}

VB_TEST(hns_extension_wrap, "Inline data and lists go on at the start of the extension",
        .formats = VB_ONLY(HNS))
{
    struct sender reliable = make_sender(VB_QP_TYPE_RC, vb_chance(50));
    struct sender datagram = make_sender(VB_QP_TYPE_UD, vb_chance(50));

    for (uint32_t left = 1; left < MOST_ENTRIES; left++)
        cross_end(&reliable, left, VB_WR_SEND, true);
    for (uint32_t left = 1; left <= 2; left++) {
        cross_end(&reliable, left, VB_WR_WRITE, false);
        cross_end(&reliable, left, VB_WR_READ, false);
        cross_end(&datagram, left, VB_WR_SEND, left == 1);
    }
}
