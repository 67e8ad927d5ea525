#include "tb/test.h"

static const struct vb_work *read_of(struct vb_work *work, struct vb_sge slice)
{
    *work = *VB_WORK(.opcode = VB_WR_READ, .length = slice.length, .remote = slice);
    return work;
}

VB_TEST(window_type_1, "A type 1 window serves every QP of its PD, and each bind replaces the last",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_pair binder = vb_make_pair(VB_QP());
    struct vb_end *user = vb_make_pair(VB_QP()).a;
    struct vb_host *host = binder.b->host;
    struct vb_region *region = vb_make_region(host, VB_REGION(.rights = VB_RIGHT_BIND));
    struct vb_view *window = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
    const unsigned rights = VB_RIGHT_REMOTE_READ;
    struct vb_work work;

    vb_expect_access_refused(user, read_of(&work, vb_view_slice(window, region->start, 8)));
    VB_CHECK_EQUAL(
        vb_perform(binder.b, VB_SHOW(window, vb_slice(region, 4000, 5000), .rights = rights))
            .opcode,
        VB_WC_BIND);
    const struct vb_sge first = vb_view_slice(window, 0, 5000);
    vb_transfer(user, read_of(&work, first));
    vb_expect_access_refused(user, read_of(&work, vb_view_slice(window, -1, 8)));
    vb_expect_access_refused(user, read_of(&work, vb_view_slice(window, 4999, 2)));
    vb_expect_access_refused(user, VB_WORK(.opcode = VB_WR_WRITE, .remote = first));

    vb_perform(binder.b, VB_SHOW(window, vb_slice(region, 4000, 100), .rights = rights));
    const struct vb_sge second = vb_view_slice(window, 0, 100);
    vb_transfer(user, read_of(&work, second));
    vb_expect_access_refused(user, VB_WORK(.opcode = VB_WR_READ, .remote = first));

    /* A window is no local key, and a bind of no length frees it. */
    vb_post_doomed(binder.b, VB_WORK(VB_LOCAL(second)), VB_WC_LOCAL_PROTECTION);
    vb_perform(user->peer,
               VB_SHOW(window, (struct vb_sge){0}, .key_byte = window->key & UINT8_MAX));
    vb_expect_access_refused(user, read_of(&work, second));
}
