#include "decode/entry.h"

enum { QUANTUM = VB_IRDMA_QUANTUM_BYTES, FIRST_INLINE_OFFSET = 8 };

/* Fields of irdma_wqe, in whose place some WQEs have others. */
#define REMOTE_FIELDS "remote_address remote_key "
#define DATA_FIELDS "immediate has_immediate inline_length is_inline "

static const struct vb_coded_field SEND_CODES[] = {
    {&vb_irdma_wqe_layout, "op", vb_irdma_op_name},
    {&vb_irdma_fast_register_layout, "page_size", vb_irdma_page_size_name},
    {&vb_irdma_cqe_layout, "op", vb_irdma_op_name},
    {&vb_irdma_cqe_layout, "minor_error", vb_irdma_flush_name},
    {0},
};

static const struct vb_coded_field RECEIVE_CODES[] = {
    {&vb_irdma_cqe_layout, "op", vb_bth_opcode_name},
    {&vb_irdma_cqe_layout, "minor_error", vb_irdma_flush_name},
    {0},
};

static void show_fragments(struct vb_decode_entry *entry, const struct vb_irdma_wqe *header)
{
    if (!header->has_immediate)
        vb_show_layout(entry, &vb_irdma_fragment_layout, 0, "");
    for (size_t i = 0; i < header->extra_fragments; i++)
        vb_show_layout(entry, &vb_irdma_fragment_layout, QUANTUM + i * VB_IRDMA_FRAGMENT_BYTES, "");
}

static void show_inline_data(struct vb_decode_entry *entry, size_t left)
{
    size_t offset = FIRST_INLINE_OFFSET;

    for (size_t room = VB_IRDMA_FIRST_INLINE_BYTES; left > 0; room = VB_IRDMA_NEXT_INLINE_BYTES) {
        size_t length = left < room ? left : room;

        vb_show_bytes(entry, "inline data", offset, length);
        left -= length;
        offset = (offset / QUANTUM + 1) * QUANTUM;
    }
}

static void show_send(struct vb_decode_entry *entry, bool is_datagram)
{
    static const char *const omitted[2][2] = {{"immediate", ""},
                                              {REMOTE_FIELDS "immediate", REMOTE_FIELDS}};

    entry->stride = QUANTUM;
    if (!vb_entry_reaches(entry, QUANTUM))
        return;

    struct vb_irdma_wqe header = vb_irdma_wqe_unpack(entry->bytes);
    bool binds = header.op == VB_IRDMA_OP_BIND;

    if (binds || header.op == VB_IRDMA_OP_FAST_REGISTER) {
        vb_show_layout(entry, &vb_irdma_wqe_layout, 0, REMOTE_FIELDS DATA_FIELDS "extra_fragments");
        vb_show_layout(entry, binds ? &vb_irdma_bind_layout : &vb_irdma_fast_register_layout, 0,
                       "");
        return;
    }
    vb_show_layout(entry, &vb_irdma_wqe_layout, 0, omitted[is_datagram][header.has_immediate]);
    if (is_datagram)
        vb_show_layout(entry, &vb_irdma_datagram_layout, 0, "");
    if (header.is_inline)
        show_inline_data(entry, header.inline_length);
    else
        show_fragments(entry, &header);
}

static void show_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, false);
}

static void show_ud_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, true);
}

static void show_rqe(struct vb_decode_entry *entry)
{
    entry->stride = QUANTUM;
    if (!vb_show_layout(entry, &vb_irdma_wqe_layout, 0,
                        REMOTE_FIELDS DATA_FIELDS "op pushed read_fence local_fence signalled"))
        return;

    struct vb_irdma_wqe header = vb_irdma_wqe_unpack(entry->bytes);

    header.has_immediate = false;
    show_fragments(entry, &header);
}

static void show_cqe(struct vb_decode_entry *entry)
{
    if (!vb_entry_reaches(entry, VB_IRDMA_CQE_BYTES))
        return;

    struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(entry->bytes);

    if (!cqe.is_send)
        entry->codes = RECEIVE_CODES;
    vb_show_layout(entry, &vb_irdma_cqe_layout, 0, cqe.error ? "op" : "minor_error major_error");
    if (cqe.extended)
        vb_show_layout(entry, &vb_irdma_cqe_extension_layout, VB_IRDMA_CQE_BYTES, "");
}

const struct vb_decode_format vb_decode_irdma = {
    .printers = {[VB_ENTRY_WQE] = show_wqe,
                 [VB_ENTRY_UD_WQE] = show_ud_wqe,
                 [VB_ENTRY_RQE] = show_rqe,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = SEND_CODES,
};
