/* One simulated engine with its memory and driver. The test plays the peer, frame by frame. */
#ifndef VB_TESTS_VECTORS_HOST_H
#define VB_TESTS_VECTORS_HOST_H

#include "sim/sim.h"
#include "tests/unit/driver_fake.h"

enum {
    HOST_PAGE_BYTES = 4096,
    HOST_PD = 7,
    GRH_BYTES = 40,
    IP_HEADER_AT = 14,
    IP_HEADER_BYTES = 20
};

struct endpoint {
    uint64_t mac;
    uint32_t ipv4;
    uint32_t qpn;
};

struct host {
    struct vb_sim *sim;
    struct vb_node *node;
    struct vb_device device;
    struct vb_doorbell_page page;
    struct endpoint self;
    struct endpoint peer;
    unsigned completion_events;
    uint8_t last_ip_header[IP_HEADER_BYTES]; /* of what the peer has sent */
    struct vb_block watched;                 /* a test may set it */
    size_t watched_bytes;                    /* that the engine has written into it */
    struct vb_block poisoned; /* a test may set it; the next read of it meets a bus error */
    uint8_t *memory;
    size_t memory_used;
};

static inline bool host_has_format(enum vb_format format)
{
    return VB_FORMATS_BUILT >> format & 1;
}

/* Runs in lockstep, or on the model in a build without RTL. */
void host_open(struct host *host, enum vb_format format, struct endpoint self, struct endpoint peer,
               uint32_t tick_cycles);
/* Checks that the engine sends nothing more. */
void host_close(struct host *host);

struct vb_block host_allocate(struct host *host, size_t bytes);

/* A buffer whose pages lie on the bus in the order 0, 1, 2 ... rotated by the key's index. */
void host_create_key(struct host *host, struct vb_key *key, uint32_t value, uint64_t start,
                     const struct vb_block *buffer);
uint8_t *host_byte(const struct vb_block *buffer, uint32_t key, uint64_t offset);

/* From RESET to RTS. The path, the port, the limits on reads and the attribute bits are filled in.
 */
void host_connect(struct host *host, struct vb_qp *qp, struct vb_modify_qp_command settings);

/* One step of a wait, which fails the test after very many. */
void host_step(struct host *host, unsigned attempt);
/* Long enough for anything that the engine was about to do. */
void host_settle(struct host *host);

/* Fails the test if none comes. */
size_t host_take_frame(struct host *host, uint8_t frame[VB_MAX_FRAME_BYTES]);

/* vectors_packet.c */

struct packet {
    enum vb_bth_service service;
    uint8_t opcode; /* as RC has it */
    uint8_t traffic_class;
    uint32_t psn;
    bool solicited;
    bool ack_request;
    /* These count only if the opcode has them. */
    uint32_t qkey;
    struct vb_reth reth;
    struct vb_atomic_eth atomic;
    struct vb_aeth aeth;
    uint64_t original;
    uint32_t immediate; /* or the key to invalidate */
    uint32_t length;
    uint8_t payload[VB_MAX_PAYLOAD_BYTES];
};

void peer_send(struct host *host, const struct packet *packet);
void peer_send_frame(struct host *host, const uint8_t *frame, size_t length);

/*
 * Both wait for the engine's next frame, which must be this one in all but a sender's own choices:
 * the IP identification, the UDP source port, MigReq, and asking for more ACKs.
 */
void peer_expect(struct host *host, const struct packet *expected);
void peer_expect_frame(struct host *host, const uint8_t *expected, size_t length);

#endif
