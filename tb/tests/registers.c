#include "tb/test.h"

/* The host is slow to take some answers, so that later reads queue up behind them. */
static void read_many_at_once(struct vb_host *host)
{
    const struct {
        uint32_t address;
        uint64_t value;
    } known[] = {
        {VB_REG_VERSION, VB_INTERFACE_VERSION}, {VB_REG_MAC, host->mac}, {VB_REG_IPV4, host->ipv4}};
    struct vb_register_read reads[100];

    for (unsigned i = 0; i < VB_COUNT(reads); i++)
        vb_node_read(host->node, known[i % VB_COUNT(known)].address, &reads[i]);
    VB_WAIT_UNTIL(reads[VB_COUNT(reads) - 1].done);
    for (unsigned i = 0; i < VB_COUNT(reads); i++)
        VB_CHECK_EQUAL(reads[i].value, known[i % VB_COUNT(known)].value);
}

VB_TEST(registers, "Registers read back, and those that are read only ignore writes")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.a->host;
    const uint32_t read_only[] = {VB_REG_VERSION, VB_REG_STATUS, VB_REG_CAPABILITIES};
    const uint32_t unused = 0xff8;

    VB_CHECK_EQUAL(vb_read_register(host, VB_REG_VERSION), VB_INTERFACE_VERSION);
    VB_CHECK_EQUAL(vb_read_register(host, VB_REG_MAC), host->mac);
    VB_CHECK_EQUAL(vb_read_register(host, VB_REG_IPV4), host->ipv4);
    VB_CHECK_EQUAL(host->device.capabilities.cache_ways, VB_CACHE_WAYS);
    VB_CHECK_EQUAL(host->device.capabilities.qp_cache_sets, VB_QP_CACHE_SETS);

    read_many_at_once(host);

    VB_CHECK(!vb_has_timers(host));
    for (unsigned i = 0; i < VB_COUNT(read_only); i++) {
        uint64_t value = vb_read_register(host, read_only[i]);
        vb_node_write(host->node, read_only[i], ~value, 8);
        VB_CHECK_EQUAL(vb_read_register(host, read_only[i]), value);
    }
    vb_start_mix(pair.a, 10, 3000);
    VB_WAIT_UNTIL(vb_has_timers(host));
    for (unsigned i = 0; i < 8; i++) {
        uint64_t value = vb_random_next(vb_stream());
        vb_node_write(host->node, VB_REG_SCRATCH, value, 8);
        vb_node_write(host->node, unused, ~value, 8);
        VB_CHECK_EQUAL(vb_read_register(host, VB_REG_SCRATCH), value);
        VB_CHECK_EQUAL(vb_read_register(host, unused), 0);
    }
    vb_finish(pair.a);
}
