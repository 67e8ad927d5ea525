#!/bin/bash
# usage: expand.sh TEMPLATE PREPROCESSOR...
# Has the C preprocessor write out the lists of pins in a SystemVerilog template. What it would
# spoil is hidden from it meanwhile: apostrophes, comments and empty lines. '@@' starts a new line.
set -euo pipefail

sed -e "s/'/~/g" -e 's|//|\\|' -e 's/^$/%/' "$1" | "${@:2}" -P -w -x c - |
    sed -e '/^ *$/d' -e "s/~/'/g" -e 's|\\|//|' -e 's/^%$//' -e 's/ *\(,\?\)@@ */\1\n    /g'
