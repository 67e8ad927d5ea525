#include "tests/unit/vectors_host.h"

#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_BYTES = 16 << 20,
    STEP_CYCLES = 16,
    MAX_STEPS = 20000,
    SETTLE_STEPS = 128,
    MAX_KEY_PAGES = 1024,
};

static const uint64_t memory_base = 0x7f00000000;

static uint8_t *find_bytes(const struct host *host, uint64_t address, size_t length)
{
    if (address < memory_base || address - memory_base + length > host->memory_used)
        return NULL;
    return host->memory + (address - memory_base);
}

static bool holds(const struct vb_block *block, uint64_t address)
{
    return address - block->bus < block->bytes;
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t length)
{
    const uint8_t *found = find_bytes(context, address, length);

    if (found)
        memcpy(bytes, found, length);
    return found;
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t length)
{
    struct host *host = context;
    uint8_t *found = find_bytes(host, address, length);

    if (found)
        memcpy(found, bytes, length);
    if (holds(&host->watched, address))
        host->watched_bytes += length;
    return found;
}

static enum vb_bus_fault choose_fault(void *context, const struct vb_burst *burst)
{
    struct host *host = context;

    if (burst->is_write || !holds(&host->poisoned, burst->address))
        return VB_BUS_OK;
    host->poisoned.bytes = 0;
    return VB_BUS_ERROR;
}

struct vb_block host_allocate(struct host *host, size_t bytes)
{
    size_t start = host->memory_used;

    host->memory_used += (bytes + HOST_PAGE_BYTES - 1) / HOST_PAGE_BYTES * HOST_PAGE_BYTES;
    assert_in_range(host->memory_used, 0, MEMORY_BYTES);
    return (struct vb_block){
        .bytes = bytes, .host = host->memory + start, .bus = memory_base + start};
}

static void run_cycles(struct host *host)
{
    if (!vb_sim_run(host->sim, STEP_CYCLES)) {
        const struct vb_failure *failure = vb_sim_failure(host->sim);

        fail_msg("%s, cycle %llu: %s", failure->checker, (unsigned long long)failure->cycle,
                 failure->message);
    }
}

void host_step(struct host *host, unsigned attempt)
{
    if (attempt == MAX_STEPS)
        fail_msg("the engine has not done what it should in %d cycles", MAX_STEPS * STEP_CYCLES);
    run_cycles(host);
    vb_process_events(&host->device);
}

void host_settle(struct host *host)
{
    for (unsigned attempt = 0; attempt < SETTLE_STEPS || !vb_sim_is_quiet(host->sim); attempt++)
        host_step(host, attempt);
}

size_t host_take_frame(struct host *host, uint8_t frame[VB_MAX_FRAME_BYTES])
{
    for (unsigned attempt = 0;; attempt++) {
        size_t length = vb_sim_take_outside_frame(host->sim, frame);

        if (length > 0)
            return length;
        host_step(host, attempt);
    }
}

static uint64_t port_read(void *context, uint32_t address)
{
    return vb_node_read_now(((struct host *)context)->node, address);
}

static void port_write(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    vb_node_write(((struct host *)context)->node, address, value, bytes);
}

static bool port_allocate(void *context, struct vb_block *block)
{
    struct vb_block found = host_allocate(context, block->bytes);

    block->host = found.host;
    block->bus = found.bus;
    return true;
}

/* All memory goes when the host closes. */
static void port_release(void *context, const struct vb_block *block)
{
    (void)context;
    (void)block;
}

static void port_barrier(void *context)
{
    (void)context;
}

static bool port_wait(void *context, uint32_t attempt)
{
    run_cycles(context);
    return attempt < MAX_STEPS;
}

static void port_on_event(void *context, const struct vb_event_entry *event)
{
    ((struct host *)context)->completion_events += event->event_type == VB_EVENT_TYPE_COMPLETION;
}

static void create_sim(struct host *host)
{
    struct vb_node_config node = {
        .mac = host->self.mac,
        .memory = {host, read_memory, write_memory, choose_fault},
        .timing = {.min_latency = 5, .max_latency = 40, .split_percent = 20, .stall_percent = 10},
    };
    struct vb_sim_config config = {
        .dut = vb_sim_has_rtl() ? VB_DUT_LOCKSTEP : VB_DUT_MODEL,
        .seed = 1,
        .node_count = 1,
        .nodes = &node,
    };
    struct vb_sim_error error;

    host->sim = vb_sim_create(&config, &error);
    if (!host->sim)
        fail_msg("%s", error.message);
    host->node = vb_sim_node(host->sim, 0);
    vb_sim_keep_outside_frames(host->sim);
}

