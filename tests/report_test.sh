#!/bin/bash
# index.html in a real browser, with the engine's performance and a failure whose text is markup.
. tests/common.sh
. tests/small_plan.sh

VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
figures=('cycles_per_small_write*irdma' 'cycles_per_small_write*mlx5' 'size.1024.' 'size.4096.' 'qps.1.mlx5' 'qps.16.mlx5')
expect_status 0 "$VERBATIM" bench --accept accepted.json "${figures[@]/#/--only=}"
performance="performance: true, accepted_figures: accepted.json, only_figures: [$(printf '"%s",' "${figures[@]}")]"
small_plan "$performance" smoke 1 >plan.yaml
expect_status 0 "$VERBATIM" regress small --testplan plan.yaml --dut model --out night
expect_json night/results.json '.performance.figures | keys == ["cycles_per_small_write"] and .[] >= 5'
expect_json night/results.json '.performance.sweeps | map_values(map_values(map(.at))) ==
    {rate_by_size: {irdma: [1024, 4096], mlx5: [1024, 4096]}, rate_by_qps: {mlx5: [1, 16]}}'

# The second night is the first with one result changed.
markup='<img src=x onerror=\"document.title=1\"></pre> &amp; </svg>'
mkdir changed
jq -c "if .run == 0 then {run, status: \"fail\", checker: \"c\", message: \"$markup\"} else . end" \
    night/journal.jsonl >changed/journal.jsonl
expect_status 1 "$VERBATIM" regress --merge changed --out night
expect_json night/results.json '.failure_groups[0].note == "The rerun did not fail in the same way."'

cat night/index.html - >night/probe.html <<'END'
<script>
const all = selector => [...document.querySelectorAll(selector)];
const root = document.documentElement;
document.body.textContent = encodeURIComponent(JSON.stringify({
    verdict: all(".verdict")[0].innerText,
    message: all(".group pre")[0].textContent,
    foreign: all("img, link, iframe, [src]").length + performance.getEntriesByType("resource").length,
    overflows: root.scrollWidth > root.clientWidth,
    plots: all(".plots b").map(title => title.textContent),
    drop: all(".plots:not(.sweeps) polyline")[0].getBBox().height,
    sweeps: all(".sweeps svg").map(svg => ({
        ticks: [...svg.querySelectorAll("text")].slice(3).map(tick => tick.textContent),
        lines: [...svg.querySelectorAll("polyline")].map(line => [...line.points].map(at => [at.x, at.y])),
    })),
    dangling: all("a[href^='#']").filter(link => !document.getElementById(link.hash.slice(1))).length,
    files: all("a:not([href^='#'])").map(link => link.getAttribute("href")),
}));
</script>
END
HOME=$SCRATCH expect_status 0 chromium --headless --no-sandbox --disable-gpu --window-size=1100,800 \
    --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
    --dump-dom "file://$SCRATCH/night/probe.html"
printf '%b' "$(grep -oP '<body>\K[^<]*' out | sed 's/%/\\x/g')" >page.json
expect_json page.json "[.verdict, .message, .foreign, .overflows, .dangling] == [\"FAIL\", \"$markup\", 0, false, 0]"
expect_json page.json '.drop > 50 and (.plots | contains(["Pass rate", "Coverage of usual", "Cycles per small write"]))'
expect_json page.json '.plots | contains(["Rate against message size", "Rate against QP count"])'
expect_json page.json '.sweeps | map([.ticks, (.lines | length)]) == [[["1024", "4096"], 2], [["1", "4", "16"], 1]]'
# Longer messages move more bytes a cycle, so the lines go right and up.
expect_json page.json '.sweeps[0].lines | all(.[1][0] > .[0][0] + 300 and .[1][1] < .[0][1])'
expect_json page.json '.files | any(endswith("/1.pcap"))'
jq -r '.files[] | sub("#.*"; "")' page.json | while read -r file; do
    [[ -e night/$file ]] || fail "a link leads to $file, which is not there"
done
