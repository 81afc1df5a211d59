name: Foil
description: Installs Foil, keeps its cache, and runs a command whose Metal kernels it checks.

inputs:
  run:
    description: Commands for bash, to run under `foil exec`. With none, Foil is only installed.
  working-directory:
    description: Where they run.
    default: .
  checks:
    description: default, all, none, or kinds separated by commas. Otherwise foil.json decides.
  keep-going:
    description: Whether the commands see no error from a kernel's fault. The step still fails.
    default: "false"
  record:
    description: A directory to record a trace into.
  sarif:
    description: A file to write the reports to, as SARIF.
    default: foil.sarif
  cache-key:
    description: Keeps apart the compiled kernels of a matrix's jobs.
    default: ""

runs:
  using: composite
  steps:
    - id: prepare
      name: Install Foil's dependencies
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" prepare'

    - id: installed
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Build Foil
      if: steps.installed.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" build'

    # Saved at once, because actions/cache saves nothing from a job whose tests fail.
    - if: steps.installed.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.key }}

    - id: kernels
      if: inputs.run != '' && runner.os == 'Linux'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/foil-cache
        key: foil-kernels-${{ github.job }}-${{ inputs.cache-key }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: foil-kernels-${{ github.job }}-${{ inputs.cache-key }}-

    - name: Run under foil exec
      if: inputs.run != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_KEEP_GOING: ${{ inputs.keep-going }}
        INPUT_RECORD: ${{ inputs.record }}
        INPUT_SARIF: ${{ inputs.sarif }}
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" run'

    - if: ${{ !cancelled() && steps.kernels.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/foil-cache
        key: ${{ steps.kernels.outputs.cache-primary-key }}
