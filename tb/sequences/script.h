/* A puppet's usual lines. Packets are numbered from 0 in each direction, in place of their PSNs. */
#ifndef VB_TB_SEQUENCES_SCRIPT_H
#define VB_TB_SEQUENCES_SCRIPT_H

#include "tb/sequences/puppet.h"
#include "tb/sequences/work.h"

/* ---- The puppet as responder ---- */

/* Where the real QP's writes and reads go. */
enum { VB_PUPPET_ADDRESS = 0x700000, VB_PUPPET_KEY = 0x1234 };

uint64_t vb_post_to_puppet(struct vb_puppet *puppet, enum vb_wr_opcode opcode, uint32_t length);
struct vb_packet vb_hear_request(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet);
void vb_say_ack(struct vb_puppet *puppet, uint32_t packet);
void vb_say_nak(struct vb_puppet *puppet, uint32_t packet, enum vb_nak_code code);
void vb_say_response(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet, uint32_t length);

/* ---- The puppet as requester ---- */

/* The target goes into the RETH, where the opcode has one. */
void vb_say_request(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet, uint32_t length,
                    struct vb_sge target);
/* A short SEND_ONLY of the real QP's type, to alter or as it is. */
struct vb_packet vb_short_send(const struct vb_puppet *puppet, uint32_t packet);
void vb_say_send(struct vb_puppet *puppet, uint32_t packet);
void vb_say_atomic(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet, struct vb_sge target,
                   uint64_t operand, uint64_t compare);
uint64_t vb_hear_original(struct vb_puppet *puppet, uint32_t packet); /* the answer to an atomic */
struct vb_packet vb_hear_response(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet);
struct vb_packet vb_hear_ack(struct vb_puppet *puppet, uint32_t packet);
void vb_hear_nak(struct vb_puppet *puppet, uint32_t packet, enum vb_nak_code code);

#endif
