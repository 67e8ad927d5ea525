/* The functional coverage model: every axis, group and exclusion. coverage_samples.c says which
 * value an observation has. */
#include "scoreboard/coverage_model.h"

#define AXIS(name, ...)                                                                            \
    static const char *const name##_values[] = {__VA_ARGS__};                                      \
    static const struct sb_axis name = {name##_values, sizeof name##_values / sizeof(char *)}

AXIS(format, "irdma", "mlx5");
AXIS(operation, "write", "write_imm", "send", "send_imm", "read");
AXIS(message, "send", "send_imm", "write_imm");
AXIS(length, "empty", "under_a_beat", "under_mtu", "one_mtu", "mtu_plus_1", "whole_packets",
     "short_last_packet", "over_64_kib", "over_1_mib");
AXIS(mtu, "mtu_256", "mtu_512", "mtu_1024", "mtu_2048", "mtu_4096");
AXIS(packets, "1_packet", "2_packets", "more_packets");
AXIS(sges, "no_sge", "1_sge", "2_sges", "3_to_12_sges", "13_sges", "more_sges", "inline");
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
AXIS(from, "reset", "init", "rtr", "rts", "err");
AXIS(to, "to_reset", "to_init", "to_rtr", "to_rts", "to_err", "to_other");
AXIS(answer, "refused", "accepted");
AXIS(teardown, "to_reset", "to_err", "destroyed");
AXIS(outbound, "sq_empty", "sq_waiting", "sq_in_flight");
AXIS(inbound, "between_messages", "in_a_message");
AXIS(qp_event, "failed", "fatal", "request_error", "access_error");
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

/* clang-format off */
const struct sb_group sb_groups[SB_GROUPS] = {
    [SB_SEND_LENGTH] = {"send_length", "Send requests that succeeded, by length",
        {&format, &operation, &length}},

    [SB_SEND_PACKETS] = {"send_packets", "Send requests that succeeded, by MTU and packets",
        {&operation, &mtu, &packets}},

    [SB_SEND_SGES] = {"send_sges", "Send requests that succeeded, by SGEs that hold bytes",
        {&format, &operation, &sges},
        {{VB_SB_ILLEGAL, "*.read.inline", "a read has no inline data"},
         {VB_SB_ILLEGAL, "irdma.*.more_sges", "an irdma WQE holds at most 13 SGEs"}}},

    [SB_SEND_FLAGS] = {"send_flags", "Send requests that succeeded, by flags",
        {&format, &operation, &signalled, &fence, &solicited}},

    [SB_SEND_STATUS] = {"send_status", "Send completions that were polled",
        {&format, &operation, &status},
        {{VB_SB_ILLEGAL, "irdma.*.@(bad_response|rnr_retry_exceeded)",
          "irdma has no code for this status"},
         {VB_SB_ILLEGAL, "mlx5.*.fatal", "only irdma reports a fatal error, for a bad response"}}},

    [SB_RECEIVE_LENGTH] = {"receive_length", "Receives that succeeded, by message and length",
        {&format, &message, &length}},

    [SB_RECEIVE_SGES] = {"receive_sges", "Receives that succeeded, by SGEs and how full they got",
        {&format, &sges, &fill},
        {{VB_SB_IMPOSSIBLE, "*.inline.*", "a receive has no inline data"},
         {VB_SB_IMPOSSIBLE, "*.no_sge.*filled", "there is nothing to fill"},
         {VB_SB_ILLEGAL, "irdma.more_sges.*", "an irdma WQE holds at most 13 SGEs"}}},

    [SB_RECEIVE_STATUS] = {"receive_status", "Receive completions that were polled",
        {&format, &status},
        {{VB_SB_ILLEGAL, "*.@(bad_response|remote_access|remote_operation|*retry_exceeded|fatal)",
          "only a send request ends in this status"}}},

    [SB_ALIGNMENT] = {"alignment", "Buffers of successful work, against beats and 4 KiB pages",
        {&use, &start, &end, &pages}},

    [SB_BYTE_LANE] = {"byte_lane", "Buffers of successful work, by the lane of the first byte",
        {&use, &lane}},

    [SB_QP_MOVE] = {"qp_move", "Moves between QP states that the engine answered",
        {&from, &to, &answer},
        {{VB_SB_ILLEGAL, "*.to_other.accepted", "the engine has no such state"},
         {VB_SB_ILLEGAL, "@(rtr|rts|err).to_init.accepted", "INIT follows RESET or INIT"},
         {VB_SB_ILLEGAL, "!(init).to_rtr.accepted", "RTR follows INIT"},
         {VB_SB_ILLEGAL, "!(rtr|rts).to_rts.accepted", "RTS follows RTR or RTS"}}},

    [SB_QP_TEARDOWN] = {"qp_teardown", "What a working QP held when a command had ended its work",
        {&format, &teardown, &outbound, &inbound}},

    [SB_QP_EVENT] = {"qp_event", "Events that QPs raised",
        {&format, &qp_event}},

    [SB_RING_WRAP] = {"ring_wrap", "Work that succeeded after its ring had surely wrapped",
        {&format, &ring, &laps}},

    [SB_PSN_WRAP] = {"psn_wrap", "Send requests that succeeded and used the PSN 0xffffff",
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
};
/* clang-format on */
