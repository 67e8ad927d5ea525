/* The objects that a scenario's rings and requests name. */
#include "tests/unit/vectors_replay.h"

enum { BUFFER_BYTES = 4 << 20 };

static uint8_t log_up(uint64_t value)
{
    return value > 1 ? (uint8_t)(64 - __builtin_clzll(value - 1)) : 0;
}

static uint8_t bytes_log(const json_t *ring)
{
    return log_up(number(ring, "slots") * number(ring, "stride"));
}

static void describe_rq(struct vb_create_qp_command *create, uint64_t address, const json_t *ring)
{
    create->rq_address = address;
    create->rq_log = bytes_log(ring);
    create->rq_stride_log = log_up(number(ring, "stride"));
    if (create->format == VB_FORMAT_TAVOR)
        create->rq_slots = (uint16_t)number(ring, "slots");
}

static void describe_sq(struct vb_create_qp_command *create, uint64_t buffer, const json_t *setup)
{
    const json_t *extension = json_object_get(setup, "ext_sge");
    bool is_mthca = create->format == VB_FORMAT_TAVOR || create->format == VB_FORMAT_ARBEL;

    create->sq_address = buffer + number(setup, "sq.off");
    create->sq_log = bytes_log(member(setup, "sq"));
    create->extension_log = extension ? bytes_log(extension) : 0;
    if (is_mthca || create->format == VB_FORMAT_MLX4)
        create->sq_stride_log = log_up(number(setup, "sq.stride"));
    if (is_mthca)
        create->user_tag = number(setup, "sq.off");
    if (create->format == VB_FORMAT_TAVOR)
        create->sq_slots = (uint16_t)number(setup, "sq.slots");
}

static void create_srq(struct replay *replay, const struct vb_block *regions)
{
    const json_t *ring = member(replay->scenario->setup, "srq");
    enum region record = regions[REGION_SRQ_INDEX].bytes ? REGION_SRQ_INDEX : REGION_SRQ_RECORD;
    struct vb_create_qp_command srq = {
        .format = replay->host.page.format,
        .owner = replay->host.page.owner,
        .number = (uint32_t)number(ring, "srqn"),
        .record_address = regions[record].bus,
        .pd = HOST_PD,
    };

    describe_rq(&srq, regions[REGION_SRQ].bus, ring);
    assert_int_equal(vb_create_srq_on_ring(&replay->host.device, &replay->srq, &srq), 0);
}

static void create_queues(struct replay *replay, const struct vb_block *regions)
{
    const json_t *setup = replay->scenario->setup;
    struct host *host = &replay->host;
    struct vb_create_cq_command cq = {
        .format = host->page.format,
        .owner = host->page.owner,
        .wide_slots = replay->scenario->wide_cqes,
        .number = (uint32_t)number(setup, "cq.cqn"),
        .ring_address = regions[REGION_CQ].bus,
        .record_address = regions[REGION_CQ_RECORD].bus,
        .slots = (uint32_t)number(setup, "cq.slots"),
    };
    struct vb_create_qp_command qp = {
        .format = cq.format,
        .owner = cq.owner,
        .qp_type = replay->scenario->type,
        .number = host->self.qpn,
        .record_address = regions[REGION_QP_RECORD].bus,
        .user_tag = scenario_user_tag(replay->scenario),
        .pd = HOST_PD,
        .send_cq = cq.number,
        .receive_cq = cq.number,
        .on_srq = replay->scenario->has_srq,
    };

    describe_sq(&qp, regions[REGION_QP].bus, setup);
    if (qp.on_srq) {
        create_srq(replay, regions);
        qp.srq = replay->srq.number;
    } else {
        describe_rq(&qp, regions[REGION_QP].bus + number(setup, "rq.off"), member(setup, "rq"));
    }
    assert_int_equal(vb_create_cq_on_ring(&host->device, &replay->cq, &cq), 0);
    assert_int_equal(vb_create_qp_on_rings(&host->device, &replay->qp, &qp), 0);
}

/* Under the key and at the address that tavor's provider has put into its WQEs. */
static void register_vector(struct replay *replay, const struct vb_block *vector)
{
    const json_t *handle = member(replay->scenario->setup, "ah");
    struct vb_key_config config = {
        .index = (uint32_t)number(handle, "av_lkey") >> 8,
        .pd = HOST_PD,
        .start = number(handle, "av_addr"),
        .length = vector->bytes,
        .bus_address = vector->bus,
        .contiguous = true,
    };

    assert_int_equal(vb_create_key(&replay->host.device, &replay->vector_key, &config), 0);
}

static void create_keys(struct replay *replay)
{
    const json_t *setup = replay->scenario->setup;
    uint64_t sends = number(setup, "cap_granted.max_send_sge");
    uint64_t receives =
        number(setup, replay->scenario->has_srq ? "srq.max_sge_asked" : "cap_granted.max_recv_sge");

    replay->buffer = host_allocate(&replay->host, BUFFER_BYTES);
    vb_random_fill(&replay->random, replay->buffer.host, BUFFER_BYTES);
    if (replay->error == VB_WC_LOCAL_PROTECTION)
        return;
    for (uint32_t i = 0; i < sends || i < receives; i++)
        host_create_key(&replay->host, &replay->keys[i], FIRST_KEY + (i << 8), BUFFER_START,
                        &replay->buffer);
}

