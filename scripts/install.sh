# shellcheck shell=bash
# Installs what ./run needs. Tools go under $cache; only system packages go elsewhere.

: "${cache:?}"
PATH=$cache/toolchain/bin:$cache/tools/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

# For conda-forge, which has the wasm standard library for this version.
readonly RUST_VERSION=1.96.0

has() {
  command -v "$1" >/dev/null
}

fail() {
  echo "error: $*" >&2
  exit 1
}

install_system_packages() {
  has apt-get || fail "please install these, or your system's equivalents: $*"
  local as_root=()
  [[ $(id -u) == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

has_wasm_target() {
  has rustc && [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]
}

install_rust() {
  has cc || install_system_packages build-essential
  has_wasm_target && has trunk && return
  # conda-forge comes first because it has trunk ready built.
  if has micromamba; then
    micromamba create --yes --quiet --prefix "$cache/toolchain" --channel conda-forge \
      "rust=$RUST_VERSION" "rust-std-wasm32-unknown-unknown=$RUST_VERSION" trunk
    hash -r
  elif ! has_wasm_target; then
    has rustup || fail "Rust with its wasm32 target is missing: install rustup (https://rustup.rs) or micromamba"
    rustup target add wasm32-unknown-unknown
  fi
}

install_page_tools() {
  install_rust
  has trunk || cargo install trunk --version '^0.21' --locked --root "$cache/tools" ||
    fail "trunk did not build. Its libdeflate fails with GCC 16 (trunk issue 1080):" \
      "try CC=clang, or install a ready-built trunk (https://trunkrs.dev)"
  # trunk runs cargo offline.
  cargo fetch --locked --quiet
  # The tool must match the library exactly. It runs for seconds, so it is barely optimised,
  # and it needs no TLS.
  local version
  version=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | tail -n 1 | cut -d '"' -f 2)
  if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version" ]]; then
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install wasm-bindgen-cli --version "$version" \
      --bin wasm-bindgen --no-default-features --force --root "$cache/tools"
  fi
}

install_test_tools() {
  local missing=()
  has "${CHROMIUM:-chromium}" || missing+=(chromium)
  has "${FIREFOX:-firefox-esr}" || missing+=(firefox-esr)
  has shellcheck || missing+=(shellcheck)
  has python3 || missing+=(python3)
  has npm || missing+=(nodejs npm)
  # llvmpipe runs the shaders on Linux machines that have no GPU.
  if [[ $(uname) == Linux ]] && ! compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null; then
    missing+=(mesa-vulkan-drivers)
  fi
  ((${#missing[@]} == 0)) || install_system_packages "${missing[@]}"
  npm --prefix tests/browser ci --no-audit --no-fund --silent
}
