#include "tb/state.h"
#include "tb/test.h"

enum { LENGTH = 40, LATENCY = 200 };

/* More than any WQE that the QP has had, though it has room for them. */
enum { SGES = 13, IRDMA_LONGER_LIST = 8, LONGER_SIZE = 15 };

static void turn_into_padding(enum vb_format format, uint8_t *wqe)
{
    if (format == VB_FORMAT_IRDMA) {
        struct vb_irdma_wqe quantum = vb_irdma_wqe_unpack(wqe);
        quantum.op = VB_IRDMA_OP_NOP;
        quantum.signalled = false;
        vb_irdma_wqe_pack(&quantum, wqe);
    } else if (format == VB_FORMAT_MLX5) {
        struct vb_mlx5_control control = vb_mlx5_control_unpack(wqe);
        control.op = VB_MLX5_OP_NOP;
        control.signalled = false;
        vb_mlx5_control_pack(&control, wqe);
    } else {
        struct vb_mlx4_control control = vb_mlx4_control_unpack(wqe);
        control.op = VB_MLX4_OP_NOP;
        control.signalled = 0;
        control.no_error_completion = true;
        vb_mlx4_control_pack(&control, wqe);
    }
}

static void outgrow_fetch(enum vb_format format, uint8_t *wqe)
{
    if (format == VB_FORMAT_IRDMA) {
        struct vb_irdma_wqe quantum = vb_irdma_wqe_unpack(wqe);
        quantum.extra_fragments = IRDMA_LONGER_LIST;
        vb_irdma_wqe_pack(&quantum, wqe);
    } else if (format == VB_FORMAT_MLX5) {
        struct vb_mlx5_control control = vb_mlx5_control_unpack(wqe);
        control.size = LONGER_SIZE;
        vb_mlx5_control_pack(&control, wqe);
    } else {
        struct vb_mlx4_control control = vb_mlx4_control_unpack(wqe);
        control.size = LONGER_SIZE;
        vb_mlx4_control_pack(&control, wqe);
    }
}

static void turn_into_read(enum vb_format format, uint8_t *wqe)
{
    if (format == VB_FORMAT_IRDMA) {
        struct vb_irdma_wqe quantum = vb_irdma_wqe_unpack(wqe);
        quantum.op = VB_IRDMA_OP_READ;
        vb_irdma_wqe_pack(&quantum, wqe);
    } else if (format == VB_FORMAT_MLX5) {
        struct vb_mlx5_control control = vb_mlx5_control_unpack(wqe);
        control.op = VB_MLX5_OP_READ;
        vb_mlx5_control_pack(&control, wqe);
    } else {
        struct vb_mlx4_control control = vb_mlx4_control_unpack(wqe);
        control.op = VB_MLX4_OP_READ;
        vb_mlx4_control_pack(&control, wqe);
    }
}

typedef void rewrite_fn(enum vb_format format, uint8_t *wqe);

/* Only the fetch for the answer sees the change. To the scoreboard that fetch has failed. */
static void answer_while_rewritten(struct vb_puppet *puppet, uint8_t *wqe, rewrite_fn *rewrite)
{
    struct vb_host *host = puppet->end->host;
    const struct vb_block *ring = &puppet->end->qp.sq.ring;
    struct vb_rule *fetch = vb_on_bursts(host, VB_BURSTS(.client = VB_READ_CLIENT_SCATTER_WQE));
    uint8_t original[VB_BEAT_BYTES];

    memcpy(original, wqe, sizeof original);
    rewrite(host->format, wqe);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 1, LENGTH);
    vb_wait_for_hits(fetch, 1);
    vb_sb_dma_failed(vb_judge_of(host), false, ring->bus + (wqe - ring->host), sizeof original);
    vb_sleep(LATENCY);
    memcpy(wqe, original, sizeof original);
}

static void fail_read(rewrite_fn *rewrite)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0, .send_sges = SGES));
    struct vb_end *end = puppet->end;
    const struct vb_sge remote = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};

    /* After a long WQE the engine fetches enough to see two short ones. */
    vb_fix_latency(end->host, LATENCY);
    vb_post(end, VB_WORK(.opcode = VB_WR_WRITE, .is_inline = true, .remote = remote));
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0);
    vb_say_ack(puppet, 0);
    vb_expect_send(end, VB_WC_SUCCESS);

    vb_post_to_puppet(puppet, VB_WR_READ, LENGTH);
    uint8_t *wqe = vb_last_wqe(&end->qp);
    vb_post_to_puppet(puppet, VB_WR_READ, LENGTH);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 2);
    answer_while_rewritten(puppet, wqe, rewrite);

    vb_expect_send(end, VB_WC_LOCAL_QP_OP);
    vb_expect_failed(end, VB_EVENT_TYPE_QP_FAILED);
    VB_CHECK_EQUAL(end->host->writes[VB_WRITE_CLIENT_PAYLOAD], 0);
}

/* A write that retires as a read seems to make room for another. */
static void exceed_read_limit(void)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0, .max_reads_out = 1));
    struct vb_end *end = puppet->end;
    const struct vb_block *ring = &end->qp.sq.ring;
    const struct vb_sge remote = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};

    vb_post(end, VB_WORK(.opcode = VB_WR_WRITE, .remote = remote, .unsignalled = true));
    uint8_t *write = vb_last_wqe(&end->qp);
    vb_post_to_puppet(puppet, VB_WR_READ, LENGTH);
    vb_post_to_puppet(puppet, VB_WR_READ, LENGTH);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1);

    turn_into_read(end->host->format, write);
    vb_sb_dma_failed(vb_judge_of(end->host), false, ring->bus, VB_BEAT_BYTES);
    vb_say_ack(puppet, 0);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);

    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 1, LENGTH);
    vb_expect_send(end, VB_WC_SUCCESS);
    vb_expect_send(end, VB_WC_LOCAL_QP_OP);
    vb_expect_failed(end, VB_EVENT_TYPE_QP_FAILED);
}

VB_TEST(read_rewritten,
        "A read that has grown or become padding fails, as does one past the limit by a rewrite",
        .formats = VB_ONLY(IRDMA) | VB_ONLY(MLX5) | VB_ONLY(MLX4))
{
    fail_read(turn_into_padding);
    fail_read(outgrow_fetch);
    exceed_read_limit();
}
