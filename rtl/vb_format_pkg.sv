// The seam between the core and the ring formats. The core never asks which format it serves; it
// passes cursors and bytes through these functions, and those of vb_format_cq_pkg. A format that is
// not built costs no gates.
package vb_format_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_inbound_pkg::*;
  import vb_format_irdma_pkg::*;
  import vb_format_mellanox_pkg::*;
  import vb_format_mlx5_pkg::*;
  import vb_format_mlx4_pkg::*;
  import vb_format_mthca_pkg::*;
  import vb_format_tavor_pkg::*;
  import vb_format_arbel_pkg::*;
  import vb_format_hns_pkg::*;

  typedef enum logic [1:0] {
    FLUSH_EACH_WQE,
    FLUSH_WHOLE_QUEUE,  // one CQE for all that software holds, so there is no way back from SQE
    FLUSH_COUNTED  // one CQE, which says how far software is to go on
  } flush_style_e;

  // What tells that a receive is posted.
  typedef enum logic [1:0] {
    ANNOUNCED_IN_RING,
    ANNOUNCED_BY_RECORD,
    ANNOUNCED_BY_DOORBELL
  } announcement_e;

  function automatic logic format_is_built(format_e format);
    return FORMATS_BUILT[5'(format)];
  endfunction

  function automatic logic is_irdma(format_e format);
    return format_is_built(FORMAT_IRDMA) && format == FORMAT_IRDMA;
  endfunction

  function automatic logic is_mlx5(format_e format);
    return format_is_built(FORMAT_MLX5) && format == FORMAT_MLX5;
  endfunction

  function automatic logic is_mlx4(format_e format);
    return format_is_built(FORMAT_MLX4) && format == FORMAT_MLX4;
  endfunction

  function automatic logic is_tavor(format_e format);
    return format_is_built(FORMAT_TAVOR) && format == FORMAT_TAVOR;
  endfunction

  function automatic logic is_arbel(format_e format);
    return format_is_built(FORMAT_ARBEL) && format == FORMAT_ARBEL;
  endfunction

  function automatic logic is_hns(format_e format);
    return format_is_built(FORMAT_HNS) && format == FORMAT_HNS;
  endfunction

  function automatic logic is_mthca(format_e format);
    return is_tavor(format) || is_arbel(format);
  endfunction

  function automatic logic is_mellanox(format_e format);
    return is_mlx5(format) || is_mlx4(format) || is_mthca(format);
  endfunction

  // Decoding.

  // Where in its ring the WQE at a cursor starts.
  function automatic int unsigned ring_offset(ring_t ring, cursor_t cursor);
    if (ring.kind == RING_KIND_INBOUND) return inbound_offset(ring, cursor);
    if (is_irdma(ring.format)) return irdma_offset(ring, cursor);
    if (is_mlx5(ring.format)) return mlx5_offset(ring, cursor);
    if (is_mlx4(ring.format)) return counted_offset(ring, ring.stride_log, cursor[15:0]);
    if (is_tavor(ring.format)) return tavor_offset(ring, cursor);
    if (is_arbel(ring.format)) return arbel_offset(ring, cursor);
    if (is_hns(ring.format)) return hns_offset(ring, cursor);
    return 0;
  endfunction

  function automatic location_t locate_in(ring_t ring, int unsigned offset);
    return locate(ring.address, ring.paged, 32'(ring.first_beat) * BEAT_BYTES + offset);
  endfunction

  function automatic location_t locate_wqe(ring_t ring, cursor_t cursor);
    return locate_in(ring, ring_offset(ring, cursor));
  endfunction

  function automatic wqe_t open_linked_send(wqe_t wqe, fetch_t fetch, mthca_next_t first);
    cursor_t next;
    if (is_tavor(fetch.ring.format))
      next = tavor_cursor_behind(fetch, wqe.descriptor.cursor, first);
    else next = arbel_cursor_behind(fetch, wqe.descriptor.cursor, first);
    return mthca_open_send(wqe, fetch.ring, first, next);
  endfunction

  function automatic wqe_t open_receive(wqe_t wqe, ring_t ring);
    if (is_tavor(ring.format)) return tavor_open_receive(wqe, ring);
    if (is_arbel(ring.format)) return open_counted_receive(wqe, ring, 1'b1);
    if (is_mellanox(ring.format))
      return open_counted_receive(wqe, ring, ring.kind == RING_KIND_SHARED);
    return is_hns(ring.format) ? open_counted_receive(wqe, ring, 1'b0) : wqe;
  endfunction

  // Reads a WQE's first unit, and the rest of that beat if it needs to. Sets the header fields of
  // the descriptor, `found`, `next_cursor` and the counts of units.
  function automatic wqe_t open_wqe(wqe_t wqe, fetch_t fetch, beat_t bytes);
    format_e format;
    unit_bytes_t first;
    format = fetch.ring.format;
    first = bytes[UNIT_BITS-1:0];
    if (fetch.ring.kind == RING_KIND_INBOUND) return inbound_open(wqe, bytes);
    if (is_irdma(format)) return irdma_open(wqe, fetch.ring, bytes);
    if (fetch.ring.kind != RING_KIND_SEND) return open_receive(wqe, fetch.ring);
    if (is_mlx5(format)) return mlx5_open_send(wqe, fetch.ring, bytes);
    if (is_mlx4(format)) return mlx4_open_send(wqe, fetch.ring, mlx4_control_swap(first));
    if (is_mthca(format)) return open_linked_send(wqe, fetch, mthca_next_swap(first));
    if (is_hns(format)) return hns_open_send(wqe, fetch.ring, bytes);
    return wqe;
  endfunction

  function automatic mellanox_unit_t begin_mellanox_unit(wqe_t wqe, ring_t ring,
                                                         unit_bytes_t bytes);
    if (wqe.descriptor.found != FOUND_WQE || wqe.unit >= wqe.used_units)
      return '{SEGMENT_READ, wqe};
    if (is_mlx5(ring.format)) return mlx5_unit(wqe, ring, bytes);
    if (is_mlx4(ring.format)) return mlx4_unit(wqe, ring, bytes);
    if (is_tavor(ring.format) && tavor_names_vector(wqe, ring))
      return '{SEGMENT_READ, tavor_vector_unit(wqe, tavor_vector_place_swap(bytes))};
    if (is_mthca(ring.format)) return mthca_unit(wqe, ring, bytes);
    return '{SEGMENT_READ, wqe};
  endfunction

  // Reads each unit in turn, the first included. It may change `found` to MALFORMED, or to NOTHING
  // if the WQE is not all there yet.
  function automatic unit_t read_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    if (ring.kind == RING_KIND_INBOUND) return inbound_read_unit(wqe, bytes);
    if (is_irdma(ring.format)) return irdma_read_unit(wqe, ring, bytes);
    if (is_mellanox(ring.format))
      return mellanox_finish_unit(begin_mellanox_unit(wqe, ring, UNIT_BITS'(bytes)), ring, bytes);
    if (is_hns(ring.format)) return hns_read_unit(wqe, ring, bytes);
    return empty_unit(wqe);
  endfunction

  // The same two for a simulator to call, where it would otherwise copy them into each reader.

  function automatic void call_open_wqe(input wqe_t wqe, input fetch_t fetch, input beat_t bytes,
                                        output wqe_t opened);
    /*verilator no_inline_task*/
    opened = open_wqe(wqe, fetch, bytes);
  endfunction

  function automatic void call_read_unit(input wqe_t wqe, input ring_t ring, input beat_t bytes,
                                         output unit_t read);
    /*verilator no_inline_task*/
    read = read_unit(wqe, ring, bytes);
  endfunction

  // For a descriptor that is by_vector.
  function automatic route_t read_vector(format_e format, beat_t vector);
    return is_tavor(format) ? tavor_read_vector(vector) : '0;
  endfunction

  // How a CQE names the WQE at a cursor.
  function automatic logic [19:0] wqe_index_of(ring_t ring, cursor_t cursor);
    if (is_irdma(ring.format)) return 20'(irdma_offset(ring, cursor) >> IRDMA_QUANTUM_LOG);
    if (is_tavor(ring.format)) return 20'(tavor_offset(ring, cursor) / MTHCA_ADDRESS_UNIT);
    if (is_arbel(ring.format)) return 20'(arbel_offset(ring, cursor) / MTHCA_ADDRESS_UNIT);
    return 20'(cursor[15:0]);
  endfunction

  // Queues and doorbells.

  function automatic flush_style_e flush_style_of(format_e format);
    return is_irdma(format) ? FLUSH_WHOLE_QUEUE : is_tavor(format) ? FLUSH_COUNTED : FLUSH_EACH_WQE;
  endfunction

  function automatic logic accepts_qp(create_qp_command_t command);
    if ({command.sq_slots, command.rq_slots} != '0 && !is_tavor(command.format)) return 1'b0;
    if (command.extension_log != '0 && !is_hns(command.format)) return 1'b0;
    if (is_irdma(command.format)) return irdma_accepts_qp(command);
    if (is_mlx5(command.format)) return mlx5_accepts_qp(command);
    if (is_mlx4(command.format)) return mlx4_accepts_qp(command);
    if (is_tavor(command.format)) return tavor_accepts_qp(command);
    if (is_arbel(command.format)) return arbel_accepts_qp(command);
    return is_hns(command.format) && hns_accepts_qp(command);
  endfunction

  // Decodes doorbell.store, an aligned 8 bytes of a page with the doorbell's owner and format.
  function automatic doorbell_t decode_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                                logic [7:0] strobes);
    if (is_irdma(doorbell.format)) return irdma_doorbell(doorbell, offset, doorbell.store, strobes);
    if (is_mlx5(doorbell.format)) return mlx5_doorbell(doorbell, offset, strobes);
    if (is_mlx4(doorbell.format)) return mlx4_decode_doorbell(doorbell, offset, strobes);
    if (strobes != '1) return doorbell;
    if (is_tavor(doorbell.format)) return tavor_decode_doorbell(doorbell, offset);
    if (is_arbel(doorbell.format)) return arbel_decode_doorbell(doorbell, offset);
    if (is_hns(doorbell.format)) return hns_decode_doorbell(doorbell, offset);
    return doorbell;
  endfunction

  function automatic posting_t take_doorbell(ring_t ring, logic [63:0] user_tag, cursor_t producer,
                                             logic [63:0] store);
    if (is_mlx5(ring.format)) return '{producer: mlx5_producer(store), first: '0};
    if (is_hns(ring.format)) return '{producer: hns_producer(store), first: '0};
    if (is_arbel(ring.format)) return arbel_take_sends(arbel_send_doorbell_swap(store));
    if (!is_tavor(ring.format)) return '{producer: producer, first: '0};
    if (ring.kind == RING_KIND_SEND)
      return tavor_take_sends(ring, user_tag, producer, tavor_send_doorbell_swap(store));
    return tavor_take_receives(ring, producer[15:0], tavor_receive_doorbell_swap(store));
  endfunction

  // Beats of posted work from a cursor on; all ones if only the ring itself can tell.
  function automatic int unsigned posted_beats(ring_t sq, cursor_t cursor, cursor_t producer);
    if (is_mlx5(sq.format))
      return counted_between(sq, MLX5_BLOCK_LOG, cursor[15:0], producer[15:0]) *
          (MLX5_BLOCK_BYTES / BEAT_BYTES);
    if (is_hns(sq.format))
      return counted_between(sq, HNS_SLOT_LOG, cursor[15:0], producer[15:0]) *
          (HNS_SLOT_BYTES / BEAT_BYTES);
    if (is_tavor(sq.format)) return tavor_posted_beats(sq, cursor, producer);
    if (is_arbel(sq.format)) return arbel_posted_beats(sq, cursor, producer);
    return '1;
  endfunction

  // Links: on some formats a cursor carries what the previous WQE or the doorbell said of its WQE.

  function automatic logic lacks_link(format_e format, cursor_t cursor);
    return is_mthca(format) && !mthca_is_linked(cursor);
  endfunction

  function automatic logic opens_post(format_e format, linked_cursor_t cursor);
    return is_tavor(format) && cursor.opens_post;
  endfunction

  // `known` if it tells what the cursor lacks, and else the cursor.
  function automatic cursor_t follow(format_e format, cursor_t cursor, cursor_t known);
    return is_mthca(format) ? mthca_follow(cursor, known) : cursor;
  endfunction

  // Receives.

  function automatic announcement_e announcement_of(ring_t ring);
    if (is_irdma(ring.format)) return ANNOUNCED_IN_RING;
    if (is_tavor(ring.format) || (is_hns(ring.format) && ring.kind == RING_KIND_SHARED))
      return ANNOUNCED_BY_DOORBELL;
    return ANNOUNCED_BY_RECORD;
  endfunction

  // Whether an SRQ's link names the receive at its cursor, and not the next.
  function automatic logic has_index_ring(format_e format);
    return is_hns(format);
  endfunction

  // The word that tells whether the receive at a cursor is posted.
  function automatic location_t probe_location(ring_t rq, cursor_t cursor,
                                               logic [63:0] record_address);
    if (is_irdma(rq.format)) return locate_in(rq, irdma_offset(rq, cursor));
    return plain_location(record_address);
  endfunction

  // The word that leads on from the first receive.
  function automatic location_t link_location(ring_t ring, cursor_t cursor,
                                              logic [63:0] record_address);
    logic [15:0] entry;
    entry = cursor[15:0] & (ring_slots(ring) - 16'd1);
    if (has_index_ring(ring.format))
      return plain_location(record_address + 64'(entry) * HNS_INDEX_ENTRY_BYTES);
    return locate_wqe(ring, cursor);
  endfunction

  // The count in the beat that holds a record.
  function automatic logic [23:0] record_count(format_e format, logic [63:0] record_address,
                                               beat_t beat);
    if (is_hns(format)) return hns_count(half_word_at(beat, record_address));
    return is_mellanox(format) ? mellanox_count(half_word_at(beat, record_address)) : '0;
  endfunction

  // Reads the beat at a link_location.
  function automatic logic [15:0] read_link(ring_t ring, logic [63:0] address, beat_t beat);
    mthca_next_t link;
    link = mthca_next_swap(beat[UNIT_BITS-1:0]);
    if (is_hns(ring.format)) return hns_indexed_slot(ring, half_word_at(beat, address));
    if (is_tavor(ring.format) && ring.kind != RING_KIND_SHARED) return 16'(link.next_size);
    if (is_mthca(ring.format)) return mthca_linked_slot(ring, link);
    return is_mellanox(ring.format) ? mellanox_link(beat[UNIT_BITS-1:0]) : '0;
  endfunction

  // What the beat at a probe_location says.
  function automatic sighting_e sighting_in(read_beat_t beat, ring_t rq, cursor_t cursor,
                                            logic [63:0] record_address);
    logic [15:0] producer;
    logic is_posted;
    producer = 16'(record_count(rq.format, record_address, beat.data));
    if (is_irdma(rq.format)) is_posted = irdma_is_valid(rq, cursor, beat.data);
    else is_posted = counted_between(rq, rq.stride_log, cursor[15:0], producer) != 0;
    return beat.error ? SIGHTING_BUS_ERROR : is_posted ? SIGHTING_POSTED : SIGHTING_MISSING;
  endfunction

  // For an RQ with a doorbell.
  function automatic logic [15:0] receives_between(ring_t rq, logic [15:0] cursor,
                                                   logic [15:0] producer);
    return is_tavor(rq.format) ? tavor_receives_between(rq.slots, cursor, producer) : '0;
  endfunction

  // The link is 0 if none was read.
  function automatic cursor_t next_receive(ring_t ring, cursor_t cursor, logic [15:0] link);
    if (is_tavor(ring.format))
      return ring.kind == RING_KIND_SHARED ? 32'(link) :
          tavor_next_receive(ring, cursor[15:0], link[5:0]);
    if (is_mellanox(ring.format) && ring.kind == RING_KIND_SHARED)
      return {16'b0, link & (ring_slots(ring) - 16'd1)};
    return counted_on(cursor[15:0], 16'd1);
  endfunction
endpackage
