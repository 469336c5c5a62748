# Run by `make check-slurm`, inside a network namespace that has only loopback.
load ../helpers

setup() {
    enter_test_folder
    equal "$(ip -o link show up)" ""
    ip link set lo up
    # Without a second address, getaddrinfo's AI_ADDRCONFIG finds no use for IPv4.
    ip address add 127.0.0.2/8 dev lo
    ln -s "$ROOT/pipelines" .
    mkdir state spool
    mungekey --create --keyfile=munge.key
    munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge" --pid-file="$PWD/munge.pid" \
        --origin=127.0.0.1 --seed-file="$PWD/munge.seed" >munge.log 2>&1 3>&- &
    daemons=($!)
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=all Nodes=node Default=YES
END
    # No plugin here uses control groups, but slurmd would set up version 2 all the same, through systemd.
    echo CgroupPlugin=cgroup/v1 >cgroup.conf
    await test -S munge
    slurmctld -D >slurmctld.log 2>&1 3>&- &
    daemons+=($!)
    slurmd -D -N node >slurmd.log 2>&1 3>&- &
    daemons+=($!)
    await eval 'sinfo -h -o %T | grep -qx idle'
}

teardown() {
    tail -n 15 ./*.log out/logs/* || true
    kill "${daemons[@]}" || true
    wait "${daemons[@]}" || true
}

await() {
    local deadline=$((SECONDS + ${patience:-30}))
    until "$@"; do
        ((SECONDS < deadline)) || return
        sleep 0.2
    done
}

paper() {
    make -s -f pipelines/paper.mk SUBJECTS=300 FOLDS=3 BOOTSTRAP=20 FIGURE_TYPES=svg MODELS="paper constant" \
        TRAIN="--epochs 150 --checkpoint-every 1" "$@"
}

@test "an array with one requeue gives the scores of an unbroken run" {
    patience=300
    run -0 paper OUT=out SBATCH=--cpus-per-task=1 submit-cpu
    [[ $output =~ \(studies\),\ ([0-9]+) ]]
    task=${BASH_REMATCH[1]}_1
    await test -e out/models/paper/0.checkpoint
    # What --signal sends as the time limit nears. scancel fails if the step ends before it answers, so the
    # restart is the evidence.
    scancel --signal=USR1 "$task.0" || true
    await eval "scontrol show job $task | grep -q Restarts=1"
    # shellcheck disable=SC2016
    await eval '[ -z "$(squeue -h)" ]'
    contains "$(scontrol show job "$task")" JobState=COMPLETED
    contains "$(cat "out/logs/task-${task/_/-}.log")" "resum"
    paper OUT=whole whole/tables/scores.tsv
    cmp {out,whole}/tables/scores.tsv
    paper OUT=out -q out/summary.md
}
