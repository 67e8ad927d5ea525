# What Verbatim sets out to show, and the runs that show it. docs/regression.md has the format.

suites:
  - name: smoke
    time_limit: 100
    seed: 1

  - name: nightly
    time_limit: 900
    mixed_formats: true
    long_tests: true
    all_configurations: true
    code_coverage: {lines: 100000, toggles: 4}
    performance: true

# Pass rates are of each testpoint, and coverage is with waivers. All figures are percentages.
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

    - stage: V3
      pass_rate: 100
      tickets: true
      coverage: {functional: 100, cover: 100, line: 100, branch: 100, toggle: 95}
      waivers: 2

testpoints:
  - name: basic_traffic
    description: Every operation completes, in both directions at once
    stage: V1
    tests: [smoke]
    seeds: {smoke: 1, nightly: 4}

  - name: control
    description: Registers, commands and the event queue work, and refuse what is wrong
    stage: V1
    tests: [registers, command_refusals, command_ring_wrap, event_queue_full]
    seeds: {smoke: 1, nightly: 4}
    sources: ["*registers.*", "*control.*", "*event_queue.*"]

  - name: lengths
    description: Messages of any length and gather list arrive whole
    stage: V1
    tests: [length_around_mtu, length_last_piece, length_too_long, inline_lengths, sge_empty,
            sge_lists, sge_short_list]
    seeds: {smoke: 1, nightly: 4}
    coverage: [send_length, send_packets, send_sges, receive_length, receive_sges, alignment,
               byte_lane]
    sources: ["*packetizer.*", "*gather.*", "*scatter.*", "*writer.*"]

  - name: flags
    description: Flags and immediate data have the effect that verbs gives them
    stage: V1
    tests: [flag_fence, flag_signalled, flag_solicited, immediates]
    seeds: {smoke: 1, nightly: 4}
    coverage: [send_flags]

  - name: rings
    description: Rings wrap and fill, and doorbells are neither lost nor taken from strangers
    stage: V2
    tests: [ring_padding, ring_split_wqe, ring_wrap, doorbell_idle_race, doorbell_owner,
            mixed_formats]
    seeds: {smoke: 1, nightly: 4}
    coverage: [ring_wrap]
    sources: ["*wqe*", "*format*", "*probe.*"]

  - name: completion_queues
    description: CQs wrap, overflow and interrupt as they should
    stage: V2
    tests: [cq_arm_again, cq_arm_any, cq_arm_solicited, cq_overflow, cq_wrap]
    seeds: {smoke: 1, nightly: 4}
    coverage: [cq_arm, cq_event]
    sources: ["*cq_ctx.*", "*cqe.*"]

  - name: qp_states
    description: QPs move, flush and are destroyed as verbs says, also under traffic
    stage: V2
    tests: [qp_access, qp_attributes, qp_destroy_race, qp_early_states, qp_error_busy, qp_moves,
            qp_query, qp_reset_busy, qp_sizes, flush_late_posts]
    seeds: {smoke: 1, nightly: 4}
    coverage: [qp_move, qp_teardown, qp_event]
    sources: ["*qp_*", "*retire*", "*state_machines.*"]

  - name: memory_keys
    description: No byte moves without a key that allows it
    stage: V2
    tests: [key_destroy_busy, key_just_enough, key_local_gather, key_local_read, key_local_receive,
            key_page_sizes, key_remote]
    seeds: {smoke: 1, nightly: 4}
    coverage: [send_status, receive_status]
    sources: ["*key_ctx.*", "*translate.*"]

  - name: reads
    description: RDMA reads keep their limits and their order, and resume after a loss
    stage: V2
    tests: [read_limit_in, read_limit_out, read_overtaken, read_resumed, loopback_reads]
    seeds: {smoke: 1, nightly: 4}
    coverage: [retry_operation]

  - name: recovery
    description: Lost, late and repeated packets are made good, within the retry limits
    stage: V2
    tests: [ack_cumulative, ack_timeout, ack_timeout_off, nak_go_back, nak_sequence, rnr_limit,
            rnr_wait, retry_limit, duplicate_requests, link_faults, psn_wrap, write_replay]
    seeds: {smoke: 1, nightly: 4}
    coverage: [retry_cause, request_arrival, acknowledgement, psn_wrap]
    sources: ["*requester*", "*completer*", "*replies*"]

  - name: protocol_errors
    description: Bad packets and requests give the right error, or are dropped
    stage: V2
    tests: [error_bad_response, error_invalid_request, error_naks, error_receive_length,
            error_unknown_opcode, frames_dropped]
    seeds: {smoke: 1, nightly: 4}
    coverage: [send_status, receive_status]
    sources: ["*parser.*", "*responder*", "*roce*"]

  - name: capacity
    description: Full caches, lists and buffers slow the engine down and lose nothing
    stage: V2
    tests: [cache_eviction, list_spill, receive_buffer_full]
    seeds: {smoke: 1, nightly: 4}
    sources: ["*cache*", "*work_list.*", "*fifo.*", "*queues.*"]

  - name: random_traffic
    description: A random mix of operations and faults keeps every rule
    stage: V2
    tests: [random]
    seeds: {smoke: 1, nightly: 40}
    sources: ["*"]
    code_coverage: {toggles: 40}

  - name: bus_errors
    description: A bus error fails the object that it hits, and no other
    stage: V3
    tests: [bus_error_cq, bus_error_fatal, bus_error_flush, bus_error_payload, bus_error_wqe]
    seeds: {smoke: 1, nightly: 4}
    sources: ["*dma*", "*read_port.*", "*landing.*"]

  - name: extremes
    description: Long messages arrive, and the rings' counters wrap
    stage: V3
    tests: [length_16_mib, ring_counter_wrap]
    seeds: {nightly: 1}

  - name: model_extremes
    description: On the model, the longest message arrives and the widest counters wrap
    stage: V3
    tests: [length_longest, msn_wrap]
    configurations: [usual] # each run takes a minute, and one QP does not fill a cache
    seeds: {nightly: 1}
