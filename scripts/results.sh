#!/usr/bin/env bash
# Measures the CLEVR models into docs/results/MODEL/SET.json, then rewrites the tables that are
# made from those files. docs/results.md describes the sets.
#
#   scripts/results.sh [SET...]    every set, or only those named
#
# REASONSCOPE_CHECK_SET   the folder that holds clevr/
# REASONSCOPE_RUNS        for the set "ablations", which must be named: a folder of runs of paper-lg-cosatt
# REASONSCOPE_BIN         the program to measure [default: target/release/reasonscope]
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
reasonscope=${REASONSCOPE_BIN:-$root/target/release/reasonscope}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

readonly PROGRAM_MODELS="iep lg-bisatt lg-cosatt"
readonly CLEVR_MODELS="snmn snmn-caps mac mac-caps $PROGRAM_MODELS"
readonly PAPER_MODELS="paper-snmn paper-snmn-caps paper-mac paper-mac-caps"
readonly GUIDED_MODELS="paper-lg-bisatt paper-lg-cosatt"
readonly ALL_SETS=(questions closure humans everyday unseen expressions encoder wild validation published guidance)

fail() {
  echo "error: $*" >&2
  exit 1
}

# measure SET "MODEL..." EVAL_FLAG...
# A file is replaced only once its measurement has succeeded. It goes under $run, if that is set.
measure() {
  local set=$1 models=$2 model
  for model in $models; do
    echo "$set: $model" >&2
    "$reasonscope" eval --json --backend cpu --model "$model" "${@:3}" |
      node "$root/scripts/results_tables.mjs" --trim >"$scratch/report.json"
    mkdir -p "$root/docs/results/${run:-$model}"
    mv "$scratch/report.json" "$root/docs/results/${run:-$model}/$set.json"
  done
}

measure_on_check_set() {
  local clevr=$REASONSCOPE_CHECK_SET/clevr
  local originals=(--scenes "$clevr/scenes.json" --images "$clevr/images")
  local run=
  case $1 in
    questions | closure) measure "$1" "$CLEVR_MODELS" "${originals[@]}" --questions "$clevr/$1.json" ;;
    published)
      measure questions "$PAPER_MODELS" "${originals[@]}" --questions "$clevr/questions.json"
      measure images "$PAPER_MODELS" "${originals[@]}" --questions "$clevr/questions.json" --by-image
      ;;
    guidance)
      local all="paper-iep $GUIDED_MODELS" apart=("${originals[@]}" --by-image)
      measure questions "$all" "${apart[@]}" --questions "$clevr/questions.json"
      measure closure "$all" "${apart[@]}" --questions "$clevr/closure.json"
      measure closure-true "$all" "${apart[@]}" --questions "$clevr/closure.json" --true-programs
      measure expressions "$all" "${apart[@]}" --expressions "$clevr/refexps.json"
      measure questions-unguided "$GUIDED_MODELS" "${apart[@]}" --questions "$clevr/questions.json" --without-guidance
      measure expressions-unguided "$GUIDED_MODELS" "${apart[@]}" --expressions "$clevr/refexps.json" --without-guidance
      "$reasonscope" generate --out "$scratch/ours" --scenes 300 --seed 777 --c3
      measure c3 "$all" --data "$scratch/ours" --expressions "$scratch/ours/c3.json" --by-image
      ;;
    ablations)
      local weights
      for weights in "${REASONSCOPE_RUNS:?}"/*/paper-lg-cosatt.safetensors; do
        local own=("${originals[@]}" --by-image --weights "$weights")
        run=ablations/$(basename "$(dirname "$weights")")
        measure questions paper-lg-cosatt "${own[@]}" --questions "$clevr/questions.json"
        measure closure paper-lg-cosatt "${own[@]}" --questions "$clevr/closure.json"
        measure expressions paper-lg-cosatt "${own[@]}" --expressions "$clevr/refexps.json"
      done
      ;;
    expressions) measure "$1" "$PROGRAM_MODELS" "${originals[@]}" --expressions "$clevr/refexps.json" ;;
    # The coached models share the encoder, so any one will do.
    encoder) measure "$1" snmn-caps "${originals[@]}" ;;
    wild)
      local wild=$REASONSCOPE_CHECK_SET/wild
      grep -Ev '"kind": "(video-frame|other-world)"' "$wild/questions.jsonl" >"$scratch/solids.jsonl"
      measure wild "$CLEVR_MODELS" --images "$wild/images" --questions "$wild/questions.jsonl"
      measure wild-solids "$CLEVR_MODELS" --images "$wild/images" --questions "$scratch/solids.jsonl"
      ;;
    humans)
      measure "$1" "$CLEVR_MODELS" --scenes "$clevr/wording/train_scenes.json" \
        --questions "$clevr/wording/humans_check.json"
      ;;
    everyday) measure "$1" "$CLEVR_MODELS" "${originals[@]}" --questions "$clevr/wording/everyday.jsonl" ;;
    unseen)
      "$reasonscope" generate --out "$scratch/unseen" --scenes 200 --seed 778 --questions 0 --unseen-wording
      measure "$1" "$CLEVR_MODELS" --data "$scratch/unseen" --questions "$scratch/unseen/unseen.json"
      ;;
    validation)
      measure "$1" "$CLEVR_MODELS" --scenes "$clevr/wording/val_scenes.json" \
        --questions "$clevr/wording/val_questions.json"
      ;;
  esac
}

(($# > 0)) || set -- "${ALL_SETS[@]}"
for name in "$@"; do
  printf '%s\n' "${ALL_SETS[@]}" ablations | grep -Fx -- "$name" >/dev/null ||
    fail "there is no set \"$name\"; the sets are: ${ALL_SETS[*]} ablations"
done
[[ -d ${REASONSCOPE_CHECK_SET:-}/clevr ]] || fail "REASONSCOPE_CHECK_SET must name the folder that holds clevr/"
[[ -x $reasonscope ]] || fail "$reasonscope is missing; run ./run build, or set REASONSCOPE_BIN"

for name in "$@"; do
  measure_on_check_set "$name"
done
node "$root/scripts/results_tables.mjs"