void host_open(struct host *host, enum vb_format format, struct endpoint self, struct endpoint peer,
               uint32_t tick_cycles)
{
    struct vb_port port = {host, port_read,    port_write, port_allocate, port_release,
                           NULL, port_barrier, port_wait,  port_on_event};
    struct vb_device_config config = {
        .mac = self.mac,
        .ipv4 = self.ipv4,
        .tick_cycles = tick_cycles,
        .qp_log = 9,
        .cq_log = 7,
        .key_log = 16,
        .command_log = 2,
        .event_log = 3,
    };

    *host = (struct host){.self = self, .peer = peer, .memory = calloc(1, MEMORY_BYTES)};
    assert_non_null(host->memory);
    create_sim(host);
    assert_int_equal(vb_open_device(&host->device, &port, &config), 0);
    assert_int_equal(vb_open_doorbell_page(&host->device, &host->page, VB_ANY_NUMBER, 1, format),
                     0);
}

void host_close(struct host *host)
{
    uint8_t frame[VB_MAX_FRAME_BYTES];

    host_settle(host);
    assert_int_equal(vb_sim_take_outside_frame(host->sim, frame), 0);
    vb_sim_destroy(host->sim);
    free(host->memory);
}

uint8_t *host_byte(const struct vb_block *buffer, uint32_t key, uint64_t offset)
{
    return buffer->host + (offset + (uint64_t)(key >> 8) * HOST_PAGE_BYTES) % buffer->bytes;
}

void host_create_key(struct host *host, struct vb_key *key, uint32_t value, uint64_t start,
                     const struct vb_block *buffer)
{
    uint64_t pages[MAX_KEY_PAGES];
    struct vb_key_config config = {
        .index = value >> 8,
        .key_byte = (uint8_t)value,
        .pd = HOST_PD,
        .rights = VB_RIGHT_LOCAL_WRITE | VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ |
                  VB_RIGHT_REMOTE_ATOMIC | VB_RIGHT_BIND,
        .start = start,
        .length = buffer->bytes,
        .page_log = 12,
        .pages = pages,
        .page_count = (uint32_t)(buffer->bytes / HOST_PAGE_BYTES),
    };

    assert_in_range(config.page_count, 1, MAX_KEY_PAGES);
    for (uint64_t i = 0; i < config.page_count; i++)
        pages[i] = buffer->bus + (host_byte(buffer, value, i * HOST_PAGE_BYTES) - buffer->host);
    assert_int_equal(vb_create_key(&host->device, key, &config), 0);
}

void host_connect(struct host *host, struct vb_qp *qp, struct vb_modify_qp_command settings)
{
    enum {
        ON_PORT = VB_QP_ATTRIBUTE_PKEY_INDEX | VB_QP_ATTRIBUTE_PORT,
        TO_PEER = VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_MTU | VB_QP_ATTRIBUTE_PEER_QPN |
                  VB_QP_ATTRIBUTE_RECEIVE_PSN,
        RESPONDS = VB_QP_ATTRIBUTE_MAX_READS_IN | VB_QP_ATTRIBUTE_MIN_RNR_TIMER,
        RETRIES = VB_QP_ATTRIBUTE_TIMEOUT | VB_QP_ATTRIBUTE_RETRY_COUNT |
                  VB_QP_ATTRIBUTE_RNR_RETRY | VB_QP_ATTRIBUTE_MAX_READS_OUT,
    };
    static const uint32_t to_init_rtr_rts[][3] = {
        [VB_QP_TYPE_RC] = {ON_PORT | VB_QP_ATTRIBUTE_ACCESS, TO_PEER | RESPONDS,
                           VB_QP_ATTRIBUTE_SEND_PSN | RETRIES},
        [VB_QP_TYPE_UC] = {ON_PORT | VB_QP_ATTRIBUTE_ACCESS, TO_PEER, VB_QP_ATTRIBUTE_SEND_PSN},
        [VB_QP_TYPE_UD] = {ON_PORT | VB_QP_ATTRIBUTE_QKEY, 0, VB_QP_ATTRIBUTE_SEND_PSN},
    };

    settings.port = VB_PORT_NUMBER;
    settings.peer_mac = host->peer.mac;
    settings.peer_ipv4 = host->peer.ipv4;
    settings.peer_qpn = host->peer.qpn;
    settings.hop_limit = 64;
    settings.max_reads_in = VB_MAX_READS;
    settings.max_reads_out = VB_MAX_READS;
    for (size_t i = 0; i < COUNT_OF(to_init_rtr_rts[0]); i++) {
        settings.state = (enum vb_qp_state)(VB_QP_STATE_INIT + i);
        settings.attributes = VB_QP_ATTRIBUTE_STATE | to_init_rtr_rts[qp->type][i];
        assert_int_equal(vb_modify_qp(qp, &settings), 0);
    }
}
