/* Every kind of key, and the requests that change keys. */
#include "tests/unit/scoreboard_stage.h"

#define NO_CAUSE "no cause was seen"
#define NOT_READABLE "belongs to no readable ring or table"
#define NOT_WRITABLE "belongs to no writable ring or table"
#define NOT_ALLOWED "the keys or the QP do not allow it"

enum { FAST = 0x5100, WINDOW = 0x6100, VIRTUAL = 0x123000, PAGE_LIST = 0xd000 };
enum { WINDOW_START = BUFFER + 0x1100, WINDOW_BYTES = 64 };

static void add_free_key(uint32_t key, enum vb_sb_key_kind kind)
{
    vb_sb_add_key(engine, &(struct vb_sb_key){.key = key, .kind = kind, .pd = PD});
}

static struct vb_sb_bind bind_of(enum vb_sb_key_kind kind, uint32_t key)
{
    return (struct vb_sb_bind){key,
                               kind,
                               KEY,
                               VB_SB_REMOTE_WRITE | VB_SB_REMOTE_READ,
                               .start = WINDOW_START,
                               .length = WINDOW_BYTES};
}

static void post_bind(uint64_t id, struct vb_sb_bind bind)
{
    vb_sb_post_send(engine, subject, &(struct vb_sb_send){id, VB_SB_BIND, true, .bind = bind});
}

static void bind_window(struct vb_sb_bind bind)
{
    post_bind(1, bind);
    poll_sent(1, VB_SB_COMPLETED_BIND, 0);
}

static void post_invalidate(uint64_t id, uint32_t key)
{
    vb_sb_post_send(engine, subject,
                    &(struct vb_sb_send){id, VB_SB_LOCAL_INVALIDATE, true, .invalidate_key = key});
}

/* It makes VIRTUAL stand for the page of KEY at `address`. */
static void post_register(uint64_t id, uint32_t key, uint64_t address, bool signalled)
{
    uint64_t page = bus_address(address);
    struct vb_sb_key config = {.key = key,
                               .rights = VB_SB_LOCAL_WRITE | VB_SB_REMOTE_WRITE |
                                         VB_SB_REMOTE_READ | VB_SB_MAY_BIND,
                               .start = VIRTUAL,
                               .length = 4096,
                               .page_log = 12,
                               .pages = &page};

    vb_sb_post_send(engine, subject,
                    &(struct vb_sb_send){id, VB_SB_FAST_REGISTER, signalled,
                                         .registration = {config, PAGE_LIST, 8}});
}

static void start_registered(void)
{
    shape.privileged = true;
    connect_to_stranger();
    add_free_key(FAST, VB_SB_FAST);
    post_register(1, FAST, BUFFER, true);
    poll_sent(1, VB_SB_COMPLETED_FAST_REGISTER, 0);
}

static void start_with_window(enum vb_sb_key_kind kind)
{
    connect_to_stranger();
    add_free_key(WINDOW, kind);
}

static void write_through(int psn, uint32_t key, uint64_t address, uint64_t lands_at)
{
    deliver(PACKET(WRITE_ONLY, psn, data, 8, .address = address, .key = key, .total = 8));
    land(lands_at, data, 8);
    transmit_ack(psn, ACK, (uint32_t)psn + 1);
}

static void expect_refusal(uint64_t id)
{
    poll_send_error(id, pick(VB_SB_WINDOW_BIND, VB_SB_SUCCESS, NOT_ALLOWED));
    qp_event(VB_SB_EVENT_QP_FAILED);
}

/* ---- Regions ---- */

static void zero_based_key_starts_at_0(void)
{
    uint64_t page = bus_address(BUFFER);

    connect_to_stranger();
    vb_sb_add_key(engine,
                  &(struct vb_sb_key){0x100, VB_SB_REGION, PD, VB_SB_REMOTE_WRITE,
                                      .zero_based = !flaw(NOT_WRITABLE), .start = VIRTUAL + 16,
                                      .length = 100, .page_log = 12, .pages = &page});
    write_through(0, 0x100, 4, BUFFER + 20);
}

