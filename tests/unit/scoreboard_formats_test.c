/* What is particular to some formats: GIDs, address vectors, doorbells, and their completions. */
#include "tests/unit/scoreboard_stage.h"

#define NO_CAUSE "no cause was seen"
#define NOT_READABLE "belongs to no readable ring or table"
#define NO_VECTOR "does not give its address vector"
#define HAD_A_RECEIVE "no copy of the packet has come while it lacked a receive"
#define NEVER_COMPLETED "had a receive waiting, but never completed"

enum { SMI = 0, GSI = 1, GSI_QKEY = (int)0x80010000 };
enum { VECTOR = BUFFER + 0x2000, VECTOR_BYTES = 32, VECTOR_KEY = 0x5100 };

static void connect_ud(enum vb_sb_format its_format)
{
    format = its_format;
    shape.type = VB_SB_UD;
    connect_to_stranger();
}

/* ---- Addresses ---- */

/* Only the MAC of its handle is right. */
static void send_by_gid(uint32_t lid, uint32_t handle)
{
    struct vb_sb_destination destination = {.by_handle = true, .handle = lid};
    uint64_t mac = pick(PEER_MAC, OWN_MAC, "destination MAC");

    connect_ud(VB_SB_MLX4);
    vb_sb_add_handle(engine,
                     &(struct vb_sb_handle){handle, .any_pd = true, .address = {mac, 1, 2}});
    destination.has_gid = !flaw(lid ? "destination IP address" : "handle 0 does not serve");
    post((struct vb_sb_send){1, VB_SB_SEND, .destination = destination}, BUFFER, 4);
    transmit(send_of_buffer(0, 4));
}

static void lid_gives_the_mac_of_a_gid(void)
{
    send_by_gid(HANDLE, pick(HANDLE, PEER_IP & 0xffff, "handle 0x9 does not serve"));
}

static void gid_stands_for_a_lid(void)
{
    send_by_gid(0, pick(PEER_IP & 0xffff, 0, "handle 0x2 does not serve"));
}

static void gid_without_a_handle_fails(void)
{
    connect_ud(VB_SB_HNS);
    if (flaw(NO_CAUSE))
        vb_sb_add_handle(engine, &(struct vb_sb_handle){PEER_IP & 0xffff, .any_pd = true});
    post((struct vb_sb_send){1, VB_SB_SEND, .destination = {true, .has_gid = true}}, BUFFER, 4);
    poll_send_error(1, VB_SB_LOCAL_QP_OPERATION);
    qp_event(VB_SB_EVENT_SQ_FAILED);
}

static void hns_sends_only_the_dscp(void)
{
    attributes.path.address.traffic_class = 0x2b;
    connect_ud(pick(VB_SB_HNS, VB_SB_MLX4, "expected 0x2b"));
    post((struct vb_sb_send){.id = 1, VB_SB_SEND}, BUFFER, 4);
    attributes.path.address.traffic_class = pick(0x28, 0x2b, "expected 0x28");
    transmit(send_of_buffer(0, 4));
}

static void post_with_vector(uint64_t address, uint32_t pd)
{
    struct vb_sb_destination destination = {true, HANDLE,
                                            .vector = {address, VECTOR_BYTES, VECTOR_KEY}};

    connect_ud(VB_SB_TAVOR);
    vb_sb_add_handle(engine,
                     &(struct vb_sb_handle){HANDLE, PD, .address = attributes.path.address});
    add_key(VECTOR_KEY, pd, 0);
    post((struct vb_sb_send){1, VB_SB_SEND, true, .destination = destination}, BUFFER, 4);
}

static void vector_is_read_while_its_request_lives(void)
{
    post_with_vector(VECTOR, pick(PD, PD + 1, NOT_READABLE));
    vb_sb_dma_read(engine, bus_address(VECTOR), pick(VECTOR_BYTES, 64, NOT_READABLE));
    transmit(send_of_buffer(0, 4));
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(VECTOR), VECTOR_BYTES);
    expect_hits("address_vector.success", 1);
}

