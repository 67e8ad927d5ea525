# Makes the other team's engine out of Verbatim's, for want of a real one.

# An arbiter stays with a client for as long as it asks, so the timing differs throughout.
s/later_q <= -grants_o ^ grants_o/later_q <= -grants_o/

/^module vb_engine/,/^);/ {
    s/vb_engine/acme_engine/
    s/clk_i/aclk/
    s/rst_n_i/areset/
    s/tx_\(t[a-z]*\)_[io]/m_axis_\1/
    /^);/ a\
  wire clk_i = aclk, rst_n_i = !areset, tx_tready_i = m_axis_tready;\
  logic tx_tvalid_o, tx_tlast_o;\
  logic [255:0] tx_tdata_o;\
  logic [31:0] tx_tkeep_o;\
  assign {m_axis_tvalid, m_axis_tlast} = {tx_tvalid_o, tx_tlast_o};\
  assign {m_axis_tdata, m_axis_tkeep} = {tx_tdata_o, tx_tkeep_o};
}
