#!/bin/bash
# index.html in a real browser, with the engine's performance and a failure whose text is markup.
. tests/common.sh
. tests/small_plan.sh

VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
small_plan 'performance: true' smoke 1 >plan.yaml
expect_status 0 "$VERBATIM" regress small --testplan plan.yaml --dut model --out night
expect_json night/results.json '.performance.figures | has("cycles_per_small_write")'

# The second night is the first with one result changed, and needs no bench.
markup='<img src=x onerror=\"document.title=1\"></pre> &amp; </svg>'
mkdir changed
jq -c "if .run == 0 then {run, status: \"fail\", checker: \"c\", message: \"$markup\"} else . end" \
    night/journal.jsonl >changed/journal.jsonl
sed -i 's/performance: true/performance: false/' plan.yaml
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
    drop: all(".plots polyline")[0].getBBox().height,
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
expect_json page.json '.files | any(endswith("/1.pcap"))'
jq -r '.files[] | sub("#.*"; "")' page.json | while read -r file; do
    [[ -e night/$file ]] || fail "a link leads to $file, which is not there"
done