static void key_for_all_memory_needs_a_privileged_qp(void)
{
    shape.privileged = !flaw(NOT_WRITABLE);
    connect_to_stranger();
    vb_sb_add_key(engine, &(struct vb_sb_key){0x100, VB_SB_REGION, PD, VB_SB_REMOTE_WRITE,
                                              .privileged = true, .length = UINT64_MAX});
    write_through(0, 0x100, bus_address(BUFFER + 8), BUFFER + 8);
}

/* ---- Windows ---- */

static void window_grants_its_range_under_its_new_key(void)
{
    struct vb_sb_bind bind = bind_of(VB_SB_WINDOW_1, WINDOW + 1);

    start_with_window(VB_SB_WINDOW_1);
    bind.rights ^= pick(0, VB_SB_REMOTE_WRITE, NOT_WRITABLE);
    bind_window(bind);
    uint64_t address = WINDOW_START + WINDOW_BYTES - pick(8, 7, NOT_WRITABLE);
    write_through(0, pick(WINDOW + 1, WINDOW, NOT_WRITABLE), address, address);

    bind.key++;
    bind.zero_based = true;
    bind.length = pick(WINDOW_BYTES, 0, NOT_WRITABLE);
    bind_window(bind);
    if (flaw(NOT_WRITABLE))
        write_through(1, WINDOW + 1, WINDOW_START, WINDOW_START);
    write_through(1, WINDOW + 2, 8, WINDOW_START + 8);
}

