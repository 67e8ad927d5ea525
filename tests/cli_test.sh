#!/bin/bash
# The arguments, output and exit status of list and run.
. tests/common.sh

expect_status 0 "$VERBATIM" --version
expect_text "$SCRATCH/out" "verbatim "
expect_status 0 "$VERBATIM" --help
for command in list run regress coverage bench; do
    expect_text <("$VERBATIM" --help) "  $command "
    expect_text <("$VERBATIM" "$command" --help) "usage: verbatim $command"
done
expect_text <("$VERBATIM" run random --help) "requests"

expect_status 0 "$VERBATIM" list --json
expect_json "$SCRATCH/out" 'all(.[]; keys == ["description", "formats", "name"] and .description != "")'
expect_json "$SCRATCH/out" '[.[] | select(.name == "smoke" or .name == "random") | .formats] ==
    (["irdma", "mlx5", "mlx4", "tavor", "arbel", "hns"] | [., .])'
expect_equal "$("$VERBATIM" list | cut -d ' ' -f 1)" "$(jq -r '.[].name' "$SCRATCH/out")"

expect_refusal "usage:"
expect_refusal "unknown command 'walk'" walk
expect_refusal "unknown option '--colour'" list --colour
expect_refusal "unknown option '-x'" run smoke -x
expect_refusal "unexpected argument 'all'" list all
expect_refusal "unexpected argument 'random'" run smoke random
expect_refusal "name of a test" run
expect_refusal "unknown test 'smokes'" run smokes --json
expect_refusal "unknown format 'mlx9'" run smoke --format mlx9
expect_refusal "unknown DUT 'silicon'" run smoke --dut silicon
expect_refusal "--seed needs a value" run smoke --seed
for seed in -1 18446744073709551616 0x10000000000000000 1.5 ' 7' 0x '' seven; do
    expect_refusal "--seed takes a whole number from 0 to 18446744073709551615" run smoke --seed "$seed"
done
expect_refusal "colour" run random --dut model --set colour=1
for setting in requests requests= requests=-1 requests=many qps=0 qps=99999999999; do
    expect_refusal "${setting%=*}" run random --dut model --set "$setting"
done
expect_refusal "mlx9" run smoke --dut model --set peer=mlx9
expect_refusal "$SCRATCH/none/a.pcap" run smoke --dut model --pcap "$SCRATCH/none/a.pcap"
expect_refusal "/dev/full" run smoke --dut model --pcap /dev/full
# shellcheck disable=SC2016 # the inner shell expands $0
expect_status 2 bash -c '"$0" list >/dev/full' "$VERBATIM"

# With --json, standard output is the one object, even beside a trace.
expect_status 0 "$VERBATIM" run smoke --dut model --format mlx5 --seed 0x10 --trace --json
expect_json "$SCRATCH/out" 'keys == ["completions", "cycles", "digest", "dut", "format", "requests",
    "seconds", "seed", "status", "test"]'
expect_json "$SCRATCH/out" '[.test, .seed, .format, .dut, .status] == ["smoke", 16, "mlx5", "model", "pass"]'
expect_json "$SCRATCH/out" '.cycles > 0 and .requests > 0 and .completions > 0'
[[ -s $SCRATCH/err ]] || fail "--trace logged nothing"

expect_status 0 "$VERBATIM" run smoke --dut model --seed 18446744073709551615 --json
expect_text "$SCRATCH/out" '"seed": 18446744073709551615,'

# A failure gives a command that repeats it, also from a path that a shell would split.
odd="$SCRATCH/it's \$odd; <here>"
ln -s "$VERBATIM" "$odd"
hang=(run smoke --dut model --seed 9223372036854775809 --set patience=1000 --set latency=2000)
expect_status 1 "$odd" "${hang[@]}" --json
expect_json "$SCRATCH/out" '.status == "fail" and (.failure | keys == ["checker", "cycle", "message", "reproduce"])'
cp "$SCRATCH/out" "$SCRATCH/first"
reproduce=$(jq -r .failure.reproduce "$SCRATCH/first")
expect_status 1 sh -c "$reproduce --json"
expect_equal "$(jq 'del(.seconds)' "$SCRATCH/out")" "$(jq 'del(.seconds)' "$SCRATCH/first")"
expect_status 1 "$odd" "${hang[@]}"
expect_text "$SCRATCH/out" "$reproduce"
expect_text "$SCRATCH/out" "$(jq -r '.failure | "\(.checker) at cycle \(.cycle)"' "$SCRATCH/first")"
