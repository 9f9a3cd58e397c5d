name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run

  oldest-rust:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal
          cargo "+$version" check --locked

  # What installs the tests' programs where there is no conda client.
  install-tools:
    runs-on: ubuntu-24.04
    defaults:
      run: {working-directory: scripts/install-tools}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: cargo clippy --locked -- -D warnings
      - run: |
          cargo run --locked -- ../tools.txt "$RUNNER_TEMP/tools"
          echo 'digraph { a -> b }' | "$RUNNER_TEMP/tools/bin/dot" -Tsvg
