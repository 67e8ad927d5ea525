/* The peer of a scenario's QP. */
#include "tests/unit/vectors_replay.h"

#include <string.h>

enum {
    MTU = 1 << MTU_LOG,
    PSN_MASK = 0xffffff,
    MAX_MESSAGE_BYTES = 4096,
    WRITE_OFFSET = 0x3fe001, /* where the peer writes: odd, and clear of every SGE */
    PROBE_BYTES = 24,
};

struct message {
    enum vb_wr_opcode opcode;
    bool solicited;
    uint32_t immediate; /* or the key to invalidate */
    struct vb_reth reth;
    uint8_t bytes[MAX_MESSAGE_BYTES];
};

/* Messages */

/* The bytes that a list names, as far as the limit. Returns their number. */
static uint32_t gather(const struct replay *replay, const struct vb_sge *sges, uint32_t count,
                       uint8_t *bytes, uint32_t limit)
{
    uint32_t length = 0;

    for (const struct vb_sge *sge = sges; sge < sges + count; sge++)
        for (uint32_t i = 0; i < sge->length && length < limit; i++)
            bytes[length++] =
                *host_byte(&replay->buffer, sge->key, sge->address + i - BUFFER_START);
    return length;
}

static void check_scattered(const struct replay *replay, const struct vb_sge *sges, uint32_t count,
                            const struct message *message)
{
    uint8_t landed[MAX_MESSAGE_BYTES];

    assert_int_equal(gather(replay, sges, count, landed, message->reth.length),
                     message->reth.length);
    assert_memory_equal(landed, message->bytes, message->reth.length);
}

static bool is_reliable(const struct replay *replay)
{
    return replay->qp.type == VB_QP_TYPE_RC;
}

/* For a read, the message is its response. */
static uint8_t packet_opcode(enum vb_wr_opcode opcode, bool is_first, bool is_last)
{
    static const uint8_t middle_first_last_only[][4] = {
        [VB_WR_SEND] = {0x01, 0x00, 0x02, 0x04},
        [VB_WR_SEND_IMMEDIATE] = {0x01, 0x00, 0x03, 0x05},
        [VB_WR_SEND_INVALIDATE] = {0x01, 0x00, 0x16, 0x17},
        [VB_WR_WRITE] = {0x07, 0x06, 0x08, 0x0a},
        [VB_WR_WRITE_IMMEDIATE] = {0x07, 0x06, 0x09, 0x0b},
        [VB_WR_READ] = {0x0e, 0x0d, 0x0f, 0x10},
    };

    return middle_first_last_only[opcode][is_first + 2 * is_last];
}

static void for_each_packet(struct replay *replay, const struct message *message, uint32_t *psn,
                            void (*handle)(struct host *, const struct packet *))
{
    static const enum vb_bth_service services[] = {
        [VB_QP_TYPE_RC] = VB_BTH_SERVICE_RC,
        [VB_QP_TYPE_UC] = VB_BTH_SERVICE_UC,
        [VB_QP_TYPE_UD] = VB_BTH_SERVICE_UD,
    };
    uint32_t offset = 0;

    do {
        uint32_t left = message->reth.length - offset;
        bool is_last = left <= MTU;
        struct packet packet = {
            .service = services[replay->qp.type],
            .traffic_class = replay->address.traffic_class,
            .qkey = QKEY,
            .opcode = packet_opcode(message->opcode, offset == 0, is_last),
            .psn = (*psn)++ & PSN_MASK,
            .solicited = is_last && message->solicited,
            .ack_request = is_last && message->opcode != VB_WR_READ && is_reliable(replay),
            .reth = message->reth,
            .aeth = {.code = VB_AETH_NO_CREDITS},
            .immediate = message->immediate,
            .length = is_last ? left : MTU,
        };

        memcpy(packet.payload, message->bytes + offset, packet.length);
        handle(&replay->host, &packet);
        offset += packet.length;
    } while (offset < message->reth.length);
}

