#include "model/roce.h"

#include <libdeflate.h>
#include <string.h>

#define FIRST .first = true
#define LAST .last = true
#define ONLY FIRST, LAST
#define RETH .has_reth = true, .extension_bytes = VB_RETH_BYTES
#define AETH .has_aeth = true, .extension_bytes = VB_AETH_BYTES
#define IMMEDIATE .has_immediate = true, .extension_bytes = VB_IMMEDIATE_HEADER_BYTES
#define INVALIDATE .invalidates = true, .extension_bytes = VB_IMMEDIATE_HEADER_BYTES
#define ATOMIC .extension_bytes = VB_ATOMIC_ETH_BYTES

const struct opcode_info vb_opcodes[OPCODES_PER_SERVICE] = {
    [VB_BTH_OPCODE_SEND_FIRST] = {VB_OPERATION_SEND, FIRST},
    [VB_BTH_OPCODE_SEND_MIDDLE] = {.operation = VB_OPERATION_SEND},
    [VB_BTH_OPCODE_SEND_LAST] = {VB_OPERATION_SEND, LAST},
    [VB_BTH_OPCODE_SEND_LAST_IMMEDIATE] = {VB_OPERATION_SEND, LAST, IMMEDIATE},
    [VB_BTH_OPCODE_SEND_LAST_INVALIDATE] = {VB_OPERATION_SEND, LAST, INVALIDATE},
    [VB_BTH_OPCODE_SEND_ONLY] = {VB_OPERATION_SEND, ONLY},
    [VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE] = {VB_OPERATION_SEND, ONLY, IMMEDIATE},
    [VB_BTH_OPCODE_SEND_ONLY_INVALIDATE] = {VB_OPERATION_SEND, ONLY, INVALIDATE},
    [VB_BTH_OPCODE_WRITE_FIRST] = {VB_OPERATION_WRITE, FIRST, RETH},
    [VB_BTH_OPCODE_WRITE_MIDDLE] = {.operation = VB_OPERATION_WRITE},
    [VB_BTH_OPCODE_WRITE_LAST] = {VB_OPERATION_WRITE, LAST},
    [VB_BTH_OPCODE_WRITE_LAST_IMMEDIATE] = {VB_OPERATION_WRITE, LAST, IMMEDIATE},
    [VB_BTH_OPCODE_WRITE_ONLY] = {VB_OPERATION_WRITE, ONLY, RETH},
    [VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE] = {VB_OPERATION_WRITE, ONLY, .has_reth = true,
                                            .has_immediate = true,
                                            .extension_bytes =
                                                VB_RETH_BYTES + VB_IMMEDIATE_HEADER_BYTES},
    [VB_BTH_OPCODE_READ_REQUEST] = {VB_OPERATION_READ, ONLY, RETH},
    [VB_BTH_OPCODE_READ_RESPONSE_FIRST] = {VB_OPERATION_READ_RESPONSE, FIRST, AETH},
    [VB_BTH_OPCODE_READ_RESPONSE_MIDDLE] = {.operation = VB_OPERATION_READ_RESPONSE},
    [VB_BTH_OPCODE_READ_RESPONSE_LAST] = {VB_OPERATION_READ_RESPONSE, LAST, AETH},
    [VB_BTH_OPCODE_READ_RESPONSE_ONLY] = {VB_OPERATION_READ_RESPONSE, ONLY, AETH},
    [VB_BTH_OPCODE_ACKNOWLEDGE] = {VB_OPERATION_ACKNOWLEDGE, ONLY, AETH},
    [VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE] = {VB_OPERATION_ATOMIC_RESPONSE, ONLY, .has_aeth = true,
                                          .extension_bytes =
                                              VB_AETH_BYTES + VB_ATOMIC_ACK_ETH_BYTES},
    [VB_BTH_OPCODE_COMPARE_SWAP] = {VB_OPERATION_COMPARE_SWAP, ONLY, ATOMIC},
    [VB_BTH_OPCODE_FETCH_ADD] = {VB_OPERATION_FETCH_ADD, ONLY, ATOMIC},
};

static uint8_t message_opcode(const struct vb_descriptor *wqe, bool first, bool last)
{
    /* Writes are numbered like sends, and an opcode with an immediate follows the one without. */
    uint8_t base = wqe->operation == VB_OPERATION_WRITE ? VB_BTH_OPCODE_WRITE_FIRST : 0;

    if (!last)
        return base + (first ? VB_BTH_OPCODE_SEND_FIRST : VB_BTH_OPCODE_SEND_MIDDLE);
    if (wqe->invalidates)
        return first ? VB_BTH_OPCODE_SEND_ONLY_INVALIDATE : VB_BTH_OPCODE_SEND_LAST_INVALIDATE;
    return base + (first ? VB_BTH_OPCODE_SEND_ONLY : VB_BTH_OPCODE_SEND_LAST) + wqe->has_immediate;
}

uint8_t vb_roce_opcode(const struct vb_descriptor *wqe, bool first, bool last)
{
    switch (wqe->operation) {
    case VB_OPERATION_READ:
        return VB_BTH_OPCODE_READ_REQUEST;
    case VB_OPERATION_COMPARE_SWAP:
        return VB_BTH_OPCODE_COMPARE_SWAP;
    case VB_OPERATION_FETCH_ADD:
        return VB_BTH_OPCODE_FETCH_ADD;
    case VB_OPERATION_ATOMIC_RESPONSE:
        return VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE;
    case VB_OPERATION_READ_RESPONSE:
        if (last)
            return first ? VB_BTH_OPCODE_READ_RESPONSE_ONLY : VB_BTH_OPCODE_READ_RESPONSE_LAST;
        return first ? VB_BTH_OPCODE_READ_RESPONSE_FIRST : VB_BTH_OPCODE_READ_RESPONSE_MIDDLE;
    default:
        return message_opcode(wqe, first, last);
    }
}

uint16_t vb_roce_ip_sum(const uint8_t *frame)
{
    uint16_t words[VB_IP_HEADER_BYTES / 2];
    uint32_t sum = 0;

    memcpy(words, frame + VB_ETHERNET_HEADER_BYTES, sizeof words);
    for (unsigned i = 0; i < VB_IP_HEADER_BYTES / 2; i++)
        sum += words[i];
    sum = (sum & 0xffff) + (sum >> 16);
    return (uint16_t)(sum + (sum >> 16));
}

uint32_t vb_roce_icrc(const uint8_t *frame, unsigned length)
{
    /* Eight bytes of ones stand for InfiniBand's local route header, just before the IP header. */
    enum { ROUTE_BYTES = 8, START = VB_ETHERNET_HEADER_BYTES - ROUTE_BYTES };
    /* What a switch may change counts as ones: traffic class, TTL, checksums, congestion bits. */
    static const uint8_t variant_bytes[] = {15, 22, 24, 25, 40, 41, 46};
    uint8_t masked[MAX_FRAME_BYTES];

    memcpy(masked, frame, length);
    memset(masked + START, 0xff, ROUTE_BYTES);
    for (unsigned i = 0; i < sizeof variant_bytes; i++)
        masked[variant_bytes[i]] = 0xff;
    return libdeflate_crc32(0, masked + START, length - START);
}
