#include "tb/test.h"

/* It takes a command, a context that is not in the cache, and an event. */
static void query_absent_qp(struct vb_host *host)
{
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_command_header_pack(&(struct vb_command_header){VB_COMMAND_OPCODE_QUERY_QP, 1001}, command);
    VB_CHECK_EQUAL(vb_run_command(&host->device, command, NULL), VB_ERROR_FATAL);
}

static void expect_fatal(struct vb_host *host, struct vb_rule *error)
{
    query_absent_qp(host);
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

VB_TEST(bus_error_fatal,
        "A bus error on a command, context or event stops the engine until a reset")
{
    struct vb_host *host = vb_host(0);

    expect_fatal(host, vb_fail_next_read(host, VB_READ_CLIENT_COMMAND));
    expect_fatal(host, vb_fail_next_read(host, VB_READ_CLIENT_QP_CONTEXT));
    expect_fatal(host, vb_fail_next_write(host, VB_WRITE_CLIENT_EVENT));
}
