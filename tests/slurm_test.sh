#!/bin/bash
# verbatim regress --slurm, on a one-node cluster of this test's own that listens on loopback only.
. tests/common.sh

PATH=$PATH:/usr/sbin
for program in munged slurmctld slurmd sbatch ss; do
    command -v $program >/dev/null || fail "no $program: 'make deps test' installs it"
done
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
export SLURM_CONF=$SCRATCH/slurm.conf

daemons=()
stop_daemons() {
    kill "${daemons[@]}" 2>/dev/null || true
    wait "${daemons[@]}" || true
    rm -rf "$SCRATCH"
}
trap stop_daemons EXIT
start_daemon() {
    "$@" >"$SCRATCH/$1.out" 2>&1 &
    daemons+=($!)
}
addresses_of() { ss -Hltunp | awk -v process="pid=$1," 'index($0, process) { print $5 }'; }
listens_on() { [[ $(addresses_of "$1") == "127.0.0.1:$2" ]]; }

port=$((20000 + RANDOM % 10000))
while [[ -n $(ss -Htan "sport = :$port or sport = :$((port + 1))") ]]; do ((port += 2)); done
mkdir "$SCRATCH"/{state,spool}
cat >"$SLURM_CONF" <<END
ClusterName=verbatim
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$SCRATCH/munge.socket
StateSaveLocation=$SCRATCH/state
SlurmdSpoolDir=$SCRATCH/spool
SlurmctldPidFile=$SCRATCH/slurmctld.pid
SlurmdPidFile=$SCRATCH/slurmd.pid
SlurmctldLogFile=$SCRATCH/slurmctld.log
SlurmdLogFile=$SCRATCH/slurmd.log
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MaxArraySize=4
NodeName=n1 NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=4
PartitionName=p Nodes=n1 Default=YES State=UP
END

(umask 077 && head -c 128 /dev/urandom >"$SCRATCH/munge.key")
# munged wants its socket where all users can reach it.
chmod 711 "$SCRATCH"
start_daemon munged --foreground --key-file="$SCRATCH/munge.key" --socket="$SCRATCH/munge.socket" \
    --pid-file="$SCRATCH/munge.pid" --seed-file="$SCRATCH/munge.seed"
await test -S "$SCRATCH/munge.socket"
start_daemon slurmctld -D
await listens_on $! $port
start_daemon slurmd -D -N n1
await listens_on $! $((port + 1))

suite=(regress nightly --test smoke --seeds 3 --seed 3 --dut model)
out="$SCRATCH/100%a night"
queue_holds() { [[ $(squeue --noheader --array | wc -l) == "$1" ]]; }
expect_status 0 "$VERBATIM" "${suite[@]}" --out "$SCRATCH/plain"

# While the partition is down, jobs wait. Those of a runner that is killed are cancelled.
scontrol update PartitionName=p State=DOWN
"$VERBATIM" "${suite[@]}" --slurm --out "$out" >/dev/null &
runner=$!
await queue_holds 4
kill -KILL $runner
wait $runner 2>/dev/null || true
await queue_holds 0

# Six runs need two arrays, and a task that is cancelled is tried again.
"$VERBATIM" regress --resume --slurm --out "$out" &
runner=$!
await queue_holds 4
scancel "$(squeue --noheader --format=%F)_2"
scontrol update PartitionName=p State=UP
wait $runner || fail "the regression did not pass"
expect_equal "$(outcomes "$out")" "$(outcomes "$SCRATCH/plain")"
expect_json "$out/results.json" '[.runs[] | .lost_attempts // 0] == [0, 0, 1, 0, 0, 0]'

SBATCH_PARTITION=absent expect_status 2 "$VERBATIM" "${suite[@]}" --slurm --out "$out"
expect_text "$SCRATCH/err" "sbatch refused"

. tests/fake_mutants.sh
SLURM_PARTITION=absent expect_status 2 "$VERBATIM" "${mutate[@]}" --slurm -j 2 --first 6
expect_text "$SCRATCH/err" "stopped with 3 runs to go"
expect_status 0 "$VERBATIM" "${mutate[@]}" --slurm -j 2 --first 6
expect_equal "$(fates)" "$FATES_OF_FIRST_SIX"
