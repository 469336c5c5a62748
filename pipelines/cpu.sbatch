#!/usr/bin/env bash
# One fold of one model on a CPU node. `make -f PIPELINE submit-cpu` submits it, and SBATCH=.. overrides these lines.
#SBATCH --job-name=taern
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=2:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
exec make DEVICE=cpu "$@"
