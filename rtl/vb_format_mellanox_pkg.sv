// What the Mellanox formats have in common: mlx5, mlx4, tavor and arbel.
package vb_format_mellanox_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;

  localparam int unsigned MELLANOX_INLINE_HEADER_BYTES = 4;
  localparam logic [6:0] MELLANOX_REMOTE_UNIT = 7'd1;
  localparam logic [6:0] MELLANOX_ATOMIC_UNIT = 7'd2;
  localparam logic [6:0] MELLANOX_ROUTE_UNIT = 7'd1;
  localparam logic [6:0] MELLANOX_GID_UNIT = 7'd2;
  localparam logic [6:0] MELLANOX_DESTINATION_UNIT = 7'd3;

  // A format reads the units that are its own, and leaves the others to one shared decoder.
  typedef enum logic [1:0] {
    SEGMENT_READ,
    SEGMENT_HEADER,
    SEGMENT_DATA
  } mellanox_segment_e;

  typedef struct packed {
    mellanox_segment_e segment;
    wqe_t wqe;
  } mellanox_unit_t;

  // Of a WQE that sends something.
  function automatic logic [6:0] mellanox_header_units(operation_e operation, logic datagrams);
    if (operation == OPERATION_SEND) return datagrams ? MELLANOX_DESTINATION_UNIT + 7'd1 : 7'd1;
    return is_atomic(operation) ? MELLANOX_ATOMIC_UNIT + 7'd1 : MELLANOX_REMOTE_UNIT + 7'd1;
  endfunction

  function automatic path_t mellanox_path(mellanox_route_t route);
    path_t path;
    path = '0;
    path.traffic_class = route.traffic_class;
    path.hop_limit = route.hop_limit;
    return path;
  endfunction

  function automatic wqe_t mellanox_address_unit(wqe_t wqe, unit_bytes_t bytes);
    mellanox_route_t route;
    mellanox_destination_t destination;
    gid_t gid;
    route = mellanox_route_swap(bytes);
    destination = mellanox_destination_swap(bytes);
    gid = gid_swap(bytes);

    if (wqe.unit == MELLANOX_ROUTE_UNIT) begin
      wqe.descriptor.operands = mellanox_path(route);
      wqe.descriptor.handle = 17'(route.lid);
      wqe.descriptor.by_handle = 1'b1;
      wqe.has_mac = 32'(route.port) == MLX4_ETHERNET_PORT;
      wqe.has_gid = route.is_global;
    end else if (wqe.unit == MELLANOX_GID_UNIT && wqe.has_gid && maps_ipv4(gid)) begin
      wqe.descriptor = take_ipv4(wqe.descriptor, gid.peer_ipv4);
    end else if (wqe.unit == MELLANOX_DESTINATION_UNIT) begin
      wqe.descriptor.remote_address = 64'(destination.peer_qpn);
      wqe.descriptor.remote_key = destination.qkey;
    end
    return wqe;
  endfunction

  // A unit of a WQE's header, from the second on. The address of a UD send is not mlx5's.
  function automatic wqe_t mellanox_header_unit(wqe_t wqe, logic datagrams, unit_bytes_t bytes);
    mellanox_remote_t remote;
    mellanox_atomic_t atomic;
    remote = mellanox_remote_swap(bytes);
    atomic = mellanox_atomic_swap(bytes);

    if (datagrams) return mellanox_address_unit(wqe, bytes);
    if (wqe.unit == MELLANOX_REMOTE_UNIT) begin
      wqe.descriptor.remote_address = remote.address;
      wqe.descriptor.remote_key = remote.key;
    end else if (wqe.unit == MELLANOX_ATOMIC_UNIT) begin
      wqe.descriptor.operands =
          atomic_operands_of(wqe.descriptor.operation, atomic.swap_or_add, atomic.compare);
    end
    return wqe;
  endfunction

  // An empty inline segment is how mlx4 writes an empty SGE, also in a read.
  function automatic unit_t mellanox_data_unit(wqe_t wqe, logic is_send, beat_t bytes);
    unit_t read;
    mellanox_data_t data;
    logic continues_inline, may_be_inline;
    data = mellanox_data_swap(bytes[UNIT_BITS-1:0]);
    continues_inline = wqe.inline_left != '0;
    may_be_inline = is_send && (data.length == '0 || !awaits_data(wqe.descriptor.operation));

    if (continues_inline || (data.is_inline && may_be_inline)) begin
      if (!continues_inline) wqe.inline_left = data.length;
      read = inline_unit(wqe, continues_inline ? bytes : bytes >> 8 * MELLANOX_INLINE_HEADER_BYTES,
                         continues_inline ? UNIT_BYTES : UNIT_BYTES - MELLANOX_INLINE_HEADER_BYTES);
      if (read.wqe.inline_left != '0 && wqe.unit + 7'd1 == wqe.used_units)
        read.wqe.descriptor.found = FOUND_MALFORMED;
      return read;
    end

    if (!is_send && data.key == MELLANOX_END_KEY) wqe.used_units = wqe.unit;
    else if (data.is_inline) wqe.descriptor.found = FOUND_MALFORMED;
    else return buffer_unit(wqe, data.address, data.key, data.length);
    return empty_unit(wqe);
  endfunction

  function automatic unit_t mellanox_finish_unit(mellanox_unit_t begun, ring_t ring, beat_t bytes);
    if (begun.segment == SEGMENT_DATA)
      return mellanox_data_unit(begun.wqe, ring.kind == RING_KIND_SEND, bytes);
    if (begun.segment == SEGMENT_HEADER)
      return empty_unit(mellanox_header_unit(begun.wqe, ring.datagrams, bytes[UNIT_BITS-1:0]));
    return empty_unit(begun.wqe);
  endfunction

  function automatic logic [23:0] mellanox_count(logic [31:0] word);
    mellanox_counter_t counter;
    counter = mellanox_counter_swap(word);
    return counter.count;
  endfunction

  function automatic logic [15:0] mellanox_link(unit_bytes_t bytes);
    mellanox_srq_link_t link;
    link = mellanox_srq_link_swap(bytes);
    return link.next;
  endfunction

  // The CQ doorbell of mlx4 and arbel.
  function automatic doorbell_t mellanox_arm_doorbell(doorbell_t doorbell);
    mellanox_cq_command_t arm;
    arm = mellanox_cq_command_swap(doorbell.store);
    if (!(arm.command inside {MELLANOX_ARM_SOLICITED, MELLANOX_ARM_ANY})) return doorbell;
    doorbell.kind = DOORBELL_KIND_ARM;
    doorbell.number = arm.cqn;
    doorbell.arm.consumer = arm.argument[23:0];
    doorbell.arm.solicited_only = arm.command == MELLANOX_ARM_SOLICITED;
    return doorbell;
  endfunction

  function automatic logic [7:0] mellanox_syndrome_of(status_e status);
    case (status)
      STATUS_LOCAL_LENGTH: return MELLANOX_SYNDROME_LOCAL_LENGTH;
      STATUS_LOCAL_QP_OP: return MELLANOX_SYNDROME_LOCAL_QP_OP;
      STATUS_LOCAL_PROTECTION: return MELLANOX_SYNDROME_LOCAL_PROTECTION;
      STATUS_FLUSHED: return MELLANOX_SYNDROME_FLUSHED;
      STATUS_BAD_RESPONSE: return MELLANOX_SYNDROME_BAD_RESPONSE;
      STATUS_REMOTE_INVALID_REQUEST: return MELLANOX_SYNDROME_REMOTE_INVALID_REQUEST;
      STATUS_REMOTE_ACCESS: return MELLANOX_SYNDROME_REMOTE_ACCESS;
      STATUS_REMOTE_OP: return MELLANOX_SYNDROME_REMOTE_OP;
      STATUS_RETRY_EXCEEDED: return MELLANOX_SYNDROME_RETRY_EXCEEDED;
      STATUS_RNR_RETRY_EXCEEDED: return MELLANOX_SYNDROME_RNR_RETRY_EXCEEDED;
      STATUS_WINDOW_BIND: return MELLANOX_SYNDROME_WINDOW_BIND;
      STATUS_LOCAL_ACCESS: return MELLANOX_SYNDROME_LOCAL_ACCESS;
      default: return '0;
    endcase
  endfunction
endpackage
