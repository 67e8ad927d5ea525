#include "tb/test.h"

enum { LENGTH = 100 };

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

/* The contexts are cached and the region has no page table, so such a write needs no read. */
static void write_after_stop(struct vb_host *host)
{
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP());
    struct vb_sge target = vb_slice(vb_make_region(host, VB_REGION(.contiguous = true)), 0, LENGTH);
    struct vb_rule *payloads =
        vb_on_bursts(host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_PAYLOAD));
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0, LENGTH, target);
    vb_hear_ack(puppet, 0);
    const uint32_t bursts = payloads->hits;

    vb_fail_next_read(host, VB_READ_CLIENT_COMMAND);
    VB_CHECK_EQUAL(vb_run_command(&host->device, command, NULL), VB_ERROR_FATAL);
    vb_expect_fatal(host);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 1, LENGTH, target);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_remove_rule(payloads), bursts);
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
    write_after_stop(host);
}
