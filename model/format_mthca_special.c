/*
 * A send on QP 0 or 1 of tavor and arbel. Software builds InfiniBand headers and puts them inline;
 * the link is RoCEv2, so the engine takes from them only where the packet goes and what it is.
 */
#include "model/format_mthca.h"

/* Words are counted from the inline segment's length. */
enum {
    WORD_BYTES = 4,
    WORDS_PER_UNIT = UNIT_BYTES / WORD_BYTES,
    AFTER_LRH = 3,
    GRH_WORDS = VB_GRH_BYTES / WORD_BYTES,
    PLAIN_HEADER_BYTES = 28,
};

enum grh_word { GRH_CLASS = 0, GRH_HOPS = 1, GRH_PREFIX = 6, GRH_MAPPING = 8, GRH_IPV4 = 9 };
enum transport_word { BTH_OPCODE = 0, BTH_QPN = 1, DETH_QKEY = 3, IMMEDIATE = 5 };
enum { CLASS_SHIFT = 20, OPCODE_SHIFT = 24, SOLICITED_BIT = 23 };

static bool has_grh(const struct wqe *wqe)
{
    return wqe->stated_length >= PLAIN_HEADER_BYTES + VB_GRH_BYTES;
}

static void open_headers(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    struct vb_mthca_headers headers = vb_mthca_headers_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;
    bool is_global = headers.next_header == VB_MTHCA_NEXT_HEADER_GRH;
    uint32_t least = PLAIN_HEADER_BYTES + is_global * VB_GRH_BYTES;

    descriptor->handle = headers.lid;
    descriptor->by_handle = true;
    descriptor->has_immediate = headers.length != least;
    wqe->has_gid = is_global;
    wqe->stated_length = least;
    wqe->header_units =
        (uint8_t)(2 +
                  (least + descriptor->has_immediate * WORD_BYTES + WORD_BYTES - 1) / UNIT_BYTES);

    if (!headers.is_inline || headers.next_header < VB_MTHCA_NEXT_HEADER_BTH ||
        (descriptor->has_immediate && headers.length != least + WORD_BYTES) ||
        (is_global && ring->role == VB_QP_ROLE_SMI) || wqe->used_units <= wqe->header_units)
        descriptor->found = VB_FOUND_MALFORMED;
}

static void read_grh_word(struct wqe *wqe, unsigned index, uint32_t word)
{
    struct vb_path path = vb_path_unpack(wqe->descriptor.operands);

    if (index == GRH_CLASS)
        path.traffic_class = (uint8_t)(word >> CLASS_SHIFT);
    else if (index == GRH_HOPS)
        path.hop_limit = (uint8_t)word;
    else if (index >= GRH_PREFIX && index <= GRH_MAPPING)
        wqe->has_gid &= word == (index == GRH_MAPPING ? VB_GID_MAPS_IPV4 : 0);
    vb_path_pack(&path, wqe->descriptor.operands);
    if (index == GRH_IPV4 && wqe->has_gid)
        take_ipv4(&wqe->descriptor, word);
}

static void read_transport_word(struct vb_descriptor *descriptor, unsigned index, uint32_t word)
{
    unsigned opcode =
        descriptor->has_immediate ? VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE : VB_BTH_OPCODE_SEND_ONLY;

    if (index == BTH_OPCODE) {
        descriptor->solicited = word >> SOLICITED_BIT & 1;
        if (word >> OPCODE_SHIFT != (VB_BTH_SERVICE_UD | opcode))
            descriptor->found = VB_FOUND_MALFORMED;
    } else if (index == BTH_QPN) {
        descriptor->remote_address = wrap24(word);
    } else if (index == DETH_QKEY) {
        descriptor->remote_key = word;
    } else if (index == IMMEDIATE) {
        descriptor->immediate = word;
    }
}

static void read_header_words(struct wqe *wqe, const uint8_t *bytes)
{
    unsigned bth = AFTER_LRH + has_grh(wqe) * GRH_WORDS;

    for (unsigned lane = 0; lane < WORDS_PER_UNIT; lane++) {
        unsigned index = (wqe->unit - 1U) * WORDS_PER_UNIT + lane;
        uint32_t word;

        memcpy(&word, bytes + lane * sizeof word, sizeof word);
        if (index >= bth)
            read_transport_word(&wqe->descriptor, index - bth, be32toh(word));
        else if (index >= AFTER_LRH)
            read_grh_word(wqe, index - AFTER_LRH, be32toh(word));
    }
}

void vb_mthca_read_special(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                           struct vb_segment *segment)
{
    struct vb_mellanox_data data = vb_mellanox_data_unpack(bytes);
    bool is_last = wqe->unit + 1 == wqe->used_units;

    if (wqe->unit == 1)
        open_headers(wqe, ring, bytes);
    if (wqe->unit < wqe->header_units)
        read_header_words(wqe, bytes);
    else if (data.is_inline != is_last || (is_last && data.length != VB_MTHCA_ICRC_BYTES))
        wqe->descriptor.found = VB_FOUND_MALFORMED;
    else if (!is_last)
        vb_mellanox_read_data(wqe, ring, bytes, segment);
}
