/* Tavor and arbel. A WQE does not hold its own opcode and size, so they are known only by a link.
 */
#include "decode/mellanox.h"

#include <string.h>

#define FLAG_FIELDS "always_set solicited signalled "

static const struct vb_coded_field SEND_CODES[] = {
    {&vb_mthca_next_layout, "next_op", vb_mthca_op_name},
    {&vb_mthca_cqe_layout, "op", vb_mthca_op_name},
    {&vb_mthca_error_cqe_layout, "syndrome", vb_mellanox_syndrome_name},
    {0},
};

static const struct vb_coded_field RECEIVE_CODES[] = {
    {&vb_mthca_cqe_layout, "op", vb_bth_opcode_name},
    {0},
};

static const struct vb_headers TAVOR_DATAGRAM = {
    3, {&vb_tavor_vector_place_layout, NULL, &vb_mellanox_destination_layout}};

/* A send doorbell has the opcode and the size where a link has them. The size is 0 if unknown. */
static struct vb_mthca_next link_to(const struct vb_decode_entry *entry)
{
    uint8_t segment[VB_MTHCA_NEXT_BYTES] = {0};

    memcpy(segment, entry->link, VB_LINK_BYTES);
    return vb_mthca_next_unpack(segment);
}

/* A UD WQE can only be a send, so its headers are known even without a link. */
static void show_unlinked(struct vb_decode_entry *entry, const struct vb_headers *of_sends)
{
    size_t known = (1 + of_sends->count) * VB_SEGMENT_BYTES;
    size_t end = vb_slot_end(entry);

    vb_show_segments(entry, of_sends, known);
    if (end > known)
        vb_show_bytes(entry, "segments", known, end - known);
    vb_show_note(entry, "its opcode and size are unknown: the previous WQE or the doorbell has "
                        "them (see --link)");
}

static void show_send(struct vb_decode_entry *entry, const struct vb_headers *of_sends)
{
    struct vb_mthca_next link = link_to(entry);

    entry->stride = vb_slot_end(entry);
    if (!vb_entry_reaches(entry, VB_MTHCA_NEXT_BYTES))
        return;

    bool links_on = vb_mthca_next_unpack(entry->bytes).next_size != 0;

    vb_show_layout(entry, &vb_mthca_next_layout, 0, links_on ? "" : "next_op next_fence");
    if (link.next_size == 0) {
        show_unlinked(entry, of_sends);
        return;
    }
    fprintf(entry->out, "  by the link to it: op 0x%x (%s), size %u\n", link.next_op,
            vb_mthca_op_name(link.next_op), link.next_size);
    vb_show_segments(entry, vb_headers_of(link.next_op, of_sends),
                     (size_t)link.next_size * VB_SEGMENT_BYTES);
}

static void show_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &vb_no_headers);
}

static void show_tavor_ud_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &TAVOR_DATAGRAM);
}

static void show_arbel_ud_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &vb_vector_headers);
}

static void show_receive(struct vb_decode_entry *entry, size_t end)
{
    entry->stride = vb_slot_end(entry);
    vb_show_layout(entry, &vb_mthca_next_layout, 0, FLAG_FIELDS "next_op next_fence");
    vb_show_scatter_list(entry, end);
}

static void show_keyed_receive(struct vb_decode_entry *entry)
{
    show_receive(entry, vb_slot_end(entry));
}

static void show_tavor_rqe(struct vb_decode_entry *entry)
{
    size_t end = (size_t)link_to(entry).next_size * VB_SEGMENT_BYTES;

    show_receive(entry, end ? end : vb_slot_end(entry));
    if (end == 0)
        vb_show_note(entry, "how many of these entries count is unknown: the previous WQE or the "
                            "doorbell has that (see --link)");
}

static void show_cqe(struct vb_decode_entry *entry)
{
    if (!vb_entry_reaches(entry, VB_MTHCA_CQE_BYTES))
        return;

    struct vb_mthca_cqe cqe = vb_mthca_cqe_unpack(entry->bytes);

    if (cqe.op == VB_MTHCA_SEND_ERROR || cqe.op == VB_MTHCA_RECEIVE_ERROR) {
        vb_show_layout(entry, &vb_mthca_error_cqe_layout, 0, "");
        vb_show_note(entry, cqe.op == VB_MTHCA_SEND_ERROR ? "a send failed" : "a receive failed");
    } else if (cqe.is_send) {
        vb_show_layout(entry, &vb_mthca_cqe_layout, 0, "source_qpn has_grh source_lid immediate");
    } else {
        entry->codes = RECEIVE_CODES;
        vb_show_layout(entry, &vb_mthca_cqe_layout, 0, "");
    }
}

const struct vb_decode_format vb_decode_tavor = {
    .printers = {[VB_ENTRY_WQE] = show_wqe,
                 [VB_ENTRY_UD_WQE] = show_tavor_ud_wqe,
                 [VB_ENTRY_RQE] = show_tavor_rqe,
                 [VB_ENTRY_SRQ_WQE] = show_keyed_receive,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = SEND_CODES,
    .has_links = true,
};

const struct vb_decode_format vb_decode_arbel = {
    .printers = {[VB_ENTRY_WQE] = show_wqe,
                 [VB_ENTRY_UD_WQE] = show_arbel_ud_wqe,
                 [VB_ENTRY_RQE] = show_keyed_receive,
                 [VB_ENTRY_SRQ_WQE] = show_keyed_receive,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = SEND_CODES,
    .has_links = true,
};
