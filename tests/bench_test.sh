#!/bin/bash
# The bench gives its figures, within what the wire allows. How good they must be is a matter for
# the nightly suite; the speeds of simulation depend on the machine, and only have to be there.
. tests/common.sh

figures=$SCRATCH/out
bench() { expect_status 0 "$VERBATIM" bench --json "$@"; }

# A headline is the worst of the figures beneath it.
bench --only cycles_per_small_write --only large_write_efficiency --only vs_rtl --only inline
expect_json "$figures" '.status == "pass"'
expect_json "$figures" '.cycles_per_small_write | . >= 5 and . <= 16'
expect_json "$figures" '.large_write_efficiency | . >= 0.9 and . < 1'
expect_json "$figures" '.cycles_per_small_write ==
    ([.["cycles_per_small_write.small.\("irdma", "mlx5")"]] | max)'
expect_json "$figures" '.large_write_efficiency ==
    ([.["large_write_efficiency.\("large", "large_one_qp").\("irdma", "mlx5")"]] | min)'
expect_json "$figures" '[.["others.large_write_efficiency.large.\("mlx4", "tavor", "arbel", "hns")"]] |
    all(. >= 0.9 and . < 1)'
loads='\("small", "large", "random").\("irdma", "mlx5")'
expect_json "$figures" ".model_vs_rtl > 1 and .model_vs_rtl == ([.[\"model_vs_rtl.$loads\"]] | min)"
expect_json "$figures" "[.[\"lockstep_vs_rtl.$loads\"]] as \$each | .lockstep_vs_rtl == (\$each | max) and
    (\$each | min) > 0"
# Less than one memory read cannot be, and a second read would cost 400 cycles.
expect_json "$figures" '.inline_latency_cycles | . > 0 and . < 400'

# One figure of each other kind. With a part of its figures, a measure has no headline.
bench --only 'send*small.mlx5' --only 'large_read*large.mlx5' --only 'uncached*mlx5' \
    --only 'light_qp*huge_writes.mlx5' --only fair_share.large_reads.mlx5 \
    --only model_cycles_per_second.large.mlx5 --only skipping_speedup.lossy.mlx5
expect_json "$figures" 'keys | map(select(contains(".") | not)) == ["status"] and length == 10'
expect_json "$figures" '.["cycles_per_small_send.small.mlx5"] | . >= 4 and . <= 16'
expect_json "$figures" '.["large_read_efficiency.large.mlx5"] | . >= 0.9 and . < 1'
expect_json "$figures" '.["cycles_per_uncached_write.many_qps.mlx5"] >= 5'
expect_json "$figures" '[.["misses_per_uncached_write.many_qps_\("requester", "responder").mlx5"]] | min > 0.95'
# The light QP waits for a packet at least, and for far less than a message of 4 MiB.
expect_json "$figures" '.["light_qp_wait_cycles.huge_writes.mlx5"] | . >= 128 and . < 13000'
expect_json "$figures" '.["fair_share.large_reads.mlx5"] | . > 0.8 and . <= 1'
expect_json "$figures" '.["model_cycles_per_second.large.mlx5"] > 0 and .["skipping_speedup.lossy.mlx5"] > 0'

bench --only 'tenfold*mlx5'
expect_json "$figures" '.["tenfold_time.random.mlx5"] > 2 and .["tenfold_memory.random.mlx5"] > 0.5'

# The RTL takes the model's cycles.
bench --only inline_64.mlx5
mv "$figures" "$SCRATCH/model"
bench --only inline_64.mlx5 --dut rtl
cmp "$figures" "$SCRATCH/model" || fail "the RTL's figure is not the model's"

expect_refusal "--only matches no figure" bench --only nothing_like_it
expect_refusal "--only matches no figure" bench --engine --only model_vs_rtl