static void window_is_no_lkey(void)
{
    start_with_window(VB_SB_WINDOW_1);
    bind_window(bind_of(VB_SB_WINDOW_1, WINDOW));
    post_through(pick(WINDOW, KEY, NO_CAUSE), (struct vb_sb_send){.id = 2, .operation = VB_SB_SEND},
                 WINDOW_START, 4);
    poll_send_error(2, VB_SB_LOCAL_PROTECTION);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void type_2_serves_only_its_qp(void)
{
    start_with_window(VB_SB_WINDOW_2);
    bring_up(OTHER_QP, VB_SB_RTS);
    bind_window(bind_of(VB_SB_WINDOW_2, WINDOW));
    if (flaw(NOT_WRITABLE))
        subject = OTHER_QP;
    write_through(0, WINDOW, WINDOW_START, WINDOW_START);
    subject = pick(OTHER_QP, QP, NO_CAUSE);
    post_invalidate(2, WINDOW);
    expect_refusal(2);
}

static void bind_needs_a_fit_window_and_parent(void)
{
    struct vb_sb_bind bind = bind_of(VB_SB_WINDOW_2, WINDOW);

    format = VB_SB_IRDMA;
    start_with_window(pick(VB_SB_WINDOW_2, VB_SB_WINDOW_1, NOT_ALLOWED));
    add_key(0x100, PD + flaw(NOT_ALLOWED),
            (VB_SB_MAY_BIND | VB_SB_LOCAL_WRITE) ^ pick(0, VB_SB_MAY_BIND, NOT_ALLOWED) ^
                pick(0, VB_SB_LOCAL_WRITE, NOT_ALLOWED));
    bind.parent = 0x100 + flaw(NOT_ALLOWED);
    bind.start = BUFFER - flaw(NOT_ALLOWED);
    bind.length = pick(BUFFER_BYTES, 0, NOT_ALLOWED) + flaw(NOT_ALLOWED);
    bind_window(bind);
    if (!flaw(NO_CAUSE))
        post_bind(2, bind);
    else
        post_invalidate(2, WINDOW);
    expect_refusal(2);
}

static void rebind_may_keep_the_key_byte(void)
{
    struct vb_sb_bind bind = bind_of(VB_SB_WINDOW_2, WINDOW);

    start_with_window(VB_SB_WINDOW_2);
    bind_window(bind);
    post_invalidate(2, WINDOW + flaw(NOT_ALLOWED));
    bind.start += WINDOW_BYTES;
    post_bind(3, bind);
    poll_sent(2, VB_SB_COMPLETED_LOCAL_INVALIDATE, 0);
    poll_sent(3, VB_SB_COMPLETED_BIND, 0);
    uint64_t address = pick(bind.start, WINDOW_START, NOT_WRITABLE);
    write_through(0, WINDOW, address, address);
}

static void try_destroy(uint32_t key, bool accepted, const char *words)
{
    vb_sb_begin_destroy_key(engine, key);
    vb_sb_end_destroy_key(engine, key, accepted != flaw(words));
}

static void window_holds_its_parent(void)
{
    start_with_window(VB_SB_WINDOW_1);
    bind_window(bind_of(VB_SB_WINDOW_1, WINDOW + 1));
    try_destroy(KEY, false, "destroyed while a window is bound");
    try_destroy(WINDOW, true, "no window is bound");
    try_destroy(KEY, true, "no window is bound");
}

static void window_keeps_its_parent_from_invalidation(void)
{
    struct vb_sb_bind bind = bind_of(VB_SB_WINDOW_1, WINDOW);

    start_registered();
    add_free_key(WINDOW, VB_SB_WINDOW_1);
    if (!flaw(NO_CAUSE)) {
        bind.parent = FAST;
        bind.start = VIRTUAL;
    }
    bind_window(bind);
    post_invalidate(2, FAST);
    expect_refusal(2);
}

static void flushed_bind_grants_nothing(void)
{
    start_with_window(VB_SB_WINDOW_1);
    bring_up(OTHER_QP, VB_SB_RTS);
    post_bind(1, bind_of(VB_SB_WINDOW_1, WINDOW));
    move(QP, VB_SB_ERR, VB_SB_SET_STATE);
    poll_one((struct vb_sb_completion){.id = 1,
                                       .status = pick(VB_SB_SUCCESS, VB_SB_FLUSHED, NOT_WRITABLE),
                                       .opcode = VB_SB_COMPLETED_BIND});
    subject = OTHER_QP;
    write_through(0, WINDOW, WINDOW_START, WINDOW_START);
}

/* The bind is blocked at its post, but the window is freed before it runs. */
static void bind_may_race_with_the_peer(void)
{
    start_with_window(VB_SB_WINDOW_2);
    bind_window(bind_of(VB_SB_WINDOW_2, WINDOW));
    post_receive(9, 0, 0);
    post_bind(2, bind_of(VB_SB_WINDOW_2, WINDOW + 1));
    if (!flaw(NOT_ALLOWED))
        deliver(PACKET(SEND_ONLY_INVALIDATE, 0, .immediate = WINDOW));
    poll_sent(2, VB_SB_COMPLETED_BIND, 0);
    move(QP, VB_SB_RESET, VB_SB_SET_STATE);
}

/* ---- Fast registration and invalidation ---- */

static void registration_needs_privilege_and_a_free_key(void)
{
    shape.privileged = !flaw(NOT_ALLOWED);
    connect_to_stranger();
    add_free_key(FAST, pick(VB_SB_FAST, VB_SB_WINDOW_2, NOT_ALLOWED));
    post_register(1, FAST + 1, BUFFER, true);
    poll_sent(
        1, pick(VB_SB_COMPLETED_FAST_REGISTER, VB_SB_COMPLETED_BIND, "the completion's opcode"), 0);
    post_register(2, FAST + 2, BUFFER, true);
    expect_refusal(2);
}

static void region_cannot_be_invalidated(void)
{
    start_registered();
    post_invalidate(2, pick(KEY, FAST, NO_CAUSE));
    post_signalled(3, VB_SB_SEND, 0);
    poll_send_error(2, VB_SB_WINDOW_BIND);
    if (flaw("a local request before it cannot be over"))
        transmit(send_of_buffer(0, 0));
    poll_send_error(3, VB_SB_FLUSHED);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void requests_see_the_changes_before_them(void)
{
    struct vb_sb_send send = {.id = 2, .operation = VB_SB_SEND};

    start_registered();
    post_through(FAST, send, VIRTUAL, 4);
    post_invalidate(3, FAST);
    post_register(4, FAST, BUFFER + 0x1000, false);
    send.id = 5;
    post_through(FAST, send, VIRTUAL, 4);

    transmit(send_of_buffer(0, 4));
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(BUFFER + 0x1000), 32);
    if (flaw("a local request before it cannot be over"))
        transmit(PACKET(SEND_ONLY, 1, bytes_at(BUFFER + 0x1000), .length = 4));
    deliver_ack(0, ACK);
    transmit(PACKET(SEND_ONLY, 1, bytes_at(pick(BUFFER + 0x1000, BUFFER, "byte 0 of the message")),
                    .length = 4));
    deliver_ack(1, ACK);
    poll_sent(3, VB_SB_COMPLETED_LOCAL_INVALIDATE, 0);
}

static void no_dma_follows_an_invalidation(void)
{
    start_registered();
    deliver(PACKET(WRITE_ONLY, 0, data, 8, .address = VIRTUAL, .key = FAST, .total = 8));
    post_invalidate(2, FAST);
    land(BUFFER, data, 4);
    vb_sb_dma_read(engine, PAGE_LIST, 32);
    poll_sent(2, VB_SB_COMPLETED_LOCAL_INVALIDATE, 0);
    if (flaw("was destroyed or invalidated"))
        land(BUFFER + 4, data + 4, 4);
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, PAGE_LIST, 32);
    transmit_ack(0, NAK_ACCESS, 0);
    qp_event(VB_SB_EVENT_QP_ACCESS_ERROR);
}

