#!/usr/bin/env bash
# All folds of one model on a GPU. `make -f PIPELINE submit-gpu` submits it, and SBATCH=.. overrides these lines.
#SBATCH --job-name=taern
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
exec make DEVICE=cuda "$@"
