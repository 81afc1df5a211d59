# Sourced by the tests of `foil sdk`.
# shellcheck shell=sh
. "${top_srcdir:?}/tests/cli/tap.sh"
unset MAKEFLAGS MAKELEVEL CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE FOIL_SDK_MACOS
tools=$(foil sdk --path) || exit 99

# A sanitized libfoil-metal needs its run-time library to be loaded first.
sanitizer=$(ldd "$tools/foil-sdk" | awk '/libasan/ { print $3 }')

# start PROGRAM...: runs what the SDK has linked, with none of Foil's variables but its cache.
start() { env -i FOIL_CACHE_DIR="$FOIL_CACHE_DIR" LD_PRELOAD="$sanitizer" ASAN_OPTIONS=detect_leaks=0 "$@"; }
