// The half of the format seam that fills CQs.
package vb_format_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_irdma_cq_pkg::*;
  import vb_format_mlx5_cq_pkg::*;
  import vb_format_mlx4_cq_pkg::*;
  import vb_format_mthca_cq_pkg::*;
  import vb_format_hns_cq_pkg::*;
  import vb_format_pkg::*;

  // Where the producer goes on in the new ring of a resize.
  typedef enum logic [2:0] {
    RESIZE_REFUSED,
    RESIZE_STARTS_AFRESH,
    RESIZE_MARKS,  // it ends the old ring with a CQE, and counts on
    RESIZE_COUNTS_ON,
    RESIZE_KEEPS_SLOT
  } resizing_e;

  function automatic resizing_e resizing_of(format_e format);
    if (is_irdma(format)) return RESIZE_STARTS_AFRESH;
    if (is_mlx5(format) || is_mlx4(format)) return RESIZE_MARKS;
    if (is_tavor(format)) return RESIZE_KEEPS_SLOT;
    return is_arbel(format) ? RESIZE_COUNTS_ON : RESIZE_REFUSED;
  endfunction

  // Else one slot always stays free.
  function automatic logic fills_every_slot(format_e format);
    return is_hns(format);
  endfunction

  function automatic logic accepts_cq(create_cq_command_t command);
    if (is_irdma(command.format)) return irdma_accepts_cq(command);
    if (is_mlx5(command.format)) return accepts_counting_cq(command, 1'b0, MLX5_CQ_RECORD_BYTES);
    if (is_mlx4(command.format)) return accepts_counting_cq(command, 1'b1, MLX4_CQ_RECORD_BYTES);
    if (is_tavor(command.format)) return accepts_counting_cq(command, 1'b0, 1);
    if (is_arbel(command.format)) return accepts_counting_cq(command, 1'b0, ARBEL_RECORD_BYTES);
    return is_hns(command.format) && accepts_counting_cq(command, 1'b1, HNS_RECORD_BYTES);
  endfunction

  function automatic logic [1:0] cq_slot_beats(format_e format, logic wide);
    return is_mlx5(format) || wide ? 2'd2 : 2'd1;
  endfunction

  // Beats of the record to read for an errand, and where each is.
  function automatic logic [1:0] cq_record_beats(format_e format, cq_errand_e errand);
    return is_irdma(format) ? 2'd2 : 2'(errand != CQ_ERRAND_ARM && !is_tavor(format));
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
    if (is_irdma(format)) return irdma_cq_record(record, second_read, beat);
    record.consumer = record_count(format, address, beat);
    return record;
  endfunction

  // Slots from a consumer index up to the producer; the second is for that of an arm request.
  function automatic logic [23:0] cq_backlog(cq_context_t cq, logic [23:0] consumer);
    if (is_irdma(cq.format)) return irdma_cq_backlog(cq, consumer);
    return is_tavor(cq.format) ? tavor_cq_backlog(cq, consumer) : cq.producer - consumer;
  endfunction

  function automatic logic [23:0] cq_unpolled(cq_context_t cq, logic [23:0] consumer);
    return is_hns(cq.format) ? hns_unpolled(cq, consumer) : cq_backlog(cq, consumer);
  endfunction

  function automatic cq_slot_t next_cq_slot(cq_context_t cq);
    return is_irdma(cq.format) ? irdma_cq_slot(cq) : counted_cq_slot(cq);
  endfunction

  // Beats count through all the slots of a CQE.
  function automatic beat_t cqe_beat(completion_t completion, logic wide, logic second_beat,
                                     logic odd_lap);
    if (is_irdma(completion.format)) return irdma_cqe_beat(completion, second_beat, odd_lap);
    if (is_mlx5(completion.format)) return mlx5_cqe_beat(completion, second_beat, odd_lap);
    if (is_mlx4(completion.format) && second_beat == wide)
      return mlx4_cqe_beat(completion, odd_lap);
    if (is_mthca(completion.format)) return mthca_cqe_beat(completion);
    if (is_hns(completion.format) && !second_beat) return hns_cqe_beat(completion, odd_lap);
    return '0;
  endfunction
endpackage
