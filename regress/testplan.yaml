# What Verbatim sets out to show, and the runs that show it. docs/regression.md has the format.

suites:
  - name: smoke
    time_limit: 100
    seed: 1
    formats_per_test: 3

  - name: nightly
    time_limit: 900
    mixed_formats: true
    long_tests: true
    all_configurations: true
    code_coverage: {lines: 100000, toggles: 6}
    performance: true

# Pass rates are of each testpoint, and coverage is with waivers. Rates are percentages.
signoff:
  suite: nightly
  gates:
    - stage: V1
      pass_rate: 100

    - stage: V2
      pass_rate: 90
      tickets: true
      coverage: {functional: 90, cover: 90, line: 90, branch: 90, toggle: 90}
      waivers: 10
      checks: [lint, synthesis]

    - stage: V3
      pass_rate: 100
      tickets: true
      coverage: {functional: 100, cover: 100, line: 100, branch: 100, toggle: 95}
      waivers: 2
      checks: [lint, synthesis, formal]
      mutation: {mutants: 500, caught: 95, caught_without_lockstep: 80}
      soak: 10000
      newest_verilator: 5.052

testpoints:
  - name: basic_traffic
    description: Every operation completes, in both directions at once
    stage: V1
    tests: [smoke]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: all
    mixed_runs: 30

  - name: control
    description: Registers, commands and the event queue work, and refuse what is wrong
    stage: V1
    tests: [registers, register_widths, command_refusals, command_ring_wrap,
            event_queue_full, doorbell_before_command, create_sweep]
    seeds: {smoke: 1, nightly: 1}
    sources: ["*registers.*", "*control.*", "*event_queue.*"]

  - name: lengths
    description: Messages of any length and gather list arrive whole
    stage: V1
    tests: [length_around_mtu, length_last_piece, length_too_long, inline_lengths, sge_empty,
            sge_lists, sge_short_list, sge_end_key]
    seeds: {smoke: 1, nightly: 1}
    coverage: [send_length, send_packets, send_sges, receive_length, receive_sges, alignment,
               byte_lane, send_inline]
    sources: ["*packetizer.*", "*gather.*", "*scatter.*", "*writer.*"]

  - name: flags
    description: Flags and immediate data have the effect that verbs gives them
    stage: V1
    tests: [flag_fence, flag_signalled, flag_solicited, immediates]
    seeds: {smoke: 1, nightly: 1}
    coverage: [send_flags]

  - name: rings
    description: Rings wrap and fill, and doorbells are neither lost nor taken from strangers
    stage: V2
    tests: [ring_padding, ring_split_wqe, ring_wrap, doorbell_idle_race, doorbell_owner,
            ring_depths, ring_slot_reuse, doorbell_retire_race, doorbell_send_chains]
    seeds: {smoke: 1, nightly: 1}
    coverage: [ring_wrap]
    sources: ["*wqe*", "*format*", "*probe.*"]

  - name: completion_queues
    description: CQs wrap, overflow and interrupt as they should
    stage: V2
    tests: [cq_arm_again, cq_arm_any, cq_arm_solicited, cq_overflow, cq_wrap, cq_consumed]
    seeds: {smoke: 1, nightly: 1}
    coverage: [cq_arm, cq_event]
    sources: ["*cq_ctx.*", "*cqe.*"]

  - name: qp_states
    description: QPs move, flush and are destroyed as verbs says, also under traffic
    stage: V2
    tests: [qp_access, qp_attributes, qp_destroy_race, qp_early_states, qp_error_busy, qp_moves,
            qp_query, qp_reset_busy, qp_sizes, flush_late_posts, flush_chains]
    seeds: {smoke: 1, nightly: 1}
    coverage: [qp_move, qp_teardown, qp_event]
    sources: ["*qp_*", "*retire*", "*state_machines.*"]

  - name: memory_keys
    description: No byte moves without a key that allows it
    stage: V2
    tests: [key_destroy_busy, key_just_enough, key_local_gather, key_local_read, key_local_receive,
            key_page_sizes, key_remote]
    seeds: {smoke: 1, nightly: 1}
    coverage: [send_status, receive_status]
    sources: ["*key_ctx.*", "*translate.*"]

  - name: reads
    description: RDMA reads keep their limits and their order, and resume after a loss
    stage: V2
    tests: [read_many, read_limit_in, read_limit_out, read_overtaken, read_resumed, loopback_reads]
    seeds: {smoke: 1, nightly: 1}
    coverage: [retry_operation]

  - name: recovery
    description: Lost, late and repeated packets are made good, within the retry limits
    stage: V2
    tests: [ack_cumulative, ack_timeout, ack_timeout_off, nak_go_back, nak_sequence, rnr_limit,
            rnr_wait, retry_limit, duplicate_requests, link_faults, psn_wrap, write_replay]
    seeds: {smoke: 1, nightly: 1}
    coverage: [retry_cause, request_arrival, acknowledgement, psn_wrap]
    sources: ["*requester*", "*completer*", "*replies*"]

  - name: protocol_errors
    description: Bad packets and requests give the right error, or are dropped
    stage: V2
    tests: [error_bad_response, error_invalid_request, error_naks, error_receive_length,
            error_unknown_opcode, frames_dropped]
    seeds: {smoke: 1, nightly: 1}
    coverage: [send_status, receive_status]
    sources: ["*parser.*", "*responder*", "*roce*"]

  - name: capacity
    description: Full caches, lists and buffers slow the engine down and lose nothing
    stage: V2
    tests: [cache_eviction, list_spill, receive_buffer_full, backpressure]
    seeds: {smoke: 1, nightly: 1}
    sources: ["*cache*", "*work_list.*", "*fifo.*", "*queues.*"]

  - name: crowds
    description: A crowd of binds or datagrams, or hundreds of retries, loses nothing
    stage: V3
    tests: [key_requests_crowd, backpressure_departures, nak_many]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: 1 # what fills is the same for all
    mixed_runs: 0

  - name: crowds_in_cache
    description: Long spills of each list, and many misses at once, lose nothing
    stage: V3
    tests: [list_spill_long, cache_misses_overlap]
    formats: [mlx5, hns] # their requests come fast enough to fill the way to memory
    configurations: [usual] # in tiny, every test spills and misses
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: 1
    mixed_runs: 0

  - name: event_backlog
    description: A backlog of events or of CQ records loses nothing
    stage: V3
    tests: [backpressure_events]
    formats: [irdma] # no other reads a record at each arm
    seeds: {smoke: 1, nightly: 1}
    mixed_runs: 0

  - name: segment_backlog
    description: A backlog of the longest gather and scatter lists loses nothing
    stage: V3
    tests: [backpressure_lists]
    formats: [mlx5, hns] # the longest within a WQE, and in an extension
    seeds: {smoke: 1, nightly: 1}
    mixed_runs: 0

  - name: unreliable_transports
    description: UC and UD deliver what arrives whole, drop the rest, and answer nothing
    stage: V2
    tests: [unreliable_late_receives,
            uc_transfer, uc_lost_packet, uc_sequence, uc_write_refused, unreliable_duplicate,
            unreliable_no_receive, unreliable_too_long, unreliable_receive_key, unreliable_flush,
            unreliable_dropped, error_opcode_for_type, uc_query_psn]
    seeds: {smoke: 1, nightly: 1}
    coverage: [unreliable_send, unreliable_send_status, unreliable_receive,
               unreliable_receive_status, drop]
    sources: ["*screen*", "*admission*"]

  - name: datagrams
    description: Datagrams find their address, keep to their keys, and name their sender
    stage: V2
    tests: [ud_transfer, ud_grh, ud_many_peers, ud_lid, ud_qkey, ud_too_long,
            ud_gsi, pkey_check, ud_inline, ud_addressing, ud_special_qps, ud_bad_headers,
            ud_vector]
    seeds: {smoke: 1, nightly: 1}
    coverage: [datagram_address, partition, special_qp, address_vector]

  - name: shared_receive_queues
    description: QPs share receives in any order, lose none, and raise the events of an SRQ
    stage: V2
    tests: [srq_transfer, srq_out_of_order, srq_free_list, srq_full, srq_short_list, srq_empty,
            srq_pd, srq_abandoned, srq_limit, srq_last_wqe, srq_held_slot]
    seeds: {smoke: 1, nightly: 1}
    coverage: [srq_receive, srq_error, srq_state]
    sources: ["*claimer.*", "*receives*"]

  - name: atomics
    description: An atomic runs once and in order, or is refused with its cause
    stage: V2
    tests: [atomic_values, atomic_order, atomic_limit, atomic_contention, atomic_repeated,
            atomic_lost_answer, atomic_refused, atomic_errors, atomic_bad_response]
    seeds: {smoke: 1, nightly: 1}
    coverage: [atomic_status, atomic_answer]
    sources: ["*atomic.*"]

  - name: key_changes
    description: Requests register, bind and invalidate keys, and access follows at once
    stage: V2
    tests: [key_change_drains,
            key_fast_register, key_register_refused, key_invalidate_local, key_invalidate_remote,
            key_invalidate_refused, key_invalidate_busy, key_read_invalidate, key_zero_based,
            key_all_memory, window_type_1, window_type_2, window_rebind, window_bad_parent,
            window_holds_parent,
            key_requests_flushed]
    seeds: {smoke: 1, nightly: 1}
    coverage: [key_request, key_use, key_refusal, key_destroy]
    sources: ["*binder.*", "*revoker.*", "*key_rules*"]

  - name: qp_context
    description: QPs drain, recover and migrate, and a query tells all that was set
    stage: V2
    tests: [qp_values, qp_query_paths, qp_established, sqd_drain, sqd_busy, sqd_error,
            sqd_sqe_race, sqe_recovery, migration_command, migration_retries, migration_mismatch,
            sqe_late_flush]
    seeds: {smoke: 1, nightly: 1}
    coverage: [qp_attribute, qp_query, drain, sqe_recovery, migration]

  - name: cq_control
    description: CQs change their size, hold events back, and send them to their own queue
    stage: V2
    tests: [cq_resize, cq_resize_busy, cq_shrink_refused, cq_largest, cq_moderation_count,
            cq_moderation_time, cq_moderation_spill, event_queues, cq_destroy_race]
    seeds: {smoke: 1, nightly: 1}
    coverage: [cq_resize, cq_delivery]
    sources: ["*cq_rules*"]

  - name: format_features
    description: All else that a format can say works, and the rest is refused
    stage: V2
    tests: [nop, flag_local_fence, solicited_write, doorbell_push, ring_paged, cqe_versions,
            cq_extended_wrap, cq_wide_slots, irdma_flush_codes, error_first_cause, driver_refusals]
    seeds: {smoke: 1, nightly: 1}
    coverage: [send_control]
    sources: ["*ring_pages*"]

  - name: format_corners
    description: What is peculiar to the rings of mlx4, tavor or hns works at its edges
    stage: V2
    tests: [mlx4_filler, mlx4_prefetch, mlx4_inline, mlx4_empty_entry, tavor_sizings,
            doorbell_receive_chains, hns_owner_bit, hns_extension_wrap, hns_empty_entries,
            hns_bad_wqe]
    seeds: {smoke: 1, nightly: 2}

  - name: spoiled_rings
    description: A WQE, a count or a doorbell that no driver would write fails alone, or is ignored
    stage: V3
    tests: [irdma_bad_wqe, irdma_torn_wqe, mlx5_bad_wqe, hns_list_end, receive_malformed,
            receive_overclaimed, doorbell_garbled]
    seeds: {smoke: 1, nightly: 1}

  - name: stale_answers
    description: An answer that comes too late, or is no longer owed, changes nothing
    stage: V3
    tests: [stray_answers, qp_error_owed_nak]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: 1 # no ring takes part

  - name: all_formats
    description: The formats work side by side, and software cannot tell them apart
    stage: V2
    tests: [mixed_formats, formats_agree]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: 2 # each run uses them all

  - name: rare_combinations
    description: What a random mix seldom meets works too
    stage: V3
    tests: [length_page_edges, length_over_1_mib, error_any_request, nak_repeated, qp_teardown,
            error_behind_reads, srq_counter_wrap, read_rewritten]
    seeds: {smoke: 1, nightly: 1}

  - name: widest_values
    description: Numbers, lengths and depths work up to their limits
    stage: V3
    tests: [table_extremes, window_longest, ring_largest, length_longest_begun]
    seeds: {smoke: 1, nightly: 1}

  - name: counters
    description: The hardware counters count what they name
    stage: V2
    tests: [counters]
    seeds: {smoke: 1, nightly: 1}

  - name: object_bus_errors
    description: A bus error on an SRQ, an atomic, a page list or an unreliable QP is reported
    stage: V3
    tests: [bus_error_srq, bus_error_atomic, bus_error_key_list, bus_error_ring_page,
            bus_error_unreliable, bus_error_resize]
    seeds: {smoke: 1, nightly: 1}

  - name: random_traffic
    description: A random mix of operations and faults keeps every rule
    stage: V2
    tests: [random]
    seeds: {smoke: 1, nightly: 11}
    formats_per_test: all
    mixed_runs: 30
    sources: ["*"]
    code_coverage: {toggles: 40}

  - name: bus_errors
    description: A bus error fails the object that it hits, and no other
    stage: V3
    tests: [bus_error_cq, bus_error_fatal, bus_error_flush, bus_error_payload, bus_error_wqe,
            bus_error_extension]
    seeds: {smoke: 1, nightly: 1}
    sources: ["*dma*", "*read_port.*", "*landing.*"]

  - name: hostile_input
    description: A user or a network that keeps no rules harms nobody else
    stage: V3
    tests: [hostile, hostile_rewrites, hostile_near_misses]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: all

  - name: hostile_campaign
    description: The same holds over a million inputs
    stage: V3
    tests: [hostile_long]
    configurations: [usual]
    seeds: {nightly: 2}
    mixed_runs: 6
    code_coverage: {lines: 3, toggles: 0}

  - name: upheavals
    description: A reset at any cycle, or a full queue, loses and doubles no completion
    stage: V3
    tests: [reset_any_cycle, queues_full]
    seeds: {smoke: 1, nightly: 2}

  - name: any_bus_error
    description: A bus error on any kind of DMA ends in a reported error or a clean restart
    stage: V3
    tests: [bus_error_any]
    seeds: {smoke: 1, nightly: 3}
    formats_per_test: 2

  - name: list_bus_errors
    description: So does one on a work list that has spilled
    stage: V3
    tests: [bus_error_lists]
    seeds: {nightly: 1}
    formats_per_test: 1 # the lists are the same for all
    mixed_runs: 0

  - name: extremes
    description: The rings' counters wrap
    stage: V3
    tests: [ring_counter_wrap]
    seeds: {nightly: 1}
    mixed_runs: 0

  - name: format_refusals
    description: Each format refuses the queues and the addresses that it cannot serve
    stage: V1
    tests: [create_refusals, ud_bad_address]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: all

  - name: aged_counts
    description: Counts work in the high bits that only millions of requests would reach
    stage: V3
    tests: [counts_aged]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: all
    mixed_runs: 0

  - name: high_bits
    description: Every bit of a length or a distance counts, and a message resumes megabytes from its start
    stage: V3
    tests: [length_one_bit, length_2_mib, psn_distances]
    seeds: {smoke: 1, nightly: 1}
    formats_per_test: 1 # few of its cycles touch a ring
    mixed_runs: 0

  - name: long_messages
    description: Long messages arrive
    stage: V3
    tests: [length_16_mib]
    seeds: {nightly: 1}
    formats_per_test: 1 # each run takes a minute, and few of its cycles touch a ring
    mixed_runs: 0

  - name: all_qps
    description: On the model, every QP number is in use at once
    stage: V3
    tests: [qp_all]
    configurations: [usual]
    seeds: {nightly: 1}
    formats_per_test: 1 # a run takes up to 3.5 GiB
    mixed_runs: 0

  - name: model_extremes
    description: On the model, the longest message arrives and the widest counters wrap
    stage: V3
    tests: [length_longest, msn_wrap]
    configurations: [usual] # each run takes a minute, and one QP does not fill a cache
    seeds: {nightly: 1}
    formats_per_test: 1
    mixed_runs: 0
