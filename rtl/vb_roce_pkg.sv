// What the transmit and receive sides both know of RoCEv2 packets.
package vb_roce_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;

  localparam int unsigned HEADER_BEATS = 3;
  localparam logic [31:0] CRC_POLYNOMIAL = 32'hedb8_8320;
  // What the CRC register holds after a message and its own ICRC.
  localparam logic [31:0] CRC_RESIDUE = 32'hdebb_20e3;

  typedef struct packed {
    operation_e operation;  // NONE for an opcode that the engine does not speak
    logic first;
    logic last;
    logic has_reth;
    logic has_aeth;
    logic has_immediate;
    logic invalidates;
  } opcode_info_t;

  function automatic logic [7:0] service_of(logic [7:0] opcode);
    return {opcode[7:5], 5'b0};
  endfunction

  function automatic logic [7:0] as_rc(logic [7:0] opcode);
    return {3'b0, opcode[4:0]};
  endfunction

  function automatic logic [7:0] service_for(qp_type_e qp_type);
    if (qp_type == QP_TYPE_UD) return BTH_SERVICE_UD;
    return qp_type == QP_TYPE_UC ? BTH_SERVICE_UC : BTH_SERVICE_RC;
  endfunction

  function automatic logic is_datagram(logic [7:0] opcode);
    return service_of(opcode) == BTH_SERVICE_UD;
  endfunction

  function automatic logic is_atomic(operation_e operation);
    return operation inside {OPERATION_COMPARE_SWAP, OPERATION_FETCH_ADD};
  endfunction

  // Reads and atomics: they are answered with data, and count against the same limits.
  function automatic logic awaits_data(operation_e operation);
    return operation == OPERATION_READ || is_atomic(operation);
  endfunction

  function automatic logic is_local(operation_e operation);
    return operation >= OPERATION_NOP;
  endfunction

  function automatic opcode_info_t info_of(logic [7:0] opcode);
    case ({3'b0, opcode[4:0]})
      // The bits are first, last; RETH, AETH, immediate, key to invalidate.
      BTH_OPCODE_SEND_FIRST: return {OPERATION_SEND, 6'b10_0000};
      BTH_OPCODE_SEND_MIDDLE: return {OPERATION_SEND, 6'b00_0000};
      BTH_OPCODE_SEND_LAST: return {OPERATION_SEND, 6'b01_0000};
      BTH_OPCODE_SEND_LAST_IMMEDIATE: return {OPERATION_SEND, 6'b01_0010};
      BTH_OPCODE_SEND_LAST_INVALIDATE: return {OPERATION_SEND, 6'b01_0001};
      BTH_OPCODE_SEND_ONLY: return {OPERATION_SEND, 6'b11_0000};
      BTH_OPCODE_SEND_ONLY_IMMEDIATE: return {OPERATION_SEND, 6'b11_0010};
      BTH_OPCODE_SEND_ONLY_INVALIDATE: return {OPERATION_SEND, 6'b11_0001};
      BTH_OPCODE_WRITE_FIRST: return {OPERATION_WRITE, 6'b10_1000};
      BTH_OPCODE_WRITE_MIDDLE: return {OPERATION_WRITE, 6'b00_0000};
      BTH_OPCODE_WRITE_LAST: return {OPERATION_WRITE, 6'b01_0000};
      BTH_OPCODE_WRITE_LAST_IMMEDIATE: return {OPERATION_WRITE, 6'b01_0010};
      BTH_OPCODE_WRITE_ONLY: return {OPERATION_WRITE, 6'b11_1000};
      BTH_OPCODE_WRITE_ONLY_IMMEDIATE: return {OPERATION_WRITE, 6'b11_1010};
      BTH_OPCODE_READ_REQUEST: return {OPERATION_READ, 6'b11_1000};
      BTH_OPCODE_READ_RESPONSE_FIRST: return {OPERATION_READ_RESPONSE, 6'b10_0100};
      BTH_OPCODE_READ_RESPONSE_MIDDLE: return {OPERATION_READ_RESPONSE, 6'b00_0000};
      BTH_OPCODE_READ_RESPONSE_LAST: return {OPERATION_READ_RESPONSE, 6'b01_0100};
      BTH_OPCODE_READ_RESPONSE_ONLY: return {OPERATION_READ_RESPONSE, 6'b11_0100};
      BTH_OPCODE_ACKNOWLEDGE: return {OPERATION_ACKNOWLEDGE, 6'b11_0100};
      BTH_OPCODE_ATOMIC_ACKNOWLEDGE: return {OPERATION_ATOMIC_RESPONSE, 6'b11_0100};
      BTH_OPCODE_COMPARE_SWAP: return {OPERATION_COMPARE_SWAP, 6'b11_0000};
      BTH_OPCODE_FETCH_ADD: return {OPERATION_FETCH_ADD, 6'b11_0000};
      default: return '0;
    endcase
  endfunction

  function automatic operation_e operation_of(logic [7:0] opcode);
    opcode_info_t info;
    info = info_of(opcode);
    return info.operation;
  endfunction

  function automatic logic ends_message(logic [7:0] opcode);
    opcode_info_t info;
    info = info_of(opcode);
    return info.last;
  endfunction

  function automatic int unsigned header_bytes(logic [7:0] opcode);
    opcode_info_t info;
    info = info_of(opcode);
    return ROCE_HEADER_BYTES + (is_datagram(opcode) ? DETH_BYTES : 0) +
        (info.has_reth ? RETH_BYTES : 0) + (info.has_aeth ? AETH_BYTES : 0) +
        (info.has_immediate || info.invalidates ? IMMEDIATE_HEADER_BYTES : 0) +
        (is_atomic(info.operation) ? ATOMIC_ETH_BYTES : 0) +
        (info.operation == OPERATION_ATOMIC_RESPONSE ? ATOMIC_ACK_ETH_BYTES : 0);
  endfunction

  function automatic logic [7:0] message_opcode(operation_e operation, logic first, logic last,
                                                logic immediate, logic invalidates);
    logic [7:0] base;
    // Writes are numbered like sends, and an opcode with an immediate follows the one without.
    base = operation == OPERATION_WRITE ? BTH_OPCODE_WRITE_FIRST : BTH_OPCODE_SEND_FIRST;
    if (!last) return base + (first ? BTH_OPCODE_SEND_FIRST : BTH_OPCODE_SEND_MIDDLE);
    if (invalidates)
      return first ? BTH_OPCODE_SEND_ONLY_INVALIDATE : BTH_OPCODE_SEND_LAST_INVALIDATE;
    return base + (first ? BTH_OPCODE_SEND_ONLY : BTH_OPCODE_SEND_LAST) + 8'(immediate);
  endfunction

  // The opcode of a packet of a WQE or a response, as RC has it.
  function automatic logic [7:0] opcode_for(descriptor_t wqe, logic first, logic last);
    case (wqe.operation)
      OPERATION_READ: return BTH_OPCODE_READ_REQUEST;
      OPERATION_COMPARE_SWAP: return BTH_OPCODE_COMPARE_SWAP;
      OPERATION_FETCH_ADD: return BTH_OPCODE_FETCH_ADD;
      OPERATION_ATOMIC_RESPONSE: return BTH_OPCODE_ATOMIC_ACKNOWLEDGE;
      OPERATION_READ_RESPONSE: begin
        if (last) return first ? BTH_OPCODE_READ_RESPONSE_ONLY : BTH_OPCODE_READ_RESPONSE_LAST;
        return first ? BTH_OPCODE_READ_RESPONSE_FIRST : BTH_OPCODE_READ_RESPONSE_MIDDLE;
      end
      default:
      return message_opcode(wqe.operation, first, last, wqe.has_immediate, wqe.invalidates);
    endcase
  endfunction

  // The one's complement sum of the IP header: all ones if its checksum is right.
  function automatic logic [15:0] ip_sum(roce_header_t header);
    localparam int unsigned IP_END =
        8 * (ROCE_HEADER_BYTES - ETHERNET_HEADER_BYTES - IP_HEADER_BYTES);
    logic [19:0] sum;
    sum = '0;
    for (int unsigned word = 0; word < IP_HEADER_BYTES / 2; word++) begin
      sum += 20'(header[IP_END+16*word+:16]);
    end
    sum = 20'(sum[15:0]) + 20'(sum[19:16]);
    return sum[15:0] + 16'(sum[19:16]);
  endfunction

  // The bits of a beat whose parity is one bit of its CRC.
  function automatic beat_t crc_taps(int unsigned crc_bit);
    logic [31:0] effect;
    beat_t taps;
    effect = CRC_POLYNOMIAL;
    for (int position = BEAT_BITS - 1; position >= 0; position--) begin
      taps[position] = effect[crc_bit];
      effect = (effect >> 1) ^ (effect[0] ? CRC_POLYNOMIAL : '0);
    end
    return taps;
  endfunction

  function automatic logic [32*BEAT_BITS-1:0] all_crc_taps();
    logic [32*BEAT_BITS-1:0] taps;
    for (int unsigned row = 0; row < 32; row++) begin
      taps[BEAT_BITS*row+:BEAT_BITS] = crc_taps(row);
    end
    return taps;
  endfunction

  localparam logic [32*BEAT_BITS-1:0] CRC_TAPS = all_crc_taps();

  // What a switch may change counts as ones: traffic class, TTL, checksums and congestion bits.
  // Eight bytes of ones stand for the Ethernet header; the first four cancel the initial value.
  function automatic beat_t invariant_view(beat_t beat, logic [7:0] index);
    if (index == 8'd0) begin
      beat[8*14-1:0] = {32'hffff_ffff, 80'b0};
      beat[8*15+:8]  = '1;
      beat[8*22+:8]  = '1;
      beat[8*24+:16] = '1;
    end else if (index == 8'd1) begin
      beat[8*8+:16] = '1;
      beat[8*14+:8] = '1;
    end
    return beat;
  endfunction

  // Feeds the CRC register, zero before a frame, with the part of a beat that lies before
  // `frame_end`. Leading zeros change nothing, so a short beat is shifted up to a whole one.
  function automatic logic [31:0] icrc_step(logic [31:0] crc, beat_t beat, logic [7:0] index,
                                            int unsigned frame_end);
    int unsigned start, length;
    beat_t aligned;
    logic [31:0] next_crc;
    start = 32'(index) * BEAT_BYTES;
    length = frame_end > start ? smaller(frame_end - start, BEAT_BYTES) : 0;
    aligned = (invariant_view(beat, index) ^ beat_t'(crc)) << {6'(BEAT_BYTES - length), 3'b0};
    for (int unsigned crc_bit = 0; crc_bit < 32; crc_bit++) begin
      next_crc[crc_bit] = ^(aligned & CRC_TAPS[BEAT_BITS*crc_bit+:BEAT_BITS]);
    end
    return next_crc ^ (crc >> {6'(length), 3'b0});
  endfunction
endpackage
