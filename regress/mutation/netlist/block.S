/* Links the file NETLIST into a program. */
    .section .rodata
    .balign 8
    .globl vb_netlist_block, vb_netlist_block_end
vb_netlist_block:
    .incbin NETLIST
vb_netlist_block_end:
    .section .note.GNU-stack, "", %progbits
