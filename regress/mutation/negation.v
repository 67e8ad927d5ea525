// A negation as a subtraction, in which Yosys sees that low zeros stay zeros.
(* techmap_celltype = "$neg" *)
module negation #(
    parameter A_SIGNED = 0,
    parameter A_WIDTH  = 1,
    parameter Y_WIDTH  = 1
) (
    input  [A_WIDTH-1:0] A,
    output [Y_WIDTH-1:0] Y
);
  \$sub #(
      .A_SIGNED(A_SIGNED), .A_WIDTH(1), .B_SIGNED(A_SIGNED), .B_WIDTH(A_WIDTH), .Y_WIDTH(Y_WIDTH)
  ) _TECHMAP_REPLACE_ (.A(1'b0), .B(A), .Y(Y));
endmodule
