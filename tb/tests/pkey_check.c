#include "tb/test.h"

enum { PARTITION = 0x0456, FULL = VB_PKEY_FULL_MEMBER | PARTITION, EMPTY_ENTRY = 3 };
enum { PARTITION_BITS = 15 };

static const struct {
    uint8_t index;
    uint16_t pkey;
    bool is_taken;
} cases[] = {
    {1, FULL, true},      {1, PARTITION, true},
    {2, FULL, true},      {2, PARTITION, false},
    {1, FULL + 1, false}, {1, 0xffff, false},
    {0, 0x7fff, true},    {EMPTY_ENTRY, VB_PKEY_FULL_MEMBER, false},
};

/* Returns how many packets it had dropped. */
static uint32_t try_cases(struct vb_host *host, enum vb_qp_type type)
{
    uint32_t dropped = 0;

    for (unsigned i = 0; i < VB_COUNT(cases); i++) {
        struct vb_puppet *puppet =
            vb_make_puppet(host, VB_QP(.type = type, .pkey_index = cases[i].index));
        struct vb_packet packet = vb_short_send(puppet, 0);
        packet.header.pkey = cases[i].pkey;
        vb_receive(puppet->end, VB_WORK());
        vb_puppet_send(puppet, &packet);
        if (type == VB_QP_TYPE_RC && cases[i].is_taken)
            vb_hear_ack(puppet, 0);
        vb_settle();
        VB_CHECK_EQUAL(vb_receives_outstanding(puppet->end), !cases[i].is_taken);
        dropped += !cases[i].is_taken;
    }
    return dropped;
}

/* Each bit of an entry makes a partition, and tells it from the others. */
static void walk_entry(struct vb_host *host, uint8_t index)
{
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP(.pkey_index = index));
    const uint32_t violations = vb_host_counter(host, VB_COUNTER_PKEY_VIOLATIONS);

    for (unsigned bit = 0; bit < PARTITION_BITS; bit++) {
        struct vb_packet packet =
            vb_puppet_packet(puppet, VB_BTH_OPCODE_WRITE_ONLY, puppet->first_psn + bit);
        vb_set_host_pkey(host, index, VB_PKEY_FULL_MEMBER | 1U << bit);
        packet.header.pkey = 1U << bit | 1U << (bit + 1) % PARTITION_BITS;
        vb_puppet_send(puppet, &packet);
        packet.header.pkey = 1U << bit;
        vb_puppet_send(puppet, &packet);
        vb_hear_ack(puppet, bit);
    }
    VB_CHECK_EQUAL(vb_host_counter(host, VB_COUNTER_PKEY_VIOLATIONS) - violations, PARTITION_BITS);
}

VB_TEST(pkey_check, "A packet needs its QP's partition and one full member; frames carry the entry")
{
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        vb_set_host_pkey(vb_host(index), 1, FULL);
        vb_set_host_pkey(vb_host(index), 2, PARTITION);
    }
    uint32_t dropped = try_cases(vb_host(0), VB_QP_TYPE_RC);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        dropped += try_cases(vb_host(0), type);
    VB_CHECK_EQUAL(vb_host_counter(vb_host(0), VB_COUNTER_PKEY_VIOLATIONS), dropped);

    struct vb_pair pair = vb_connect(vb_make_end(vb_host(0), VB_QP(.pkey_index = 1)),
                                     vb_make_end(vb_host(1), VB_QP(.pkey_index = 2)));
    struct vb_rule *frames = vb_count_frames(pair.b, VB_ALL);
    vb_exchange(pair, VB_OPCODES, 1000);
    VB_CHECK_EQUAL(frames->last_packet.header.pkey, PARTITION);

    vb_fix_latency(vb_host(0), 4);
    for (uint8_t index = 0; index < VB_PKEYS; index++)
        walk_entry(vb_host(0), index);
}
