// Steps that the formats share.
package vb_format_steps_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;

  localparam logic [5:0] MAX_SLOTS_LOG = 6'd15;

  // Rings whose cursors count slots, in 16 bits.

  function automatic int unsigned counted_offset(ring_t ring, logic [3:0] slot_log,
                                                 logic [15:0] count);
    return low_bits(32'(count) << slot_log, ring.size_log);
  endfunction

  function automatic cursor_t counted_on(logic [15:0] count, logic [15:0] slots);
    return {16'b0, count + slots};
  endfunction

  function automatic logic is_on_odd_lap(ring_t ring, logic [3:0] slot_log, logic [15:0] count);
    logic [3:0] lap_bit;
    lap_bit = 4'(ring.size_log) - slot_log;
    return count[lap_bit];
  endfunction

  // A producer that claims more than the ring holds has posted nothing that can be trusted.
  function automatic int unsigned counted_between(ring_t ring, logic [3:0] slot_log,
                                                  logic [15:0] count, logic [15:0] producer);
    logic [15:0] posted;
    posted = producer - count;
    return 32'(posted) <= 32'd1 << (ring.size_log - 5'(slot_log)) ? 32'(posted) : 0;
  endfunction

  // WQEs.

  function automatic logic ring_has_shape(logic [4:0] size_log, logic [3:0] stride_log,
                                          logic [3:0] least_stride_log,
                                          logic [3:0] most_stride_log);
    return stride_log >= least_stride_log && stride_log <= most_stride_log &&
        size_log >= 5'(stride_log) && 6'(size_log) <= 6'(stride_log) + MAX_SLOTS_LOG;
  endfunction

  function automatic logic is_shared(create_qp_command_t command);
    return command.qp_type == QP_TYPE_SRQ || command.on_srq;
  endfunction

  function automatic logic [6:0] units_per_slot(ring_t ring);
    return 7'((32'd1 << ring.stride_log) / UNIT_BYTES);
  endfunction

  function automatic wqe_t open_counted_receive(wqe_t wqe, ring_t ring, logic has_header);
    wqe.descriptor.next_cursor = counted_on(wqe.descriptor.cursor[15:0], 16'd1);
    wqe.units = units_per_slot(ring);
    wqe.used_units = wqe.units;
    wqe.header_units = 7'(has_header);
    return wqe;
  endfunction

  // A provider may leave the compare field of a fetch-and-add stale.
  function automatic atomic_operands_t atomic_operands_of(operation_e operation,
                                                          logic [63:0] swap_or_add,
                                                          logic [63:0] compare);
    return '{swap_or_add: swap_or_add, compare: operation == OPERATION_COMPARE_SWAP ? compare : '0};
  endfunction

  function automatic logic [4:0] remote_rights(logic read, logic write, logic atomic);
    return (read ? RIGHT_REMOTE_READ : 5'b0) | (write ? RIGHT_REMOTE_WRITE : 5'b0) |
        (atomic ? RIGHT_REMOTE_ATOMIC : 5'b0);
  endfunction

  // The address of a UD send.

  function automatic logic maps_ipv4(gid_t gid);
    return gid.prefix == '0 && gid.mapping == GID_MAPS_IPV4;
  endfunction

  // Without a LID, the low bits of the address stand for one.
  function automatic route_t with_ipv4(route_t route, logic [31:0] ipv4);
    path_t path;
    path = route.path;
    path.peer_ipv4 = ipv4;
    route.path = path;
    if (route.handle == '0) route.handle = 17'(ipv4[15:0]);
    return route;
  endfunction

  function automatic descriptor_t take_ipv4(descriptor_t descriptor, logic [31:0] ipv4);
    route_t route;
    route = with_ipv4('{path: descriptor.operands, handle: descriptor.handle}, ipv4);
    descriptor.operands = route.path;
    descriptor.handle = route.handle;
    return descriptor;
  endfunction

  // Once the whole address is read.
  function automatic descriptor_t settle_path(descriptor_t descriptor);
    path_t path;
    path = descriptor.operands;
    descriptor.by_handle = path.peer_mac == '0;
    if (path.peer_mac != '0 && path.peer_ipv4 == '0) descriptor.found = FOUND_MALFORMED;
    return descriptor;
  endfunction

  // A CQ whose slots are a power of two, and whose producer counts CQEs.

  function automatic logic accepts_counting_cq(create_cq_command_t command, logic has_wide_slots,
                                               int unsigned record_bytes);
    return command.slots >= 23'd2 && (command.slots & (command.slots - 23'd1)) == '0 &&
        (has_wide_slots || !command.wide_slots) &&
        (command.record_address[31:0] & (record_bytes - 1)) == '0;
  endfunction

  function automatic cq_slot_t counted_cq_slot(cq_context_t cq);
    return '{
        next_producer: cq.producer + 24'd1,
        index: cq.producer[22:0] & (cq.slots - 23'd1),
        odd_lap: (cq.producer[22:0] & cq.slots) != '0
    };
  endfunction
endpackage
