#include "tb/test.h"

enum { LENGTH = 100, LONGEST_LOG = 48 };

static uint64_t longest_window(enum vb_format format)
{
    if (format == VB_FORMAT_MLX5)
        return VB_MAX_MESSAGE_BYTES;
    return format == VB_FORMAT_HNS ? UINT32_MAX : (UINT64_C(1) << LONGEST_LOG) - 1;
}

/* The parent covers all memory, so the window can start far below the bytes that exist. */
static void end_window_at(struct vb_pair pair, const struct vb_region *there, uint64_t length)
{
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION(.length = LENGTH));
    struct vb_view *window = vb_make_view(there->host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
    struct vb_sge shown = vb_slice(there, LENGTH, 0);

    if (length > shown.address)
        length = shown.address;
    shown.address -= length;
    vb_perform(pair.b, VB_SHOW(window, shown, .window_length = length));
    vb_evict_key(there->host, window->key);
    vb_evict_key(there->host, there->key.value);

    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(vb_slice(here, 0, LENGTH)),
                                .remote = vb_view_slice(window, length - LENGTH, 0)));
    VB_CHECK(memcmp(here->bytes, there->bytes, LENGTH) == 0);
    vb_expect_access_refused(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = 2,
                                             .remote = vb_view_slice(window, length - 1, 0)));
}

static void bind_each_power_of_two(struct vb_end *end, const struct vb_region *all,
                                   uint64_t longest)
{
    struct vb_view *window = vb_make_view(end->host, VB_VIEW(VB_KEY_KIND_WINDOW_1));

    for (uint64_t length = 1; length <= longest; length *= 2)
        vb_perform(end, VB_SHOW(window, vb_slice(all, 0, 0), .window_length = length));
}

VB_TEST(window_longest,
        "A window as long as its format allows reaches its last byte, and no further",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.b->host;
    const uint64_t longest = longest_window(host->format);
    const struct vb_region *all = vb_make_region(host, VB_REGION(.all_memory = true));

    end_window_at(pair, all, longest);
    end_window_at(pair, all, LENGTH + vb_random_next(vb_stream()) % (longest - LENGTH));
    bind_each_power_of_two(pair.b, all, longest);

    /* Where a WQE can ask for more, the high bits must not be dropped. */
    if (longest > UINT32_MAX) {
        struct vb_view *window = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
        struct vb_sge start = vb_slice(all, 0, 0);
        start.address = 0;
        vb_post_doomed(pair.b, VB_SHOW(window, start, .window_length = longest + 1 + LENGTH),
                       VB_WC_WINDOW_BIND);
    }
}
