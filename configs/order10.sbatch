#!/bin/sh
# Counts order 10 as a SLURM job array:  sbatch configs/order10.sbatch
# Each part takes about an hour and a half on one core. Resubmit the array until `magicseeds status` gives the count.

#SBATCH --job-name=magicseeds-10
#SBATCH --array=0-63
#SBATCH --cpus-per-task=1
#SBATCH --mem=4G
#SBATCH --time=04:00:00

exec magicseeds count 10 --out runs/count-10 --workers 1 --part "$SLURM_ARRAY_TASK_ID/64"