static void vector_is_not_read_in_err(void)
{
    post_with_vector(VECTOR, PD);
    move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(VECTOR), VECTOR_BYTES);
    poll_send_error(1, VB_SB_FLUSHED);
    expect_hits("address_vector.flushed", 1);
}

static void datagram_may_lag_behind_its_flush(void)
{
    post_with_vector(VECTOR, PD);
    begin_move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    poll_send_error(1, VB_SB_FLUSHED);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(VECTOR), VECTOR_BYTES);
    transmit(send_of_buffer(0, 4));
    vb_sb_end_modify_qp(engine, QP, true);
}

static void vector_needs_its_key(void)
{
    uint64_t last = BUFFER + BUFFER_BYTES - VECTOR_BYTES;

    post_with_vector(last + flaw(NO_VECTOR), pick(PD, PD + 1, NO_VECTOR));
    if (flaw(NO_VECTOR)) {
        vb_sb_begin_destroy_key(engine, VECTOR_KEY);
        vb_sb_end_destroy_key(engine, VECTOR_KEY, true);
    }
    transmit(send_of_buffer(0, 4));
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
}

static void bad_key_of_a_vector_fails_its_send(void)
{
    post_with_vector(VECTOR, pick(PD + 1, PD, NO_CAUSE));
    poll_send_error(1, pick(VB_SB_LOCAL_PROTECTION, VB_SB_LOCAL_QP_OPERATION, NO_CAUSE));
    qp_event(VB_SB_EVENT_SQ_FAILED);
    expect_hits("address_vector.bad_key", 1);
}

static void bus_error_in_a_vector_fails_its_send(void)
{
    post_with_vector(VECTOR, PD);
    vb_sb_dma_failed(engine, false, bus_address(VECTOR) + pick(0, 32, NO_CAUSE), VECTOR_BYTES);
    poll_send_error(1, VB_SB_LOCAL_PROTECTION);
    qp_event(VB_SB_EVENT_SQ_FAILED);
    expect_hits("address_vector.bus_error", 1);
}

/* ---- Completions, and QP 0 ---- */

static void receive_empty_datagram(struct packet packet, struct vb_sb_completion completion)
{
    post_receive(1, BUFFER, GRH_BYTES);
    deliver(packet);
    land(BUFFER + GRH_BYTES - IP_HEADER_BYTES, last_ip_header, IP_HEADER_BYTES);
    completion.id = 1;
    completion.is_receive = completion.has_grh = true;
    completion.opcode = VB_SB_COMPLETED_RECEIVE;
    completion.length = GRH_BYTES;
    completion.source_qpn = PEER_QP;
    poll_one(completion);
}

static void smi_takes_any_pkey_and_qkey(void)
{
    subject = pick(SMI, QP, "belongs to no writable");
    connect_ud(VB_SB_ARBEL);
    receive_empty_datagram(PACKET(SEND_ONLY, .pkey = 5, .qkey = QKEY + 1),
                           (struct vb_sb_completion){0});
    expect_hits("special_qp.smi.other_pkey.other_qkey", 1);
    expect_hits("unreliable_receive.arbel.smi.send.empty", 1);
    if (flaw(NEVER_COMPLETED)) {
        post_receive(2, BUFFER, GRH_BYTES);
        deliver(PACKET(SEND_ONLY, 0, .pkey = 6));
    }
}

static void smi_has_its_own_qkey_and_no_port(void)
{
    struct packet packet = send_of_buffer(0, 4);

    subject = SMI;
    connect_ud(VB_SB_TAVOR);
    post((struct vb_sb_send){1, VB_SB_SEND, .destination.qkey = 0x80000007}, BUFFER, 4);
    packet.qkey = pick(QKEY, (uint32_t)GSI_QKEY, "expected 0x1234");
    transmit(packet);
    try_move(VB_SB_RESET, VB_SB_SET_STATE, true);
    try_move(VB_SB_INIT, TO_INIT ^ VB_SB_SET_ACCESS ^ VB_SB_SET_QKEY, false);
}

