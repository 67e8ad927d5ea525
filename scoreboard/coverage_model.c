/* The functional coverage model: every axis, group and exclusion. The other coverage_*.c files say
 * which value an observation has. */
#include "scoreboard/coverage_model.h"

#define AXIS(name, ...)                                                                            \
    static const char *const name##_values[] = {__VA_ARGS__};                                      \
    static const struct sb_axis name = {name##_values, sizeof name##_values / sizeof(char *)}

AXIS(format, "irdma", "mlx5", "mlx4", "tavor", "arbel", "hns");
AXIS(operation, "write", "write_imm", "send", "send_imm", "read");
AXIS(message, "send", "send_imm", "write_imm");
AXIS(length, "empty", "under_a_beat", "under_mtu", "one_mtu", "mtu_plus_1", "whole_packets",
     "short_last_packet", "over_64_kib", "over_1_mib");
AXIS(mtu, "mtu_256", "mtu_512", "mtu_1024", "mtu_2048", "mtu_4096");
AXIS(packets, "1_packet", "2_packets", "more_packets");
AXIS(sges, "no_sge", "1_sge", "2_sges", "3_to_12_sges", "13_sges", "more_sges", "inline");
AXIS(inline_bytes, "up_to_8", "up_to_32", "up_to_64", "over_64");
AXIS(fill, "untouched", "part_filled", "filled");
AXIS(signalled, "unsignalled", "signalled");
AXIS(fence, "unfenced", "fenced");
AXIS(solicited, "unsolicited", "solicited");
AXIS(status, "success", "local_length", "local_qp_operation", "local_protection", "flushed",
     "bad_response", "remote_invalid_request", "remote_access", "remote_operation",
     "retry_exceeded", "rnr_retry_exceeded", "fatal");
AXIS(use, "gathered", "read_into", "received_into", "remote_written", "remote_read");
AXIS(start, "starts_on_page", "starts_on_beat", "starts_in_beat");
AXIS(end, "ends_on_page", "ends_on_beat", "ends_in_beat");
AXIS(pages, "one_page", "more_pages");
AXIS(lane, "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15",
     "16", "17", "18", "19", "20", "21", "22", "23", "24", "25", "26", "27", "28", "29", "30",
     "31");
AXIS(from, "reset", "init", "rtr", "rts", "sqd", "sqe", "err");
AXIS(to, "to_reset", "to_init", "to_rtr", "to_rts", "to_sqd", "to_sqe", "to_err");
AXIS(answer, "refused", "accepted");
AXIS(teardown, "to_reset", "to_err", "destroyed");
AXIS(outbound, "sq_empty", "sq_waiting", "sq_in_flight");
AXIS(inbound, "between_messages", "in_a_message");
AXIS(qp_event, "failed", "fatal", "request_error", "access_error", "established", "migrated",
     "migration_error", "sq_failed", "sq_drained", "last_wqe");
AXIS(ring, "sq", "rq", "cq");
AXIS(laps, "once", "twice", "past_65536_entries");
AXIS(psn_wrap, "after_last_packet", "between_packets");
AXIS(retry_cause, "no_nak", "sequence_nak", "rnr_nak", "implied_nak");
AXIS(attempt, "first_retry", "second_retry", "later_retry");
AXIS(resumed, "from_start", "from_middle");
AXIS(request, "send", "write", "read");
AXIS(position, "middle", "first", "last", "only");
AXIS(order, "repeated", "next", "ahead");
AXIS(syndrome, "nak_sequence", "nak_invalid_request", "nak_access", "nak_operation", "rnr_nak",
     "ack", "reserved");
AXIS(arm, "for_any", "for_solicited");
AXIS(armed, "was_unarmed", "was_for_solicited", "was_for_any");
AXIS(content, "empty", "holding");
AXIS(cq_event, "for_earlier_arm", "for_solicited", "for_any", "overflow", "bus_error");
AXIS(event_queue, "queue_0", "queue_1", "queue_2", "queue_3");
AXIS(moderation, "unmoderated", "moderated");
AXIS(resize, "grows", "shrinks");
AXIS(transport, "rc", "uc", "ud");
AXIS(connected, "rc", "uc");
AXIS(unreliable, "uc", "ud");
AXIS(unreliable_qp, "uc", "ud", "gsi", "smi");
AXIS(unreliable_operation, "write", "write_imm", "send", "send_imm");
AXIS(size, "empty", "1_packet", "more_packets");
AXIS(local_outcome, "success", "local_length", "local_qp_operation", "local_protection", "flushed");
AXIS(receive_outcome, "success", "too_long", "bad_remote_key", "fatal_error", "flushed");
AXIS(addressing, "address_in_wqe", "by_handle", "by_lid_and_gid", "by_gid");
AXIS(vector_outcome, "success", "bad_key", "bus_error", "flushed");
AXIS(special_qp, "smi", "gsi");
AXIS(inbound_pkey, "own_pkey", "other_pkey");
AXIS(inbound_qkey, "own_qkey", "other_qkey");
AXIS(qkey, "given_qkey", "own_qkey");
AXIS(drop, "other_transport", "other_source", "pkey", "qkey", "no_receive", "out_of_sequence",
     "unfinished", "bad_length");
AXIS(own_member, "limited_qp", "full_qp");
AXIS(packet_member, "limited_packet", "full_packet");
AXIS(srq_order, "oldest", "overtakes");
AXIS(srq_error, "flushed", "own_error");
AXIS(srq_news, "limit_event", "error_event", "queried_armed", "queried_unarmed");
AXIS(atomic, "compare_swap", "fetch_add");
AXIS(atomic_outcome, "success", "local_length", "local_protection", "flushed",
     "remote_invalid_request", "remote_access");
AXIS(effect, "swaps", "compare_fails", "adds", "adds_and_wraps");
AXIS(replay, "first_answer", "replayed");
AXIS(key_request, "bind_1", "free_1", "bind_2", "fast_register", "invalidate", "read_invalidate",
     "send_invalidate", "received_invalidate");
AXIS(key_outcome, "success", "refused", "flushed");
AXIS(key_class, "region", "contiguous", "privileged", "fast", "window_1", "window_2");
AXIS(key_use, "local_read", "local_write", "remote_write", "remote_read", "remote_atomic");
AXIS(base, "virtual", "zero_based");
AXIS(side, "local", "remote");
AXIS(refusal, "no_such_key", "other_pd", "lacks_right", "out_of_range", "privileged",
     "window_as_lkey", "other_qp");
AXIS(key_kind, "region", "fast", "window_1", "window_2");
AXIS(key_state, "idle", "in_use", "refused");
AXIS(control, "nop", "signal_all", "local_fence_waits", "local_fence_passes");
AXIS(attribute, "current_state", "notify_drained", "access", "pkey_index", "qkey", "path",
     "timeout", "retry_count", "rnr_retry", "max_reads_out", "alternate_path", "min_rnr_timer",
     "max_reads_in", "migration");
AXIS(busy, "idle", "busy");
AXIS(notify, "silent", "notifies");
AXIS(recovery, "before_the_completion", "after_the_completion");
AXIS(trigger, "command", "packet", "retries");

const struct sb_axis *const sb_format_axis = &format;
_Static_assert(sizeof format_values / sizeof *format_values == VB_SB_FORMATS,
               "a format lacks its name");

/* clang-format off */
const struct sb_group sb_groups[SB_GROUPS] = {
    [SB_SEND_LENGTH] = {"send_length", "RC requests that succeeded, by length",
        {&format, &operation, &length}},

    [SB_SEND_PACKETS] = {"send_packets", "RC requests that succeeded, by MTU and packets",
        {&operation, &mtu, &packets}},

    [SB_SEND_SGES] = {"send_sges", "RC requests that succeeded, by SGEs that hold bytes",
        {&format, &operation, &sges},
        {{VB_SB_ILLEGAL, "*.read.inline", "a read has no inline data"}},
        .needs = {{"*.more_sges", SB_HAS_MANY_SGES}}},

    [SB_SEND_INLINE] = {"send_inline", "Requests with inline data that succeeded, by its bytes",
        {&format, &transport, &inline_bytes},
        .needs = {{"*.uc.*", SB_HAS_UC}}},

    [SB_SEND_FLAGS] = {"send_flags", "RC requests that succeeded, by flags",
        {&format, &operation, &signalled, &fence, &solicited}},

    [SB_SEND_STATUS] = {"send_status", "RC send completions that were polled",
        {&format, &operation, &status},
        .needs = {{"*.@(bad_response|rnr_retry_exceeded)", SB_HAS_EVERY_STATUS},
                  {"*.fatal", SB_HAS_FATAL_STATUS}}},

    [SB_RECEIVE_LENGTH] = {"receive_length", "RC receives that succeeded, by message and length",
        {&format, &message, &length}},

    [SB_RECEIVE_SGES] = {"receive_sges", "RC receives that succeeded, by SGEs and how full they got",
        {&format, &sges, &fill},
        {{VB_SB_IMPOSSIBLE, "*.inline.*", "a receive has no inline data"},
         {VB_SB_IMPOSSIBLE, "*.no_sge.*filled", "there is nothing to fill"}},
        .needs = {{"*.more_sges.*", SB_HAS_MANY_SGES}}},

    /* A receive that an invalid request cuts short may say so, or be flushed. That is the engine's
     * choice, so the status is neither a goal nor illegal. */
    [SB_RECEIVE_STATUS] = {"receive_status", "RC receive completions that were polled",
        {&format, &local_outcome}},

    [SB_ALIGNMENT] = {"alignment", "Buffers of successful work, against beats and 4 KiB pages",
        {&use, &start, &end, &pages}},

    [SB_BYTE_LANE] = {"byte_lane", "Buffers of successful work, by the lane of the first byte",
        {&use, &lane}},

    [SB_QP_MOVE] = {"qp_move", "Moves between QP states that the engine answered",
        {&from, &to, &answer},
        {{VB_SB_ILLEGAL, "*.to_sqe.accepted", "only a failed send leads to SQE"},
         {VB_SB_ILLEGAL, "!(reset|init).to_init.accepted", "INIT follows RESET or INIT"},
         {VB_SB_ILLEGAL, "reset.to_err.accepted", "ERR follows any state but RESET"},
         {VB_SB_ILLEGAL, "!(init).to_rtr.accepted", "RTR follows INIT"},
         {VB_SB_ILLEGAL, "@(reset|init|err).to_rts.accepted", "RTS follows RTR, RTS, SQD or SQE"},
         {VB_SB_ILLEGAL, "!(rts|sqd).to_sqd.accepted", "SQD follows RTS or SQD"}},
        .needs = {{"sqe.*", SB_HAS_SQE}}},

    [SB_QP_TEARDOWN] = {"qp_teardown", "What a working QP held when a command had ended its work",
        {&format, &teardown, &outbound, &inbound}},

    [SB_QP_EVENT] = {"qp_event", "Events that QPs raised",
        {&format, &qp_event},
        .needs = {{"*.sq_failed", SB_HAS_SQE}, {"*.last_wqe", SB_HAS_SRQ}}},

    [SB_RING_WRAP] = {"ring_wrap", "Work that succeeded after its ring had surely wrapped",
        {&format, &ring, &laps}},

    [SB_PSN_WRAP] = {"psn_wrap", "RC requests that succeeded and used the PSN 0xffffff",
        {&operation, &psn_wrap}},

    [SB_RETRY_CAUSE] = {"retry_cause", "Rewinds on the wire, by the last NAK since the one before",
        {&retry_cause, &attempt, &resumed}},

    [SB_RETRY_OPERATION] = {"retry_operation", "Rewinds on the wire, by the request they go back to",
        {&format, &operation, &resumed}},

    [SB_REQUEST_ARRIVAL] = {"request_arrival", "Request packets, against those delivered before",
        {&request, &position, &order},
        {{VB_SB_IMPOSSIBLE, "read.!(only).@(repeated|next|ahead)", "a read request is one packet"}}},

    [SB_ACKNOWLEDGEMENT] = {"acknowledgement", "ACKs and NAKs that were sent",
        {&format, &syndrome},
        {{VB_SB_ILLEGAL, "*.reserved", "RC has no such syndrome"}}},

    [SB_CQ_ARM] = {"cq_arm", "Arms, by the arm before and by whether a completion was due",
        {&format, &arm, &armed, &content}},

    [SB_CQ_EVENT] = {"cq_event", "Events that CQs raised",
        {&format, &cq_event}},

    [SB_CQ_DELIVERY] = {"cq_delivery", "Completion events, by their queue and by moderation",
        {&event_queue, &moderation}},

    [SB_CQ_RESIZE] = {"cq_resize", "Resizes of working CQs that the engine answered",
        {&format, &resize, &content, &answer},
        {{VB_SB_ILLEGAL, "*.@(grows.*|shrinks.empty).refused", "all that it holds would fit"}},
        .needs = {{"*", SB_HAS_RESIZE}}},

    [SB_UNRELIABLE_SEND] = {"unreliable_send", "UC and UD requests that succeeded",
        {&format, &unreliable_qp, &unreliable_operation, &size},
        {{VB_SB_ILLEGAL, "*.@(ud|gsi|smi).write*", "UD has no RDMA write"},
         {VB_SB_ILLEGAL, "*.@(ud|gsi|smi).*.more_packets", "a datagram is one packet"}},
        .needs = {{"*.uc.*", SB_HAS_UC}}},

    [SB_UNRELIABLE_SEND_STATUS] = {"unreliable_send_status", "UC and UD send completions",
        {&format, &unreliable, &local_outcome},
        .needs = {{"*.uc.*", SB_HAS_UC}}},

    [SB_UNRELIABLE_RECEIVE] = {"unreliable_receive", "UC and UD receives that succeeded",
        {&format, &unreliable_qp, &message, &size},
        {{VB_SB_ILLEGAL, "*.@(ud|gsi|smi).write_imm.*", "UD has no RDMA write"},
         {VB_SB_ILLEGAL, "*.@(ud|gsi|smi).*.more_packets", "a datagram is one packet"}},
        .needs = {{"*.uc.*", SB_HAS_UC}}},

    [SB_UNRELIABLE_RECEIVE_STATUS] = {"unreliable_receive_status", "UC and UD receive completions",
        {&format, &unreliable, &receive_outcome},
        {{VB_SB_ILLEGAL, "*.ud.bad_remote_key", "UD has no RDMA write"}},
        .needs = {{"*.uc.*", SB_HAS_UC}}},

    [SB_DATAGRAM_ADDRESS] = {"datagram_address", "UD sends that succeeded, by how they name their way",
        {&format, &addressing, &qkey},
        .needs = {{"*.address_in_wqe.*", SB_HAS_MAC},
                  {"*.by_@(handle|lid_and_gid).*", SB_HAS_HANDLE},
                  {"*gid.*", SB_HAS_GID_LOOKUP}}},

    [SB_ADDRESS_VECTOR] = {"address_vector", "UD sends with an address vector in memory, as they ended",
        {&vector_outcome},
        .needs = {{"*", SB_HAS_VECTOR}}},

    [SB_SPECIAL_QP] = {"special_qp", "Datagrams that QP 0 and QP 1 let in, by their keys",
        {&special_qp, &inbound_pkey, &inbound_qkey},
        {{VB_SB_ILLEGAL, "gsi.*.other_qkey", "the GSI QP takes only its own Q_Key"}}},

    [SB_DROP] = {"drop", "Packets and messages that a QP had to drop in silence",
        {&transport, &drop},
        {{VB_SB_IMPOSSIBLE, "!(ud).qkey", "only a datagram has a Q_Key"},
         {VB_SB_IMPOSSIBLE, "ud.@(other_source|out_of_sequence|unfinished)",
          "a datagram is whole, and may come from anywhere"},
         {VB_SB_ILLEGAL, "rc.@(no_receive|out_of_sequence|unfinished|bad_length)",
          "RC answers this with a NAK"}},
        .needs = {{"uc.*", SB_HAS_UC}}},

    [SB_PARTITION] = {"partition", "Packets that were let in, by the membership of both P_Keys",
        {&transport, &own_member, &packet_member},
        {{VB_SB_ILLEGAL, "*.limited_qp.limited_packet", "two limited members may not talk"}},
        .needs = {{"uc.*", SB_HAS_UC}}},

    [SB_SRQ_RECEIVE] = {"srq_receive", "Receives of an SRQ that succeeded, by their place in it",
        {&format, &transport, &message, &srq_order},
        {{VB_SB_ILLEGAL, "*.ud.write_imm.*", "UD has no RDMA write"}},
        .needs = {{"*", SB_HAS_SRQ}, {"*.uc.*", SB_HAS_UC}}},

    [SB_SRQ_ERROR] = {"srq_error", "Receives of an SRQ that failed",
        {&format, &connected, &srq_error},
        .needs = {{"*", SB_HAS_SRQ}, {"*.uc.*", SB_HAS_UC}}},

    [SB_SRQ_STATE] = {"srq_state", "Events and queries of SRQs",
        {&format, &srq_news},
        .needs = {{"*", SB_HAS_SRQ}}},

    [SB_ATOMIC_STATUS] = {"atomic_status", "Atomics that ended",
        {&format, &atomic, &atomic_outcome},
        .needs = {{"*", SB_HAS_ATOMICS}}},

    [SB_ATOMIC_ANSWER] = {"atomic_answer", "Answers to atomics that were sent",
        {&effect, &replay},
        .needs = {{"*", SB_HAS_ATOMICS}}},

    [SB_KEY_REQUEST] = {"key_request", "Requests that change a key, as they ended",
        {&format, &key_request, &key_outcome},
        .needs = {{"*", SB_HAS_WINDOWS},
                  {"*.fast_register.*", SB_HAS_REGISTRATION},
                  {"*.read_invalidate.*", SB_HAS_READ_INVALIDATE}}},

    [SB_KEY_USE] = {"key_use", "Buffers of successful work, by the kind of their key",
        {&key_class, &key_use, &base},
        {{VB_SB_ILLEGAL, "window_?.local_*", "a window is no lkey"}},
        .needs = {{"window_*", SB_HAS_WINDOWS},
                  {"fast.*", SB_HAS_REGISTRATION},
                  {"*.remote_atomic.*", SB_HAS_ATOMICS},
                  {"window_*.zero_based", SB_HAS_ZERO_BASED_WINDOWS},
                  {"fast.*.zero_based", SB_HAS_ZERO_BASED_REGISTRATION}}},

    [SB_KEY_REFUSAL] = {"key_refusal", "Protection errors and access NAKs, by the check that failed",
        {&side, &refusal},
        {{VB_SB_IMPOSSIBLE, "@(remote.window_as_lkey|local.other_qp)", "a window serves only remote access"}},
        .needs = {{"*.@(window_as_lkey|other_qp)", SB_HAS_WINDOWS}}},

    [SB_KEY_DESTROY] = {"key_destroy", "Destructions of keys that the engine answered",
        {&key_kind, &key_state},
        {{VB_SB_ILLEGAL, "window_?.refused", "nothing is bound to a window"}},
        .needs = {{"@(window_*|*.refused)", SB_HAS_WINDOWS}, {"fast.*", SB_HAS_REGISTRATION}}},

    [SB_SEND_CONTROL] = {"send_control", "NOPs, and requests with signal-all or a local fence, that succeeded",
        {&format, &control},
        .needs = {{"*.nop", SB_HAS_NOP}, {"*.local_fence_*", SB_HAS_LOCAL_FENCE}}},

    [SB_QP_ATTRIBUTE] = {"qp_attribute", "Attributes that were changed on a QP in RTS, SQD or SQE",
        {&transport, &attribute},
        {{VB_SB_ILLEGAL, "!(ud).qkey", "only UD has a Q_Key"},
         {VB_SB_ILLEGAL, "!(rc).@(timeout|*retry*|max_reads_*|min_rnr_timer)", "only RC has it"},
         {VB_SB_ILLEGAL, "ud.@(access|path|alternate_path|migration)", "UD has no connection"}},
        .needs = {{"uc.*", SB_HAS_UC}}},

    [SB_QP_QUERY] = {"qp_query", "Queries that were checked, by the state that they gave",
        {&transport, &from},
        {{VB_SB_ILLEGAL, "rc.sqe", "an RC QP fails whole"}},
        .needs = {{"uc.*", SB_HAS_UC}, {"*.sqe", SB_HAS_SQE}}},

    [SB_DRAIN] = {"drain", "Moves from RTS to SQD, by whether requests were outstanding",
        {&format, &transport, &busy, &notify},
        .needs = {{"*.uc.*", SB_HAS_UC}}},

    [SB_SQE_RECOVERY] = {"sqe_recovery", "Moves from SQE to RTS, against the poll of the error",
        {&format, &unreliable, &recovery},
        .needs = {{"*", SB_HAS_SQE}, {"*.uc.*", SB_HAS_UC}}},

    [SB_MIGRATION] = {"migration", "Migrations to the alternate path, by their trigger",
        {&connected, &trigger},
        {{VB_SB_ILLEGAL, "uc.retries", "UC never retries"}},
        .needs = {{"uc.*", SB_HAS_UC}}},
};
/* clang-format on */
