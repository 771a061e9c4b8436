#!/usr/bin/env bash
# Adds to a built page what trunk cannot: the laboratory, the encoders, and then the service worker. trunk runs this.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build_lab.sh "$TRUNK_STAGING_DIR"
cargo run --locked --quiet --package reasonscope-downloads --example copy-to-site -- \
  resnet "$REASONSCOPE_CACHE" "$TRUNK_STAGING_DIR" ||
  echo "warning: the ResNet could not be fetched, so this page will lack the models as published." \
    "Run \`reasonscope fetch resnet\`, which also takes a file, and build again." >&2
if [[ -n ${WITH_PHOTO_ENCODER-} ]]; then
  scripts/add_photo_encoder.sh "$TRUNK_STAGING_DIR"
fi
scripts/write_worker.sh "$TRUNK_STAGING_DIR"