static void only_some_formats_give_the_source_mac(void)
{
    connect_ud(pick(VB_SB_MLX4, VB_SB_HNS, "the source MAC"));
    receive_empty_datagram(send_of_data(0, 0), (struct vb_sb_completion){0});
}

static void only_some_formats_give_the_pkey_index(void)
{
    enum vb_sb_format chosen = VB_SB_HNS;

    for (enum vb_sb_format other = VB_SB_MLX4; other <= VB_SB_ARBEL; other++)
        chosen = pick(chosen, other, "the P_Key index");
    vb_sb_set_pkey(engine, 2, 0x8005);
    subject = GSI;
    connect_ud(chosen);
    receive_empty_datagram(PACKET(SEND_ONLY, .pkey = 5, .qkey = GSI_QKEY),
                           (struct vb_sb_completion){.source_mac = PEER_MAC});
    expect_hits("special_qp.gsi.other_pkey.own_qkey", 1);
}

/* A QP of another format has bound the window. */
static void mthca_does_not_tell_of_an_invalidation(void)
{
    enum { FAST = 0x100 };
    struct vb_sb_registration registration = {.key = {FAST, .length = 8}};

    shape.privileged = true;
    subject = OTHER_QP;
    connect_to_stranger();
    vb_sb_add_key(engine, &(struct vb_sb_key){FAST, VB_SB_FAST, .pd = PD});
    post((struct vb_sb_send){1, VB_SB_FAST_REGISTER, true, .registration = registration}, 0, 0);
    poll_sent(1, VB_SB_COMPLETED_FAST_REGISTER, 0);

    format = pick(VB_SB_ARBEL, VB_SB_MLX4, "invalidate flag");
    subject = QP;
    connect_to_stranger();
    post_receive(2, 0, 0);
    deliver(PACKET(SEND_ONLY_INVALIDATE, 0, .immediate = FAST));
    transmit_ack(0, ACK, 1);
    poll_received(2, 0);
}

static void only_a_flushable_nop_is_flushed(void)
{
    format = VB_SB_MLX4;
    connect_to_stranger();
    move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    post((struct vb_sb_send){1, VB_SB_NOP, .flushable = !flaw("none is outstanding")}, 0, 0);
    if (!flaw("waits to be flushed"))
        poll_send_error(1, VB_SB_FLUSHED);
}

/* ---- Doorbells ---- */

static void receive_empty_message(int psn, uint64_t id)
{
    deliver(send_of_data(psn, 0));
    transmit_ack(psn, ACK, (uint32_t)psn + 1);
    poll_received(id, 0);
}

static void use_srq_of(enum vb_sb_format its_format)
{
    format = its_format;
    shape.on_srq = true;
    vb_sb_remove_srq(engine, SRQ);
    vb_sb_add_srq(engine, &(struct vb_sb_srq){SRQ, format, PD});
}

/* The engine knows of the first receive, whatever is posted after it. */
static void overtake_a_doorbell(void)
{
    connect_to_stranger();
    post_receive(1, 0, 0);
    vb_sb_doorbells_arrived(engine);
    post_receive(2, 0, 0);
    if (flaw(HAD_A_RECEIVE)) {
        deliver(send_of_data(0, 0));
        transmit_ack(0, RNR, 0);
    }
    receive_empty_message(0, 1);
    if (flaw(HAD_A_RECEIVE))
        vb_sb_doorbells_arrived(engine);
    if (flaw(HAD_A_RECEIVE))
        vb_sb_check_quiet(board);
    deliver(send_of_data(1, 0));
    vb_sb_doorbells_arrived(engine);
    transmit_ack(1, RNR, 1);
    receive_empty_message(1, 2);
}

static void message_may_overtake_the_doorbell_of_an_rq(void)
{
    format = flaw(HAD_A_RECEIVE) ? VB_SB_HNS : pick(VB_SB_TAVOR, VB_SB_ARBEL, HAD_A_RECEIVE);
    overtake_a_doorbell();
}

