#!/bin/sh
# Packs a regression's reports and evidence with verdict.txt, and prints the archive's SHA-256.
# usage, from archive.c: archive.sh FOLDER ARCHIVE VERDICT_FILE
set -eu

stage=$(mktemp -d)
trap 'rm -rf "$stage" "$2.draft"' EXIT
mkdir "$stage/signoff"
cp -- "$3" "$stage/signoff/verdict.txt"
(
    CDPATH='' cd -- "$1"
    for file in results.json index.html junit.xml rerun.sh coverage-* \
        evidence/*.json evidence/*/results.json; do
        [ ! -e "$file" ] || cp -RL --parents -- "$file" "$stage/signoff"
    done
)
(cd "$stage/signoff" && find . -type f -exec sha256sum {} + >../sums && sort -k 2 ../sums >SHA256SUMS)
tar --create --gzip --sort=name --owner=0 --group=0 --directory "$stage" signoff >"$2.draft"
mv -- "$2.draft" "$2"
sum=$(sha256sum <"$2")
echo "${sum%% *}"
