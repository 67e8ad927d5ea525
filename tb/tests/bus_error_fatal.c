#include "tb/test.h"

enum { BURSTS_ON_OFFER = 2, BUSY_STOPS = 4 };

/* The command is for an object that is not in the cache, so it takes a context too. */
static void expect_fatal(struct vb_host *host, enum vb_command_opcode opcode, struct vb_rule *error)
{
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_command_header_pack(&(struct vb_command_header){.opcode = opcode, .number = 1001}, command);
    VB_CHECK_EQUAL(vb_run_command(&host->device, command, NULL), VB_ERROR_FATAL);
    vb_expect_fatal(host);
    VB_CHECK_EQUAL(vb_remove_rule(error), 1);
    VB_CHECK(vb_node_irq_fatal(host->node));

    struct vb_rule *reads = vb_on_bursts(host, VB_BURSTS());
    vb_node_write(host->node, VB_REG_COMMAND_PRODUCER,
                  vb_read_register(host, VB_REG_COMMAND_PRODUCER) + 1, 8);
    vb_sleep(VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_remove_rule(reads), 0);

    vb_reset_host(host);
    VB_CHECK(!vb_node_irq_fatal(host->node));
    vb_exchange(vb_make_loopback_pair(host, VB_QP()), VB_OPCODES, 1000);
    vb_settle();
}

/* The bursts that were already on offer at the pins may go out, but none that waited behind. */
static void stop_while_writing(struct vb_host *host)
{
    struct vb_pair pair = vb_make_loopback_pair(host, VB_QP(.mtu = 256));
    struct vb_rule *payloads =
        vb_on_bursts(host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_PAYLOAD));
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = 1 << 16));
    vb_wait_for_hits(payloads, 4);
    vb_remove_rule(payloads);
    vb_fail_next_read(host, VB_READ_CLIENT_COMMAND);
    VB_CHECK_EQUAL(vb_run_command(&host->device, command, NULL), VB_ERROR_FATAL);
    vb_expect_fatal(host);

    struct vb_rule *writes = vb_on_bursts(host, VB_BURSTS(.is_write = true));
    vb_sleep(VB_QUIET_CYCLES);
    VB_CHECK(vb_remove_rule(writes) <= BURSTS_ON_OFFER);
    vb_reset_host(host);
}

VB_TEST(bus_error_fatal,
        "A bus error on a command, context or event stops the engine until a reset")
{
    struct vb_host *host = vb_host(0);

    expect_fatal(host, VB_COMMAND_OPCODE_NOP, vb_fail_next_read(host, VB_READ_CLIENT_COMMAND));
    expect_fatal(host, VB_COMMAND_OPCODE_NOP, vb_fail_next_write(host, VB_WRITE_CLIENT_EVENT));
    expect_fatal(host, VB_COMMAND_OPCODE_DESTROY_QP,
                 vb_fail_next_read(host, VB_READ_CLIENT_QP_CONTEXT));
    expect_fatal(host, VB_COMMAND_OPCODE_DESTROY_CQ,
                 vb_fail_next_read(host, VB_READ_CLIENT_CQ_CONTEXT));
    expect_fatal(host, VB_COMMAND_OPCODE_DESTROY_KEY,
                 vb_fail_next_read(host, VB_READ_CLIENT_KEY_CONTEXT));
    for (unsigned stop = 0; stop < BUSY_STOPS; stop++)
        stop_while_writing(host);
}
