#!/usr/bin/env bash
# Train the default model and its twins, on one core each. Run it again to resume.
#
#     bash benchmarks/default_model/train.sh DATA SETS RUNS
set -euo pipefail
here=$(dirname "$0") data=$1 sets=$2 runs=$3
export OMP_NUM_THREADS=1

[[ -d $sets/cplid ]] || python "$here/sets.py" "$data" "$sets"
[[ -d $sets/rendered ]] || linepatrol data render "$sets/ground/train" -o "$sets/rendered"

# The default models of two releases. The earlier one has not seen idid's validation photos.
release() {
  mkdir -p "$runs/$1"
  git archive "$2" src/linepatrol/runtime/default | tar x -C "$runs/$1" --strip-components=4
}
release 0.4.0 70a98bf
release 0.3.0 5aea024

stage() { # NAME FROM MINUTES SEED IDID [DVDI]
  [[ -f $runs/$1/model.json ]] || linepatrol train \
    "$sets/rendered" "$sets/$5" "$sets/cplid" "$sets/ground" ${6:+"$sets/$6"} \
    --share 40 --share 29 --share 9 --share 8 ${6:+--share 14} \
    --from "$runs/$2" --minutes "$3" --seed "$4" -o "$runs/$1" \
    --recipe "$here/recipe.toml" --classes "$here/classes.toml"
}
{
  stage first 0.4.0 12 1 idid dvdi
  stage second first 30 2 idid dvdi
  stage third second 50 3 idid dvdi
  all=("$sets"/{rendered,idid,cplid,ground,dvdi})
  # About 17,000 steps. The card's 115 minutes were on a shared core.
  [[ -f $runs/fourth/model.json ]] || linepatrol train "${all[@]}" \
    --share 30 --share 40 --share 6 --share 9 --share 15 \
    --from "$runs/third" --minutes 85 --seed 4 -o "$runs/fourth" \
    --recipe "$here/longer.toml" --classes "$here/classes.toml"
  [[ -d $runs/quickened ]] ||
    python "$here/quicken.py" "$runs/fourth" "$runs/quickened" "$sets"/{rendered,idid,dvdi,cplid}
  [[ -f $runs/final/model.json ]] || linepatrol train "${all[@]}" \
    --share 30 --share 38 --share 6 --share 9 --share 17 \
    --from "$runs/quickened" --teacher "$runs/fourth" --minutes 55 --seed 5 -o "$runs/final" \
    --recipe "$here/quick.toml" --classes "$here/classes.toml"
} &
stage twin-first 0.3.0 12 1 twin/idid
stage no-dvdi twin-first 27 2 twin/idid
stage fold-1 no-dvdi 15 3 twin/idid fold-1/dvdi
stage fold-2 no-dvdi 15 3 twin/idid fold-2/dvdi
wait $!
