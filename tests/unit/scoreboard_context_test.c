/* The attribute table, SQD, the first packet, and migration. */
#include "tests/unit/scoreboard_stage.h"

#define NOT_ARMED "needs a migration while it was armed"

enum { ALTERNATE_CLASS = 0x20 };
enum { REARM = VB_SB_SET_ALTERNATE_PATH | VB_SB_SET_MIGRATION };
enum { DRAIN = VB_SB_SET_STATE | VB_SB_SET_NOTIFY_DRAINED };

static void each_type_has_its_own_attributes(void)
{
    shape.type = VB_SB_UD;
    add_qp(QP);
    try_move(VB_SB_INIT, TO_INIT, false);
    vb_sb_end_destroy_qp(engine, QP);

    shape.type = VB_SB_UC;
    bring_up(QP, VB_SB_INIT);
    try_move(VB_SB_INIT, VB_SB_SET_QKEY, false);
    try_move(VB_SB_RTR, TO_RTR, false);
    attributes.port = 2;
    try_move(VB_SB_INIT, VB_SB_SET_PORT, false);
    attributes.path.pkey_index = VB_SB_PKEYS;
    try_move(VB_SB_INIT, VB_SB_SET_PKEY_INDEX, false);
    attributes.path.pkey_index = VB_SB_PKEYS - 1;
    try_move(VB_SB_INIT, VB_SB_SET_PKEY_INDEX, true);
}

static void current_state_must_be_right(void)
{
    connect_to_stranger();
    attributes.current_state = VB_SB_SQD;
    try_move(VB_SB_RTS, VB_SB_SET_CURRENT_STATE, false);
    attributes.current_state = VB_SB_RTS;
    try_move(VB_SB_RTS, VB_SB_SET_CURRENT_STATE, true);
    try_move(VB_SB_RTS, VB_SB_SET_TIMEOUT, false);
    try_move(VB_SB_SQE, VB_SB_SET_STATE, false);
}

static void first_packet_in_rtr_is_announced(void)
{
    bring_up(QP, VB_SB_RTR);
    deliver(PACKET(WRITE_ONLY, 0, .no_ack_request = true,
                   .pkey = pick(0, 0x8001, "a first packet in RTR")));
    if (flaw("raised no ESTABLISHED"))
        return;
    qp_event(VB_SB_EVENT_ESTABLISHED);
    deliver(PACKET(WRITE_ONLY, 1, .no_ack_request = true));
    if (flaw("it raises ESTABLISHED"))
        qp_event(VB_SB_EVENT_ESTABLISHED);
}

/* ---- SQD ---- */

static void query_draining(bool draining, const char *words)
{
    struct vb_sb_qp_attributes answer = attributes;

    answer.state = VB_SB_SQD;
    answer.send_psn++;
    answer.draining = draining != flaw(words);
    query(answer);
}

static void drain_finishes_what_has_begun_and_starts_nothing(void)
{
    connect_to_stranger();
    post_signalled(1, VB_SB_SEND, 4);
    post_signalled(2, VB_SB_SEND, 4);
    transmit(send_of_buffer(0, 4));
    attributes.notify_drained = !flaw("a move to SQD that asks for it");
    move(QP, VB_SB_SQD, DRAIN);
    if (flaw("it starts in SQD"))
        transmit(send_of_buffer(1, 4));
    if (flaw("it is under way, but the QP raises SQ_DRAINED"))
        qp_event(VB_SB_EVENT_SQ_DRAINED);
    query_draining(true, "a request is under way");
    try_move(VB_SB_RTS, VB_SB_SET_STATE, false);

    transmit(send_of_buffer(0, 4));
    deliver_ack(0, ACK);
    poll_sent(1, VB_SB_COMPLETED_SEND, 0);
    if (!flaw("raised no SQ_DRAINED"))
        qp_event(VB_SB_EVENT_SQ_DRAINED);
    vb_sb_check_quiet(board);
    query_draining(false, "but it has drained");
    try_move(VB_SB_RTS, VB_SB_SET_STATE, true);
    if (flaw("has not been sent"))
        return;
    transmit(send_of_buffer(1, 4));
    deliver_ack(1, ACK);
    poll_sent(2, VB_SB_COMPLETED_SEND, 0);
}

static void drained_qp_may_change_its_path(void)
{
    connect_to_stranger();
    move(QP, VB_SB_SQD, VB_SB_SET_STATE);
    post_signalled(1, VB_SB_NOP, 0);
    if (flaw("its turn cannot have come"))
        poll_sent(1, VB_SB_COMPLETED_NOP, 0);
    vb_sb_check_quiet(board);
    attributes.path.address.traffic_class = ALTERNATE_CLASS;
    try_move(VB_SB_SQD, VB_SB_SET_PATH | VB_SB_SET_TIMEOUT, true);
    move(QP, VB_SB_RTS, VB_SB_SET_STATE);

    post((struct vb_sb_send){.id = 2, .operation = VB_SB_SEND}, BUFFER, 4);
    if (flaw("traffic class is 0, expected 0x20"))
        attributes.path.address.traffic_class = 0;
    transmit(send_of_buffer(0, 4));
    deliver_ack(0, ACK);
    poll_sent(1, VB_SB_COMPLETED_NOP, 0);
}

