name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # On Linux this builds against an old C library, so that the wheel installs widely.
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --strip --manifest-path crates/python/Cargo.toml --out dist
          manylinux: 2_28
      - run: python -m pip install dist/*.whl polars pytest
      - run: python -m pytest crates/python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl

  r-source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-r@v2
      - run: rustup update stable
      - run: cargo xtask dist r
      - uses: actions/upload-artifact@v4
        with:
          name: r-source
          path: target/dist/*.tar.gz

  r-check:
    needs: r-source
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: r-source
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - run: rustup update stable
      - if: runner.os == 'Windows'
        run: rustup target add x86_64-pc-windows-gnu
      - run: Rscript -e 'install.packages(c("generics", "ape", "haven", "jsonlite", "testthat", "tibble"))'
      - run: R CMD check --no-manual gltm_*.tar.gz
