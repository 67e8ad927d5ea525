#include "scoreboard/packet.h"

#include <endian.h>
#include <libdeflate.h>
#include <string.h>

/* Where each header starts in a frame, and the sizes of those that follow the BTH. */
enum { IP = 14, UDP = 34, BTH = 42, BTH_END = 54 };
enum { RETH_BYTES = 16, AETH_BYTES = 4, IMMEDIATE_BYTES = 4, ICRC_BYTES = 4 };
enum { DETH_BYTES = 8, ATOMIC_ETH_BYTES = 28 };

enum { ETHERTYPE_IPV4 = 0x0800, PLAIN_IPV4 = 0x45, PROTOCOL_UDP = 17, ROCE_PORT = 4791 };
enum { SERVICE_BITS = 0xe0, RC_SERVICE = 0x00, UC_SERVICE = 0x20, UD_SERVICE = 0x60 };

/* In the order of their numbers within a service. */
static const struct sb_opcode opcodes[] = {
    {"SEND_FIRST", SB_SEND, .first = true},
    {"SEND_MIDDLE", SB_SEND, .first = false},
    {"SEND_LAST", SB_SEND, .last = true},
    {"SEND_LAST_IMMEDIATE", SB_SEND, .last = true, .variant = SB_IMMEDIATE},
    {"SEND_ONLY", SB_SEND, .first = true, .last = true},
    {"SEND_ONLY_IMMEDIATE", SB_SEND, .first = true, .last = true, .variant = SB_IMMEDIATE},
    {"WRITE_FIRST", SB_WRITE, .first = true},
    {"WRITE_MIDDLE", SB_WRITE, .first = false},
    {"WRITE_LAST", SB_WRITE, .last = true},
    {"WRITE_LAST_IMMEDIATE", SB_WRITE, .last = true, .variant = SB_IMMEDIATE},
    {"WRITE_ONLY", SB_WRITE, .first = true, .last = true},
    {"WRITE_ONLY_IMMEDIATE", SB_WRITE, .first = true, .last = true, .variant = SB_IMMEDIATE},
    {"READ_REQUEST", SB_READ, .first = true, .last = true},
    {"READ_RESPONSE_FIRST", SB_READ_RESPONSE, .first = true},
    {"READ_RESPONSE_MIDDLE", SB_READ_RESPONSE, .first = false},
    {"READ_RESPONSE_LAST", SB_READ_RESPONSE, .last = true},
    {"READ_RESPONSE_ONLY", SB_READ_RESPONSE, .first = true, .last = true},
    {"ACKNOWLEDGE", SB_ACKNOWLEDGE, .first = true, .last = true},
    {"ATOMIC_ACKNOWLEDGE", SB_ATOMIC_RESPONSE, .first = true, .last = true},
    {"COMPARE_SWAP", SB_ATOMIC, .first = true, .last = true, .variant = SB_COMPARE},
    {"FETCH_ADD", SB_ATOMIC, .first = true, .last = true},
    {"RESYNC", SB_UNSUPPORTED, .first = false},
    {"SEND_LAST_INVALIDATE", SB_SEND, .last = true, .variant = SB_INVALIDATE},
    {"SEND_ONLY_INVALIDATE", SB_SEND, .first = true, .last = true, .variant = SB_INVALIDATE},
};
enum { OPCODE_COUNT = sizeof opcodes / sizeof *opcodes };

static const struct sb_opcode unsupported = {.name = "unsupported request", .kind = SB_UNSUPPORTED};

const struct sb_opcode *sb_find_opcode(enum sb_kind kind, bool first, bool last,
                                       enum sb_variant variant)
{
    for (const struct sb_opcode *opcode = opcodes; opcode < opcodes + OPCODE_COUNT; opcode++)
        if (opcode->kind == kind && opcode->first == first && opcode->last == last &&
            opcode->variant == variant)
            return opcode;
    return &unsupported;
}