static void fetched_response_may_outlive_its_key(void)
{
    start_registered();
    if (!flaw("which no key allows"))
        deliver(read_of(0, VIRTUAL, FAST, 8));
    post_invalidate(2, FAST);
    poll_sent(2, VB_SB_COMPLETED_LOCAL_INVALIDATE, 0);
    deliver(read_of(0, VIRTUAL, FAST, 8));
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, bus_address(BUFFER), 32);
    transmit(PACKET(RESPONSE_ONLY, 0, bytes_at(BUFFER), 8, .syndrome = ACK, .msn = 1));
}

static void send_names_the_key_to_invalidate(void)
{
    connect_to_stranger();
    post((struct vb_sb_send){1, VB_SB_SEND_INVALIDATE, .invalidate_key = 7}, BUFFER, 0);
    transmit(PACKET(pick(SEND_ONLY_INVALIDATE, SEND_ONLY_IMMEDIATE, "opcode is"),
                    .immediate = pick(7, 8, "the key to invalidate")));
    deliver_ack(0, ACK);
}

static void packets_behind_an_invalidation_find_the_key_gone(void)
{
    start_registered();
    post_receive(9, 0, 0);
    deliver(PACKET(SEND_ONLY_INVALIDATE, 0,
                   .immediate = FAST + flaw("whose key cannot be invalidated")));
    deliver(PACKET(WRITE_ONLY, 1, data, 8, .address = VIRTUAL, .key = FAST, .total = 8));
    if (flaw(NOT_WRITABLE))
        land(BUFFER, data, 8);
    transmit_ack(0, ACK, 1);
    poll_one((struct vb_sb_completion){.id = 9,
                                       .is_receive = true,
                                       .opcode = VB_SB_COMPLETED_RECEIVE,
                                       .has_invalidated = !flaw("invalidate flag"),
                                       .invalidated_key = FAST + flaw("the invalidated key")});
    if (flaw(NOT_READABLE))
        vb_sb_dma_read(engine, PAGE_LIST, 32);
    transmit_ack(1, NAK_ACCESS, 1);
    qp_event(VB_SB_EVENT_QP_ACCESS_ERROR);
}

