name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      # .ci/run installs Debian's packages.
      image: rust:1.95-trixie
      options: --init --cap-add SYS_PTRACE
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      # With CI set, a test fails for want of a program, such as strace, that only Linux has.
      - run: unset CI && cargo test --locked --workspace --all-features --no-fail-fast

  dist:
    if: github.ref_type == 'tag'
    needs: [linux, test]
    strategy:
      matrix:
        include:
          # A program needs a glibc as new as the one that it was built with.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: cargo xtask dist --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: target/dist/*-${{ matrix.target }}.*
          if-no-files-found: error

  release:
    needs: dist
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - run: cargo xtask dist --index-only --out dist
      # The pattern matches nothing, and this fails, unless the tag names the version that was built.
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag dist/*-"${GITHUB_REF_NAME#v}"-* dist/SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@v4
        with:
          name: registry-entries
          path: dist/*/server.json
