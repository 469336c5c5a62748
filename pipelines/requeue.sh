#!/usr/bin/env bash
# Runs ern-train as a step of an array task, and queues the task again if it stopped at a checkpoint.
# Slurm's warning signal goes to steps only; make would swallow it, and would hide status 75.

task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
srun --ntasks=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "$@"
status=$?
# A cancelled task writes a checkpoint too, and must stay cancelled.
if ((status == 75)) && [[ $(squeue --noheader --jobs="$task" --format=%T) == RUNNING ]]; then
    scontrol requeue "$task"
fi
exit "$status"
