#!/bin/bash
# Installed from a tarball and from a clone, with the source deleted, it works for an ordinary user.
. tests/common.sh

unset BUILD # or make would build in ours
chmod a+rx "$SCRATCH"
mkdir -m a=rwx "$SCRATCH/home"

as_user() {
    local become=()
    ((EUID != 0)) || become=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${become[@]}" env -i -C "$SCRATCH/home" HOME="$SCRATCH/home" PATH="$prefix/bin:/usr/bin:/bin" "$@"
}

# install_and_use FOLDER DUT [SETTING...]
install_and_use() {
    prefix=$1-installed
    umask 077
    expect_status 0 make -C "$1" install PREFIX="$prefix" CFLAGS=-O0 WITH_FASTEST_RTL=0 \
        WITH_CODE_COVERAGE=0 "${@:3}"
    rm -rf "$1"
    [[ -z $(find "$prefix" ! -perm -o=r) ]] || fail "others cannot read all that was installed"

    expect_status 0 as_user verbatim regress smoke --dut "$2" --out "results-$2"
    expect_json "$SCRATCH/home/results-$2/results.json" "tostring | contains(\"$commit\")"
    expect_status 0 as_user verbatim exec --dut "$2" -- ibv_devinfo
    expect_text "$SCRATCH/out" PORT_ACTIVE
    expect_status 0 as_user verbatim-tiny run smoke --dut "$2"
}

commit=$(git rev-parse HEAD)
expect_status 0 make dist BUILD="$SCRATCH/build"
tar -C "$SCRATCH" -xf "$SCRATCH"/build/verbatim-*.tar.gz
install_and_use "$(echo "$SCRATCH"/verbatim-*)" lockstep

# The tarball has shown the RTL, which is slow to compile.
git clone -q . "$SCRATCH/clone"
install_and_use "$SCRATCH/clone" model WITH_RTL=0