static void refused_invalidation_fails_its_receive(void)
{
    start_registered();
    post_receive(9, BUFFER, 8);
    deliver(PACKET(SEND_ONLY_INVALIDATE, 0, data, 8, .immediate = pick(KEY, FAST, NO_CAUSE)));
    if (flaw(NOT_WRITABLE))
        land(BUFFER, data, 8);
    poll_receive_error(9,
                       pick(VB_SB_WINDOW_BIND, VB_SB_SUCCESS, "key 0x4207 cannot be invalidated"));
    transmit_ack(0, NAK_ACCESS, 0);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

static void read_invalidates_its_buffer(void)
{
    format = VB_SB_IRDMA;
    start_registered();
    bool is_region = flaw(NOT_ALLOWED);
    post_through(is_region ? KEY : FAST,
                 (struct vb_sb_send){2, VB_SB_READ_INVALIDATE, true, .local_fence = true},
                 is_region ? BUFFER : VIRTUAL, 8);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
    post((struct vb_sb_send){.id = 3, .operation = VB_SB_SEND}, BUFFER, 0);
    transmit(send_of_buffer(1, 0));
    deliver_ack(1, ACK);
    land(BUFFER, data, 8);
    poll_sent(2, VB_SB_COMPLETED_READ, 8);
    if (flaw(NOT_WRITABLE))
        write_through(0, FAST, VIRTUAL, BUFFER);
}

/* ---- Order ---- */

static void local_fence_waits_for_all_before_it(void)
{
    connect_to_stranger();
    post((struct vb_sb_send){.id = 1, .operation = VB_SB_READ}, BUFFER, 8);
    post((struct vb_sb_send){2, VB_SB_SEND, .local_fence = true}, BUFFER, 0);
    transmit(read_of(0, REMOTE, REMOTE_KEY, 8));
    if (flaw("a local fence"))
        transmit(send_of_buffer(1, 0));
    deliver(PACKET(RESPONSE_ONLY, 0, data, .length = 8));
    if (!flaw("has not landed"))
        land(BUFFER, data, 8);
    transmit(send_of_buffer(1, 0));
    deliver_ack(1, ACK);
}

static void signal_all_leaves_padding_alone(void)
{
    shape.signal_all = !flaw("it is unsignalled");
    connect_to_stranger();
    post((struct vb_sb_send){.id = 1, .operation = VB_SB_NOP}, 0, 0);
    post((struct vb_sb_send){.id = 2, .operation = VB_SB_SEND}, BUFFER, 0);
    post_signalled(3, VB_SB_NOP, 0);
    transmit(send_of_buffer(0, 0));
    deliver_ack(0, ACK);
    poll_sent(pick(2, 1, "the completion's id"), VB_SB_COMPLETED_SEND, 0);
    if (!flaw("waits for its completion"))
        poll_sent(3, VB_SB_COMPLETED_NOP, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(zero_based_key_starts_at_0),
        HISTORY(key_for_all_memory_needs_a_privileged_qp),
        HISTORY(window_grants_its_range_under_its_new_key),
        HISTORY(window_is_no_lkey),
        HISTORY(type_2_serves_only_its_qp),
        HISTORY(bind_needs_a_fit_window_and_parent),
        HISTORY(rebind_may_keep_the_key_byte),
        HISTORY(window_holds_its_parent),
        HISTORY(window_keeps_its_parent_from_invalidation),
        HISTORY(flushed_bind_grants_nothing),
        HISTORY(bind_may_race_with_the_peer),
        HISTORY(registration_needs_privilege_and_a_free_key),
        HISTORY(region_cannot_be_invalidated),
        HISTORY(requests_see_the_changes_before_them),
        HISTORY(no_dma_follows_an_invalidation),
        HISTORY(fetched_response_may_outlive_its_key),
        HISTORY(send_names_the_key_to_invalidate),
        HISTORY(packets_behind_an_invalidation_find_the_key_gone),
        HISTORY(refused_invalidation_fails_its_receive),
        HISTORY(read_invalidates_its_buffer),
        HISTORY(local_fence_waits_for_all_before_it),
        HISTORY(signal_all_leaves_padding_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
