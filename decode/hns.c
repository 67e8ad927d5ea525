#include "decode/entry.h"

enum { SEND_BYTES = 64, THIRD_SEGMENT = 32, FOURTH_SEGMENT = 48 };

/* Fields of hns_wqe, in whose place some WQEs have others. */
#define REMOTE_FIELDS "remote_key remote_address "
#define LIST_FIELDS "length sges first_entry "

static const struct vb_coded_field SEND_CODES[] = {
    {&vb_hns_wqe_layout, "op", vb_hns_op_name},
    {&vb_hns_cqe_layout, "op", vb_hns_op_name},
    {&vb_hns_cqe_layout, "status", vb_hns_status_name},
    {0},
};

static const struct vb_coded_field RECEIVE_CODES[] = {
    {&vb_hns_cqe_layout, "op", vb_hns_receive_kind_name},
    {&vb_hns_cqe_layout, "status", vb_hns_status_name},
    {0},
};

static void point_to_extension(struct vb_decode_entry *entry, const struct vb_hns_wqe *wqe,
                               unsigned entries)
{
    if (entries > 0)
        fprintf(entry->out, "  in the extension, from entry %u: %u of %s\n", wqe->first_entry,
                entries, wqe->is_inline ? "inline data" : "hns_data");
}

static void show_payload(struct vb_decode_entry *entry, const struct vb_hns_wqe *wqe)
{
    const size_t room = VB_HNS_WQE_INLINE_BYTES;

    if (wqe->op == VB_HNS_OP_COMPARE_SWAP || wqe->op == VB_HNS_OP_FETCH_ADD) {
        vb_show_layout(entry, &vb_hns_data_layout, THIRD_SEGMENT, "ends_list");
        vb_show_layout(entry, &vb_hns_atomic_layout, FOURTH_SEGMENT, "");
    } else if (wqe->is_inline && wqe->inline_in_extension) {
        point_to_extension(entry, wqe, wqe->sges);
    } else if (wqe->is_inline) {
        vb_show_bytes(entry, "inline data", THIRD_SEGMENT, wqe->length < room ? wqe->length : room);
    } else {
        unsigned held = wqe->sges < VB_HNS_WQE_SGES ? wqe->sges : VB_HNS_WQE_SGES;

        for (size_t i = 0; i < held; i++)
            vb_show_layout(entry, &vb_hns_data_layout, THIRD_SEGMENT + i * VB_HNS_DATA_BYTES,
                           "ends_list");
        point_to_extension(entry, wqe, wqe->sges - held);
    }
}

static void show_wqe(struct vb_decode_entry *entry)
{
    if (!vb_entry_reaches(entry, SEND_BYTES))
        return;

    struct vb_hns_wqe wqe = vb_hns_wqe_unpack(entry->bytes);

    if (wqe.op == VB_HNS_OP_BIND) {
        vb_show_layout(entry, &vb_hns_wqe_layout, 0,
                       REMOTE_FIELDS LIST_FIELDS "immediate inline_in_extension");
        vb_show_layout(entry, &vb_hns_bind_layout, 0, "");
        vb_show_layout(entry, &vb_hns_bind_rights_layout, THIRD_SEGMENT, "");
        return;
    }
    vb_show_layout(entry, &vb_hns_wqe_layout, 0, "");
    show_payload(entry, &wqe);
}

static void show_ud_wqe(struct vb_decode_entry *entry)
{
    if (!vb_entry_reaches(entry, SEND_BYTES))
        return;

    struct vb_hns_wqe wqe = vb_hns_wqe_unpack(entry->bytes);
    bool holds_data = wqe.is_inline && !wqe.inline_in_extension;

    vb_show_layout(entry, &vb_hns_wqe_layout, 0,
                   holds_data ? REMOTE_FIELDS LIST_FIELDS : REMOTE_FIELDS);
    vb_show_layout(entry, &vb_hns_datagram_layout, 0,
                   holds_data ? ""
                              : "inline_length inline_bytes_0_to_1 inline_byte_2 "
                                "inline_bytes_3_to_5 inline_bytes_6_to_7");
    vb_show_layout(entry, &vb_hns_route_layout, THIRD_SEGMENT, "");
    vb_show_layout(entry, &vb_gid_layout, FOURTH_SEGMENT, "");
    point_to_extension(entry, &wqe, holds_data ? 0 : wqe.sges);
}

/* Only the queue knows where a receive ends, so without a slot's size each segment is an entry. */
static void show_receive(struct vb_decode_entry *entry)
{
    for (size_t offset = 0; offset == 0 || offset < entry->slot_bytes; offset += VB_HNS_DATA_BYTES)
        vb_show_layout(entry, &vb_hns_data_layout, offset, "");
}

static void show_cqe(struct vb_decode_entry *entry)
{
    if (!vb_entry_reaches(entry, VB_HNS_CQE_BYTES) ||
        vb_show_if_zero(entry, "unused, or the second half of a wide slot"))
        return;

    struct vb_hns_cqe cqe = vb_hns_cqe_unpack(entry->bytes);
    bool has_sender = cqe.is_receive && cqe.status == VB_HNS_STATUS_SUCCESS;

    if (cqe.is_receive)
        entry->codes = RECEIVE_CODES;
    vb_show_layout(entry, &vb_hns_cqe_layout, 0,
                   has_sender ? "" : "immediate reversed_source_mac source_qpn has_grh");
}

const struct vb_decode_format vb_decode_hns = {
    .printers = {[VB_ENTRY_WQE] = show_wqe,
                 [VB_ENTRY_UD_WQE] = show_ud_wqe,
                 [VB_ENTRY_RQE] = show_receive,
                 [VB_ENTRY_SRQ_WQE] = show_receive,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = SEND_CODES,
};
