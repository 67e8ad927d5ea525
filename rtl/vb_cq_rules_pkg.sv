// What the CQ unit does to one CQ's context.
package vb_cq_rules_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_cq_pkg::*;

  localparam logic [22:0] NO_SOLICITED_CQE = '1;

  // A context after each pass of an errand, or after a command, and what that gives.
  typedef struct packed {
    cq_item_t item;
    cq_context_t cq;
  } looked_t;

  typedef struct packed {
    plain_result_t result;
    cqe_write_t cqe;
    cq_context_t cq;
  } cq_outcome_t;

  function automatic logic cq_is_usable(cq_context_t cq);
    return cq.exists && !cq.failed;
  endfunction

  function automatic looked_t look_at_cq(cq_context_t cq, cq_item_t item);
    logic reads;
    reads = !(item.errand inside {CQ_ERRAND_TIMER, CQ_ERRAND_CONSUME});
    if (item.errand inside {CQ_ERRAND_RESIZE, CQ_ERRAND_TIMER}) item.completion.format = cq.format;
    item.refused = !cq_is_usable(cq) || cq.format != item.completion.format ||
        (item.errand inside {CQ_ERRAND_ARM, CQ_ERRAND_CONSUME} && cq.owner != item.owner);
    if (item.refused) return '{item, cq};

    if (item.errand == CQ_ERRAND_COMPLETE) begin
      cq.promised += 10'(cqe_slots(item.completion, cq.wide_slots));
      reads = 32'(cq.used) + 32'(cq.promised) >= 32'(cq.slots);
    end
    item.record_address = cq.record_address;
    item.record_beats = reads ? cq_record_beats(cq.format, item.errand) : '0;
    return '{item, cq};
  endfunction

  function automatic cq_outcome_t fail_cq(cq_outcome_t outcome);
    outcome.cq.failed = 1'b1;
    outcome.cqe.completion.event_type = EVENT_TYPE_CQ_ERROR;
    return outcome;
  endfunction

  function automatic cq_outcome_t notify(cq_outcome_t outcome);
    outcome.cq.armed_any = 1'b0;
    outcome.cq.armed_solicited = 1'b0;
    outcome.cq.held = '0;
    outcome.cqe.completion.event_type = EVENT_TYPE_COMPLETION;
    outcome.cqe.event_queue = outcome.cq.event_queue;
    return outcome;
  endfunction

  // Counts a CQE of the kind that the CQ is armed for.
  function automatic cq_outcome_t moderate(cq_outcome_t outcome, logic is_urgent,
                                           logic [31:0] ticks);
    if (is_urgent || outcome.cq.moderation_period == '0 ||
        17'(outcome.cq.held) + 17'd1 >= 17'(outcome.cq.moderation_count))
      return notify(outcome);
    if (outcome.cq.held == '0) outcome.cq.deadline = ticks + 32'(outcome.cq.moderation_period);
    outcome.cq.held += 16'd1;
    return outcome;
  endfunction

  // An index from before the last resize says nothing of this ring.
  function automatic logic [23:0] index_in_ring(cq_context_t cq, cq_record_t record,
                                                logic [23:0] consumer);
    return record.resizes == cq.resizes ? consumer : '0;
  endfunction

  // A CQE that software had not polled when it armed may have come while the doorbell travelled.
  function automatic cq_outcome_t arm_cq(cq_outcome_t outcome, cq_record_t record,
                                         logic [31:0] ticks);
    logic [23:0] unpolled, ignored;
    unpolled = cq_unpolled(outcome.cq, index_in_ring(outcome.cq, record, record.arm.consumer));
    ignored = record.arm.solicited_only ? 24'(outcome.cq.since_solicited) : '0;
    outcome.cq.armed_solicited = 1'b1;
    outcome.cq.armed_any |= !record.arm.solicited_only;
    if (outcome.cq.held == '0 && unpolled > ignored) return moderate(outcome, 1'b0, ticks);
    return outcome;
  endfunction

  // Gives the CQE one more slot.
  function automatic cq_outcome_t take_slot(cq_outcome_t outcome);
    cq_context_t cq;
    cq_slot_t slot;
    location_t location;
    cq = outcome.cq;
    slot = next_cq_slot(cq);
    location = locate(
        cq.ring_address, cq.ring_paged,
        32'(slot.index) * BEAT_BYTES << (cq_slot_beats(cq.format, cq.wide_slots) - 2'd1)
    );
    if (outcome.cqe.slots == '0) {outcome.cqe.slot, outcome.cqe.lap} = {location, slot.odd_lap};
    else {outcome.cqe.second_slot, outcome.cqe.second_lap} = {location, slot.odd_lap};
    outcome.cqe.slots += 2'd1;
    outcome.cq.producer = slot.next_producer;
    return outcome;
  endfunction

  function automatic cq_outcome_t add_cqe(cq_outcome_t outcome, logic [31:0] ticks);
    logic [1:0] slots;
    logic failed, solicits;
    slots = cqe_slots(outcome.cqe.completion, outcome.cq.wide_slots);
    failed = outcome.cqe.completion.status != STATUS_SUCCESS;
    solicits = outcome.cqe.completion.solicited || failed;

    outcome.cq.promised -= 10'(slots);
    if (32'(outcome.cq.used) + 32'(slots) >=
        32'(outcome.cq.slots) + 32'(fills_every_slot(outcome.cq.format)))
      return fail_cq(outcome);

    outcome.cqe.lost = 1'b0;
    outcome = take_slot(outcome);
    if (slots > 2'd1) outcome = take_slot(outcome);
    outcome.cq.used += 23'(slots);
    outcome.cq.since_solicited = solicits ? '0 :
        23'(smaller(32'(outcome.cq.since_solicited) + 32'(slots), 32'(NO_SOLICITED_CQE)));
    if (outcome.cq.armed_any || (outcome.cq.armed_solicited && solicits))
      return moderate(outcome, failed, ticks);
    return outcome;
  endfunction

  function automatic logic ring_fits(create_cq_command_t command);
    return accepts_cq(command) && command.ring_address[2:0] == '0 &&
        (command.ring_paged || command.ring_address[5:3] == '0);
  endfunction

  function automatic command_status_e judge_resize(cq_context_t cq, create_cq_command_t command);
    command.format = cq.format;
    command.record_address = cq.record_address;
    command.wide_slots = cq.wide_slots;
    if (!cq.exists) return COMMAND_STATUS_NO_OBJECT;
    if (cq.failed) return COMMAND_STATUS_FAILED;
    if (resizing_of(cq.format) == RESIZE_REFUSED || !ring_fits(command))
      return COMMAND_STATUS_BAD_VALUE;
    return cq.used >= command.slots ? COMMAND_STATUS_BUSY : COMMAND_STATUS_OK;
  endfunction

  function automatic cq_outcome_t resize_cq(cq_outcome_t outcome, create_cq_command_t command);
    outcome.result = result_of(judge_resize(outcome.cq, command), 1'b1);
    if (outcome.result.status != COMMAND_STATUS_OK) return outcome;

    if (resizing_of(outcome.cq.format) == RESIZE_MARKS) begin
      // The mark takes the slot that always stays free.
      outcome.cqe.completion.ends_ring = 1'b1;
      outcome = take_slot(outcome);
    end else if (resizing_of(outcome.cq.format) == RESIZE_KEEPS_SLOT) begin
      outcome.cq.producer &= 24'(outcome.cq.slots) - 24'd1;
    end else if (resizing_of(outcome.cq.format) == RESIZE_STARTS_AFRESH) begin
      outcome.cq.producer = '0;
      outcome.cq.used = '0;
      outcome.cq.resizes += 14'd1;
    end
    outcome.cq.ring_address = command.ring_address;
    outcome.cq.ring_paged = command.ring_paged;
    outcome.cq.slots = command.slots;
    return outcome;
  endfunction

  function automatic cq_outcome_t run_errand(cq_outcome_t outcome, cq_item_t item,
                                             logic [31:0] ticks);
    logic [23:0] consumer;
    consumer = item.errand == CQ_ERRAND_CONSUME ? item.record.arm.consumer :
        index_in_ring(outcome.cq, item.record, item.record.consumer);

    if (item.bus_error) return fail_cq(outcome);
    // A consumer index can only free slots; one that runs ahead of the producer is ignored.
    if (item.record_beats != '0 || item.errand == CQ_ERRAND_CONSUME)
      outcome.cq.used = 23'(smaller(32'(outcome.cq.used), 32'(cq_backlog(outcome.cq, consumer))));

    if (item.errand == CQ_ERRAND_COMPLETE) return add_cqe(outcome, ticks);
    if (item.errand == CQ_ERRAND_ARM) return arm_cq(outcome, item.record, ticks);
    if (item.errand == CQ_ERRAND_TIMER && outcome.cq.held != '0 &&
        $signed(ticks - outcome.cq.deadline) > 0)
      return notify(outcome);
    return outcome;
  endfunction

  function automatic cq_outcome_t append_to_cq(cq_context_t cq, cq_item_t item, command_t command,
                                               logic [31:0] ticks);
    cq_outcome_t outcome;
    outcome = '0;
    outcome.cq = cq;
    outcome.cqe.completion = item.completion;
    outcome.cqe.wide = cq.wide_slots;
    outcome.cqe.lost = item.errand == CQ_ERRAND_COMPLETE &&
        item.completion.event_type == EVENT_TYPE_NONE;

    if (!item.refused && cq_is_usable(cq)) outcome = run_errand(outcome, item, ticks);
    if (item.errand == CQ_ERRAND_RESIZE) outcome = resize_cq(outcome, command);
    return outcome;
  endfunction

  function automatic cq_context_t new_cq(create_cq_command_t command, logic on_timer_list);
    cq_context_t cq;
    cq = '0;
    cq.ring_address = command.ring_address;
    cq.record_address = command.record_address;
    cq.slots = command.slots;
    cq.since_solicited = NO_SOLICITED_CQE;
    cq.owner = command.owner;
    cq.format = command.format;
    cq.exists = 1'b1;
    cq.ring_paged = command.ring_paged;
    cq.wide_slots = command.wide_slots;
    cq.event_queue = command.event_queue;
    cq.on_timer_list = on_timer_list;
    return cq;
  endfunction

  function automatic cq_outcome_t run_cq_command(cq_context_t cq, command_t command,
                                                 settings_t settings);
    cq_outcome_t outcome;
    create_cq_command_t creation;
    modify_cq_command_t moderation;
    command_status_e status;
    creation = command;
    moderation = command;
    status = COMMAND_STATUS_OK;

    if (creation.opcode == COMMAND_OPCODE_CREATE_CQ) begin
      if (cq.exists) status = COMMAND_STATUS_IN_USE;
      else if (!ring_fits(creation) ||
               (creation.event_queue != '0 && settings.event_ring[creation.event_queue] == '0))
        status = COMMAND_STATUS_BAD_VALUE;
      else cq = new_cq(creation, cq.on_timer_list);
    end else if (!cq.exists) begin
      status = COMMAND_STATUS_NO_OBJECT;
    end else if (creation.opcode == COMMAND_OPCODE_MODIFY_CQ) begin
      cq.moderation_count  = moderation.count;
      cq.moderation_period = moderation.period;
    end else begin
      cq.exists = 1'b0;
    end
    outcome = '0;
    outcome.result = result_of(status, creation.opcode == COMMAND_OPCODE_DESTROY_CQ);
    outcome.cq = cq;
    return outcome;
  endfunction
endpackage
