#!/bin/bash
# Fails the build if an opcode is declared and a layer never names it. What a compiler can check is
# left to it; docs/adding-an-opcode.md has the whole list. The arguments are the engine's folders.
set -euo pipefail

status=0

# members_of ENUM FILE, as a spec file and as a C header declare them.
spec_members() { sed -En "/^enum $1 /,/^\$/ s/^  ([A-Z0-9_]+) .*/${1^^}_\\1/p" "$2"; }
c_members() { sed -En "/^enum $1 \\{/,/^\\}/ s/^    VB_([A-Z0-9_]+).*/\\1/p" "$2"; }

# demand NAMES LAYER FILE...
demand() {
    local names=$1 layer=$2 named
    shift 2
    [[ -n $names ]] || { echo "$0 found no opcodes to look for in $layer" >&2 && exit 2; }
    named=$(sed -E 's,//.*|/\*.*|^ \*.*,,' "$@" | grep -oE '[A-Z][A-Z0-9_]+' | sed 's/^VB_//' | sort -u)
    for name in $(comm -23 <(sort <<<"$names") - <<<"$named"); do
        echo "$name is missing from $layer; see docs/adding-an-opcode.md" >&2
        status=1
    done
}

export LC_ALL=C
format_ops=$(for spec in spec/*.spec; do spec_members "$(basename "$spec" .spec)_op" "$spec"; done)
operations=$(spec_members operation spec/contexts.spec)
requests=$(c_members vb_wr_opcode driver/work.h)

for engine in "$@"; do
    demand "$format_ops"$'\n'"$operations" "$engine/" "$engine"/*.[chs]*
done
demand "$format_ops" driver/ driver/*.c
demand "$requests" driver/opcode.c driver/opcode.c
demand "$requests" tb/tests/ tb/tests/*.c
exit "$status"
