#include "tb/test.h"

enum { SEGMENT = VB_MELLANOX_DATA_BYTES, LRH_BYTES = 8, INLINE_MARK_BYTES = 4 };

static struct vb_mthca_headers headers_of(const uint8_t *wqe)
{
    return vb_mthca_headers_unpack(wqe + SEGMENT);
}

/* Counted from the first after the headers. The WQE has one entry, and then the ICRC. */
static uint8_t *segment_of(uint8_t *wqe, unsigned number)
{
    return wqe +
           SEGMENT * (2 + (INLINE_MARK_BYTES + headers_of(wqe).length - 1) / SEGMENT + number);
}

static void drop_inline_mark(uint8_t *wqe)
{
    struct vb_mthca_headers headers = headers_of(wqe);
    headers.is_inline = false;
    vb_mthca_headers_pack(&headers, wqe + SEGMENT);
}

static void shorten_headers(uint8_t *wqe)
{
    struct vb_mthca_headers headers = headers_of(wqe);
    headers.length -= 4;
    vb_mthca_headers_pack(&headers, wqe + SEGMENT);
}

/* QP 0 then claims a GRH, and QP 1 disowns the one that it has. */
static void swap_next_header(uint8_t *wqe)
{
    struct vb_mthca_headers headers = headers_of(wqe);
    headers.next_header ^= VB_MTHCA_NEXT_HEADER_BTH ^ VB_MTHCA_NEXT_HEADER_GRH;
    vb_mthca_headers_pack(&headers, wqe + SEGMENT);
}

static void use_rc_opcode(uint8_t *wqe)
{
    bool has_grh = headers_of(wqe).next_header == VB_MTHCA_NEXT_HEADER_GRH;
    wqe[SEGMENT + INLINE_MARK_BYTES + LRH_BYTES + has_grh * VB_GRH_BYTES] = VB_BTH_OPCODE_SEND_ONLY;
}

static void make_data_inline(uint8_t *wqe)
{
    vb_mellanox_data_pack(&(struct vb_mellanox_data){.is_inline = true, .length = 4},
                          segment_of(wqe, 0));
}

static void lengthen_icrc(uint8_t *wqe)
{
    vb_mellanox_data_pack(&(struct vb_mellanox_data){.is_inline = true, .length = 8},
                          segment_of(wqe, 1));
}

static void replace_icrc_by_data(uint8_t *wqe)
{
    memcpy(segment_of(wqe, 1), segment_of(wqe, 0), SEGMENT);
}

/* As many segments as a WQE of QP 1 has with one entry, and one of QP 0 with four. */
static uint8_t global_segments[7 * SEGMENT];

static void keep_segments(uint8_t *wqe)
{
    memcpy(global_segments, wqe + SEGMENT, sizeof global_segments);
}

static void use_kept_segments(uint8_t *wqe)
{
    memcpy(wqe + SEGMENT, global_segments, sizeof global_segments);
}

VB_TEST(ud_bad_headers, "Headers that software has built wrongly fail the send, and nothing leaves",
        .features = VB_FEATURE_SOFTWARE_HEADERS)
{
    static void (*const flaws[])(uint8_t *) = {
        drop_inline_mark, shorten_headers, swap_next_header,    use_rc_opcode,
        make_data_inline, lengthen_icrc,   replace_icrc_by_data};
    struct vb_end *ends[VB_GSI_QPN + 1];

    for (uint32_t number = VB_SMI_QPN; number <= VB_GSI_QPN; number++) {
        struct vb_end *end =
            vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD, .number = number, .qkey = VB_GSI_QKEY)).a;
        struct vb_rule *packets = vb_count_frames(end, VB_ALL);
        for (unsigned i = 0; i < VB_COUNT(flaws); i++) {
            vb_note("flaw %u", i);
            vb_post_doomed(end, VB_WORK(.malformed = true, .damage = flaws[i]), VB_WC_LOCAL_QP_OP);
            VB_CHECK_EQUAL(packets->hits, i + 1);
            vb_move(end, VB_QP_STATE_RTS);
        }
        ends[number] = end;
    }

    vb_note("a sound GRH on QP 0");
    vb_perform(ends[VB_GSI_QPN], VB_WORK(.damage = keep_segments));
    vb_post_doomed(ends[VB_SMI_QPN],
                   VB_WORK(.sges = 4, .malformed = true, .damage = use_kept_segments),
                   VB_WC_LOCAL_QP_OP);
}