/* ---- Migration ---- */

static void rearm(void)
{
    attributes.alternate = attributes.path;
    attributes.alternate.address.traffic_class = ALTERNATE_CLASS;
    attributes.migration = VB_SB_REARM;
    move(QP, VB_SB_RTS, REARM);
}

static void exchange(int psn, bool request_on_first_path, bool ack_on_first_path)
{
    deliver(PACKET(WRITE_ONLY, psn, .on_first_path = request_on_first_path));
    transmit(PACKET(ACKNOWLEDGE, psn, .syndrome = ACK, .msn = (uint32_t)psn + 1,
                    .on_first_path = ack_on_first_path));
}

static void arm(void)
{
    connect_to_stranger();
    rearm();
    exchange(0, true, true);
    vb_sb_check_quiet(board);
}

static void rearm_needs_an_alternate_path_and_shows_in_frames(void)
{
    struct vb_sb_qp_attributes answer;

    connect_to_stranger();
    attributes.migration = VB_SB_REARM;
    try_move(VB_SB_RTS, VB_SB_SET_MIGRATION, false);
    attributes.migration = VB_SB_ARMED;
    try_move(VB_SB_RTS, REARM, false);
    rearm();
    vb_sb_check_quiet(board);
    answer = attributes;
    answer.migration = pick(VB_SB_REARM, VB_SB_ARMED, "queried migration state");
    answer.alternate.address.hop_limit += flaw("queried alternate hop limit");
    query(answer);
    exchange(0, false, !flaw("the MigReq bit"));
    if (flaw(NOT_ARMED))
        qp_event(VB_SB_EVENT_MIGRATED);
}

static void command_migrates_an_armed_qp(void)
{
    arm();
    attributes.migration = VB_SB_MIGRATED;
    move(QP, VB_SB_RTS, VB_SB_SET_MIGRATION);
    if (!flaw("raised no MIGRATED"))
        qp_event(VB_SB_EVENT_MIGRATED);
    vb_sb_check_quiet(board);
    if (!flaw("traffic class is 0, expected 0x20"))
        attributes.path = attributes.alternate;
    exchange(1, true, flaw("the MigReq bit"));
    attributes.migration = VB_SB_REARM;
    try_move(VB_SB_RTS, VB_SB_SET_MIGRATION, false);
}

static void packet_migrates_an_armed_qp(void)
{
    arm();
    attributes.path = attributes.alternate;
    exchange(1, flaw("traffic class is 0x20, expected 0"), false);
    if (!flaw("raised no MIGRATED"))
        qp_event(VB_SB_EVENT_MIGRATED);
    if (flaw(NOT_ARMED))
        qp_event(VB_SB_EVENT_MIGRATED);
}

static void packet_that_does_not_fit_the_alternate_path_is_dropped(void)
{
    arm();
    attributes.alternate.address.ipv4 += !flaw("does not fit the alternate path");
    move(QP, VB_SB_RTS, VB_SB_SET_ALTERNATE_PATH);
    deliver(PACKET(WRITE_ONLY, .psn = 1));
    if (flaw("no valid request was delivered"))
        transmit(PACKET(ACKNOWLEDGE, 1, .syndrome = ACK, .msn = 2, .on_first_path = true));
    if (!flaw("raised no MIGRATION_ERROR"))
        qp_event(VB_SB_EVENT_MIGRATION_ERROR);
}

static void migration_may_race_with_a_new_alternate_path(void)
{
    arm();
    attributes.path = attributes.alternate;
    attributes.alternate.address.traffic_class++;
    if (flaw("traffic class is 0x20, expected 0x21"))
        move(QP, VB_SB_RTS, VB_SB_SET_ALTERNATE_PATH);
    begin_move(QP, VB_SB_RTS, VB_SB_SET_ALTERNATE_PATH);
    deliver(PACKET(WRITE_ONLY, .psn = 1));
    qp_event(VB_SB_EVENT_MIGRATED);
    vb_sb_end_modify_qp(engine, QP, true);
    transmit_ack(1, ACK, 2);
}

static void rearm_may_come_before_the_first_frame_on_the_new_path(void)
{
    arm();
    deliver(PACKET(WRITE_ONLY, .psn = 1));
    attributes.alternate.address.traffic_class++;
    move(QP, VB_SB_RTS, REARM);
    attributes.path.address.traffic_class = ALTERNATE_CLASS + 2 * flaw("traffic class is 0x22");
    transmit(PACKET(ACKNOWLEDGE, 1, .syndrome = ACK, .msn = 2, .on_first_path = true));
    qp_event(VB_SB_EVENT_MIGRATED);
}