static struct packet acknowledgement(uint32_t next_psn, enum vb_aeth_kind kind, uint8_t code)
{
    return (struct packet){
        .opcode = VB_BTH_OPCODE_ACKNOWLEDGE,
        .psn = (next_psn - 1) & PSN_MASK,
        .aeth = {.kind = kind, .code = code},
    };
}

/* Sends random bytes, and on RC waits for their ACK. */
static void deliver(struct replay *replay, struct message *message)
{
    vb_random_fill(&replay->random, message->bytes, message->reth.length);
    for_each_packet(replay, message, &replay->peer_psn, peer_send);

    struct packet ack = acknowledgement(replay->peer_psn, VB_AETH_KIND_ACK, VB_AETH_NO_CREDITS);

    ack.aeth.msn = ++replay->peer_messages;
    if (is_reliable(replay))
        peer_expect(&replay->host, &ack);
    else
        host_settle(&replay->host);
}

/* A message of one packet, which must get this NAK. */
static void be_refused(struct replay *replay, const struct message *message, enum vb_nak_code code)
{
    for_each_packet(replay, message, &replay->peer_psn, peer_send);

    struct packet nak = acknowledgement(replay->peer_psn, VB_AETH_KIND_NAK, code);

    nak.aeth.msn = replay->peer_messages;
    peer_expect(&replay->host, &nak);
}

/* Keys that change */

/* A write through the key must land where its region has that address. */
static void check_key_works(struct replay *replay, uint32_t key, uint64_t address, uint32_t region)
{
    struct message message = {.opcode = VB_WR_WRITE, .reth = {address, key, PROBE_BYTES}};

    deliver(replay, &message);
    check_scattered(replay, &(struct vb_sge){address, PROBE_BYTES, region}, 1, &message);
    replay->last_probe = message.reth;
}

/* The vectors also invalidate a window of type 1, and a key that they never made. */
static void prepare_invalidation(struct replay *replay, uint32_t key)
{
    if (!replay->changing_is_bound) {
        register_key(replay, key);
        check_key_works(replay, key, BUFFER_START, key);
    }
    replay->changing_is_gone = true;
}

void check_key_is_gone(struct replay *replay)
{
    struct message message = {.opcode = VB_WR_WRITE, .reth = replay->last_probe};

    be_refused(replay, &message, VB_NAK_CODE_REMOTE_ACCESS);
}

/* The engine as requester */

/* Brings about the scenario's error, if it has one. */
static void answer_request(struct replay *replay)
{
    static const struct vb_aeth answers[] = {
        [VB_WC_SUCCESS] = {VB_AETH_KIND_ACK, VB_AETH_NO_CREDITS, 0},
        [VB_WC_REMOTE_INVALID_REQUEST] = {VB_AETH_KIND_NAK, VB_NAK_CODE_INVALID_REQUEST, 0},
        [VB_WC_REMOTE_ACCESS] = {VB_AETH_KIND_NAK, VB_NAK_CODE_REMOTE_ACCESS, 0},
        [VB_WC_REMOTE_OP] = {VB_AETH_KIND_NAK, VB_NAK_CODE_REMOTE_OP, 0},
        [VB_WC_RNR_RETRY_EXCEEDED] = {VB_AETH_KIND_RNR, 1, 0},
    };
    struct vb_aeth aeth = answers[replay->error];
    uint32_t next_psn = replay->error ? FIRST_PSN + 1 : replay->engine_psn;
    struct packet answer = acknowledgement(next_psn, aeth.kind, aeth.code);

    if (replay->error == VB_WC_BAD_RESPONSE)
        answer.opcode = VB_BTH_OPCODE_READ_RESPONSE_ONLY;
    if (replay->error == VB_WC_FLUSHED)
        assert_int_equal(vb_move_qp(&replay->qp, VB_QP_STATE_ERR), 0);
    else if (replay->error != VB_WC_RETRY_EXCEEDED)
        peer_send(&replay->host, &answer);
}

