#include "tb/test.h"

enum { LENGTH = 6000 };

/* The peer's region has ordinary addresses. */
static void use_every_way(struct vb_pair pair, const struct vb_region_options *options)
{
    struct vb_region *plain = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *region = vb_make_region(pair.b->host, options);
    const struct vb_sge whole = vb_slice(region, 0, LENGTH);
    const struct vb_sge other = vb_slice(plain, 0, LENGTH);

    VB_CHECK_EQUAL(whole.address == 0, options->zero_based);
    for (unsigned turn = 0; turn < 4; turn++) {
        bool is_local = turn < 2;
        plain->bytes[turn]++;
        vb_transfer(is_local ? pair.b : pair.a,
                    VB_WORK(.opcode = turn % 2 ? VB_WR_READ : VB_WR_WRITE,
                            VB_LOCAL(is_local ? whole : other),
                            .remote = is_local ? other : whole));
        VB_CHECK(memcmp(plain->bytes, region->bytes, LENGTH) == 0);
    }
    if (vb_can_post(pair.a, VB_WR_FETCH_ADD)) {
        vb_transfer(pair.a, VB_ATOMIC(.remote = whole));
        VB_CHECK_EQUAL(vb_load_word(region, 0), vb_load_word(plain, 0) + 1);
    }
    vb_expect_access_refused(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = 2,
                                             .remote = vb_slice(region, LENGTH - 1, 0)));
}

static void use_view(struct vb_pair pair, enum vb_key_kind kind, bool zero_based)
{
    enum { OFFSET = 4504, SHOWN = 1000 };
    struct vb_host *host = pair.b->host;
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *there = vb_make_region(host, VB_REGION(.zero_based = true, .page_offset = 8));
    struct vb_view *view = vb_make_view(host, VB_VIEW(kind));

    vb_perform(pair.b, VB_SHOW(view, vb_slice(there, OFFSET, SHOWN), .zero_based = zero_based));
    const struct vb_sge start = vb_view_slice(view, 0, 0);
    for (unsigned turn = 0; turn < 2; turn++) {
        here->bytes[turn]++;
        vb_transfer(pair.a, VB_WORK(.opcode = turn ? VB_WR_WRITE : VB_WR_READ, .remote = start,
                                    VB_LOCAL(vb_slice(here, 0, SHOWN))));
        VB_CHECK(memcmp(here->bytes, there->bytes + OFFSET, SHOWN) == 0);
    }
    if (vb_can_post(pair.a, VB_WR_FETCH_ADD) &&
        vb_format_has(host->format, VB_FEATURE_MAPPED_ATOMICS)) {
        vb_transfer(pair.a, VB_ATOMIC(.remote = start));
        VB_CHECK_EQUAL(vb_load_word(there, OFFSET), vb_load_word(here, 0) + 1);
    }
    vb_destroy_view(view);
}

static void use_views(struct vb_pair pair)
{
    bool has_zero_base = vb_format_has(pair.b->host->format, VB_FEATURE_ZERO_BASED_WINDOWS);

    for (unsigned zero_based = 0; zero_based <= has_zero_base; zero_based++) {
        use_view(pair, VB_KEY_KIND_WINDOW_1, zero_based);
        use_view(pair, VB_KEY_KIND_WINDOW_2, zero_based);
    }
    if (vb_can_post(pair.b, VB_WR_FAST_REGISTER))
        use_view(pair, VB_KEY_KIND_FAST, false);
}

VB_TEST(key_zero_based,
        "A zero-based region or window counts from its first byte, wherever that lies")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true, .mtu = 4096));

    for (unsigned kind = 0; kind < 3; kind++)
        use_every_way(pair, VB_REGION(.zero_based = true, .length = LENGTH, .contiguous = kind == 1,
                                      .privileged = kind == 2,
                                      .page_offset = VB_ATOMIC_BYTES * (1 + kind * 200)));
    /* For contrast, a region that counts from its virtual address. */
    use_every_way(pair, VB_REGION(.length = LENGTH, .contiguous = true, .page_offset = 8));
    if (vb_can_post(pair.b, VB_WR_BIND))
        use_views(pair);
}
