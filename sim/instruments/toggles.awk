# Verilator tests each bit for a toggle with an `if` of its own, which is slow to compile and to run.
# This joins those of one word into one VB_COUNT_TOGGLES of toggle_hook.h, with the same counters.
# An `if` of any other form stays as it is.

BEGIN {
    print "#include \"toggle_hook.h\""
    most_lines = 40
    word = "vlSelf->[A-Za-z0-9_]+(\\[[0-9a-fx]+U\\])*"
    number = "(0x)?[0-9a-f]+U"
    masked = "^if" number "&" word "\\^" word "$"
    shifted = "^if1U&" word ">>" number "\\^" word ">>" number "$"
    top_bit = "^if" word "\\^" word ">>" number "$"
}

function end_word() {
    if (masks != "")
        printf "    VB_COUNT_TOGGLES(%s, %s%s);\n", signals, masks, points
    signals = masks = points = ""
}

# The statement's parts are its condition, its counter, and the update of the earlier value.
function join(statement,    part, term, terms, mask, pair) {
    gsub(/[ ()]|IData/, "", statement)
    if (split(statement, part, /[{;]/) != 4 || part[2] !~ /^vlSymsp->__Vcoverage\[[0-9]+\]=1$/)
        return 0
    terms = part[1]
    gsub(/>>/, "\\&", terms)
    split(substr(terms, 3), term, /[&^]/)
    if (part[1] ~ masked) {
        mask = term[1]; pair = term[2] ", " term[3]
    } else if (part[1] ~ shifted && term[3] == term[5]) {
        mask = "1ULL << " term[3]; pair = term[2] ", " term[4]
    } else if (part[1] ~ top_bit) {
        mask = "1ULL << " term[3]; pair = term[1] ", " term[2]
    }
    if (pair !~ /, .*__Vtogcov__/)
        return 0
    if (pair != signals)
        end_word()
    gsub(/[^0-9]/, "", part[2])
    signals = pair
    masks = masks (masks == "" ? "" : " | ") mask
    points = points ", {" mask ", " substr(part[2], 1, length(part[2]) - 1) "}"
    return 1
}

/^    if \(/ && held == "" && !/;$/ { held = $0; flat = $0; first_line = NR; next }

held != "" {
    held = held "\n" $0
    flat = flat $0
    if (!/^    }$/ && NR - first_line < most_lines)
        next
    if (!/^    }$/ || !join(flat)) {
        end_word()
        print held
    }
    held = ""
    next
}

{ end_word(); print }

END { if (held != "") print held }
