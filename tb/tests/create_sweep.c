/* create_refusals knows the answers at a few edges. This goes to all, knows only the rules that
 * the formats share, and leaves the rest to lockstep. */
#include "tb/test.h"

enum { FIRST_NUMBER = 40, SOME_ADDRESS = 0x10000, NUMBER_BYTE = 4, MAX_LOG = 31, MAX_STRIDE = 11 };
enum { MAX_SLOTS_LOG = 15, IRDMA_MOST_SLOTS = 1 << 20 };

struct sweep {
    enum vb_command_opcode destroy;
    uint32_t sets;
    uint32_t accepted, refused;
};

/* Each object that is made takes the next number of one cache set, so its context is written back.
 */
static bool try_to_create(struct sweep *sweep, const uint8_t *command)
{
    struct vb_device *device = &vb_host(0)->device;
    uint32_t place = sweep->accepted % (device->capabilities.cache_ways + 1);
    uint32_t number = FIRST_NUMBER + place * sweep->sets;
    uint8_t bytes[VB_COMMAND_BYTES];

    memcpy(bytes, command, sizeof bytes);
    memcpy(bytes + NUMBER_BYTE, &number, sizeof number);
    int status = vb_run_command(device, bytes, NULL);
    if (status != VB_COMMAND_STATUS_OK) {
        /* Had the last refusal left an object, this would be IN_USE. */
        VB_CHECK_EQUAL(status, VB_COMMAND_STATUS_BAD_VALUE);
        sweep->refused++;
        return false;
    }
    vb_command_header_pack(&(struct vb_command_header){sweep->destroy, number}, bytes);
    VB_CHECK_EQUAL(vb_run_command(device, bytes, NULL), VB_COMMAND_STATUS_OK);
    sweep->accepted++;
    return true;
}

static void try_qp(struct sweep *sweep, const struct vb_create_qp_command *command)
{
    uint8_t bytes[VB_COMMAND_BYTES] = {0};
    int slots_log = command->rq_log - command->rq_stride_log;

    vb_create_qp_command_pack(command, bytes);
    if (try_to_create(sweep, bytes) && command->rq_log != 0)
        VB_CHECK(slots_log >= 0 && slots_log <= MAX_SLOTS_LOG);
}

static void try_cq(struct sweep *sweep, struct vb_create_cq_command command, uint32_t slots)
{
    uint8_t bytes[VB_COMMAND_BYTES] = {0};
    bool is_power_of_two = __builtin_popcount(slots) == 1;

    command.slots = slots;
    vb_create_cq_command_pack(&command, bytes);
    bool is_made = try_to_create(sweep, bytes);
    if (command.format == VB_FORMAT_IRDMA)
        VB_CHECK(!is_made || (slots >= 4 && slots <= IRDMA_MOST_SLOTS));
    else
        VB_CHECK_EQUAL(is_made, is_power_of_two && slots >= 2);
}

/* A byte that is accepted with all its bits flipped is taken for plain data. */
static void flip_each_bit(struct sweep *sweep, uint8_t *command)
{
    for (uint8_t *byte = command + 1; byte < command + VB_COMMAND_BYTES; byte++) {
        uint32_t refused = sweep->refused;
        *byte ^= UINT8_MAX;
        try_to_create(sweep, command);
        *byte ^= UINT8_MAX;
        bool is_judged = sweep->refused > refused || byte < command + NUMBER_BYTE;
        for (unsigned bit = 0; is_judged && bit < 8; bit++) {
            *byte ^= 1U << bit;
            try_to_create(sweep, command);
            *byte ^= 1U << bit;
        }
    }
}

/* On formats that count slots, they fill the ring, or just pass the half of it, or just overfill.
 */
static uint16_t slots_for(uint16_t usual, unsigned log, unsigned stride_log)
{
    uint32_t full = usual > 0 && log >= stride_log ? 1U << (log - stride_log) : 0;

    return full == 0 || vb_chance(50) ? full : (vb_chance(50) ? full : full / 2) + vb_between(0, 1);
}

static void sweep_rings(struct sweep *sweep, const struct vb_create_qp_command good, bool is_send)
{
    for (unsigned stride = 3; stride <= MAX_STRIDE; stride++) {
        for (unsigned log = 0; log <= MAX_LOG; log++) {
            struct vb_create_qp_command command = good;
            bool is_far_from_edges = log > stride + 4 && log < stride + 14;
            if (is_far_from_edges && vb_chance(80))
                continue;
            if (is_send) {
                command.sq_log = log;
                command.sq_stride_log = stride;
                command.sq_slots = slots_for(good.sq_slots, log, stride);
                command.extension_log =
                    good.extension_log > 0 && stride % 2 ? log : good.extension_log;
            } else {
                command.rq_log = log;
                command.rq_stride_log = stride;
                command.rq_slots = slots_for(good.rq_slots, log, stride);
            }
            try_qp(sweep, &command);
        }
    }
}

