/* RoCEv2 frames over IPv4, taken apart. */
#ifndef VB_SCOREBOARD_PACKET_H
#define VB_SCOREBOARD_PACKET_H

#include "scoreboard/scoreboard.h"

#define SB_PSN_MASK 0xffffff
#define SB_PSN_WINDOW 0x800000

enum { SB_IP_HEADER_BYTES = 20, SB_GRH_BYTES = 40, SB_ATOMIC_BYTES = 8, SB_MAX_MTU = 4096 };

enum sb_kind {
    SB_UNSUPPORTED, /* An RC request that the engine does not serve. */
    SB_SEND,
    SB_WRITE,
    SB_READ,
    SB_ATOMIC,
    SB_LOCAL, /* A work request that sends nothing. */
    SB_READ_RESPONSE,
    SB_ACKNOWLEDGE,
    SB_ATOMIC_RESPONSE,
};

enum sb_variant { SB_PLAIN, SB_IMMEDIATE, SB_INVALIDATE, SB_COMPARE };

struct sb_opcode {
    const char *name;
    enum sb_kind kind;
    bool first;
    bool last;
    enum sb_variant variant;
};

enum sb_aeth_kind { SB_AETH_ACK = 0, SB_AETH_RNR = 1, SB_AETH_NAK = 3 };

enum sb_nak { SB_NAK_SEQUENCE, SB_NAK_INVALID_REQUEST, SB_NAK_ACCESS, SB_NAK_OPERATION };

struct sb_packet {
    uint64_t destination_mac;
    uint64_t source_mac;
    uint32_t destination_ipv4;
    uint32_t source_ipv4;
    uint8_t traffic_class;
    uint8_t hop_limit;
    uint16_t source_port;
    const char *blemish; /* A flaw for which a receiver may, but need not, drop the frame. */

    enum vb_sb_qp_type service;
    const struct sb_opcode *opcode;
    bool solicited;
    bool migrated;
    uint16_t pkey;
    bool ack_request;
    uint32_t qpn;
    uint32_t psn;

    struct {
        uint64_t address;
        uint32_t key;
        uint32_t length;
    } reth; /* An atomic has one too, of 8 bytes. */
    struct {
        uint64_t swap_or_add;
        uint64_t compare;
        uint64_t original;
    } atomic;
    struct {
        uint32_t qkey;
        uint32_t source_qpn;
        uint8_t ip_header[SB_IP_HEADER_BYTES];
    } datagram;
    struct {
        enum sb_aeth_kind kind;
        unsigned code;
        uint32_t msn;
    } aeth;
    uint32_t immediate; /* Or the key to invalidate. */

    const uint8_t *payload;
    uint32_t length;
};

/* Returns NULL, or the flaw for which a receiver must drop the frame. */
const char *sb_parse_packet(const uint8_t *frame, size_t length, struct sb_packet *packet);

const struct sb_opcode *sb_find_opcode(enum sb_kind kind, bool first, bool last,
                                       enum sb_variant variant);

static inline bool sb_is_response(const struct sb_packet *packet)
{
    return packet->opcode->kind >= SB_READ_RESPONSE;
}

/* Such a request is completed only by a response of its own, which brings data. */
static inline bool sb_fetches(enum sb_kind kind)
{
    return kind == SB_READ || kind == SB_ATOMIC;
}

/* The scoreboard counts PSNs in 64 bits. This is the count nearest to `near` that ends in `psn`. */
static inline int64_t sb_unwrap_psn(uint32_t psn, int64_t near)
{
    int64_t ahead = (psn - near) & SB_PSN_MASK;
    return near + (ahead < SB_PSN_WINDOW ? ahead : ahead - (SB_PSN_MASK + 1));
}

static inline uint32_t sb_wire_psn(int64_t psn)
{
    return (uint32_t)(psn & SB_PSN_MASK);
}

static inline int64_t sb_count_packets(uint64_t length, uint32_t mtu)
{
    return length ? (int64_t)((length + mtu - 1) / mtu) : 1;
}

#endif
