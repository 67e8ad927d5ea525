#!/bin/bash
# The TLM module, as installed. The checks are in the C++ file.
. tests/example.sh

read -r -a flags < <(pkg-config --cflags --libs verbatim-systemc)
c++ -std=gnu++17 -Wall -Wextra -Werror -o "$SCRATCH/test" tests/platform/tlm_engine_test.cpp "${flags[@]}"
expect_status 0 "$SCRATCH/test"
