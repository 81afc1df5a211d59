# Copy this file, and set the repository variable FOIL_REPOSITORY to the OWNER/NAME that has Foil.
name: GPU tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  # The tests on the emulator. A kernel's bug is an annotation on its line.
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FOIL_REPOSITORY }}
          path: .foil
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install cffi numpy pytest
      - uses: ./.foil
        with:
          run: make check && pytest
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: foil.sarif

  # The same tests on the runner's GPU, recorded.
  mac:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FOIL_REPOSITORY }}
          path: .foil
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install cffi numpy pytest
      - uses: ./.foil
        with:
          run: make check && pytest
          record: mac.trace
      - uses: actions/upload-artifact@v4
        with:
          name: mac.trace
          path: mac.trace

  # The emulator against the GPU's results. With the trace committed, this job needs no Mac.
  replay:
    needs: mac
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FOIL_REPOSITORY }}
          path: .foil
      - uses: actions/download-artifact@v4
        with:
          name: mac.trace
          path: mac.trace
      - uses: ./.foil
        with:
          run: foil replay mac.trace --source-root .
