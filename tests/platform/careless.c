/* The example firmware's set-up, and then mistakes that the model should explain. */
#define firmware_main example_main
#include "examples/firmware/main.c" // NOLINT(bugprone-suspicious-include): its steps are static
#undef firmware_main

static const struct vb_send_wr EMPTY_SEND = {.opcode = VB_WR_SEND, .flags = VB_WR_SIGNALLED};

static void let_the_engine_work(void)
{
    for (int i = 0; i < 10; i++)
        board_wait_a_microsecond();
    vb_process_events(&device);
}

static const char *make_mistakes(void)
{
    TRY(vb_move_qp(&sender, VB_QP_STATE_RTS) == VB_COMMAND_STATUS_BAD_TRANSITION ? 0
                                                                                 : VB_ERROR_STATE);

    TRY(vb_modify_qp(&sender,
                     &(struct vb_modify_qp_command){
                         .state = VB_QP_STATE_INIT,
                         .port = VB_PORT_NUMBER,
                         .attributes = VB_QP_ATTRIBUTE_STATE | VB_QP_ATTRIBUTE_ACCESS |
                                       VB_QP_ATTRIBUTE_PKEY_INDEX | VB_QP_ATTRIBUTE_PORT}));
    TRY(vb_stage_send(&sender, &EMPTY_SEND, NULL));
    vb_ring_send(&sender);
    let_the_engine_work();

    TRY(connect_qp(&sender, &receiver));
    TRY(vb_stage_send(&sender, &EMPTY_SEND, NULL));
    vb_replace_last_opcode(&sender, 0x2a);
    vb_ring_send(&sender);
    let_the_engine_work();

    board_write(NULL, VB_REG_COMMAND_PRODUCER, 1000, sizeof(uint64_t));
    board_wait_a_microsecond();
    return NULL;
}

int firmware_main(void)
{
    return reset_engine() || create_objects() || make_mistakes();
}
