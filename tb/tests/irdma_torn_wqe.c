#include "tb/state.h"
#include "tb/test.h"

enum { SGES = 5, QUANTA = 3, PIECE = 20 };

static void flip_valid_bit(uint8_t *wqe, size_t quantum)
{
    uint8_t *half = wqe + (quantum + 1) * VB_IRDMA_QUANTUM_BYTES - VB_IRDMA_FRAGMENT_BYTES;
    struct vb_irdma_fragment fragment = vb_irdma_fragment_unpack(half);

    fragment.valid = !fragment.valid;
    vb_irdma_fragment_pack(&fragment, half);
}

static uint8_t *post_long_write(struct vb_puppet *puppet)
{
    const struct vb_sge remote = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};
    struct vb_region *region = vb_make_region(puppet->end->host, VB_REGION());
    struct vb_sge list[SGES];

    for (unsigned i = 0; i < SGES; i++)
        list[i] = vb_slice(region, 100 * i, PIECE);
    vb_post(puppet->end,
            VB_WORK(.opcode = VB_WR_WRITE, .local = list, .sges = SGES, .remote = remote));
    return vb_last_wqe(&puppet->end->qp);
}

static void tear_before_sending(size_t quantum)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.send_sges = SGES, .timeout = 0));
    uint8_t *wqe = post_long_write(puppet);

    flip_valid_bit(wqe, quantum);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    flip_valid_bit(wqe, quantum);
    vb_post_to_puppet(puppet, VB_WR_WRITE, PIECE);
    for (uint32_t packet = 0; packet < 2; packet++) {
        vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, packet);
        vb_say_ack(puppet, packet);
        vb_expect_send(puppet->end, VB_WC_SUCCESS);
    }
}

/* To the scoreboard, the fetch that would complete it has failed. */
static void tear_before_completing(size_t quantum)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.send_sges = SGES, .timeout = 0));
    struct vb_end *end = puppet->end;
    uint8_t *wqe = post_long_write(puppet);

    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0);
    flip_valid_bit(wqe, quantum);
    vb_sb_dma_failed(vb_judge_of(end->host), false, end->qp.sq.ring.bus, VB_IRDMA_QUANTUM_BYTES);
    vb_say_ack(puppet, 0);
    vb_expect_send(end, VB_WC_FLUSHED);
    vb_expect_failed(end, VB_EVENT_TYPE_QP_FATAL);
}

VB_TEST(irdma_torn_wqe, "A WQE is neither sent nor completed while a quantum of it is not valid",
        .formats = VB_ONLY(IRDMA))
{
    for (size_t quantum = 1; quantum < QUANTA; quantum++) {
        tear_before_sending(quantum);
        tear_before_completing(quantum);
    }
}
