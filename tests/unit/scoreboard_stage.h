/* A stage for hand-made histories: one engine, one key, one CQ and one QP.
 *
 * A history is written once, with its possible flaws in place. It is played without any, and must
 * pass; then with each flaw alone, and must fail with the words that the flaw names. */
#ifndef VB_TESTS_SCOREBOARD_STAGE_H
#define VB_TESTS_SCOREBOARD_STAGE_H

#include "scoreboard/scoreboard.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { QP = 0x11, PEER_QP = 0x22, CQ = 5, CQ_ENTRIES = 4, PD = 3, KEY = 0x4207, MTU = 256 };
enum { OWN_IP = 0x0a000001, PEER_IP = 0x0a000002, OWN_MAC = 0xa1, PEER_MAC = 0xb2 };
enum { OTHER_QP = 0x33, SRQ = 0x44, QKEY = 0x1234, HANDLE = 9 };
enum { FIRST_PSN = 0xfffffe, RNR_TIMER = 12, HOP_LIMIT = 64 };
/* The key's virtual addresses. Its pages lie in memory in the opposite order. */
enum { BUFFER = 0x700000, BUFFER_BYTES = 0x4000 };
/* Bus addresses. */
enum {
    TABLES = 0x8000,
    QP_RING = 0x9000,
    CQ_RING = 0xa000,
    PAGE_TABLE = 0xb000,
    SRQ_RING = 0xc000
};

enum {
    SEND_FIRST,
    SEND_MIDDLE,
    SEND_LAST,
    SEND_LAST_IMMEDIATE,
    SEND_ONLY,
    SEND_ONLY_IMMEDIATE,
    WRITE_FIRST,
    WRITE_MIDDLE,
    WRITE_LAST,
    WRITE_LAST_IMMEDIATE,
    WRITE_ONLY,
    WRITE_ONLY_IMMEDIATE,
    READ_REQUEST,
    RESPONSE_FIRST,
    RESPONSE_MIDDLE,
    RESPONSE_LAST,
    RESPONSE_ONLY,
    ACKNOWLEDGE,
    ATOMIC_ACKNOWLEDGE,
    COMPARE_SWAP,
    FETCH_ADD,
    RESERVED_REQUEST,
    SEND_LAST_INVALIDATE,
    SEND_ONLY_INVALIDATE,
};
enum { ACK = 0x1f, RNR = 0x20 + RNR_TIMER, NAK_SEQUENCE = 0x60, NAK_INVALID, NAK_ACCESS, NAK_OP };

enum {
    TO_INIT = VB_SB_SET_STATE | VB_SB_SET_PKEY_INDEX | VB_SB_SET_PORT | VB_SB_SET_ACCESS,
    TO_RTR = VB_SB_SET_STATE | VB_SB_SET_PATH | VB_SB_SET_MTU | VB_SB_SET_PEER_QPN |
             VB_SB_SET_RECEIVE_PSN | VB_SB_SET_MAX_READS_IN | VB_SB_SET_MIN_RNR_TIMER,
    TO_RTS = VB_SB_SET_STATE | VB_SB_SET_SEND_PSN | VB_SB_SET_TIMEOUT | VB_SB_SET_RETRY_COUNT |
             VB_SB_SET_RNR_RETRY | VB_SB_SET_MAX_READS_OUT,
};

extern struct vb_scoreboard *board;
extern struct vb_sb_engine *engine;
/* A history may change these before it connects. */
extern struct vb_sb_qp_attributes attributes;
extern enum vb_sb_format format;
extern struct vb_sb_qp shape; /* Its type and flags; a QP on an SRQ finds SRQ there. */
/* The QP that posts, polls, events and frames concern. */
extern uint32_t subject;
/* Bytes for inbound payload, unlike any in memory. */
extern uint8_t data[BUFFER_BYTES];

/* ---- Playing ---- */

