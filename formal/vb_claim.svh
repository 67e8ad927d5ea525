// A claim: whenever `when` is true, so is `holds`. prove.sh finds the two wires by their names. It
// shows that the first can never be true, and that the second can, so no claim is vacuous.
`define VB_CLAIM(name, when, holds) \
  logic name``_is_broken, name``_applies; \
  assign name``_applies = (when); \
  assign name``_is_broken = name``_applies && !(holds);
