#include "tb/hostile/crowd.h"

enum { WARM_UP_ROUNDS = 6, MAX_ROUNDS = 20, MAX_CROWDS = 10 };

struct client {
    bool is_write;
    unsigned id;
};

/* These are for bus_error_lists. */
static bool is_of_a_list(struct client client)
{
    return client.id == (client.is_write ? (unsigned)VB_WRITE_CLIENT_LIST : VB_READ_CLIENT_LIST);
}

static bool formats_use(struct client client)
{
    enum vb_format format = vb_host(0)->format;
    switch (client.is_write ? VB_ALL : client.id) {
    case VB_READ_CLIENT_RECEIVE_PROBE:
        return vb_format_has_trait(format, VB_PROBES_RECEIVES);
    case VB_READ_CLIENT_CLAIM:
        return vb_format_has(format, VB_FEATURE_SRQ);
    case VB_READ_CLIENT_ATOMIC:
        return vb_format_has_opcode(vb_host(1)->format, VB_QP_TYPE_RC, VB_WR_FETCH_ADD);
    case VB_READ_CLIENT_SEND_EXTENSION:
    case VB_READ_CLIENT_SCATTER_EXTENSION:
        return format == VB_FORMAT_HNS;
    case VB_READ_CLIENT_CQ_RECORD:
        return vb_format_has_trait(format, VB_CQ_HAS_RECORD);
    default:
        return true;
    }
}

/* As the programming interface lists them. */
static bool is_fatal(struct client client)
{
    if (client.is_write)
        return client.id != VB_WRITE_CLIENT_PAYLOAD && client.id != VB_WRITE_CLIENT_CQE;
    return client.id <= VB_READ_CLIENT_KEY_CONTEXT || client.id == VB_READ_CLIENT_RING_PAGE;
}

static uint64_t bursts_of(const struct vb_host *host, struct client client)
{
    return client.is_write ? host->writes[client.id] : host->reads[client.id];
}

static void run_round(struct vb_crowd *crowd)
{
    vb_stir(crowd);
    VB_WAIT_UNTIL(vb_crowd_is_done(crowd) || vb_node_irq_fatal(vb_host(0)->node));
}

/* False if no burst was hit, as when timeouts have failed the QPs that would make it. */
static bool fail_one_burst(struct client client, uint32_t bursts_in_a_round)
{
    struct vb_host *host = vb_host(0);
    struct vb_crowd crowd = vb_gather_crowd((struct vb_crowd_options){0});
    struct vb_burst_rule *match = VB_BURSTS(.is_write = client.is_write, .client = client.id);
    match->skip = vb_between(0, bursts_in_a_round);
    match->count = 1;
    match->spares_engine = !client.is_write && client.id == VB_READ_CLIENT_ATOMIC;
    match->fault = vb_chance(70) ? VB_BUS_ERROR : VB_BUS_ERROR_IN_PART;
    vb_note("a bus error on the %s %s", client.is_write ? "write" : "read",
            client.is_write ? vb_write_client_name(client.id) : vb_read_client_name(client.id));

    struct vb_rule *error = vb_on_bursts(host, match);
    for (unsigned round = 0; round < MAX_ROUNDS && error->hits == 0; round++)
        run_round(&crowd);
    bool has_hit = vb_remove_rule(error) > 0;
    bool must_stop = has_hit && is_fatal(client);

    if (must_stop) {
        vb_expect_fatal(host);
        vb_crowd_is_done(&crowd);
        vb_lose_ends(&crowd, host);
        vb_reset_host(host);
    }
    vb_disperse(&crowd);
    VB_CHECK(!vb_node_irq_fatal(host->node));
    if (must_stop)
        vb_furnish(host);
    return has_hit;
}

/* Counts the bursts of some rounds with no error. */
static struct vb_host warm_up(void)
{
    struct vb_crowd crowd = vb_gather_crowd((struct vb_crowd_options){0});
    struct vb_host *host = vb_host(0);
    memset(host->reads, 0, sizeof host->reads);
    memset(host->writes, 0, sizeof host->writes);
    for (unsigned round = 0; round < WARM_UP_ROUNDS; round++)
        run_round(&crowd);
    VB_CHECK(crowd.successes > 0);
    struct vb_host counts = *host;
    vb_disperse(&crowd);
    return counts;
}

VB_TEST(bus_error_any, "A bus error on each kind of DMA loses and doubles no completion")
{
    vb_furnish(vb_host(0));
    vb_furnish(vb_host(1));
    const struct vb_host counts = warm_up();

    for (unsigned index = 0; index < 2 * VB_COUNT(counts.reads); index++) {
        struct client client = {.is_write = index % 2, .id = index / 2};
        unsigned last = client.is_write ? VB_WRITE_CLIENT_EVENT : VB_READ_CLIENT_CQ_RECORD;
        if (client.id > last)
            VB_CHECK_EQUAL(bursts_of(&counts, client), 0);
        if (client.id > last || is_of_a_list(client) || !formats_use(client))
            continue;
        uint32_t bursts_in_a_round = bursts_of(&counts, client) / WARM_UP_ROUNDS;
        for (unsigned crowds = 1; !fail_one_burst(client, bursts_in_a_round); crowds++)
            VB_CHECK(crowds < MAX_CROWDS);
    }
}
