#!/usr/bin/env bash
# Writes a built page's service worker, with the list of its files. The laboratory and the photo encoder are too
# large to keep for everyone.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)/public/service_worker.js
cd "$1"

# Older macOS has only shasum.
if command -v sha256sum >/dev/null; then sha256=(sha256sum); else sha256=(shasum -a 256); fi

hashes=$(find . -type f ! -name service_worker.js ! -path './lab/*' ! -path './photo-encoder/*' -exec "${sha256[@]}" {} + | LC_ALL=C sort -k 2)
{
  echo "const RELEASE = \"$("${sha256[@]}" <<<"$hashes" | cut -c 1-16)\";"
  echo "const FILES = {"
  sed -E 's|^([0-9a-f]+)  \./(.*)$|  "\2": "\1",|' <<<"$hashes"
  echo "};"
  cat "$source"
} >service_worker.js
