/* The requests of a step. */
#include "tests/unit/vectors_file.h"

#include <string.h>

static enum vb_wr_opcode read_opcode(const json_t *request)
{
    static const char *const names[] = {
        [VB_WR_WRITE] = "RDMA_WRITE",
        [VB_WR_WRITE_IMMEDIATE] = "RDMA_WRITE_WITH_IMM",
        [VB_WR_SEND] = "SEND",
        [VB_WR_SEND_IMMEDIATE] = "SEND_WITH_IMM",
        [VB_WR_READ] = "RDMA_READ",
        [VB_WR_COMPARE_SWAP] = "ATOMIC_CMP_AND_SWP",
        [VB_WR_FETCH_ADD] = "ATOMIC_FETCH_AND_ADD",
        [VB_WR_LOCAL_INVALIDATE] = "LOCAL_INV",
        [VB_WR_BIND] = "BIND_MW",
        [VB_WR_SEND_INVALIDATE] = "SEND_WITH_INV",
    };
    size_t opcode = 0;

    while (opcode < COUNT_OF(names) && !text_is(request, "opcode", names[opcode]))
        opcode++;
    assert_in_range(opcode, 0, COUNT_OF(names) - 1);
    return (enum vb_wr_opcode)opcode;
}

static unsigned read_flags(const json_t *flags)
{
    static const char *const names_by_bit[] = {"FENCE", "SIGNALED", "SOLICITED", "INLINE"};
    unsigned bits = 0;

    for (size_t i = 0; i < json_array_size(flags); i++)
        for (size_t bit = 0; bit < COUNT_OF(names_by_bit); bit++)
            if (strcmp(json_string_value(json_array_get(flags, i)), names_by_bit[bit]) == 0)
                bits |= 1U << bit;
    return bits;
}

/* Inline buffers are laid end to end in inline_data. */
static uint32_t read_sges(const json_t *request, struct vb_sge *sges, uint8_t *inline_data)
{
    const json_t *buffers = json_object_get(request, "inline");
    const json_t *list = buffers ? buffers : json_object_get(request, "sge");
    size_t used = 0;

    assert_in_range(json_array_size(list), 0, MAX_SGES);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);

        if (buffers) {
            size_t length = decode_hex(entry, inline_data + used, MAX_INLINE_BYTES - used);

            sges[i] = (struct vb_sge){(uintptr_t)(inline_data + used), (uint32_t)length, 0};
            used += length;
        } else {
            sges[i] = (struct vb_sge){number(entry, "addr"), (uint32_t)number(entry, "length"),
                                      (uint32_t)number(entry, "lkey")};
        }
    }
    return (uint32_t)json_array_size(list);
}

static struct vb_mapping read_bind(const json_t *request)
{
    return (struct vb_mapping){
        .key = (uint32_t)number(request, "mw_rkey"),
        .key_byte = (uint8_t)number(request, "new_rkey"),
        .rights = (uint8_t)number(request, "access"),
        .start = number(request, "addr"),
        .length = number(request, "length"),
        .window_kind =
            number(request, "mw_type") == 1 ? VB_KEY_KIND_WINDOW_1 : VB_KEY_KIND_WINDOW_2,
        .parent_key = (uint32_t)number(request, "mr_key"),
    };
}

/* All but the links, the id and the list. */
static struct vb_send_wr read_send(const json_t *request, const struct vb_address *address)
{
    struct vb_send_wr wr = {
        .opcode = json_object_get(request, "opcode") ? read_opcode(request) : VB_WR_SEND,
        .flags = read_flags(json_object_get(request, "flags")),
        .immediate = (uint32_t)optional_number(request, "imm"),
        .remote_address = optional_number(request, "remote_addr"),
        .remote_key = (uint32_t)optional_number(request, "rkey"),
        .invalidate_key = (uint32_t)optional_number(request, "invalidate_rkey"),
        .swap_or_add = optional_number(request, "compare_add"),
        .destination = {address, (uint32_t)optional_number(request, "remote_qpn"),
                        (uint32_t)optional_number(request, "remote_qkey")},
    };

    if (wr.opcode == VB_WR_COMPARE_SWAP) {
        wr.compare = number(request, "compare_add");
        wr.swap_or_add = number(request, "swap");
    }
    if (wr.opcode == VB_WR_BIND)
        wr.mapping = read_bind(request);
    return wr;
}

bool posts_receives(const json_t *step)
{
    return text_is(step, "kind", "post_recv") || text_is(step, "kind", "post_srq_recv");
}

void read_chain(struct chain *chain, const json_t *step, const struct vb_address *address)
{
    const json_t *requests = member(step, "wr");

    chain->count = json_array_size(requests);
    assert_in_range(chain->count, 1, MAX_CHAIN);
    for (size_t i = 0; i < chain->count; i++) {
        const json_t *request = json_array_get(requests, i);
        bool is_last = i + 1 == chain->count;

        chain->receives[i] = (struct vb_receive_wr){
            .next = is_last ? NULL : &chain->receives[i + 1],
            .id = number(request, "wr_id"),
            .sges = chain->sges[i],
            .sge_count = read_sges(request, chain->sges[i], chain->inline_data[i]),
        };
        chain->sends[i] = read_send(request, address);
        chain->sends[i].next = is_last ? NULL : &chain->sends[i + 1];
        chain->sends[i].id = chain->receives[i].id;
        chain->sends[i].sges = chain->sges[i];
        chain->sends[i].sge_count = chain->receives[i].sge_count;
    }
}
