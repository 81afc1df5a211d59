# Copy this file, and set the repository variable FOIL_REPOSITORY to the OWNER/NAME that has Foil.
name: GPU tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  emulator:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4

      - id: foil
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.FOIL_REPOSITORY }}
          path: foil-source

      - name: Install Foil's dependencies
        run: foil-source/quickstart packages

      - id: installed
        uses: actions/cache@v4
        with:
          path: ~/foil
          key: foil-ubuntu-24.04-${{ steps.foil.outputs.commit }}

      - name: Build Foil
        if: steps.installed.outputs.cache-hit != 'true'
        run: foil-source/quickstart install --prefix="$HOME/foil"

      - name: Keep compiled kernels between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/foil
          key: foil-kernels-${{ github.run_id }}
          restore-keys: foil-kernels-

      - name: Test
        run: PKG_CONFIG_PATH="$HOME/foil/lib/pkgconfig" make check
