#!/bin/bash
# The steps of action.yml. Its inputs arrive as INPUT_* variables, so that no text becomes code.
set -euo pipefail
sources=$(cd "$(dirname "$0")/.." && pwd)
prefix=${RUNNER_TEMP:?}/foil

# An installation suits the same sources on the same image, which fixes clang and LLVM.
prepare() {
    if [[ $RUNNER_OS == macOS ]]; then
        brew install --quiet autoconf automake libtool make pkgconf jansson xxhash zstd cunit libpng
    else
        "$sources/quickstart" packages
    fi
    local digest
    digest=$(cd "$sources" && find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z |
        xargs -0 shasum -a 256 | shasum -a 256 | cut -c1-32)
    {
        echo "prefix=$prefix"
        echo "key=foil-${ImageOS:-$RUNNER_OS}-${ImageVersion:-}-$RUNNER_ARCH-$digest"
    } >>"$GITHUB_OUTPUT"
    echo "$prefix/bin" >>"$GITHUB_PATH"
    {
        echo "PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
        echo "CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
        echo "FOIL_CACHE_DIR=$RUNNER_TEMP/foil-cache"
    } >>"$GITHUB_ENV"
}

# In a copy, so that the next use of the action finds the same digest.
build() {
    local work
    work=$(mktemp -d)
    cp -Rp "$sources/." "$work"
    if [[ $RUNNER_OS == macOS ]]; then
        python3 -m venv "$work/tools" && "$work/tools/bin/pip" install -q cffi
        PATH="$(brew --prefix make)/libexec/gnubin:$PATH"
        export CFFI_PYTHON=$work/tools/bin/python
    fi
    "$work/quickstart" install --prefix="$prefix"
    rm -rf "$work"
}

run() {
    local flags=()
    [[ -z $INPUT_CHECKS ]] || flags+=(--checks "$INPUT_CHECKS")
    [[ -z $INPUT_RECORD ]] || flags+=(--record "$INPUT_RECORD")
    [[ -z $INPUT_SARIF ]] || flags+=(--sarif "$INPUT_SARIF")
    [[ $INPUT_KEEP_GOING != true ]] || flags+=(--keep-going)
    exec foil exec ${flags[@]+"${flags[@]}"} -- bash -eo pipefail -c "$INPUT_RUN"
}

case ${1:-} in
prepare | build | run) "$1" ;;
*) echo "Usage: action.sh prepare | build | run" >&2; exit 2 ;;
esac
