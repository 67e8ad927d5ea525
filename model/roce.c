#include "model/roce.h"

#include <libdeflate.h>
#include <string.h>

#define ONLY .first = true, .last = true

const struct opcode_info vb_opcodes[RC_OPCODES] = {
    [VB_BTH_OPCODE_SEND_FIRST] = {VB_OPERATION_SEND, .first = true},
    [VB_BTH_OPCODE_SEND_MIDDLE] = {.operation = VB_OPERATION_SEND},
    [VB_BTH_OPCODE_SEND_LAST] = {VB_OPERATION_SEND, .last = true},
    [VB_BTH_OPCODE_SEND_LAST_IMMEDIATE] = {VB_OPERATION_SEND, .last = true, .has_immediate = true},
    [VB_BTH_OPCODE_SEND_ONLY] = {VB_OPERATION_SEND, ONLY},
    [VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE] = {VB_OPERATION_SEND, ONLY, .has_immediate = true},
    [VB_BTH_OPCODE_WRITE_FIRST] = {VB_OPERATION_WRITE, .first = true, .has_reth = true},
    [VB_BTH_OPCODE_WRITE_MIDDLE] = {.operation = VB_OPERATION_WRITE},
    [VB_BTH_OPCODE_WRITE_LAST] = {VB_OPERATION_WRITE, .last = true},
    [VB_BTH_OPCODE_WRITE_LAST_IMMEDIATE] = {VB_OPERATION_WRITE, .last = true,
                                            .has_immediate = true},
    [VB_BTH_OPCODE_WRITE_ONLY] = {VB_OPERATION_WRITE, ONLY, .has_reth = true},
    [VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE] = {VB_OPERATION_WRITE, ONLY, .has_reth = true,
                                            .has_immediate = true},
    [VB_BTH_OPCODE_READ_REQUEST] = {VB_OPERATION_READ, ONLY, .has_reth = true},
    [VB_BTH_OPCODE_READ_RESPONSE_FIRST] = {VB_OPERATION_READ_RESPONSE, .first = true,
                                           .has_aeth = true},
    [VB_BTH_OPCODE_READ_RESPONSE_MIDDLE] = {.operation = VB_OPERATION_READ_RESPONSE},
    [VB_BTH_OPCODE_READ_RESPONSE_LAST] = {VB_OPERATION_READ_RESPONSE, .last = true,
                                          .has_aeth = true},
    [VB_BTH_OPCODE_READ_RESPONSE_ONLY] = {VB_OPERATION_READ_RESPONSE, ONLY, .has_aeth = true},
    [VB_BTH_OPCODE_ACKNOWLEDGE] = {VB_OPERATION_ACKNOWLEDGE, ONLY, .has_aeth = true},
};

uint8_t vb_roce_data_opcode(enum vb_operation operation, bool first, bool last, bool immediate)
{
    if (operation == VB_OPERATION_READ_RESPONSE) {
        if (last)
            return first ? VB_BTH_OPCODE_READ_RESPONSE_ONLY : VB_BTH_OPCODE_READ_RESPONSE_LAST;
        return first ? VB_BTH_OPCODE_READ_RESPONSE_FIRST : VB_BTH_OPCODE_READ_RESPONSE_MIDDLE;
    }

    /* Writes are numbered like sends, and an opcode with an immediate follows the one without. */
    uint8_t base = operation == VB_OPERATION_WRITE ? VB_BTH_OPCODE_WRITE_FIRST : 0;
    if (last)
        return base + (first ? VB_BTH_OPCODE_SEND_ONLY : VB_BTH_OPCODE_SEND_LAST) + immediate;
    return base + (first ? VB_BTH_OPCODE_SEND_FIRST : VB_BTH_OPCODE_SEND_MIDDLE);
}

uint16_t vb_roce_ip_sum(const uint8_t *frame)
{
    const uint8_t *header = frame + VB_ETHERNET_HEADER_BYTES;
    uint32_t sum = 0;

    for (unsigned i = 0; i < VB_IP_HEADER_BYTES; i += 2)
        sum += (uint32_t)header[i] << 8 | header[i + 1];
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
