#!/bin/bash
# Runs a check, and leaves its verdict in FOLDER/KIND.json with the commit that it was of.
# usage, from make/evidence.mk: evidence.sh FOLDER KIND COMMAND...
set -euo pipefail

result=$1/$2.json kind=$2
mkdir -p "$1"
shift 2

# An earlier pass must not outlive a check that is cut short.
rm -f "$result"
DETAILS=$(mktemp)
export DETAILS
trap 'rm -f "$DETAILS"' EXIT

commit=$("$MAKE" -s commit)
exit_status=0
"$@" || exit_status=$?
[[ $("$MAKE" -s commit) == "$commit" ]] || commit=${commit%+*}+changed-meanwhile

cat >"$result.new" <<END
{
  "format_version": 1,
  "kind": "$kind",
  "commit": "$commit",
  "configuration": "$CONFIGURATION",
  "formats": ["${FORMATS// /\", \"}"],
  "finished": "$(date -u '+%F %T')",
  "status": "$( ((exit_status == 0)) && echo pass || echo fail)"$([[ -s $DETAILS ]] && echo , && cat "$DETAILS")
}
END
mv "$result.new" "$result"
exit "$exit_status"