static void serve_read(struct replay *replay, const struct vb_send_wr *wr, struct message *message)
{
    struct packet request = {
        .opcode = VB_BTH_OPCODE_READ_REQUEST,
        .psn = replay->engine_psn & PSN_MASK,
        .reth = message->reth,
    };

    peer_expect(&replay->host, &request);
    vb_random_fill(&replay->random, message->bytes, message->reth.length);
    for_each_packet(replay, message, &replay->engine_psn, peer_send);
    host_settle(&replay->host);
    check_scattered(replay, wr->sges, wr->sge_count, message);
}

static void serve_atomic(struct replay *replay, const struct vb_send_wr *wr)
{
    struct packet request = {
        .opcode =
            wr->opcode == VB_WR_FETCH_ADD ? VB_BTH_OPCODE_FETCH_ADD : VB_BTH_OPCODE_COMPARE_SWAP,
        .psn = replay->engine_psn++ & PSN_MASK,
        .atomic = {wr->remote_address, wr->remote_key, wr->swap_or_add, wr->compare},
    };
    struct packet answer =
        acknowledgement(replay->engine_psn, VB_AETH_KIND_ACK, VB_AETH_NO_CREDITS);
    struct message landed = {.reth.length = sizeof answer.original};

    answer.opcode = VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE;
    answer.original = vb_random_next(&replay->random);
    for (size_t i = 0; i < sizeof answer.original; i++)
        landed.bytes[i] = (uint8_t)(answer.original >> 8 * i);
    peer_expect(&replay->host, &request);
    peer_send(&replay->host, &answer);
    host_settle(&replay->host);
    check_scattered(replay, wr->sges, wr->sge_count, &landed);
}

static void serve_bind(struct replay *replay, const struct vb_mapping *mapping)
{
    host_settle(&replay->host);
    check_key_works(replay, (mapping->key & ~0xffU) | mapping->key_byte,
                    mapping->start + mapping->length - PROBE_BYTES, mapping->parent_key);
    replay->changing_is_bound = mapping->window_kind == VB_KEY_KIND_WINDOW_2;
}

static void serve_transfer(struct replay *replay, const struct vb_send_wr *wr,
                           const uint8_t *inline_data)
{
    struct message message = {
        .opcode = wr->opcode,
        .solicited = wr->flags & VB_WR_SOLICITED,
        .immediate = wr->opcode == VB_WR_SEND_INVALIDATE ? wr->invalidate_key : wr->immediate,
        .reth = {.address = wr->remote_address, .key = wr->remote_key},
    };

    for (uint32_t i = 0; i < wr->sge_count; i++)
        message.reth.length += wr->sges[i].length;
    if (wr->flags & VB_WR_INLINE)
        memcpy(message.bytes, inline_data, message.reth.length);
    else
        gather(replay, wr->sges, wr->sge_count, message.bytes, MAX_MESSAGE_BYTES);
    if (wr->opcode == VB_WR_READ)
        serve_read(replay, wr, &message);
    else
        for_each_packet(replay, &message, &replay->engine_psn, peer_expect);
}

/* Returns whether the request is still to be acknowledged. */
static bool serve_request(struct replay *replay, const struct vb_send_wr *wr,
                          const uint8_t *inline_data)
{
    switch (wr->opcode) {
    case VB_WR_COMPARE_SWAP:
    case VB_WR_FETCH_ADD:
        serve_atomic(replay, wr);
        return false;
    case VB_WR_BIND:
        serve_bind(replay, &wr->mapping);
        return false;
    case VB_WR_LOCAL_INVALIDATE:
        return false;
    default:
        serve_transfer(replay, wr, inline_data);
        return wr->opcode != VB_WR_READ && is_reliable(replay);
    }
}

