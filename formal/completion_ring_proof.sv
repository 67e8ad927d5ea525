// The slots of every CQ that the engine agrees to create. Those of irdma need not be a power of two.
`include "vb_claim.svh"

module completion_ring_proof
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_cq_pkg::*;
  import vb_cq_rules_pkg::*;
#(
    parameter format_e FORMAT = FORMAT_IRDMA
) (
    input create_cq_command_t command_i,
    input logic        [23:0] producer_i,
    input logic        [22:0] unpolled_i,
    input logic        [22:0] polled_i
);
  create_cq_command_t command;
  cq_context_t cq, advanced;
  cq_slot_t first, slot, next;
  logic [23:0] consumer;  // as software gives it
  logic exists, at_slot, is_last;

  always_comb begin
    command = command_i;
    command.format = FORMAT;
    cq = new_cq(command, 1'b0);
    first = next_cq_slot(cq);
    cq.producer = producer_i;
    cq.used = unpolled_i + polled_i;
    slot = next_cq_slot(cq);
    advanced = cq;
    advanced.producer = slot.next_producer;
    next = next_cq_slot(advanced);
  end

  // irdma gives a slot, tavor how many it has polled since it last said, and the others a count.
  always_comb begin
    if (FORMAT == FORMAT_TAVOR) consumer = 24'(polled_i);
    else if (FORMAT != FORMAT_IRDMA) consumer = producer_i - 24'(unpolled_i);
    else if (unpolled_i <= slot.index) consumer = 24'(slot.index) - 24'(unpolled_i);
    else consumer = 24'(command.slots) - (24'(unpolled_i) - 24'(slot.index));
  end

  assign exists = accepts_cq(command);
  // A producer of irdma is a slot, under a bit for the lap. Elsewhere it is any count.
  assign at_slot = exists && (FORMAT != FORMAT_IRDMA || producer_i[22:0] < command.slots);
  assign is_last = slot.index == command.slots - 23'd1;

  `VB_CLAIM(starts_at_slot_0, exists, first.index == '0 && !first.odd_lap)
  `VB_CLAIM(stays_in_the_ring, at_slot, slot.index < command.slots)
  `VB_CLAIM(takes_the_next_slot, at_slot && !is_last,
            next.index == slot.index + 23'd1 && next.odd_lap == slot.odd_lap)
  `VB_CLAIM(wraps_to_the_other_lap, at_slot && is_last,
            next.index == '0 && next.odd_lap != slot.odd_lap)
  // Only hns fills its last slot.
  `VB_CLAIM(counts_what_is_unpolled,
            at_slot &&
            32'(unpolled_i) + 32'(polled_i) < 32'(command.slots) + 32'(FORMAT == FORMAT_HNS),
            cq_backlog(cq, consumer) == 24'(unpolled_i) &&
            cq_unpolled(cq, consumer) == 24'(unpolled_i))
endmodule
