#!/bin/bash
# The patch that a failure keeps turns its commit into the sources that were built.
. tests/common.sh

local_changes=$PWD/regress/local_changes.sh
export GIT_CONFIG_GLOBAL=$SCRATCH/gitconfig
printf '[user]\nname = test\nemail = test@localhost\n[diff]\nnoprefix = true\n[color]\nui = always\n' >"$GIT_CONFIG_GLOBAL"
mkdir -p "$SCRATCH"/tree/{rtl,model,tb}
cd "$SCRATCH/tree"
seq 9 | tee rtl/a.sv model/b.c >tb/c.c
git init -q
git add .
git commit -qm start
expect_equal "$("$local_changes" rtl model tb)" ""

echo edited >>tb/c.c
echo new >'tb/new test.c'
echo "not a source" >tb/notes.txt
cp -r model ../other
echo planted >>../other/b.c
"$local_changes" rtl ../other tb >../patch

git clone -q . ../clone
git -C ../clone apply ../patch
diff -r ../other ../clone/model
expect_equal "$(diff -r tb ../clone/tb || true)" "Only in tb: notes.txt"
