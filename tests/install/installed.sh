#!/bin/sh
# Installs through DESTDIR, moves the result, and uses it as other projects would.
. "${top_srcdir:?}/tests/cli/tap.sh"
unset MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH
build() { make -s -C "${top_builddir:?}" "$@"; }
have() { command -v "$1" >/dev/null || { echo "ok - $2 # SKIP needs $1"; return 1; }; }

succeeds "installs into a DESTDIR with a space" build install DESTDIR="$PWD/staging area"
staged=$(dirname "$(dirname "$(find "$PWD/staging area" -path '*/bin/foil')")")
prefix=$PWD/moved
[ -x "$staged/bin/foil" ] && cp -RP "$staged" "$prefix" || exit 99
cp -R "$top_srcdir/examples" . && chmod -R u+w examples || exit 99
library=$(find "$prefix" -name libfoil.so)
libdir=$(dirname "$library")

prints "the command runs" "y = 1 3 5" "$staged/bin/foil" run examples/kernels/saxpy.metal saxpy \
    --threads 3 --arg a=2 --arg x=iota:3 --arg y=ones:3 --print y
says "and has its conformance suites" 0 " 0 failed" "$staged/bin/foil" conformance --filter expect/
if [ -d "$libdir/foil/python/foil_metal" ] && "${PYTHON:-false}" -c 'import cffi, pytest' 2>/dev/null; then
    says "the Python module imports under foil exec" 0 " 3 passed" \
        sh "$top_srcdir/tests/python/python.sh" -c 'import os, sys
del os.environ["PYTHONPATH"]
os.execv(sys.argv[1], sys.argv[1:])' "$prefix/bin/foil" exec -- "$PYTHON" -m pytest examples/downstream
    also "and pytest finds its plugin" "foil: $("$FOIL" --version | cut -d" " -f2)"
fi
succeeds "uninstalls" build uninstall DESTDIR="$PWD/staging area"
prints "and leaves no file" "" find "staging area" ! -type d

version=$(sed -n 's/^#define FOIL_VERSION_[A-Z]* //p' "$prefix/include/foil/base.h" | paste -sd. -)
prints "the command shows the header's version" "foil $version" "$prefix/bin/foil" --version
prints "and so do the other parts" "" grep -L -e "[ \"(]${version}[\")]*\$" -e "^foil ($version)" \
    "$libdir"/pkgconfig/*.pc "$libdir/cmake/Foil/FoilConfigVersion.cmake" \
    "$prefix/share/man/man1/foil.1" "$top_srcdir/debian/changelog"

says "the library has a version" 0 "[libfoil.so.0]" readelf -d "$library"
nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | cut -d@ -f1 | sort >exported
cat "$prefix"/include/foil/*.h | grep -o 'foil_[a-z0-9_]*' | sort -u >declared
prints "it exports only what the headers declare" "" comm -23 exported declared
says "a released function has its release's version" 0 " foil_launch@@FOIL_0.1" nm -D "$library"
also "and a newer one the next" " foil_reports_write_suppressions@@FOIL_0.2"
prints "nothing refers to the build tree's libraries" "" \
    sh -c 'readelf -d "$0"/bin/foil "$0"/libexec/foil/* "$1"/*.so | grep "PATH.*\.libs" || :' \
    "$prefix" "$libdir"

each_header() {
    for header in "$prefix"/include/foil/*.h; do
        [ "${header##*/}" != kernel.h ] || continue # that one is MSL
        printf '#include <foil/%s>\nint main(void);\n' "${header##*/}" |
            "$@" -I"$prefix/include" -Wall -Wextra -Wpedantic -Werror -fsyntax-only - || return
    done
}
# shellcheck disable=SC2086
succeeds "each header compiles alone as C" each_header $CC -x c -std=c11
have c++ "C++" && succeeds "and as C++" each_header c++ -x c++ -std=c++11

export PKG_CONFIG_PATH="$libdir/pkgconfig" PKG_CONFIG="pkg-config --define-prefix"
example() {
    # shellcheck disable=SC2046,SC2086
    $CC $CFLAGS "examples/$1.c" $($PKG_CONFIG --cflags --libs foil) -o "$1" && "./$1"
}
prints "examples/launch.c" "1 4 9 16" example launch
prints "examples/broadcast.c" "$(printf '11 41 91\n41 101 181')" example broadcast

# Release 0.1 had the same soname, and no versions on its symbols.
unversioned() {
    sed 's/.*/void &(void) {}/' exported >stub.c
    # shellcheck disable=SC2086
    $CC -shared -fPIC -Wl,-soname,libfoil.so.0 stub.c -o stub.so &&
        $CC $CFLAGS -I"$prefix/include" examples/launch.c stub.so -o unversioned &&
        LD_LIBRARY_PATH=$libdir ./unversioned
}
prints "a program that was linked against 0.1 still runs" "1 4 9 16" unversioned

if [ -f "$libdir/pkgconfig/foil-metal.pc" ]; then
    # shellcheck disable=SC2086
    says "foil-metal.pc moves too" 0 "-I$prefix/include/foil-metal" $PKG_CONFIG --cflags foil-metal
    printf '#include <dispatch/dispatch.h>\nint main(void) { dispatch_semaphore_create(0); }\n' >mac.c
    succeeds "and so does the SDK" "$prefix/bin/foil" sdk -- \
        sh -c 'cc mac.c -framework Metal -o mac && xcrun metal examples/kernels/saxpy.metal'
    says "whose programs use the moved library" 0 "$libdir/libfoil-metal.so" ldd mac
fi

downstream() { make -s -C examples/downstream check PKG_CONFIG="$PKG_CONFIG"; }
with_cmake() {
    cmake -S examples/downstream -B cmake -DCMAKE_PREFIX_PATH="$prefix" &&
        cmake --build cmake && (cd cmake && ctest --output-on-failure)
}
says "the downstream project passes" 0 "ok - width 1000" downstream
have cmake "CMake" && says "and with CMake" 0 "0 tests failed out of 2" with_cmake
sed -i 's/squares \/ width/squares \/ (width + 1)/' examples/downstream/kernels/rms_norm.metal
says "and shows a wrong result" 2 "buffer[0] = 1.414" downstream

configure_for() {
    printf 'AC_INIT([x], [1])\nFOIL_CHECK([%s])\necho "$FOIL $FOIL_LIBS"\n' "$1" >configure.ac
    (unset FOIL && aclocal -I "$prefix/share/aclocal" && autoconf -f && ./configure)
}
if have aclocal "the Autoconf macro"; then
    says "the Autoconf macro finds the command" 0 "$prefix/bin/foil -L$libdir" configure_for 0.1
    says "and refuses a version that is too old" 1 "Foil 99 or later" configure_for 99
fi
