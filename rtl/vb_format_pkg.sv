// The seam between the core and the ring formats. The core never asks which format it serves; it
// passes cursors and bytes through these functions. A format that is not built costs no gates.
package vb_format_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_inbound_pkg::*;
  import vb_format_irdma_pkg::*;
  import vb_format_irdma_cq_pkg::*;
  import vb_format_mlx5_pkg::*;
  import vb_format_mlx5_cq_pkg::*;

  function automatic logic format_is_built(format_e format);
    return FORMATS_BUILT[5'(format)];
  endfunction

  function automatic logic is_irdma(format_e format);
    return format_is_built(FORMAT_IRDMA) && format == FORMAT_IRDMA;
  endfunction

  function automatic logic is_mlx5(format_e format);
    return format_is_built(FORMAT_MLX5) && format == FORMAT_MLX5;
  endfunction

  // Where in its ring the WQE at a cursor starts.
  function automatic int unsigned ring_offset(ring_t ring, cursor_t cursor);
    if (ring.kind == RING_KIND_INBOUND) return inbound_offset(ring, cursor);
    if (is_irdma(ring.format)) return irdma_offset(ring, cursor);
    if (is_mlx5(ring.format)) return mlx5_offset(ring, cursor);
    return 0;
  endfunction

  // Reads a WQE's first unit, and the rest of that beat if it needs to. Sets the header fields of
  // the descriptor, `found`, `next_cursor` and the counts of units.
  function automatic wqe_t open_wqe(wqe_t wqe, ring_t ring, beat_t bytes);
    if (ring.kind == RING_KIND_INBOUND) return inbound_open(wqe, bytes);
    if (is_irdma(ring.format)) return irdma_open(wqe, ring, bytes);
    if (is_mlx5(ring.format)) return mlx5_open(wqe, ring, bytes);
    return wqe;
  endfunction

  // Reads each unit in turn, the first included. It may change `found` to MALFORMED, or to NOTHING
  // if the WQE is not all there yet.
  function automatic unit_t read_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    if (ring.kind == RING_KIND_INBOUND) return inbound_read_unit(wqe, bytes);
    if (is_irdma(ring.format)) return irdma_read_unit(wqe, ring, bytes);
    if (is_mlx5(ring.format)) return mlx5_read_unit(wqe, ring, bytes);
    return empty_unit(wqe);
  endfunction

  // One error CQE stands for every request in the queue, so there is no way back from SQE.
  function automatic logic flushes_in_software(format_e format);
    return is_irdma(format);
  endfunction

  function automatic logic accepts_qp(create_qp_command_t command);
    if (is_irdma(command.format)) return irdma_accepts_qp(command);
    return is_mlx5(command.format) && mlx5_accepts_qp(command);
  endfunction

  function automatic logic accepts_cq(create_cq_command_t command);
    if (is_irdma(command.format)) return irdma_accepts_cq(command);
    return is_mlx5(command.format) && mlx5_accepts_cq(command);
  endfunction

  // Decodes a store to an aligned 8 bytes of a doorbell page, given its owner and format.
  function automatic doorbell_t decode_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                                logic [63:0] data, logic [7:0] strobes);
    if (is_irdma(doorbell.format)) return irdma_doorbell(doorbell, offset, data, strobes);
    if (is_mlx5(doorbell.format)) return mlx5_doorbell(doorbell, offset, data, strobes);
    return doorbell;
  endfunction

  // Beats of posted work from a cursor on; all ones if only the ring itself can tell.
  function automatic int unsigned posted_beats(ring_t sq, cursor_t cursor, cursor_t producer);
    if (is_mlx5(sq.format))
      return mlx5_posted(sq, cursor, producer) * (MLX5_BLOCK_BYTES / BEAT_BYTES);
    return '1;
  endfunction

  function automatic location_t locate_in(ring_t ring, int unsigned offset);
    return locate(ring.address, ring.paged, 32'(ring.first_beat) * BEAT_BYTES + offset);
  endfunction

  function automatic location_t locate_wqe(ring_t ring, cursor_t cursor);
    return locate_in(ring, ring_offset(ring, cursor));
  endfunction

  // Whether the doorbell record tells which receives are posted, or the RQ itself.
  function automatic logic counts_receives(format_e format);
    return is_mlx5(format);
  endfunction

  // The word that tells whether the receive at a cursor is posted.
  function automatic location_t probe_location(ring_t rq, cursor_t cursor,
                                               logic [63:0] record_address);
    return counts_receives(rq.format) ? plain_location(record_address) : locate_wqe(rq, cursor);
  endfunction

  // The count of posts in the beat that holds a record, and the link at the start of a shared WQE.
  function automatic logic [15:0] receives_posted(format_e format, logic [63:0] record_address,
                                                  beat_t beat);
    return is_mlx5(format) ? mlx5_receives_posted(word_at(beat, record_address)) : '0;
  endfunction

  function automatic cursor_t next_shared(format_e format, beat_t beat);
    return is_mlx5(format) ? mlx5_next_shared(beat[UNIT_BITS-1:0]) : '0;
  endfunction

  // What the beat at a probe_location says.
  function automatic sighting_e sighting_in(read_beat_t beat, ring_t rq, cursor_t cursor,
                                            logic [63:0] record_address);
    logic is_posted;
    if (is_irdma(rq.format)) is_posted = irdma_is_valid(rq, cursor, beat.data);
    else
      is_posted = mlx5_posted(rq, cursor, receives_posted(rq.format, record_address, beat.data)) != 0;
    return beat.error ? SIGHTING_BUS_ERROR : is_posted ? SIGHTING_POSTED : SIGHTING_MISSING;
  endfunction

  function automatic cursor_t next_receive(cursor_t cursor);
    return cursor + 16'd1;
  endfunction

  // How a CQE names the WQE at a cursor.
  function automatic logic [15:0] wqe_index_of(ring_t ring, cursor_t cursor);
    return is_irdma(ring.format) ? 16'(irdma_offset(ring, cursor) >> IRDMA_QUANTUM_LOG) : cursor;
  endfunction

  // Whether a resize ends the old ring with a CQE and counts on, or starts the new one afresh.
  function automatic logic marks_resize(format_e format);
    return is_mlx5(format);
  endfunction

  function automatic logic [1:0] cq_slot_beats(format_e format, logic wide);
    return is_irdma(format) && !wide ? 2'd1 : 2'd2;
  endfunction

  // Beats of the record to read for an errand, and where each is.
  function automatic logic [1:0] cq_record_beats(format_e format, cq_errand_e errand);
    return is_irdma(format) ? 2'd2 : 2'(errand != CQ_ERRAND_ARM);
  endfunction

  function automatic int unsigned cq_record_offset(format_e format, logic second_read);
    return is_irdma(format) && !second_read ? BEAT_BYTES : 0;
  endfunction

  function automatic logic [1:0] cqe_slots(completion_t completion, logic wide);
    return is_irdma(completion.format) && irdma_is_extended(completion) && !wide ? 2'd2 : 2'd1;
  endfunction

  function automatic cq_record_t read_cq_record(cq_record_t record, format_e format,
                                                logic [63:0] address, logic second_read,
                                                beat_t beat);
    if (is_irdma(format)) record = irdma_cq_record(record, second_read, beat);
    else if (is_mlx5(format)) record.consumer = mlx5_cq_consumer(word_at(beat, address));
    return record;
  endfunction

  // Slots from a consumer index up to the producer.
  function automatic logic [23:0] cq_backlog(cq_context_t cq, logic [23:0] consumer);
    return is_irdma(cq.format) ? irdma_cq_backlog(cq, consumer) : cq.producer - consumer;
  endfunction

  function automatic cq_slot_t next_cq_slot(cq_context_t cq);
    return is_irdma(cq.format) ? irdma_cq_slot(cq) : mlx5_cq_slot(cq);
  endfunction

  // Beats count through all the slots of a CQE.
  function automatic beat_t cqe_beat(completion_t completion, logic second_beat, logic odd_lap);
    if (is_irdma(completion.format)) return irdma_cqe_beat(completion, second_beat, odd_lap);
    if (is_mlx5(completion.format)) return mlx5_cqe_beat(completion, second_beat, odd_lap);
    return '0;
  endfunction
endpackage
