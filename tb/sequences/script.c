#include "tb/sequences/script.h"

#include "tb/test.h"

uint64_t vb_post_to_puppet(struct vb_puppet *puppet, enum vb_wr_opcode opcode, uint32_t length)
{
    const struct vb_sge remote = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};
    return vb_post(puppet->end, VB_WORK(.opcode = opcode, .length = length, .remote = remote));
}

struct vb_packet vb_hear_request(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet)
{
    return vb_puppet_expect(puppet, opcode, vb_nth_psn(puppet->end, packet));
}

void vb_say_ack(struct vb_puppet *puppet, uint32_t packet)
{
    vb_puppet_acknowledge(puppet, vb_nth_psn(puppet->end, packet), VB_AETH_KIND_ACK,
                          VB_AETH_NO_CREDITS);
}

void vb_say_nak(struct vb_puppet *puppet, uint32_t packet, enum vb_nak_code code)
{
    vb_puppet_acknowledge(puppet, vb_nth_psn(puppet->end, packet), VB_AETH_KIND_NAK, code);
}

void vb_say_response(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet, uint32_t length)
{
    struct vb_packet response = vb_puppet_packet(puppet, opcode, vb_nth_psn(puppet->end, packet));

    response.header.ack_request = false;
    response.aeth.code = VB_AETH_NO_CREDITS;
    response.original = vb_random_next(vb_stream());
    response.length = length;
    vb_puppet_send(puppet, &response);
}

void vb_say_request(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet, uint32_t length,
                    struct vb_sge target)
{
    struct vb_packet request = vb_puppet_packet(puppet, opcode, puppet->first_psn + packet);

    request.length = length;
    request.reth =
        (struct vb_reth){.address = target.address, .key = target.key, .length = target.length};
    vb_puppet_send(puppet, &request);
}

struct vb_packet vb_short_send(const struct vb_puppet *puppet, uint32_t packet)
{
    static const uint8_t OPCODES[] = {[VB_QP_TYPE_RC] = VB_BTH_OPCODE_SEND_ONLY,
                                      [VB_QP_TYPE_UC] = VB_UC(SEND_ONLY),
                                      [VB_QP_TYPE_UD] = VB_UD(SEND_ONLY)};
    struct vb_packet send =
        vb_puppet_packet(puppet, OPCODES[puppet->end->qp.type], puppet->first_psn + packet);

    send.length = 16;
    return send;
}

void vb_say_send(struct vb_puppet *puppet, uint32_t packet)
{
    struct vb_packet send = vb_short_send(puppet, packet);

    vb_puppet_send(puppet, &send);
}

void vb_say_atomic(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet, struct vb_sge target,
                   uint64_t operand, uint64_t compare)
{
    struct vb_packet request = vb_puppet_packet(puppet, opcode, puppet->first_psn + packet);

    request.atomic = (struct vb_atomic_eth){
        .address = target.address, .key = target.key, .swap_or_add = operand, .compare = compare};
    vb_puppet_send(puppet, &request);
}

uint64_t vb_hear_original(struct vb_puppet *puppet, uint32_t packet)
{
    return vb_hear_response(puppet, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE, packet).original;
}

struct vb_packet vb_hear_response(struct vb_puppet *puppet, uint8_t opcode, uint32_t packet)
{
    return vb_puppet_expect(puppet, opcode, puppet->first_psn + packet);
}

struct vb_packet vb_hear_ack(struct vb_puppet *puppet, uint32_t packet)
{
    struct vb_packet answer = vb_hear_response(puppet, VB_BTH_OPCODE_ACKNOWLEDGE, packet);

    VB_CHECK_EQUAL(answer.aeth.kind, VB_AETH_KIND_ACK);
    return answer;
}

void vb_hear_nak(struct vb_puppet *puppet, uint32_t packet, enum vb_nak_code code)
{
    struct vb_packet answer = vb_hear_response(puppet, VB_BTH_OPCODE_ACKNOWLEDGE, packet);

    VB_CHECK_EQUAL(answer.aeth.kind, VB_AETH_KIND_NAK);
    VB_CHECK_EQUAL(answer.aeth.code, code);
}