/* False if no QP here takes the opcode. */
static bool read_opcode(unsigned byte, struct sb_packet *packet)
{
    unsigned number = byte & ~SERVICE_BITS;
    const struct sb_opcode *opcode = number < OPCODE_COUNT ? &opcodes[number] : &unsupported;
    bool is_send = opcode->kind == SB_SEND && opcode->variant != SB_INVALIDATE;

    packet->opcode = opcode;
    switch (byte & SERVICE_BITS) {
    case RC_SERVICE:
        packet->service = VB_SB_RC;
        return true;
    case UC_SERVICE:
        packet->service = VB_SB_UC;
        return is_send || opcode->kind == SB_WRITE;
    case UD_SERVICE:
        packet->service = VB_SB_UD;
        return is_send && opcode->first && opcode->last;
    default:
        return false;
    }
}

static inline uint32_t big_endian(const uint8_t *bytes, unsigned count)
{
    uint32_t word = 0;
    memcpy(&word, bytes, count);
    return be32toh(word) >> 8 * (sizeof word - count);
}

static inline uint64_t wide_big_endian(const uint8_t *bytes, unsigned count)
{
    return (uint64_t)big_endian(bytes, count - 4) << 32 | big_endian(bytes + count - 4, 4);
}

static bool ip_checksum_is_right(const uint8_t *frame)
{
    uint32_t sum = 0;
    for (unsigned at = IP; at < UDP; at += 2)
        sum += big_endian(frame + at, 2);
    return sum % 0xffff == 0;
}

/* The ICRC covers eight bytes of ones and then the IP packet, with ones in the fields that may
 * change on the way. It is sent least significant byte first. */
static bool icrc_is_right(const uint8_t *frame, size_t icrc_at)
{
    static const uint8_t variant[] = {IP + 1, IP + 8, IP + 10, IP + 11, UDP + 6, UDP + 7, BTH + 4};
    enum { START = IP - 8 };
    uint8_t masked[BTH_END];

    memcpy(masked, frame, BTH_END);
    memset(masked + START, 0xff, IP - START);
    for (size_t i = 0; i < sizeof variant; i++)
        masked[variant[i]] = 0xff;
    uint32_t crc = libdeflate_crc32(0, masked + START, BTH_END - START);
    crc = libdeflate_crc32(crc, frame + BTH_END, icrc_at - BTH_END);
    return __builtin_bswap32(crc) == big_endian(frame + icrc_at, ICRC_BYTES);
}

static const char *find_blemish(const uint8_t *frame, size_t end)
{
    if (!ip_checksum_is_right(frame))
        return "a wrong IP checksum";
    if (big_endian(frame + UDP + 4, 2) != end - UDP)
        return "a UDP length that disagrees with the IP length";
    if ((end - BTH) % 4)
        return "a payload that is not padded to 4 bytes";
    return NULL;
}

static void read_common_headers(const uint8_t *frame, struct sb_packet *packet)
{
    *packet = (struct sb_packet){
        .destination_mac = wide_big_endian(frame, 6),
        .source_mac = wide_big_endian(frame + 6, 6),
        .traffic_class = frame[IP + 1],
        .hop_limit = frame[IP + 8],
        .source_ipv4 = big_endian(frame + IP + 12, 4),
        .destination_ipv4 = big_endian(frame + IP + 16, 4),
        .source_port = (uint16_t)big_endian(frame + UDP, 2),
        .solicited = frame[BTH + 1] >> 7,
        .migrated = frame[BTH + 1] >> 6 & 1,
        .pkey = (uint16_t)big_endian(frame + BTH + 2, 2),
        .qpn = big_endian(frame + BTH + 5, 3),
        .ack_request = frame[BTH + 8] >> 7,
        .psn = big_endian(frame + BTH + 9, 3),
    };
}

/* The extended headers that a packet has, in their order, each as its size or 0. */
struct layout {
    int deth;
    int reth;
    int aeth;
    int original;
    int immediate;
};

static struct layout layout_of(const struct sb_packet *packet)
{
    const struct sb_opcode *opcode = packet->opcode;
    bool has_reth = opcode->first && (opcode->kind == SB_WRITE || opcode->kind == SB_READ);
    bool has_immediate = opcode->variant == SB_IMMEDIATE || opcode->variant == SB_INVALIDATE;