/* Any of the three alternate paths may be the one that was loaded when the QP migrated. */
static void race_with_two_rearms(unsigned rearms_before, bool shows_in_time)
{
    arm();
    deliver(PACKET(WRITE_ONLY, .psn = 1));
    attributes.alternate.address.traffic_class++;
    move(QP, VB_SB_RTS, REARM);
    attributes.alternate.address.traffic_class++;
    begin_move(QP, VB_SB_RTS, REARM);
    if (!shows_in_time)
        vb_sb_end_modify_qp(engine, QP, true);
    qp_event(VB_SB_EVENT_MIGRATED);
    if (shows_in_time)
        vb_sb_end_modify_qp(engine, QP, true);
    attributes.path.address.traffic_class =
        ALTERNATE_CLASS + (flaw("traffic class is 0x23") ? 3 : rearms_before);
    transmit(PACKET(ACKNOWLEDGE, 1, .syndrome = ACK, .msn = 2, .on_first_path = true));
}

static void migration_may_fall_before_two_rearms(void)
{
    race_with_two_rearms(0, false);
}

static void migration_may_fall_between_two_rearms(void)
{
    race_with_two_rearms(1, true);
}

static void migration_between_two_rearms_may_show_after_both(void)
{
    race_with_two_rearms(1, false);
}

static void frame_on_the_raced_path_may_outlast_a_later_command(void)
{
    arm();
    attributes.alternate.address.traffic_class++;
    begin_move(QP, VB_SB_RTS, REARM);
    deliver(PACKET(WRITE_ONLY, .psn = 1));
    qp_event(VB_SB_EVENT_MIGRATED);
    vb_sb_end_modify_qp(engine, QP, true);
    attributes.migration = VB_SB_MIGRATED;
    move(QP, VB_SB_RTS, VB_SB_SET_MIGRATION);
    attributes.path.address.traffic_class = ALTERNATE_CLASS + 2 * flaw("traffic class is 0x22");
    transmit(PACKET(ACKNOWLEDGE, 1, .syndrome = ACK, .msn = 2, .on_first_path = true));
}

/* The QP migrates first, so the command's path is the one that stays. */
static void race_with_a_new_path(bool shows_in_time)
{
    bool is_late = flaw("traffic class is 0x7, expected 0x20");

    arm();
    move(QP, VB_SB_SQD, VB_SB_SET_STATE);
    attributes.path.address.traffic_class = 7;
    begin_move(QP, VB_SB_SQD, VB_SB_SET_PATH);
    if (is_late) {
        vb_sb_end_modify_qp(engine, QP, true);
        vb_sb_check_quiet(board);
    }
    deliver(PACKET(WRITE_ONLY, .psn = 1));
    if (!is_late && !shows_in_time)
        vb_sb_end_modify_qp(engine, QP, true);
    qp_event(VB_SB_EVENT_MIGRATED);
    if (!is_late && shows_in_time)
        vb_sb_end_modify_qp(engine, QP, true);
    attributes.path.address.traffic_class += flaw("traffic class is 0x8");
    transmit_ack(1, ACK, 2);
}

static void migration_may_race_with_a_new_path(void)
{
    race_with_a_new_path(true);
}

static void migration_may_show_after_the_new_path(void)
{
    race_with_a_new_path(false);
}

static void attempt(unsigned times, bool on_first_path)
{
    struct packet packet = send_of_buffer(0, 4);

    packet.on_first_path = on_first_path;
    for (unsigned i = 0; i < times; i++)
        transmit(packet);
}

static void armed_qp_migrates_when_its_retries_run_out(void)
{
    unsigned attempts = attributes.retry_count + 1U;

    arm();
    post_signalled(1, VB_SB_SEND, 4);
    attempt(attempts - flaw("traffic class is 0x20, expected 0"), true);
    if (flaw("no cause was seen"))
        poll_send_error(1, VB_SB_RETRY_EXCEEDED);
    attributes.path = attributes.alternate;
    attempt(attempts + flaw("with no progress"), false);
    qp_event(VB_SB_EVENT_MIGRATED);
    poll_send_error(1, VB_SB_RETRY_EXCEEDED);
    qp_event(VB_SB_EVENT_QP_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HISTORY(each_type_has_its_own_attributes),
        HISTORY(current_state_must_be_right),
        HISTORY(first_packet_in_rtr_is_announced),
        HISTORY(drain_finishes_what_has_begun_and_starts_nothing),
        HISTORY(drained_qp_may_change_its_path),
        HISTORY(rearm_needs_an_alternate_path_and_shows_in_frames),
        HISTORY(command_migrates_an_armed_qp),
        HISTORY(packet_migrates_an_armed_qp),
        HISTORY(packet_that_does_not_fit_the_alternate_path_is_dropped),
        HISTORY(migration_may_race_with_a_new_alternate_path),
        HISTORY(rearm_may_come_before_the_first_frame_on_the_new_path),
        HISTORY(migration_may_fall_before_two_rearms),
        HISTORY(migration_may_fall_between_two_rearms),
        HISTORY(migration_between_two_rearms_may_show_after_both),
        HISTORY(frame_on_the_raced_path_may_outlast_a_later_command),
        HISTORY(migration_may_race_with_a_new_path),
        HISTORY(migration_may_show_after_the_new_path),
        HISTORY(armed_qp_migrates_when_its_retries_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
