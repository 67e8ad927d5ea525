// A send on QP 0 or 1 of tavor and arbel. Software builds InfiniBand headers and puts them inline;
// the link is RoCEv2, so the engine takes from them only where the packet goes and what it is.
package vb_format_mthca_special_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_mellanox_pkg::*;

  localparam int unsigned PLAIN_HEADER_BYTES = 28;
  localparam int unsigned IMMEDIATE_WORD_BYTES = 4;

  // A unit as four big-endian words, the first at index 3.
  typedef logic [3:0][31:0] header_words_t;

  function automatic wqe_t mthca_open_headers(wqe_t wqe, qp_role_e role, mthca_headers_t headers);
    int unsigned least, length;
    logic is_global;
    is_global = headers.next_header == MTHCA_NEXT_HEADER_GRH;
    least = is_global ? PLAIN_HEADER_BYTES + GRH_BYTES : PLAIN_HEADER_BYTES;
    length = 32'(headers.length);

    wqe.descriptor.handle = 17'(headers.lid);
    wqe.descriptor.by_handle = 1'b1;
    wqe.descriptor.has_immediate = length != least;
    wqe.has_gid = is_global;
    wqe.stated_length = least;
    wqe.header_units = is_global ? 7'd6 : length != least ? 7'd4 : 7'd3;
    if (!headers.is_inline || headers.next_header < MTHCA_NEXT_HEADER_BTH ||
        (length != least && length != least + IMMEDIATE_WORD_BYTES) ||
        (is_global && role == QP_ROLE_SMI) || wqe.used_units <= wqe.header_units)
      wqe.descriptor.found = FOUND_MALFORMED;
    return wqe;
  endfunction

  function automatic descriptor_t mthca_take_opcode(descriptor_t descriptor, logic [31:0] word);
    logic [7:0] opcode;
    opcode = descriptor.has_immediate ? BTH_OPCODE_SEND_ONLY_IMMEDIATE : BTH_OPCODE_SEND_ONLY;
    descriptor.solicited = word[23];
    if (word[31:24] != (BTH_SERVICE_UD | opcode)) descriptor.found = FOUND_MALFORMED;
    return descriptor;
  endfunction

  // The units hold: length, LRH, opcode; QP, PSN, Q_Key, source; immediate.
  function automatic descriptor_t mthca_local_words(descriptor_t descriptor, logic [6:0] unit,
                                                    header_words_t words);
    if (unit == 7'd1) return mthca_take_opcode(descriptor, words[0]);
    if (unit == 7'd2) begin
      descriptor.remote_address = 64'(words[3][23:0]);
      descriptor.remote_key = words[1];
    end else begin
      descriptor.immediate = words[3];
    end
    return descriptor;
  endfunction

  // The units hold: length, LRH, class; hops and the source GID; its end and most of the peer's;
  // its end, opcode, QP, PSN; Q_Key, source, immediate.
  function automatic wqe_t mthca_global_words(wqe_t wqe, header_words_t words);
    path_t path;
    path = wqe.descriptor.operands;
    if (wqe.unit == 7'd1) path.traffic_class = words[0][27:20];
    if (wqe.unit == 7'd2) path.hop_limit = words[3][7:0];
    wqe.descriptor.operands = path;

    if (wqe.unit == 7'd3) begin
      wqe.has_gid = words[2:1] == '0 && words[0] == GID_MAPS_IPV4;
    end else if (wqe.unit == 7'd4) begin
      if (wqe.has_gid) wqe.descriptor = take_ipv4(wqe.descriptor, words[3]);
      wqe.descriptor = mthca_take_opcode(wqe.descriptor, words[2]);
      wqe.descriptor.remote_address = 64'(words[1][23:0]);
    end else if (wqe.unit == 7'd5) begin
      wqe.descriptor.remote_key = words[3];
      wqe.descriptor.immediate  = words[1];
    end
    return wqe;
  endfunction

  // Each unit from the second on.
  function automatic mellanox_unit_t mthca_special_unit(wqe_t wqe, qp_role_e role,
                                                        unit_bytes_t bytes);
    mellanox_data_t data;
    header_words_t words;
    logic is_last;
    data = mellanox_data_swap(bytes);
    words = {reversed(bytes[63:0]), reversed(bytes[127:64])};
    is_last = wqe.unit + 7'd1 == wqe.used_units;

    if (wqe.unit == 7'd1) wqe = mthca_open_headers(wqe, role, mthca_headers_swap(bytes));
    if (wqe.unit < wqe.header_units) begin
      if (wqe.stated_length != PLAIN_HEADER_BYTES) wqe = mthca_global_words(wqe, words);
      else wqe.descriptor = mthca_local_words(wqe.descriptor, wqe.unit, words);
    end else if (data.is_inline != is_last ||
                 (is_last && 32'(data.length) != MTHCA_ICRC_BYTES)) begin
      wqe.descriptor.found = FOUND_MALFORMED;
    end else if (!is_last) begin
      return '{SEGMENT_DATA, wqe};
    end
    return '{SEGMENT_READ, wqe};
  endfunction
endpackage
