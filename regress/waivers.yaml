# Points of the engine's coverage that no stimulus can reach. docs/coverage.md has the format.
# DMA clients are numbered as in spec/pins.spec.

# ---- Cover points ----

- name: "cover.u_dma_read.g_client.1[3-6].u_port.u_requests.push_with_pop"
  reason: The claimer, the atomic unit and the extensions ask again only once they have their answer.

# ---- Lines and branches ----

- name: "line.block@vb_roce_pkg.sv:*"
  source: crc_taps(
  reason: &elaboration It works out the CRC's table at elaboration, and never runs.
- name: "line.block@vb_roce_pkg.sv:*"
  source: for (int position = BEAT_BITS - 1
  reason: *elaboration
- name: "line.block@vb_roce_pkg.sv:*"
  source: for (int unsigned row = 0
  reason: *elaboration

- name: "line.block@vb_format_pkg.sv:*"
  source: int unsigned ring_offset(
  reason: &no_format >
    This is the way out for a ring of no format that is built, and CREATE_QP refuses such a ring.
- {name: "line.block@vb_format_pkg.sv:*", source: "wqe_t open_wqe(", reason: *no_format}
- {name: "line.block@vb_format_pkg.sv:*", source: "unit_t begin_mellanox_unit(", reason: *no_format}
- {name: "line.block@vb_format_pkg.sv:*", source: "unit_t read_unit(", reason: *no_format}
- {name: "branch.else@vb_format_pkg.sv:*", source: return hns_offset(, reason: *no_format}
- {name: "branch.else@vb_format_pkg.sv:*", source: return hns_open_send(, reason: *no_format}
- {name: "branch.else@vb_format_pkg.sv:*", source: return mthca_unit(, reason: *no_format}
- {name: "branch.else@vb_format_pkg.sv:*", source: return hns_read_unit(, reason: *no_format}

- name: "branch.u_s*_reader.if@vb_wqe.sv:*"
  source: if (RETIRES &&
  reason: &retires A parameter keeps this to the retire reader.
- {name: "line.u_s*_reader.block@vb_wqe.sv:*", source: step_t count_receive(, reason: *retires}
- {name: "branch.u_s*_reader.*@vb_wqe.sv:*", source: if (sighting_in(, reason: *retires}

- name: "branch.u_[rs]e*_reader.if@vb_wqe.sv:*"
  source: if (SCATTERS &&
  reason: &scatters A parameter keeps this to the scatter reader.
- {name: "line.u_[rs]e*_reader.block@vb_wqe.sv:*", source: logic takes_payload(, reason: *scatters}
- {name: "line.u_[rs]e*_reader.block@vb_wqe.sv:*", source: wqe_t as_taker(, reason: *scatters}

- name: "branch.u_scatter_reader.if@vb_wqe.sv:*"
  source: if (opened.descriptor.found == FOUND_NOTHING)
  reason: The scatter reader has refused such a WQE on the line before.
- name: "branch.u_scatter_reader.if@vb_wqe.sv:*"
  source: if (!extending && beats_left_q == '0)
  reason: The scatter reader takes one WQE from a fetch, and only if the fetch holds all of it.

- name: "branch.u_retire_reader.if@vb_wqe.sv:*"
  source: phase_q <= EXTENDING
  reason: &no_extension A parameter keeps the retire reader from reading an extension.
- {name: "branch.u_retire_reader.if@vb_wqe.sv:*", source: if (beat.error), reason: *no_extension}
- {name: "branch.u_retire_reader.if@vb_wqe.sv:*", source: if (wants_entries), reason: *no_extension}
- name: "branch.u_retire_reader.if@vb_wqe.sv:*"
  source: if (extending && decodes)
  reason: *no_extension
- name: "line.u_retire_reader.elsif@vb_wqe.sv:*"
  source: if (extension_read_o.start)
  reason: *no_extension

# ---- Toggles: bits that are constant by construction ----

- {name: "toggle.reg_[br]resp_o.*", reason: &pin The pin is tied; see spec/pins.spec.}
- {name: "toggle.mem_a[rw]size_o.*", reason: *pin}
- {name: "toggle.mem_a[rw]burst_o.*", reason: *pin}
- {name: "toggle.mem_[br]ready_o", reason: *pin}

- {name: "toggle.mem_a[rw]addr_o.[0-4]", reason: &aligned Every burst starts at a multiple of 32.}
- {name: "toggle.read_req.*.request.address.[0-4]", reason: *aligned}
- {name: "toggle.write_req.*.beat.address.[0-4]", reason: *aligned}

- name: "toggle.read_req.[0-5].request.beats.*"
  reason: &fixed_length All of this client's bursts have one length.
- {name: "toggle.read_req.1[017].request.beats.*", reason: *fixed_length}

- name: "toggle.read_rsp.[0-5].beat.error"
  reason: &fatal An error of this client stops the engine, and is not delivered.
- {name: "toggle.write_rsp.[0-36].error", reason: *fatal}

- name: "toggle.*.later_q.0"
  reason: No client of an arbiter comes before the first.

- name: "toggle.*job.offset.[0-7]"
  reason: A packet starts at a multiple of the MTU, which is at least 256.

- name: "toggle.retire_wqe.psn.*"
  reason: &inbound Only an inbound read has a PSN, and only the send reader reads those.
- {name: "toggle.u_retire_reader.wqe_q.descriptor.psn.*", reason: *inbound}
- {name: "toggle.u_scatter_reader.wqe_q.descriptor.psn.*", reason: *inbound}

- name: "toggle.u_scatter_reader.wqe_q.descriptor.handle.*"
  reason: &takers The scatter reader keeps only receives, reads and atomics, which have no such field.
- {name: "toggle.u_scatter_reader.wqe_q.inline_left.*", reason: *takers}

- name: "toggle.scatter_fetch.producer.*"
  reason: A fetch of one WQE has no use for the producer, and the probe leaves it 0.

- name: "toggle.looked.record.consumer.*"
  reason: &unread The CQ's record is read after this stage.
- {name: "toggle.looked.record.resizes.*", reason: *unread}

- name: "toggle.u_cqe.record_q*.consumer.*"
  reason: It holds the first of two beats of a record, and irdma's consumer index is in the second.

- name: "toggle.u_gather.path_q.reserved_96.*"
  reason: Padding of the layout.
