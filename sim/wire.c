#include "sim/wire.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

#include "vb_spec.h"

/* Offsets in a frame. */
enum {
    IP_AT = VB_ETHERNET_HEADER_BYTES,
    TRAFFIC_CLASS_AT = IP_AT + 1,
    IP_LENGTH_AT = IP_AT + 2,
    HOP_LIMIT_AT = IP_AT + 8,
    IP_CHECKSUM_AT = IP_AT + 10,
    UDP_AT = IP_AT + VB_IP_HEADER_BYTES,
    UDP_LENGTH_AT = UDP_AT + 4,
    UDP_CHECKSUM_AT = UDP_AT + 6,
    BTH_AT = UDP_AT + 8,
    CONGESTION_AT = BTH_AT + 4,
    HEADER_BYTES = BTH_AT + 12
};

/* The ICRC takes these bytes as all ones, since the network may change them. */
static const uint8_t VARIANT_BYTES[] = {
    TRAFFIC_CLASS_AT, HOP_LIMIT_AT,        IP_CHECKSUM_AT, IP_CHECKSUM_AT + 1,
    UDP_CHECKSUM_AT,  UDP_CHECKSUM_AT + 1, CONGESTION_AT,
};

bool vb_wire_icrc_covers(size_t offset)
{
    if (offset >= HEADER_BYTES)
        return true;
    return offset >= IP_AT && !memchr(VARIANT_BYTES, (int)offset, sizeof VARIANT_BYTES);
}

static uint32_t compute_icrc(const uint8_t *frame, size_t length)
{
    /* Eight bytes of ones stand for InfiniBand's local route header. */
    enum { ROUTE_BYTES = 8, START = IP_AT - ROUTE_BYTES };
    uint8_t header[HEADER_BYTES];
    memcpy(header, frame, sizeof header);
    memset(header + START, 0xff, ROUTE_BYTES);
    for (size_t i = 0; i < sizeof VARIANT_BYTES; i++)
        header[VARIANT_BYTES[i]] = 0xff;

    uint32_t crc = libdeflate_crc32(0, header + START, sizeof header - START);
    return libdeflate_crc32(crc, frame + HEADER_BYTES, length - HEADER_BYTES - VB_ICRC_BYTES);
}

static uint32_t load_be16(const uint8_t *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

static void store_be16(uint8_t *bytes, size_t value)
{
    bytes[0] = value >> 8;
    bytes[1] = value;
}

static uint32_t compute_ip_checksum(const uint8_t *frame)
{
    uint32_t sum = 0;
    for (unsigned at = IP_AT; at < UDP_AT; at += 2)
        sum += load_be16(frame + at);
    sum -= load_be16(frame + IP_CHECKSUM_AT);
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    return ~sum & UINT16_MAX;
}

void vb_wire_seal(uint8_t *frame, size_t length)
{
    store_be16(frame + IP_LENGTH_AT, length - IP_AT);
    store_be16(frame + UDP_LENGTH_AT, length - UDP_AT);
    store_be16(frame + IP_CHECKSUM_AT, compute_ip_checksum(frame));
    uint32_t icrc = htole32(compute_icrc(frame, length));
    memcpy(frame + length - VB_ICRC_BYTES, &icrc, VB_ICRC_BYTES);
}

bool vb_wire_check(const uint8_t *frame, size_t length, char *complaint, size_t complaint_size)
{
    if (length < HEADER_BYTES + VB_ICRC_BYTES) {
        snprintf(complaint, complaint_size, "it is too short for its headers and ICRC");
        return false;
    }
    struct vb_roce_header header = vb_roce_header_unpack(frame);
    uint32_t icrc;
    memcpy(&icrc, frame + length - VB_ICRC_BYTES, VB_ICRC_BYTES);

    const struct {
        const char *name;
        size_t found;
        size_t expected;
    } fields[] = {
        {"ethertype", header.ethertype, VB_ETHERTYPE_IPV4},
        {"IP version and header length", header.ip_version_and_length, VB_IP_VERSION_AND_LENGTH},
        {"IP length", header.ip_length, length - IP_AT},
        {"IP fragment", header.fragment, 0},
        {"IP protocol", header.ip_protocol, VB_IP_PROTOCOL_UDP},
        {"IP checksum", header.ip_checksum, compute_ip_checksum(frame)},
        {"UDP destination port", header.destination_port, VB_ROCE_UDP_PORT},
        {"UDP length", header.udp_length, length - UDP_AT},
        {"UDP checksum", load_be16(frame + UDP_CHECKSUM_AT), 0},
        {"transport version", header.transport_version, 0},
        {"transport length modulo 4", (length - BTH_AT) % 4, 0},
        {"ICRC", le32toh(icrc), compute_icrc(frame, length)},
    };
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        if (fields[i].found == fields[i].expected)
            continue;
        snprintf(complaint, complaint_size,
                 "its %s is 0x%zx and should be 0x%zx (opcode 0x%02x, to QP %u, PSN %u)",
                 fields[i].name, fields[i].found, fields[i].expected, header.opcode, header.qpn,
                 header.psn);
        return false;
    }
    return true;
}