    return (struct layout){
        .deth = packet->service == VB_SB_UD ? DETH_BYTES : 0,
        .reth = opcode->kind == SB_ATOMIC ? ATOMIC_ETH_BYTES : has_reth * RETH_BYTES,
        .aeth = sb_is_response(packet) && (opcode->first || opcode->last) ? AETH_BYTES : 0,
        .original = opcode->kind == SB_ATOMIC_RESPONSE ? SB_ATOMIC_BYTES : 0,
        .immediate = has_immediate ? IMMEDIATE_BYTES : 0,
    };
}

static void read_remote_range(const uint8_t *at, struct sb_packet *packet)
{
    packet->reth.address = wide_big_endian(at, 8);
    packet->reth.key = big_endian(at + 8, 4);
    packet->reth.length = big_endian(at + 12, 4);
    if (packet->opcode->kind != SB_ATOMIC)
        return;
    packet->reth.length = SB_ATOMIC_BYTES;
    packet->atomic.swap_or_add = wide_big_endian(at + 12, 8);
    packet->atomic.compare = wide_big_endian(at + 20, 8);
}

/* Reads what lies between the BTH and the pad. Returns false if the headers do not fit. */
static bool read_body(const uint8_t *frame, const uint8_t *end, struct sb_packet *packet)
{
    struct layout layout = layout_of(packet);
    const uint8_t *at = frame + BTH_END;

    if (end - at < layout.deth + layout.reth + layout.aeth + layout.original + layout.immediate)
        return false;
    if (layout.deth) {
        packet->datagram.qkey = big_endian(at, 4);
        packet->datagram.source_qpn = big_endian(at + 5, 3);
        memcpy(packet->datagram.ip_header, frame + IP, SB_IP_HEADER_BYTES);
    }
    if (layout.reth)
        read_remote_range(at, packet);
    if (layout.aeth) {
        packet->aeth.kind = at[0] >> 5;
        packet->aeth.code = at[0] & 0x1f;
        packet->aeth.msn = big_endian(at + 1, 3);
    }
    at += layout.deth + layout.reth + layout.aeth;
    if (layout.original)
        packet->atomic.original = wide_big_endian(at, SB_ATOMIC_BYTES);
    if (layout.immediate)
        packet->immediate = big_endian(at, IMMEDIATE_BYTES);
    packet->payload = at + layout.original + layout.immediate;
    packet->length = (uint32_t)(end - packet->payload);
    return true;
}

const char *sb_parse_packet(const uint8_t *frame, size_t length, struct sb_packet *packet)
{
    if (length < BTH_END + ICRC_BYTES)
        return "too few bytes for its headers";
    if (big_endian(frame + 12, 2) != ETHERTYPE_IPV4 || frame[IP] != PLAIN_IPV4 ||
        frame[IP + 9] != PROTOCOL_UDP || big_endian(frame + UDP + 2, 2) != ROCE_PORT)
        return "other headers than those of RoCEv2 over IPv4";
    if (big_endian(frame + IP + 6, 2) & 0x3fff)
        return "an IP fragment";

    size_t end = IP + big_endian(frame + IP + 2, 2);
    if (end > length || end < BTH_END + ICRC_BYTES)
        return "a wrong IP length";
    if (!icrc_is_right(frame, end - ICRC_BYTES))
        return "a wrong ICRC";
    if (frame[BTH + 1] & 0x0f)
        return "an unknown transport version";

    read_common_headers(frame, packet);
    packet->blemish = find_blemish(frame, end);
    if (!read_opcode(frame[BTH], packet))
        return "an opcode that no queue pair here takes";

    unsigned pad = frame[BTH + 1] >> 4 & 3;
    if (!read_body(frame, frame + end - ICRC_BYTES - pad, packet))
        return "too few bytes for its opcode";
    if (packet->length > SB_MAX_MTU)
        packet->blemish = "more payload than any MTU";
    return NULL;
}
