// A work queue as software sees it: so many slots of one size, used in turn.
package ring_rules_pkg;
  import vb_spec_pkg::*;

  function automatic int unsigned slot_log_of(ring_t ring);
    if (ring.kind != RING_KIND_SEND) return 32'(ring.stride_log);
    if (ring.format == FORMAT_IRDMA) return 5;
    return ring.format inside {FORMAT_MLX5, FORMAT_HNS} ? 6 : 32'(ring.stride_log);
  endfunction

  function automatic int unsigned slots_of(ring_t ring);
    if (ring.format == FORMAT_TAVOR) return 32'(ring.slots);
    return 32'd1 << ring.size_log >> slot_log_of(ring);
  endfunction

  function automatic logic starts_a_slot(ring_t ring, int unsigned offset);
    return offset >> slot_log_of(ring) < slots_of(ring) &&
        offset >> slot_log_of(ring) << slot_log_of(ring) == offset;
  endfunction

  // By at most a lap.
  function automatic int unsigned slot_after(ring_t ring, int unsigned slot, int unsigned slots);
    return slot + slots < slots_of(ring) ? slot + slots : slot + slots - slots_of(ring);
  endfunction

  // On tavor a position is a slot, under a bit for the lap. Elsewhere it is any count.
  function automatic logic is_position(ring_t ring, logic [15:0] position);
    return ring.format != FORMAT_TAVOR || 32'(position[14:0]) < slots_of(ring);
  endfunction

  function automatic logic [15:0] position_after(ring_t ring, logic [15:0] position,
                                                 logic [15:0] slots);
    logic wraps;
    if (ring.format != FORMAT_TAVOR) return position + slots;
    wraps = 32'(position[14:0]) + 32'(slots) >= slots_of(ring);
    return {position[15] ^ wraps, 15'(slot_after(ring, 32'(position[14:0]), 32'(slots)))};
  endfunction
endpackage
