#include "tb/test.h"

enum { LAPS = 4, SGES = 13, INLINE_BYTES = 200 };

static struct vb_work long_write(unsigned number)
{
    return *VB_WORK(.opcode = VB_WR_WRITE, .length = INLINE_BYTES, .sges = SGES,
                    .is_inline = number % 2);
}

/* The engine finds the first chunk posted, and one of the others as it was before. */
static void post_torn(struct vb_end *end, unsigned chunk, bool is_inline)
{
    const uint32_t stamp = VB_MLX4_STAMP;
    struct vb_rule *packets = vb_count_frames(end, VB_ALL);
    struct vb_region *region = vb_make_region(end->host, VB_REGION());
    struct vb_sge list[SGES];
    uint32_t posted;

    for (unsigned i = 0; i < SGES; i++)
        list[i] = vb_slice(region, 100 * i, INLINE_BYTES / SGES);
    vb_start(end,
             VB_WORK(.opcode = VB_WR_WRITE, .local = list, .sges = SGES, .is_inline = is_inline));
    uint8_t *word = vb_last_wqe(&end->qp) + chunk * VB_MLX4_CHUNK_BYTES;
    memcpy(&posted, word, sizeof posted);
    memcpy(word, &stamp, sizeof stamp);
    vb_expect_nothing(end, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(packets->hits, 0);

    memcpy(word, &posted, sizeof posted);
    vb_transfer(end, VB_EMPTY_WRITE());
    VB_CHECK_EQUAL(vb_remove_rule(packets), 2);
}

VB_TEST(mlx4_prefetch,
        "A chunk that was stamped when the engine read it is never used, but read again",
        .formats = VB_ONLY(MLX4))
{
    struct vb_end *end =
        vb_make_pair(VB_QP(.send_depth = 7, .send_sges = SGES, .inline_bytes = INLINE_BYTES)).a;
    const struct vb_qp *qp = &end->qp;
    const uint32_t slots = qp->shape.sq.slots;
    unsigned read_before_post = 0;

    vb_transfer(end, VB_EMPTY_WRITE());
    for (unsigned chunk = 1; chunk <= 3; chunk++)
        post_torn(end, chunk, chunk % 2);

    /* Each post waits for room, so the SQ stays at its limit. */
    for (unsigned number = 0; number < LAPS * slots; number++) {
        uint64_t offset = (uint64_t)((qp->sq.posted + 1) % slots) << qp->shape.sq.stride_log;
        struct vb_rule *reads =
            vb_on_bursts(end->host, VB_BURSTS(.address = qp->sq.ring.bus + offset, .length = 1));
        struct vb_work work = long_write(number);
        vb_start(end, &work);
        vb_sleep(vb_between(0, 100));
        read_before_post += vb_remove_rule(reads) > 0;
    }
    vb_finish(end);
    VB_CHECK(read_before_post > 0);
}
