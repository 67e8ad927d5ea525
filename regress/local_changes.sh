#!/bin/bash
# Prints a patch from the checked-out commit to the sources that are being built.
# usage, from the top of the tree: local_changes.sh RTL_DIR MODEL_DIR SOURCE_FOLDER...

# The user's settings must not turn the patch into something that git apply refuses.
git_diff() {
    git diff --no-ext-diff --no-textconv --no-color --src-prefix=a/ --dst-prefix=b/ "$@"
}

# stand_in FOLDER OTHER: what OTHER changes, as a patch of FOLDER.
stand_in() {
    local other line
    other=$(realpath "$2")
    [[ $other == "$(realpath "$1")" ]] && return
    git_diff --no-index "$1" "$other" | while IFS= read -r line; do
        [[ $line == 'diff --git '* || $line == '+++ b/'* ]] && line=${line//"$other"//$1}
        printf '%s\n' "$line"
    done
}

if [[ -e .git ]]; then
    git_diff HEAD
    git ls-files --others --exclude-standard -z -- "${@:3}" |
        grep -zE '\.(c|cpp|h|sv|svh|vlt|spec|mk)$' | while IFS= read -rd '' file; do
        git_diff --no-index /dev/null "$file"
    done
fi
stand_in rtl "$1"
stand_in model "$2"
exit 0