void prepare_chain(struct replay *replay, const struct chain *chain)
{
    for (const struct vb_send_wr *wr = chain->sends; wr; wr = wr->next) {
        if (wr->opcode == VB_WR_BIND)
            prepare_bind(replay, &wr->mapping);
        else if (wr->opcode == VB_WR_LOCAL_INVALIDATE)
            prepare_invalidation(replay, wr->invalidate_key);
    }
}

void serve_chain(struct replay *replay, const struct chain *chain)
{
    bool owes_answer = false;

    replay->requests_posted += chain->count;
    if (replay->error == VB_WC_LOCAL_PROTECTION || replay->error == VB_WC_LOCAL_QP_OP)
        return;
    for (size_t i = 0; i < chain->count; i++)
        owes_answer = serve_request(replay, &chain->sends[i], chain->inline_data[i]);
    if (owes_answer)
        answer_request(replay);
}

/* The engine as responder */

void note_receives(struct replay *replay, const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        struct receive *receive = &replay->receives[replay->receives_posted++ % MAX_RECEIVES];

        memcpy(receive->sges, chain->sges[i], sizeof receive->sges);
        receive->sge_count = chain->receives[i].sge_count;
    }
}

static struct receive *take_receive(struct replay *replay)
{
    return &replay->receives[replay->receives_used++ % MAX_RECEIVES];
}

/* The first half of the room for a GRH stays as it is, and the second gets the IP header. */
static void deliver_datagram(struct replay *replay, const struct receive *receive,
                             struct message *message)
{
    struct message landed = {.reth.length = message->reth.length};

    gather(replay, receive->sges, receive->sge_count, landed.bytes, GRH_BYTES);
    message->reth.length -= GRH_BYTES;
    deliver(replay, message);
    memcpy(landed.bytes + GRH_BYTES - IP_HEADER_BYTES, replay->host.last_ip_header,
           IP_HEADER_BYTES);
    memcpy(landed.bytes + GRH_BYTES, message->bytes, message->reth.length);
    check_scattered(replay, receive->sges, receive->sge_count, &landed);
}

void fill_receive(struct replay *replay, const json_t *wc)
{
    struct receive receive = *take_receive(replay);
    uint64_t flags = number(wc, "wc_flags");
    struct message message = {
        .opcode = VB_WR_SEND,
        .reth = {BUFFER_START + WRITE_OFFSET, FIRST_KEY, (uint32_t)number(wc, "byte_len")},
    };

    if (flags & WC_WITH_IMMEDIATE) {
        message.opcode = VB_WR_SEND_IMMEDIATE;
        message.immediate = (uint32_t)number(wc, "imm");
    } else if (flags & WC_WITH_INVALIDATE) {
        message.opcode = VB_WR_SEND_INVALIDATE;
        message.immediate = (uint32_t)number(wc, "invalidated_rkey");
        prepare_invalidation(replay, message.immediate);
    }
    if (number(wc, "opcode") == VB_WC_RECEIVE_WRITE_IMMEDIATE) {
        message.opcode = VB_WR_WRITE_IMMEDIATE;
        receive = (struct receive){{{message.reth.address, message.reth.length, FIRST_KEY}}, 1};
    }
    if (flags & WC_GRH) {
        deliver_datagram(replay, &receive, &message);
        return;
    }
    deliver(replay, &message);
    check_scattered(replay, receive.sges, receive.sge_count, &message);
}

void fill_receive_to_the_brim(struct replay *replay)
{
    const struct receive *receive = take_receive(replay);
    struct message message = {.opcode = VB_WR_SEND};

    for (uint32_t i = 0; i < receive->sge_count; i++)
        message.reth.length += receive->sges[i].length;
    deliver(replay, &message);
    check_scattered(replay, receive->sges, receive->sge_count, &message);
}

void overfill_receive(struct replay *replay)
{
    be_refused(replay, &(struct message){.opcode = VB_WR_SEND, .reth.length = MTU},
               VB_NAK_CODE_INVALID_REQUEST);
}
