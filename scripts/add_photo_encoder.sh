#!/usr/bin/env bash
# Adds the photo encoder to a built page, in 8 bits, with a mark by which the page knows that it is there.
set -euo pipefail
site=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

cargo run --locked --quiet --package reasonscope-downloads --example copy-to-site -- photo "$REASONSCOPE_CACHE" "$site"
page=$(sed 's|<title>|<meta name="photo-encoder" content="here"><title>|' "$site/index.html")
echo "$page" >"$site/index.html"
