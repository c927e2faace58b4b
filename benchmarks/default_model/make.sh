#!/usr/bin/env bash
# Make the default model from release 0.5.0's, and put it in the package. Run it again to resume.
#
#     bash benchmarks/default_model/make.sh DATA WORK
set -euo pipefail
here=$(dirname "$0") data=$1 work=$2
export OMP_NUM_THREADS=1
sets=$work/sets runs=$work/runs

mkdir -p "$runs/0.5.0"
git -C "$here/../.." archive 6916be1 src/linepatrol/model/default |
  tar x -C "$runs/0.5.0" --strip-components=4
[[ -d $work/distribution ]] ||
  linepatrol data split "$data/distribution" -o "$work/distribution" --val 0.15 --test 0.3
[[ -f $sets/distribution/val/_annotations.coco.json ]] ||
  python "$here/sets.py" "$data" "$work/distribution" "$runs/0.5.0" "$sets"
python "$here/scenes.py" render "$work/cutouts" --count 1000
python "$here/scenes.py" compose "$work/cutouts" "$sets" --count 900
python "$here/learn.py" "$sets" "$runs"
python "$here/publish.py" "$data" "$work"
