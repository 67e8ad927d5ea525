#include "tb/test.h"

/* More objects than a set has ways, with numbers that all fall into one set. */
enum { OBJECTS = VB_CACHE_WAYS + 2, SPACING = 128, ROUNDS = 4 };

_Static_assert(SPACING % VB_QP_CACHE_SETS == 0, "the QPs must share a set");
_Static_assert(SPACING % VB_CQ_CACHE_SETS == 0, "the CQs must share a set");
_Static_assert(SPACING % VB_KEY_CACHE_SETS == 0, "the keys must share a set");

struct side {
    struct vb_end *end;
    struct vb_region *region;
};

static struct side make_side(struct vb_host *host, uint32_t number)
{
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.number = number));
    return (struct side){vb_make_end(host, VB_QP(.number = number, .send_cq = cq, .timeout = 12)),
                         vb_make_region(host, VB_REGION(.index = number))};
}

static void start_work(const struct side *from, const struct side *to, uint64_t offset)
{
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++, offset += 2000)
        vb_start(from->end,
                 VB_WORK(.opcode = opcode, VB_LOCAL(vb_slice(from->region, offset, 1500)),
                         .remote = vb_slice(to->region, offset, 0)));
}

VB_TEST(cache_eviction, "QPs, CQs and keys that share a cache set evict each other under traffic")
{
    struct side a[OBJECTS];
    struct side b[OBJECTS];

    for (unsigned i = 0; i < OBJECTS; i++) {
        a[i] = make_side(vb_host(0), (i + 1) * SPACING);
        b[i] = make_side(vb_host(1), (i + 1) * SPACING);
        vb_connect(a[i].end, b[i].end);
    }

    const struct vb_host before = *vb_host(0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (unsigned i = 0; i < OBJECTS; i++) {
            start_work(&a[i], &b[i], 0);
            start_work(&b[i], &a[i], 20000);
        }
        for (unsigned i = 0; i < OBJECTS; i++) {
            vb_finish(a[i].end);
            vb_finish(b[i].end);
        }
    }

    const struct vb_host *after = vb_host(0);
    VB_CHECK(after->writes[VB_WRITE_CLIENT_QP_CONTEXT] >=
             before.writes[VB_WRITE_CLIENT_QP_CONTEXT] + ROUNDS);
    VB_CHECK(after->writes[VB_WRITE_CLIENT_CQ_CONTEXT] >=
             before.writes[VB_WRITE_CLIENT_CQ_CONTEXT] + ROUNDS);
    VB_CHECK(after->reads[VB_READ_CLIENT_KEY_CONTEXT] >=
             before.reads[VB_READ_CLIENT_KEY_CONTEXT] + ROUNDS);
}
