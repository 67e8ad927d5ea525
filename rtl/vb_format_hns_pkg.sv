// The hns work queues. A cursor counts WQEs, as the doorbell and the record do. An SRQ's own counts
// through its index ring, and a receive taken from it has the index of its WQE.
package vb_format_hns_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;

  localparam logic [3:0] HNS_SLOT_LOG = 4'($clog2(HNS_SLOT_BYTES));
  localparam logic [6:0] HNS_SLOT_UNITS = 7'(HNS_SLOT_BYTES / UNIT_BYTES);
  localparam logic [6:0] HNS_THIRD_UNIT = 7'd2;
  localparam logic [6:0] HNS_LAST_UNIT = 7'd3;

  function automatic int unsigned hns_offset(ring_t ring, cursor_t cursor);
    return counted_offset(ring, ring.kind == RING_KIND_SEND ? HNS_SLOT_LOG : ring.stride_log,
                          cursor[15:0]);
  endfunction

  function automatic operation_e hns_operation(logic [4:0] op);
    case (op)
      HNS_OP_SEND, HNS_OP_SEND_IMMEDIATE, HNS_OP_SEND_INVALIDATE: return OPERATION_SEND;
      HNS_OP_WRITE, HNS_OP_WRITE_IMMEDIATE: return OPERATION_WRITE;
      HNS_OP_READ: return OPERATION_READ;
      HNS_OP_COMPARE_SWAP: return OPERATION_COMPARE_SWAP;
      HNS_OP_FETCH_ADD: return OPERATION_FETCH_ADD;
      HNS_OP_BIND: return OPERATION_BIND;
      HNS_OP_LOCAL_INVALIDATE: return OPERATION_INVALIDATE;
      default: return OPERATION_NONE;
    endcase
  endfunction

  function automatic descriptor_t hns_open_bind(descriptor_t descriptor, hns_bind_t window);
    key_operands_t operands;
    operands = '0;
    operands.source = window.address;
    operands.length = 48'(window.length);
    descriptor.operands = operands;
    descriptor.remote_key = window.window_key;
    descriptor.immediate = window.parent_key;
    return descriptor;
  endfunction

  // Says which units hold the SGEs or the inline data. The provider ignores inline on an atomic.
  function automatic wqe_t hns_place_data(wqe_t wqe, ring_t ring, hns_wqe_t header);
    int unsigned length, entries, room, outside;
    logic atomic, is_inline, fits;
    atomic = is_atomic(wqe.descriptor.operation);
    is_inline = header.is_inline && !atomic;
    length = is_inline && ring.datagrams ? 32'(header.length[15:0]) : header.length;
    entries = is_inline ? length / UNIT_BYTES + 32'(length % UNIT_BYTES != 0) : 32'(header.sges);
    room = ring.datagrams ? 0 : atomic ? 1 : HNS_WQE_SGES;
    outside = entries - smaller(entries, room);
    fits = 1'b1;

    if (is_inline && header.inline_in_extension) begin
      outside = entries;
      room = 0;
    end else if (is_inline) begin
      outside = 0;
      fits = length <= (ring.datagrams ? HNS_DATAGRAM_INLINE_BYTES : HNS_WQE_INLINE_BYTES);
    end
    if (!fits || (is_inline && wqe.descriptor.operation == OPERATION_READ) ||
        outside > (ring.extension_log != '0 && !atomic ? HNS_MAX_EXTENSION_ENTRIES : 0)) begin
      wqe.descriptor.found = FOUND_MALFORMED;
      return wqe;
    end
    wqe.header_units = room != 0 ? HNS_THIRD_UNIT : HNS_SLOT_UNITS;
    wqe.used_units = wqe.header_units + 7'(entries);
    wqe.extension_units = 7'(outside);
    wqe.first_entry = header.first_entry;
    wqe.stated_length = length;
    wqe.inline_left = is_inline ? 31'(length) : '0;
    return wqe;
  endfunction

  function automatic wqe_t hns_open_send(wqe_t wqe, ring_t ring, beat_t bytes);
    hns_wqe_t header;
    hns_datagram_t datagram;
    header = bytes;
    datagram = bytes;
    wqe.descriptor.code = 8'(header.op);
    wqe.descriptor.operation = hns_operation(header.op);
    wqe.descriptor.immediate = header.immediate;
    wqe.descriptor.has_immediate = header.op inside {HNS_OP_SEND_IMMEDIATE, HNS_OP_WRITE_IMMEDIATE};
    wqe.descriptor.invalidates = header.op == HNS_OP_SEND_INVALIDATE;
    wqe.descriptor.signalled = header.signalled;
    wqe.descriptor.solicited = header.solicited;
    wqe.descriptor.fenced = header.fence;
    wqe.descriptor.waits_for_all = header.strong_order;
    wqe.descriptor.remote_address = ring.datagrams ? 64'(datagram.peer_qpn) : header.remote_address;
    wqe.descriptor.remote_key = ring.datagrams ? datagram.qkey : header.remote_key;
    wqe.descriptor.next_cursor = counted_on(wqe.descriptor.cursor[15:0], 16'd1);
    wqe.units = HNS_SLOT_UNITS;

    case (wqe.descriptor.operation)
      OPERATION_NONE: wqe.descriptor.found = FOUND_MALFORMED;
      OPERATION_BIND: wqe.descriptor = hns_open_bind(wqe.descriptor, bytes);
      OPERATION_INVALIDATE: wqe.descriptor.remote_key = header.immediate;
      default: wqe = hns_place_data(wqe, ring, header);
    endcase
    return wqe;
  endfunction

  function automatic descriptor_t hns_address_unit(descriptor_t descriptor, logic [6:0] unit,
                                                   unit_bytes_t bytes);
    hns_route_t route;
    path_t path;
    gid_t gid;
    route = bytes;
    gid = gid_swap(bytes);
    path = '0;
    path.peer_mac = reversed_mac(route.reversed_mac);
    path.traffic_class = {route.traffic_class[5:0], 2'b0};
    path.hop_limit = route.hop_limit;

    if (unit == HNS_THIRD_UNIT) descriptor.operands = path;
    if (unit != HNS_LAST_UNIT) return descriptor;
    if (maps_ipv4(gid)) descriptor = take_ipv4(descriptor, gid.peer_ipv4);
    return settle_path(descriptor);
  endfunction

  function automatic wqe_t hns_header_unit(wqe_t wqe, logic datagrams, unit_bytes_t bytes);
    hns_bind_rights_t window;
    hns_atomic_t atomic;
    key_operands_t operands;
    window = bytes;
    atomic = bytes;
    operands = wqe.descriptor.operands;
    operands.rights = remote_rights(window.remote_read, window.remote_write, window.remote_atomic);
    operands.type_2 = window.type_2;

    if (datagrams) wqe.descriptor = hns_address_unit(wqe.descriptor, wqe.unit, bytes);
    else if (wqe.descriptor.operation == OPERATION_BIND && wqe.unit == HNS_THIRD_UNIT)
      wqe.descriptor.operands = operands;
    else if (is_atomic(wqe.descriptor.operation) && wqe.unit == HNS_LAST_UNIT)
      wqe.descriptor.operands =
          atomic_operands_of(wqe.descriptor.operation, atomic.swap_or_add, atomic.compare);
    return wqe;
  endfunction

  function automatic beat_t hns_scattered_inline(hns_datagram_t fields);
    return beat_t'({
      fields.inline_bytes_6_to_7,
      fields.inline_bytes_3_to_5,
      fields.inline_byte_2,
      fields.inline_bytes_0_to_1
    });
  endfunction

  function automatic unit_t hns_take_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    hns_data_t data;
    logic holds_data, is_scattered;
    data = bytes[UNIT_BITS-1:0];
    holds_data = wqe.unit >= wqe.header_units && wqe.unit < wqe.used_units;
    is_scattered = ring.datagrams && wqe.unit == '0 && wqe.extension_units == '0;

    if (wqe.inline_left != '0 && (holds_data || is_scattered))
      return inline_unit(wqe, holds_data ? bytes : hns_scattered_inline(bytes), UNIT_BYTES);
    if (!holds_data) wqe = hns_header_unit(wqe, ring.datagrams, bytes[UNIT_BITS-1:0]);
    else if (!data.ends_list) return buffer_unit(wqe, data.address, data.key, data.length);
    else if (ring.kind == RING_KIND_SEND) wqe.descriptor.found = FOUND_MALFORMED;
    else wqe.used_units = wqe.unit;
    return empty_unit(wqe);
  endfunction

  // A WQE is retired by the length that it states, so its SGEs must add up to that.
  function automatic unit_t hns_read_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    unit_t read;
    int unsigned length;
    if (wqe.descriptor.found != FOUND_WQE) return empty_unit(wqe);
    read = hns_take_unit(wqe, ring, bytes);
    length = 32'(wqe.descriptor.length) + 32'(read.segment.length);
    if (ring.kind == RING_KIND_SEND && wqe.unit + 7'd1 == wqe.units + wqe.extension_units &&
        !wqe.descriptor.too_long && length <= MAX_MESSAGE_BYTES && length != wqe.stated_length)
      read.wqe.descriptor.found = FOUND_MALFORMED;
    return read;
  endfunction

  function automatic logic hns_accepts_qp(create_qp_command_t command);
    logic sq_fits, rq_fits;
    sq_fits = ring_has_shape(command.sq_log, HNS_SLOT_LOG, HNS_SLOT_LOG, HNS_SLOT_LOG);
    rq_fits = ring_has_shape(command.rq_log, command.rq_stride_log, 4'd4, 4'd10);
    return command.qp_type != QP_TYPE_UC && (sq_fits || command.sq_log == '0) &&
        command.extension_log inside {5'd0, [5'd12 : 5'd25]} &&
        (rq_fits || (command.rq_log == '0 && !is_shared(command))) &&
        command.record_address % 64'(HNS_RECORD_BYTES) == '0;
  endfunction

  function automatic doorbell_t hns_decode_doorbell(doorbell_t doorbell, logic [11:0] offset);
    hns_doorbell_t rung;
    rung = doorbell.store;
    if (32'(offset) != HNS_DOORBELL) return doorbell;
    case (rung.command)
      HNS_COMMAND_SEND: doorbell.kind = DOORBELL_KIND_SEND;
      HNS_COMMAND_SHARED_RECEIVE: doorbell.kind = DOORBELL_KIND_RECEIVE;
      HNS_COMMAND_CONSUME: doorbell.kind = DOORBELL_KIND_CONSUME;
      HNS_COMMAND_ARM: doorbell.kind = DOORBELL_KIND_ARM;
      default: doorbell.kind = DOORBELL_KIND_NONE;
    endcase
    doorbell.number = rung.number;
    doorbell.arm = '{consumer: rung.index, solicited_only: rung.solicited_only};
    return doorbell;
  endfunction

  function automatic cursor_t hns_producer(hns_doorbell_t rung);
    return 32'(rung.index[15:0]);
  endfunction

  function automatic logic [23:0] hns_count(hns_record_t record);
    return record.count;
  endfunction

  function automatic logic [15:0] hns_indexed_slot(ring_t ring, hns_index_entry_t entry);
    return entry.slot & (ring_slots(ring) - 16'd1);
  endfunction
endpackage