void play(void **history);
#define HISTORY(history)                                                                           \
    {                                                                                              \
#history, play, NULL, NULL, (void *)(history)                                              \
    }

bool flaw(const char *words);
uint64_t pick(uint64_t right, uint64_t wrong, const char *words);

/* Of all the coverage bins whose names match. */
void expect_hits(const char *pattern, uint64_t expected);

/* ---- Control ---- */

void add_key(uint32_t key, uint32_t pd, unsigned rights);
void add_qp(uint32_t qpn);
void begin_move(uint32_t qpn, enum vb_sb_qp_state state, unsigned mask);
void move(uint32_t qpn, enum vb_sb_qp_state state, unsigned mask);
void bring_up(uint32_t qpn, enum vb_sb_qp_state state);
void try_move(enum vb_sb_qp_state state, unsigned mask,
              bool legal); /* Flawed by the other answer. */
void query(struct vb_sb_qp_attributes answer);
void connect_to_stranger(void);  /* Its peer is not watched. */
void connect_to_neighbour(void); /* Its peer is a watched QP of the same engine. */

/* ---- Work ---- */

/* With one SGE at `address` through KEY; the remote end is REMOTE through REMOTE_KEY, or PEER_QP.
 */
enum { REMOTE = 0x5000, REMOTE_KEY = 0x99 };
void post_through(uint32_t key, struct vb_sb_send send, uint64_t address, uint32_t length);
void post(struct vb_sb_send send, uint64_t address, uint32_t length);
void post_signalled(uint64_t id, enum vb_sb_operation operation, uint32_t length); /* At BUFFER. */
void post_receive(uint64_t id, uint64_t address, uint32_t length);

void poll_one(struct vb_sb_completion completion);
void poll_sent(uint64_t id, enum vb_sb_completed opcode, uint32_t length);
void poll_received(uint64_t id, uint32_t length);
void poll_send_error(uint64_t id, enum vb_sb_status status);
void poll_receive_error(uint64_t id, enum vb_sb_status status);
void qp_event(enum vb_sb_event event);

/* ---- Memory, by the key's virtual addresses ---- */

uint64_t bus_address(uint64_t address);
uint8_t *bytes_at(uint64_t address);
void land(uint64_t address, const uint8_t *bytes, size_t length);

/* ---- Frames ---- */

struct packet {
    unsigned opcode;
    int psn; /* Counted from FIRST_PSN. */
    const uint8_t *payload;
    uint32_t length;
    bool solicited;
    bool no_ack_request;
    uint64_t address;
    uint32_t key;
    uint32_t total;
    uint32_t immediate;
    unsigned syndrome;
    uint32_t msn;
    uint64_t swap_or_add;
    uint64_t compare;
    uint64_t original;
    bool on_first_path; /* Its MigReq bit is 0. */
    uint16_t pkey;      /* By default 0xffff, */
    uint32_t qkey;      /* and QKEY. */
    /* The low bit of this byte of the frame is flipped, before or after the ICRC is made. */
    size_t altered_byte;
    size_t corrupted_byte;
};

#define PACKET(...) ((struct packet){__VA_ARGS__})

enum { IP_HEADER_BYTES = 20, GRH_BYTES = 40 };
extern uint8_t last_ip_header[IP_HEADER_BYTES]; /* Of the last frame that was delivered. */

void transmit(struct packet packet);
void deliver(struct packet packet);
void lose(struct packet packet); /* One that was transmitted. */
void transmit_ack(int psn, unsigned syndrome, uint32_t msn);
void deliver_ack(int psn, unsigned syndrome);

/* Whole messages in one packet. */
struct packet send_of_buffer(int psn, uint32_t length);
struct packet send_of_data(int psn, uint32_t length);
struct packet write_of_data(int psn, uint64_t address, uint32_t length);
struct packet read_of(int psn, uint64_t address, uint32_t key, uint32_t length);

#endif
