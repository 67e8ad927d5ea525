// Stands for a team's own bench. It sends the engine a few commands; the checker is only bound in.
module bench;
  import vb_spec_pkg::*;

  localparam int COMMANDS = 4;

  logic clk_i = 0, rst_n_i = 0;
  logic reg_awvalid_i = 0, reg_wvalid_i = 0, mem_rvalid_i = 0, mem_bvalid_i = 0;
  logic [23:0] reg_awaddr_i;
  logic [63:0] reg_wdata_i;
  logic [4:0] mem_arid_o, mem_rid_i, mem_awid_o, mem_bid_i;
  logic [7:0] mem_arlen_o, beats_left;
  logic reg_bvalid_o, mem_arvalid_o, mem_awvalid_o;
  int events = 0;

  // The ports that are left out are inputs that may stay low, and outputs that only the checker reads.
  vb_engine dut (
      .clk_i, .rst_n_i,
      .reg_awvalid_i, .reg_awaddr_i, .reg_wvalid_i, .reg_wdata_i, .reg_wstrb_i('1),
      .reg_bvalid_o, .reg_bready_i(1'b1),
      .mem_arvalid_o, .mem_arready_i(!mem_rvalid_i), .mem_arid_o, .mem_arlen_o,
      .mem_rvalid_i, .mem_rid_i, .mem_rdata_i('0), .mem_rlast_i(beats_left == 0),
      .mem_awvalid_o, .mem_awready_i(1'b1), .mem_awid_o, .mem_wready_i(1'b1),
      .mem_bvalid_i, .mem_bid_i
  );
  bind vb_engine vb_checker u_checker (.*);

  always #2 clk_i = !clk_i;

  // Memory reads as zeros, which are NOP commands. All that is written is events, of one beat each.
  always @(posedge clk_i) begin
    if (mem_rvalid_i) {mem_rvalid_i, beats_left} <= {beats_left != 0, beats_left - 8'd1};
    else {mem_rvalid_i, mem_rid_i, beats_left} <= {rst_n_i && mem_arvalid_o, mem_arid_o, mem_arlen_o};
    {mem_bvalid_i, mem_bid_i} <= {rst_n_i && mem_awvalid_o, mem_awid_o};
    if (mem_bvalid_i) events <= events + 1;
  end

  task automatic write_register(reg_e address, longint value);
    @(negedge clk_i) {reg_awvalid_i, reg_wvalid_i, reg_awaddr_i, reg_wdata_i} = {2'b11, 24'(address), value};
    @(negedge clk_i) {reg_awvalid_i, reg_wvalid_i} = '0;
    while (!reg_bvalid_o) @(negedge clk_i);
  endtask

  initial begin
    repeat (2) @(negedge clk_i);
    rst_n_i = 1;
    write_register(REG_COMMAND_LOG, 4);
    write_register(REG_EVENT_LOG, 4);
    write_register(REG_ENABLE, 1);
    write_register(REG_COMMAND_PRODUCER, 64'(COMMANDS));
    repeat (500) @(negedge clk_i);
    if (events != COMMANDS) $fatal(1, "%0d commands were answered, not %0d", events, COMMANDS);
    $finish;
  end
endmodule
