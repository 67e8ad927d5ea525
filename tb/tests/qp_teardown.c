#include "tb/test.h"

enum { MTU = 256 };
enum ending { BY_RESET, BY_ERROR, BY_DESTROY };
enum sending { NOTHING, UNRUNG, IN_FLIGHT };

static void end_before_a_packet(enum ending ending, enum sending sending, bool is_in_a_message)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU));
    struct vb_end *end = puppet->end;
    struct vb_packet last =
        is_in_a_message ? vb_puppet_packet(puppet, VB_BTH_OPCODE_SEND_LAST, puppet->first_psn + 1)
                        : vb_short_send(puppet, 0);
    struct vb_host *host = end->host;
    uint8_t frame[VB_MAX_FRAME_BYTES];

    vb_receive(end, VB_WORK(.length = 2 * MTU));
    if (is_in_a_message) {
        vb_say_request(puppet, VB_BTH_OPCODE_SEND_FIRST, 0, MTU, (struct vb_sge){0});
        vb_hear_ack(puppet, 0);
    }
    if (sending != NOTHING)
        vb_post(end, VB_WORK(.no_doorbell = sending == UNRUNG));
    if (sending == IN_FLIGHT)
        vb_puppet_next(puppet);

    if (ending == BY_DESTROY)
        vb_destroy_end(end);
    else
        vb_move(end, ending == BY_RESET ? VB_QP_STATE_RESET : VB_QP_STATE_ERR);
    if (ending == BY_ERROR) {
        vb_ring(end);
        VB_CHECK_EQUAL(vb_expect_flush(end), 1 + (sending != NOTHING));
    }

    struct vb_rule *frames = vb_count_frames(NULL, VB_ALL);
    last.length = 8;
    vb_node_inject_frame(host->node, frame, vb_build_frame(&last, frame));
    vb_settle();
    VB_CHECK_EQUAL(vb_remove_rule(frames), 0);
}

VB_TEST(qp_teardown, "A QP that is ended before or within a message ignores the rest of it")
{
    for (enum ending ending = BY_RESET; ending <= BY_DESTROY; ending++)
        for (enum sending sending = NOTHING; sending <= IN_FLIGHT; sending++)
            for (unsigned is_in_a_message = 0; is_in_a_message < 2; is_in_a_message++)
                end_before_a_packet(ending, sending, is_in_a_message);
}
