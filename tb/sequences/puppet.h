/* A puppet is a peer that the test plays by hand, frame by frame, in place of an engine. */
#ifndef VB_TB_SEQUENCES_PUPPET_H
#define VB_TB_SEQUENCES_PUPPET_H

#include "tb/packet.h"
#include "tb/sequences/ends.h"

struct vb_puppet {
    struct vb_end *end; /* the real QP, in RTS. Its writes and reads need .remote */
    uint32_t first_psn; /* that the real QP expects */
};

struct vb_puppet *vb_make_puppet(struct vb_host *host, const struct vb_qp_options *options);

/* A well-addressed packet for the real QP; on RC it asks for an ACK. The PSN is cut to 24 bits. */
struct vb_packet vb_puppet_packet(const struct vb_puppet *puppet, uint8_t opcode, uint32_t psn);

/* Delivers a packet, with random bytes if it has a length and no payload. */
void vb_puppet_send(struct vb_puppet *puppet, const struct vb_packet *packet);
void vb_puppet_acknowledge(struct vb_puppet *puppet, uint32_t psn, enum vb_aeth_kind kind,
                           uint8_t code);

/* Delivers any bytes, such as a frame from vb_build_frame that the test has spoiled. */
void vb_puppet_send_bytes(struct vb_puppet *puppet, const uint8_t *frame, size_t length);

/* The real QP's next packet. Its payload is good until the next call. */
struct vb_packet vb_puppet_next(struct vb_puppet *puppet);
struct vb_packet vb_puppet_expect(struct vb_puppet *puppet, uint8_t opcode, uint32_t psn);

/* Lets the cycles pass; the real QP must then have sent nothing that has not been taken. */
void vb_puppet_expect_silence(struct vb_puppet *puppet, uint64_t cycles);

#endif
