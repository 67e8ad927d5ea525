// Decides whether an inbound packet is for its QP, and follows the peer's migration.
package vb_screen_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  typedef enum logic [1:0] {
    SCREEN_PASSED,
    SCREEN_FOREIGN,
    SCREEN_BAD_PKEY,
    SCREEN_BAD_QKEY
  } screening_e;

  typedef struct packed {
    screening_e screening;
    logic [1:0] pkey_index;  // of a datagram
    qp_context_t qp;
  } screened_t;

  // A bit for each entry of the table that a packet's P_Key matches.
  function automatic logic [PKEYS-1:0] matching_pkeys(logic [63:0] pkey_table, logic [15:0] theirs);
    logic [PKEYS-1:0] matching;
    logic [15:0] ours;
    for (int unsigned index = 0; index < PKEYS; index++) begin
      ours = pkey_at(pkey_table, 2'(index));
      matching[index] = ours[14:0] != '0 && ours[14:0] == theirs[14:0] && (ours[15] || theirs[15]);
    end
    return matching;
  endfunction

  function automatic screened_t screen_packet(qp_context_t qp, rx_packet_t packet,
                                              logic [63:0] pkey_table);
    logic [PKEYS-1:0] matching;
    screening_e screening;
    logic [1:0] pkey_index;
    matching = matching_pkeys(pkey_table, packet.pkey);
    screening = SCREEN_PASSED;
    pkey_index = '0;

    if (!is_receiving(qp.state) || service_of(packet.opcode) != service_for(qp.qp_type)) begin
      screening = SCREEN_FOREIGN;
    end else if (is_datagram(packet.opcode)) begin
      pkey_index = qp.pkey_index;
      for (int index = PKEYS - 1; index >= 0; index--) begin
        if (32'(packet.qpn) == GSI_QPN && matching[index]) pkey_index = 2'(index);
      end
      if (32'(packet.qpn) == SMI_QPN) screening = SCREEN_PASSED;
      else if (!matching[pkey_index]) screening = SCREEN_BAD_PKEY;
      else if (packet.key != qp.qkey) screening = SCREEN_BAD_QKEY;
    end else if (qp.migration == MIGRATION_ARMED && packet.migrated) begin
      if (packet.source_ipv4 == qp.alternate_ipv4 && matching[qp.alternate_pkey_index]) begin
        qp = migrate(qp);
      end else begin
        qp.notices_owed |= notice_bit(EVENT_TYPE_MIGRATION_ERROR);
        screening = SCREEN_FOREIGN;
      end
    end else if (packet.source_ipv4 != qp.peer_ipv4) begin
      screening = SCREEN_FOREIGN;
    end else if (!matching[qp.pkey_index]) begin
      screening = SCREEN_BAD_PKEY;
    end

    if (screening == SCREEN_PASSED && !is_datagram(packet.opcode)) begin
      if (qp.migration == MIGRATION_REARM && !packet.migrated) qp.migration = MIGRATION_ARMED;
      if (qp.state == QP_STATE_RTR && !qp.established) begin
        qp.established = 1'b1;
        qp.notices_owed |= notice_bit(EVENT_TYPE_ESTABLISHED);
      end
    end
    return '{screening, pkey_index, qp};
  endfunction
endpackage
