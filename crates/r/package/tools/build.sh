#!/bin/sh
# Builds the Rust library in src/, for the target that is named or else for this machine.
# GLTM_PROFILE=dev builds it quickly, for checks.
set -eu
PATH=$PATH:$HOME/.cargo/bin
if ! command -v cargo >/dev/null; then
  echo "gltm needs Rust 1.95 or later to be installed from source; see https://rustup.rs" >&2
  exit 1
fi
target=${1:-}
profile=${GLTM_PROFILE:-release}
folder=$profile
[ "$profile" != dev ] || folder=debug

trap 'rm -rf rust' EXIT
tar -xzf ../tools/rust.tar.gz
(cd rust && cargo build --offline --quiet --package gltm-r --profile "$profile" --target-dir target ${target:+--target "$target"})
cp "rust/target/$target/$folder/libgltm_r.a" .
