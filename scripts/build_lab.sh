#!/usr/bin/env bash
# Builds the laboratory into a page's lab/ folder. trunk cannot, because it gives all modules the same features.
set -euo pipefail
out=$1/lab
cd "$(dirname "$0")/.."

cargo build --locked --quiet --profile page --target wasm32-unknown-unknown --package reasonscope-lab --features module
module=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/page/lab.wasm
# Each build has its own name, so that a browser never mixes two. The page reads the name first.
name=lab-$(cksum <"$module" | cut -d ' ' -f 1)
wasm-bindgen --target web --no-typescript --out-dir "$out" --out-name "$name" "$module"
printf %s "$name.js" >"$out/module.txt"
cp -R public/history "$out/"