/* The peer takes the handle's IP address, and the number that the requests name. */
static void create_address(struct replay *replay)
{
    struct vb_address_config config = scenario_address(replay->scenario);
    const json_t *first_post = json_array_get(replay->scenario->steps, 0);
    struct endpoint *peer = &replay->host.peer;

    peer->ipv4 = config.ipv4;
    peer->qpn = (uint32_t)number(json_array_get(member(first_post, "wr"), 0), "remote_qpn");
    assert_int_equal(vb_create_address(&replay->host.device, &replay->address, &config), 0);
    replay->cq_check.source_mac = peer->mac;
}

void set_up_replay(struct replay *replay)
{
    const struct scenario *scenario = replay->scenario;
    struct endpoint self = {0x020000000001, 0xc0000201, (uint32_t)number(scenario->setup, "qpn")};
    struct endpoint peer = {PEER_MAC, 0xc0000202, 0xabcdef};
    struct vb_block regions[REGION_COUNT];

    host_open(&replay->host, scenario->format, self, peer, 4);
    size_regions(&replay->image, scenario);
    for (int region = 0; region < REGION_COUNT; region++) {
        regions[region] = host_allocate(&replay->host, replay->image.size[region]);
        replay->image.bytes[region] = regions[region].host;
    }
    apply_step(&replay->image, scenario, scenario->setup);
    replay->host.watched = regions[REGION_CQ];
    replay->cq_check = (struct cq_check){scenario->format, .ring = regions[REGION_CQ].host,
                                         .slot_bytes = number(scenario->setup, "cq.stride")};
    if (scenario->type == VB_QP_TYPE_UD)
        create_address(replay);
    if (regions[REGION_ADDRESS_VECTOR].bytes > 0)
        register_vector(replay, &regions[REGION_ADDRESS_VECTOR]);
    create_queues(replay, regions);
    create_keys(replay);
    host_connect(&replay->host, &replay->qp,
                 (struct vb_modify_qp_command){
                     .mtu_log = MTU_LOG,
                     .access = VB_RIGHT_REMOTE_WRITE,
                     .qkey = QKEY,
                     .send_psn = FIRST_PSN,
                     .receive_psn = FIRST_PSN,
                     .timeout = replay->error == VB_WC_RETRY_EXCEEDED ? 8 : 0,
                 });
    host_settle(&replay->host);
    if (replay->error == VB_WC_LOCAL_QP_OP)
        replay->host.poisoned = regions[REGION_QP];
}

static void replace_changing_key(struct replay *replay, uint32_t key, enum vb_key_kind kind)
{
    struct vb_key_config config = {.index = key >> 8, .pd = HOST_PD, .kind = kind};

    if (replay->changing.value)
        assert_int_equal(vb_destroy_key(&replay->changing), 0);
    assert_int_equal(vb_create_key(&replay->host.device, &replay->changing, &config), 0);
}

void prepare_bind(struct replay *replay, const struct vb_mapping *mapping)
{
    if (!replay->parent.value)
        host_create_key(&replay->host, &replay->parent, mapping->parent_key, BUFFER_START,
                        &replay->buffer);
    replace_changing_key(replay, mapping->key, mapping->window_kind);
}

enum vb_format registering_format(const struct scenario *scenario)
{
    return scenario->format == VB_FORMAT_IRDMA ? VB_FORMAT_IRDMA : VB_FORMAT_MLX5;
}

void register_key(struct replay *replay, uint32_t key)
{
    struct host *host = &replay->host;
    uint64_t page = replay->buffer.bus + (host_byte(&replay->buffer, key, 0) - replay->buffer.host);
    struct vb_doorbell_page helper;
    struct vb_cq cq;
    struct vb_qp qp;
    struct vb_qp_config config = {.number = VB_ANY_NUMBER,
                                  .pd = HOST_PD,
                                  .send_cq = &cq,
                                  .receive_cq = &cq,
                                  .caps.send_wrs = 1,
                                  .privileged = true};
    struct vb_page_list list;
    struct vb_send_wr wr = {
        .opcode = VB_WR_FAST_REGISTER,
        .flags = VB_WR_SIGNALLED,
        .mapping = {.key = key,
                    .key_byte = (uint8_t)key,
                    .rights = VB_RIGHT_LOCAL_WRITE | VB_RIGHT_REMOTE_WRITE,
                    .start = BUFFER_START,
                    .length = HOST_PAGE_BYTES,
                    .page_log = 12,
                    .pages = &list},
    };
    struct vb_wc wc;

    replace_changing_key(replay, key, VB_KEY_KIND_FAST);
    assert_int_equal(vb_open_doorbell_page(&host->device, &helper, VB_ANY_NUMBER, 1,
                                           registering_format(replay->scenario)),
                     0);
    assert_int_equal(vb_list_key_pages(&helper, &list, key, &page, 1), 0);
    assert_int_equal(
        vb_create_cq(&helper, &cq, &(struct vb_cq_config){.number = VB_ANY_NUMBER, .entries = 1}),
        0);
    assert_int_equal(vb_create_qp(&helper, &qp, &config), 0);
    host_connect(host, &qp, (struct vb_modify_qp_command){.mtu_log = MTU_LOG});
    assert_int_equal(vb_post_send(&qp, &wr, NULL), 0);
    host_settle(host);
    assert_int_equal(vb_poll_cq(&cq, &wc, 1), 1);
    assert_int_equal(wc.status, VB_WC_SUCCESS);
    assert_int_equal(wc.opcode, VB_WC_FAST_REGISTER);
    assert_int_equal(vb_destroy_qp(&qp), 0);
    assert_int_equal(vb_destroy_cq(&cq), 0);
    vb_close_doorbell_page(&helper);
}
