// The tavor work queues. A position is a slot and its lap. The producer of an SQ is the first WQE
// of the last post, whose other WQEs only their links can show. That of an RQ is the position after
// the last receive, and that of an SRQ a count.
package vb_format_tavor_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_mellanox_pkg::*;
  import vb_format_mthca_pkg::*;

  localparam logic [6:0] TAVOR_VECTOR_UNIT = 7'd1;

  typedef struct packed {
    logic odd_lap;
    logic [14:0] slot;
  } position_t;

  // By at most a lap.
  function automatic position_t moved_on(logic [15:0] slots, position_t position, logic [8:0] wqes);
    logic [15:0] slot;
    slot = 16'(position.slot) + 16'(wqes);
    if (slot < slots) return '{odd_lap: position.odd_lap, slot: slot[14:0]};
    return '{odd_lap: !position.odd_lap, slot: 15'(slot - slots)};
  endfunction

  // Modulo two laps.
  function automatic logic [15:0] tavor_distance(logic [15:0] slots, position_t from,
                                                 position_t to);
    logic [15:0] ahead;
    ahead = 16'(to.slot) + (from.odd_lap != to.odd_lap ? slots : '0);
    return ahead - 16'(from.slot) + (ahead < 16'(from.slot) ? slots << 1 : '0);
  endfunction

  function automatic int unsigned tavor_offset(ring_t ring, linked_cursor_t cursor);
    logic [15:0] slot;
    slot = 16'(cursor.position[14:0]);
    if (ring.kind == RING_KIND_SEND && cursor.state == LINK_STATE_UNLINKED)
      slot = (slot != '0 ? slot : ring.slots) - 16'd1;
    return 32'(slot) << ring.stride_log;
  endfunction

  // Whether a doorbell has come for the WQE at a position, or for a later one.
  function automatic logic is_announced(ring_t sq, position_t position, linked_cursor_t producer);
    return tavor_distance(sq.slots, position, producer.position) < sq.slots;
  endfunction

  // A link is empty if its slot has been used again; the retire cursor then knows what it said.
  function automatic cursor_t tavor_cursor_behind(fetch_t fetch, linked_cursor_t self,
                                                  mthca_next_t link);
    linked_cursor_t last_post;
    position_t position;
    logic is_posted;
    last_post = fetch.producer;
    position = moved_on(fetch.ring.slots, self.position, 9'(mthca_is_linked(self)));
    if (is_announced(fetch.ring, position, last_post))
      is_posted = mthca_is_linked(self) || link.next_size != '0;
    else
      is_posted = link.next_size != '0 && !link.next_opens_post &&
          tavor_distance(fetch.ring.slots, last_post.position, position) < fetch.ring.slots;

    if (position == last_post.position) return last_post;
    if (!is_posted) return unlinked_at(position);
    return linked_at(position, link.next_op, link.next_fence, link.next_size, link.next_opens_post);
  endfunction

  function automatic wqe_t tavor_open_receive(wqe_t wqe, ring_t ring);
    linked_cursor_t self;
    self = wqe.descriptor.cursor;
    wqe.units = units_per_slot(ring);
    wqe.used_units = ring.kind == RING_KIND_SHARED ? wqe.units : 7'(self.size);
    if (wqe.used_units > wqe.units) wqe.descriptor.found = FOUND_MALFORMED;
    return wqe;
  endfunction

  function automatic logic tavor_names_vector(wqe_t wqe, ring_t ring);
    return ring.datagrams && ring.role == QP_ROLE_PLAIN && wqe.unit == TAVOR_VECTOR_UNIT;
  endfunction

  function automatic wqe_t tavor_vector_unit(wqe_t wqe, tavor_vector_place_t given);
    vector_place_t place;
    place = '0;
    place.address = given.address;
    place.key = given.key;
    wqe.descriptor.operands = place;
    wqe.descriptor.by_vector = 1'b1;
    if (place.address % 64'(MTHCA_VECTOR_BYTES) != '0) wqe.descriptor.found = FOUND_MALFORMED;
    return wqe;
  endfunction

  function automatic route_t tavor_read_vector(beat_t vector);
    mellanox_route_t given;
    route_t route;
    gid_t gid;
    given = mellanox_route_swap(vector[0+:UNIT_BITS]);
    gid = gid_swap(vector[UNIT_BITS+:UNIT_BITS]);
    route = '{path: mellanox_path(given), handle: 17'(given.lid)};
    return given.is_global && maps_ipv4(gid) ? with_ipv4(route, gid.peer_ipv4) : route;
  endfunction

  function automatic logic tavor_slots_fit(logic [15:0] slots, logic [4:0] size_log,
                                           logic [3:0] stride_log);
    if (size_log == '0) return slots == '0;
    return slots != '0 && 32'(slots) << stride_log <= 32'd1 << size_log;
  endfunction

  function automatic logic tavor_accepts_qp(create_qp_command_t command);
    return mthca_accepts_rings(command) &&
        tavor_slots_fit(command.sq_slots, command.sq_log, command.sq_stride_log) &&
        tavor_slots_fit(command.rq_slots, command.rq_log, command.rq_stride_log);
  endfunction

  function automatic doorbell_t tavor_cq_doorbell(doorbell_t doorbell);
    mellanox_cq_command_t asked;
    asked = mellanox_cq_command_swap(doorbell.store);
    doorbell.number = asked.cqn;
    if (asked.command == TAVOR_CQ_COMMAND_CONSUME) begin
      doorbell.kind = DOORBELL_KIND_CONSUME;
      doorbell.arm.consumer = 24'(smaller(asked.argument, 32'hff_fffe) + 1);
    end else if (asked.command inside {TAVOR_CQ_COMMAND_ARM_ANY, TAVOR_CQ_COMMAND_ARM_SOLICITED})
    begin
      doorbell.kind = DOORBELL_KIND_ARM;
      doorbell.arm.solicited_only = asked.command == TAVOR_CQ_COMMAND_ARM_SOLICITED;
    end
    return doorbell;
  endfunction

  function automatic doorbell_t tavor_decode_doorbell(doorbell_t doorbell, logic [11:0] offset);
    tavor_send_doorbell_t sends;
    tavor_receive_doorbell_t receives;
    sends = tavor_send_doorbell_swap(doorbell.store);
    receives = tavor_receive_doorbell_swap(doorbell.store);
    if (32'(offset) == MELLANOX_CQ_DOORBELL) return tavor_cq_doorbell(doorbell);
    if (32'(offset) == MTHCA_SQ_DOORBELL) begin
      doorbell.kind = DOORBELL_KIND_SEND;
      doorbell.number = sends.qpn;
    end else if (32'(offset) == TAVOR_RECEIVE_DOORBELL) begin
      doorbell.kind = DOORBELL_KIND_RECEIVE;
      doorbell.number = receives.number;
    end
    return doorbell;
  endfunction

  // A post holds at most a lap, so a slot that is not past the last post's is on the next lap.
  function automatic posting_t tavor_take_sends(ring_t sq, mthca_ring_names_t names,
                                                linked_cursor_t producer,
                                                tavor_send_doorbell_t post);
    int unsigned slot;
    position_t last, position;
    cursor_t first;
    slot = ({post.address, 6'b0} - names.sq) >> sq.stride_log;
    last = producer.position;
    position.slot = slot[14:0];
    position.odd_lap = last.odd_lap ^ (producer != '0 && slot <= 32'(last.slot));
    first = linked_at(position, post.op, post.fence, post.size, 1'b1);

    if (slot >= 32'(sq.slots)) return '{producer: producer, first: '0};
    return '{producer: first, first: first};
  endfunction

  function automatic posting_t tavor_take_receives(ring_t ring, logic [15:0] producer,
                                                   tavor_receive_doorbell_t post);
    logic [8:0] count;
    count = {post.count == '0, post.count};
    if (16'(count) > ring.slots) return '{producer: 32'(producer), first: '0};
    if (ring.kind == RING_KIND_SHARED)
      return '{producer: counted_on(producer, 16'(count)), first: '0};
    return '{
        producer: {16'b0, moved_on(ring.slots, producer, count)},
        first: linked_at(producer, '0, 1'b0, post.size, 1'b0)
    };
  endfunction

  function automatic int unsigned tavor_posted_beats(ring_t sq, linked_cursor_t cursor,
                                                     cursor_t producer);
    return mthca_is_linked(cursor) ||
        (cursor != '0 && is_announced(sq, cursor.position, producer)) ? '1 : '0;
  endfunction

  // A producer that claims more than the ring holds has posted nothing that can be trusted.
  function automatic logic [15:0] tavor_receives_between(logic [15:0] slots, position_t cursor,
                                                         position_t producer);
    logic [15:0] posted;
    posted = tavor_distance(slots, cursor, producer);
    return posted <= slots ? posted : '0;
  endfunction

  function automatic cursor_t tavor_next_receive(ring_t rq, position_t position, logic [5:0] size);
    position = moved_on(rq.slots, position, 9'd1);
    return size != '0 ? linked_at(position, '0, 1'b0, size, 1'b0) : unlinked_at(position);
  endfunction
endpackage