static void message_may_overtake_the_doorbell_of_an_srq(void)
{
    use_srq_of(pick(VB_SB_HNS, VB_SB_ARBEL, HAD_A_RECEIVE));
    overtake_a_doorbell();
}

static void datagram_may_overtake_a_doorbell(void)
{
    use_srq_of(VB_SB_TAVOR);
    connect_ud(VB_SB_TAVOR);
    post_receive(1, BUFFER, GRH_BYTES);
    if (flaw(NEVER_COMPLETED))
        vb_sb_doorbells_arrived(engine);
    deliver(send_of_data(0, 0));
}

static void limit_counts_only_what_was_rung(void)
{
    use_srq_of(VB_SB_HNS);
    connect_to_stranger();
    post_receive(1, 0, 0);
    vb_sb_begin_modify_srq(engine, SRQ, 1);
    vb_sb_end_modify_srq(engine, SRQ, true);
    vb_sb_doorbells_arrived(engine);
    post_receive(2, 0, 0);
    if (flaw("no receive was taken that left fewer"))
        vb_sb_doorbells_arrived(engine);
    receive_empty_message(0, 1);
    vb_sb_event(engine, 0, VB_SB_EVENT_SRQ_LIMIT, SRQ);
}

static void fill_cq(int first_psn, int count)
{
    for (int psn = first_psn; psn < first_psn + count; psn++) {
        post_receive((uint64_t)psn, 0, 0);
        deliver(send_of_data(psn, 0));
        transmit_ack(psn, ACK, (uint32_t)psn + 1);
    }
}

static void overflow_after(int first_psn)
{
    if (flaw("held at most 4 of its 4"))
        vb_sb_doorbells_arrived(engine);
    fill_cq(first_psn, 1);
    vb_sb_event(engine, 0, VB_SB_EVENT_CQ_ERROR, CQ);
    qp_event(VB_SB_EVENT_QP_FATAL);
}

static void polled_completion_takes_room_until_its_doorbell(void)
{
    format = pick(VB_SB_TAVOR, VB_SB_HNS, "held at most 4 of its 4");
    connect_to_stranger();
    fill_cq(0, CQ_ENTRIES);
    poll_received(0, 0);
    overflow_after(CQ_ENTRIES);
}

static void purged_completion_takes_room_until_its_doorbell(void)
{
    format = pick(VB_SB_HNS, VB_SB_MLX4, "held at most 4 of its 4");
    subject = OTHER_QP;
    connect_to_stranger();
    fill_cq(0, CQ_ENTRIES);
    vb_sb_begin_destroy_qp(engine, OTHER_QP);
    vb_sb_end_destroy_qp(engine, OTHER_QP);
    subject = QP;
    connect_to_stranger();
    overflow_after(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(lid_gives_the_mac_of_a_gid),
        HISTORY(gid_stands_for_a_lid),
        HISTORY(gid_without_a_handle_fails),
        HISTORY(hns_sends_only_the_dscp),
        HISTORY(vector_is_read_while_its_request_lives),
        HISTORY(vector_is_not_read_in_err),
        HISTORY(datagram_may_lag_behind_its_flush),
        HISTORY(vector_needs_its_key),
        HISTORY(bad_key_of_a_vector_fails_its_send),
        HISTORY(bus_error_in_a_vector_fails_its_send),
        HISTORY(smi_takes_any_pkey_and_qkey),
        HISTORY(smi_has_its_own_qkey_and_no_port),
        HISTORY(only_some_formats_give_the_source_mac),
        HISTORY(only_some_formats_give_the_pkey_index),
        HISTORY(mthca_does_not_tell_of_an_invalidation),
        HISTORY(only_a_flushable_nop_is_flushed),
        HISTORY(message_may_overtake_the_doorbell_of_an_rq),
        HISTORY(message_may_overtake_the_doorbell_of_an_srq),
        HISTORY(datagram_may_overtake_a_doorbell),
        HISTORY(limit_counts_only_what_was_rung),
        HISTORY(polled_completion_takes_room_until_its_doorbell),
        HISTORY(purged_completion_takes_room_until_its_doorbell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
