#!/bin/bash
# Writes the manual page of the given program. The commands' part is their own help.
set -euo pipefail
verbatim=$1

as_roff() {
    sed 's/\\/\\e/g; s/-/\\-/g; s/^[.'\'']/\\\&&/'
}

cat <<END
.TH VERBATIM 1 "" "$("$verbatim" --version)" "User Commands"
.SH NAME
verbatim \- verify an RDMA queue engine against its cycle-accurate model
.SH SYNOPSIS
.B verbatim
.I command
.RI [ argument ...]
.SH DESCRIPTION
Verbatim holds the queue engine of an RDMA adapter twice, as SystemVerilog and as a C model.
A driver posts work to both, lockstep compares their pins on every cycle,
and a scoreboard holds every packet, byte and completion to the verbs rules.
.SH COMMANDS
END

for command in $("$verbatim" --help | awk '/^  [a-z]/ { print $1 }'); do
    help=$("$verbatim" "$command" --help | as_roff)
    printf '.SS %s\n%s\n.PP\n.nf\n%s\n.fi\n' "$command" "$(head -n 1 <<<"$help")" \
        "$(tail -n +3 <<<"$help")"
done

cat <<'END'
.SH EXIT STATUS
.TP
0
Passed.
.TP
1
A check failed.
.TP
2
Could not run. Standard error names the cause.
.SH FILES
These are below the prefix that Verbatim was installed in.
.TP
.I share/verbatim/source/docs
The manual. Firmware engineers start at
.IR bring\-up.md .
.TP
.I share/verbatim/source/examples
Programs to copy.
.TP
.I share/verbatim/reference.md
Every pin, register, command and field.
.SH SEE ALSO
.BR "verbatim\-platform \-\-help" ,
.BR pkg\-config (1)
END