static struct sweep sweep_qps(const struct vb_end *like)
{
    struct sweep sweep = {VB_COMMAND_OPCODE_DESTROY_QP,
                          .sets = like->host->device.capabilities.qp_cache_sets};
    struct vb_create_qp_command good = {.opcode = VB_COMMAND_OPCODE_CREATE_QP,
                                        .format = like->host->format,
                                        .sq_address = SOME_ADDRESS,
                                        .rq_address = SOME_ADDRESS,
                                        .record_address = SOME_ADDRESS};
    uint8_t bytes[VB_COMMAND_BYTES] = {0};

    vb_describe_qp_shape(good.format, &like->qp.shape, &good);
    vb_create_qp_command_pack(&good, bytes);
    flip_each_bit(&sweep, bytes);
    sweep_rings(&sweep, good, true);
    sweep_rings(&sweep, good, false);
    good.on_srq = vb_chance(50);
    good.qp_type = good.on_srq ? vb_between(VB_QP_TYPE_RC, VB_QP_TYPE_UD) : VB_QP_TYPE_SRQ;
    good.sq_paged = good.rq_paged = true;
    vb_create_qp_command_pack(&good, bytes);
    flip_each_bit(&sweep, bytes);
    sweep_rings(&sweep, good, false);
    return sweep;
}

static struct sweep sweep_cqs(const struct vb_host *host)
{
    struct sweep sweep = {VB_COMMAND_OPCODE_DESTROY_CQ,
                          .sets = host->device.capabilities.cq_cache_sets};
    struct vb_create_cq_command command = {.opcode = VB_COMMAND_OPCODE_CREATE_CQ,
                                           .format = host->format,
                                           .ring_address = SOME_ADDRESS,
                                           .record_address = SOME_ADDRESS,
                                           .slots = 16};
    uint8_t bytes[VB_COMMAND_BYTES] = {0};

    for (unsigned is_paged = 0; is_paged < 2; is_paged++) {
        command.ring_paged = is_paged;
        vb_create_cq_command_pack(&command, bytes);
        flip_each_bit(&sweep, bytes);
    }
    for (uint32_t power = 1; power <= 1 << 22; power *= 2) {
        for (uint32_t slots = power - 1; slots <= power + 1; slots++)
            try_cq(&sweep, command, slots);
        try_cq(&sweep, command, power | 1U << vb_between(0, 22));
        try_cq(&sweep, command, power | IRDMA_MOST_SLOTS);
    }
    return sweep;
}

static struct sweep sweep_keys(const struct vb_host *host)
{
    struct sweep sweep = {VB_COMMAND_OPCODE_DESTROY_KEY,
                          .sets = host->device.capabilities.key_cache_sets};
    struct vb_create_key_command command = {.opcode = VB_COMMAND_OPCODE_CREATE_KEY,
                                            .kind = VB_KEY_KIND_REGION,
                                            .page_log = 12,
                                            .page_table = SOME_ADDRESS};
    uint8_t bytes[VB_COMMAND_BYTES] = {0};

    vb_create_key_command_pack(&command, bytes);
    flip_each_bit(&sweep, bytes);
    /* Regions that end at the last address, or just before or behind it. */
    for (unsigned round = 0; round < 64; round++) {
        command.start = vb_random_next(vb_stream());
        command.length = -command.start + vb_between(0, 2) - 1;
        command.zero_based = vb_chance(20);
        command.contiguous = vb_chance(20);
        command.page_log = round % 32;
        vb_create_key_command_pack(&command, bytes);
        try_to_create(&sweep, bytes);
    }
    return sweep;
}

VB_TEST(create_sweep, "Creations on both sides of every limit make an object just if they succeed")
{
    struct vb_host *host = vb_host(0);
    const struct vb_end *like = vb_make_end(host, VB_QP(.number = FIRST_NUMBER - 1));
    struct sweep sweeps[3];

    vb_fix_latency(host, 1);
    sweeps[0] = sweep_qps(like);
    sweeps[1] = sweep_cqs(host);
    sweeps[2] = sweep_keys(host);
    for (const struct sweep *sweep = sweeps; sweep < sweeps + VB_COUNT(sweeps); sweep++)
        VB_CHECK(sweep->accepted > 0 && sweep->refused > 0);
}
