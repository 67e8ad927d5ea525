#include "tb/test.h"

enum { KEY_LOG = 12, KEY_BYTE_BITS = 8, LENGTH = 20 };

VB_TEST(sge_end_key, "A key that is one bit from the one that ends a list is an ordinary key")
{
    vb_open_host(1, VB_HOST(.key_log = KEY_LOG));
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned bit = 0; bit < KEY_BYTE_BITS + KEY_LOG; bit++) {
        uint32_t key = VB_MELLANOX_END_KEY ^ 1U << bit;
        if (key == 0)
            continue;
        struct vb_region *region =
            vb_make_region(pair.b->host, VB_REGION(.index = key >> KEY_BYTE_BITS,
                                                   .key_byte = key & UINT8_MAX, .length = LENGTH));
        vb_receive(pair.b, VB_WORK(VB_LOCAL(vb_slice(region, 0, LENGTH))));
        vb_perform(pair.a, VB_WORK(.length = LENGTH));
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, LENGTH);
        vb_destroy_region(region);
    }
}
