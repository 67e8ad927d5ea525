# shellcheck shell=bash
# What the tests of the installed package share. `make stage` has installed it in the build folder.
. tests/common.sh

STAGE=$BUILD/stage
export PKG_CONFIG_PATH=$STAGE/lib/pkgconfig

# make_example STATUS NAME [ARGUMENT...]: runs make in a copy of the installed example.
make_example() {
    [[ -d $SCRATCH/$2 ]] || cp -r "$STAGE/share/verbatim/source/examples/$2" "$SCRATCH"
    expect_status "$1" make -s -C "$SCRATCH/$2" "${@:3}"
}
