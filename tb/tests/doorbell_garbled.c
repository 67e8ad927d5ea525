#include "tb/test.h"

enum { UNUSED_OFFSET = 0x330, WORD_BYTES = 4, COMMANDS = 16, HNS_COMMAND_SHIFT = 24 };

static void store_astray(struct vb_host *host, struct vb_store store)
{
    store.offset = UNUSED_OFFSET + store.offset % sizeof store.value;
    vb_store_doorbell(host, store);
}

/* A long store goes in two halves, and a short one to the word beside its own. */
static void store_other_words(struct vb_host *host, struct vb_store store)
{
    const uint32_t beside = store.offset ^ WORD_BYTES;

    if (store.bytes == WORD_BYTES) {
        vb_store_doorbell(host, (struct vb_store){beside, WORD_BYTES, store.value});
        return;
    }
    vb_store_doorbell(host, (struct vb_store){store.offset, WORD_BYTES, (uint32_t)store.value});
    vb_store_doorbell(host, (struct vb_store){beside, WORD_BYTES, store.value >> 32});
}

static void store_commands(struct vb_host *host, struct vb_store store, unsigned shift,
                           unsigned defined)
{
    for (uint64_t command = 0; command < COMMANDS; command++) {
        store.value = (store.value & ~((COMMANDS - 1ULL) << shift)) | command << shift;
        if (!(defined >> command & 1))
            vb_store_doorbell(host, store);
    }
}

static void store_undefined_commands(struct vb_host *host, struct vb_store store)
{
    if (host->format == VB_FORMAT_HNS)
        store_commands(host, store, HNS_COMMAND_SHIFT,
                       1U << VB_HNS_COMMAND_SEND | 1U << VB_HNS_COMMAND_SHARED_RECEIVE |
                           1U << VB_HNS_COMMAND_CONSUME | 1U << VB_HNS_COMMAND_ARM);
    else if (host->format == VB_FORMAT_MLX5 || store.offset != VB_MELLANOX_CQ_DOORBELL)
        return;
    else if (host->format == VB_FORMAT_TAVOR)
        store_commands(host, store, 0,
                       1U << VB_TAVOR_CQ_COMMAND_CONSUME | 1U << VB_TAVOR_CQ_COMMAND_ARM_ANY |
                           1U << VB_TAVOR_CQ_COMMAND_ARM_SOLICITED);
    else
        store_commands(host, store, 0, 1U << VB_MELLANOX_ARM_SOLICITED | 1U << VB_MELLANOX_ARM_ANY);
}

static void garble(struct vb_host *host, struct vb_store store)
{
    store_astray(host, store);
    store_other_words(host, store);
    store_undefined_commands(host, store);
}

VB_TEST(doorbell_garbled,
        "A doorbell at a wrong offset, in pieces, or with an undefined command is dropped")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_end *end = pair.a;
    struct vb_rule *frames = vb_count_frames(end, VB_ALL);

    garble(end->host, vb_catch_arm(end->host, end->send_cq));
    vb_start(end, VB_WORK(.no_doorbell = true));
    const struct vb_store ring = vb_catch_ring(end);
    garble(end->host, ring);
    vb_expect_nothing(end, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);

    vb_store_doorbell(end->host, ring);
    vb_finish(end);
    VB_CHECK_EQUAL(vb_count_notifications(end), 0);
}
