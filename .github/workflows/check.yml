name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Build, test and lint
        run: .ci/run
      - name: Train a tinygrad network on METAL
        run: make -C build-ci check-downstream
      - name: Link for macOS
        run: |
          sudo apt-get install -y --no-install-recommends lld
          make -C build-ci check-darwin

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      MTL_DEBUG_LAYER: 1
    steps:
      - uses: actions/checkout@v4
      - name: Install the dependencies
        run: brew install autoconf automake libtool make pkgconf jansson xxhash zstd libpng cunit
      - name: Build and test on the runner's GPU
        run: PATH="$(brew --prefix make)/libexec/gnubin:$PATH" ./quickstart check
