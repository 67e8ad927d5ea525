#!/bin/bash
# Carries out proofs.sh. Yosys makes a circuit of each proof module, and its ABC decides the claims.
# usage, from the top of the tree: prove.sh WORK_FOLDER RTL_DIR SPEC_PACKAGE [PATTERN]
set -euo pipefail

work=$1 rtl=$2 spec=$3 pattern=${4:-*}
yosys=${YOSYS:-yosys}
abc=$(dirname "$(realpath "$(command -v "$yosys")")")/yosys-abc
readonly TIME_LIMIT=120

results=() failures=0
proof='' module='' parameter='' # the proof in hand, if the pattern picks it

constant() { sed -En "s/^ *localparam int unsigned $1 = ([0-9]+);.*/\1/p" "$spec"; }
queue_depths() { constant '[A-Z_]*_DEPTH' | sort -nu; }
arbiter_sizes() {
    {
        constant '[A-Z]*_OPS'
        constant LISTS
        grep -c '^ *READ_CLIENT_[A-Z_]* = ' "$spec"
        grep -c '^ *WRITE_CLIENT_[A-Z_]* = ' "$spec"
    } | sort -nu
}

has_clock() { grep -q clk_i "formal/$module.sv"; }

# make_circuits RTL_FOLDER KIND...: KIND.aig has an output for each wire of vb_claim.svh whose name
# ends with KIND. KIND.ports lists them, but in another order.
make_circuits() {
    local sources=("$spec") script kind write
    if has_clock; then
        script='memory_map; opt_clean; techmap; aigmap; opt_clean'
        write='write_aiger -zinit'
    else
        mapfile -t -O 1 sources < <(sed "s,^,$1/," "$1/packages.f" && ls formal/*_pkg.sv)
        # shellcheck disable=SC2016 # these are cell types
        script='techmap t:$add t:$sub t:$neg t:$mul t:$div t:$mod t:$sh* t:$demux; techmap t:$alu'
        write='write_aiger2 -strash'
    fi
    for kind in "${@:2}"; do
        script+="; delete -output o:*; expose w:*$kind"
        script+="; tee -q -o $work/$kind.ports portlist; $write $work/$kind.aig"
    done
    "$yosys" -q -x write_aiger2 -l "$work/yosys.log" \
        -p "read_slang --no-proc --top $module ${parameter:+-G $parameter} -I formal -I $1 -y $1 ${sources[*]} formal/$module.sv" \
        -p 'setattr -set keep 1 w:*_is_broken w:*_applies' \
        -p 'proc_clean; proc_rmdead; proc_prune; proc_init; proc_mux; proc_clean' \
        -p "opt_expr -mux_undef; opt_clean -purge; setundef -zero; $script" ||
        { grep -A2 'error:' "$work/yosys.log" >&2; exit 2; }
}

claims_in() { sed -En "s/^output .* (.*)_$1\$/\1/p" "$work/$1.ports"; }

ask_abc() { timeout $TIME_LIMIT "$abc" -s -q "read $work/$1.aig; $2; print_status" 2>&1 || :; }

# decide KIND ABC_COMMAND: whether the one output that the command leaves is "never" true from the
# initial state on, or "sometimes", or that is "undecided". Plain induction is the quickest way, once
# its base case is checked.
decide() {
    local answer=''
    if has_clock; then
        answer=$(ask_abc "$1" "$2; bmc3 -F 5")
        [[ $answer == *'No output asserted in 5 frames'* ]] &&
            answer=$(ask_abc "$1" "$2; ind -F 2" | grep 'Status = 1 ' || :)
    fi
    [[ $answer == *'Status = '[01]' '* ]] || answer=$(ask_abc "$1" "$2; dprove")
    case $answer in
    *'Status = 1 '*) echo never ;;
    *'Status = 0 '*) echo sometimes ;;
    *) echo undecided ;;
    esac
}

all_apply() {
    local output count
    count=$(claims_in applies | wc -l)
    for ((output = 0; output < count; output++)); do
        [[ $(decide applies "&get; &cone -O $output; &put") == sometimes ]] || return
    done
    ((count > 0))
}

# claims_but KIND ANSWER CLAIMS: those whose wire of that kind does not give the answer.
claims_but() {
    local claim
    for claim in $3; do
        make_circuits "$rtl" "${claim}_$1"
        [[ $(decide "${claim}_$1" orpos) == "$2" ]] || printf ' %s' "$claim"
    done
}

# record WHAT CLAIMS GOOD TEXT
record() {
    printf '%-4s  %-22s %s\n' "$($3 && echo ok || echo FAIL)" "$proof" "$4"
    $3 || failures=$((failures + 1))
    results+=("{\"proof\": \"$proof\", \"check\": \"$1\", \"claims\": \"${2//$'\n'/ }\", \"passed\": $3}")
}

prove() {
    local claims
    proof=$1 module=$2 parameter=${3:-}
    # shellcheck disable=SC2053 # it is a pattern
    [[ $proof == $pattern ]] || { proof='' && return; }

    make_circuits "$rtl" is_broken applies
    claims=$(claims_in is_broken)
    if ! all_apply; then
        record proof "$claims" false "not shown ever to apply:$(claims_but applies sometimes "$claims")"
    elif [[ $(decide is_broken orpos) != never ]]; then
        record proof "$claims" false "not proved:$(claims_but is_broken never "$claims")"
    else
        record proof "$claims" true "$(wc -l <<<"$claims") claims hold, and each applies"
    fi
}

# prove_format RING FORMAT, unless the build leaves that format out.
prove_format() {
    local number
    number=$(sed -En "s/^ *FORMAT_${2^^} = [0-9]+'[dh]([0-9]).*/\1/p" "$spec")
    proof=''
    if (($(constant FORMATS_BUILT) >> number & 1)); then
        prove "$1_$2" "$1_proof" "FORMAT=vb_spec_pkg::FORMAT_${2^^}"
    fi
}

plant() {
    local text
    [[ -n $proof ]] || return 0
    text=$(<"$rtl/$2")
    if [[ $text != *"$3"* ]]; then
        record fault "$1" false "no fault could be planted, since $2 no longer says: $3"
        return
    fi
    rm -rf "$work/faulty"
    cp -r "$rtl" "$work/faulty"
    printf '%s\n' "${text/"$3"/"$4"}" >"$work/faulty/$2"
    make_circuits "$work/faulty" "$1_is_broken"
    if [[ $(decide "$1_is_broken" orpos) == sometimes ]]; then
        record fault "$1" true "a fault in $2 breaks $1"
    else
        record fault "$1" false "a fault in $2 does not break $1"
    fi
}

mkdir -p "$work"
. formal/proofs.sh

((${#results[@]} > 0)) || { echo "no proof is named '$pattern'; see formal/proofs.sh" >&2 && exit 2; }
if [[ -n ${DETAILS:-} ]]; then
    printf '  "tool": "%s",\n  "checks": [\n' "$("$yosys" -V | cut -d ' ' -f 1-2)" >"$DETAILS"
    { printf '    %s,\n' "${results[@]}" | sed '$s/,$//' && echo '  ]'; } >>"$DETAILS"
fi
((failures == 0)) || { echo "$failures of ${#results[@]} checks failed" && exit 1; }
echo "every proof holds, and fails on its planted faults"
