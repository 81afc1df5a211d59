#!/bin/sh
# foil-mslc answers every line, survives bad ones, and trusts no file that it did not just write.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir cache temporary

serve() {
    cat >requests
    TMPDIR=$work/temporary "${top_builddir:?}/emulator/compiler/foil-mslc" --serve \
        --data "${top_srcdir:?}/emulator" --cache cache <requests >replies
}

# expect LINE TEXT NAME
expect() {
    if sed -n "$1p" replies | grep -qF -- "$2"; then
        echo "ok - $3"
    else
        echo "not ok - $3"
        sed -n "$1p" replies
        exit 1
    fi
}

library='{"request": "library", "output": "a.lib", "path": "a.metal", "include_dirs": ["first", "."]}'
echo '#include <b.h>' >a.metal
echo 'kernel void k(device int *p, device int *q [[buffer(0)]]) {}' >b.h
serve <<END
not json
{"request": "library", "output": "a.lib"}
$library
{"request": "pipeline", "library": "a.lib", "kernel": "k"}
{"request": "pipeline", "library": "a.lib", "kernel": "other"}
{"request": "pipeline", "library": "b.h", "kernel": "k"}
END
expect 1 '"kind":"request"' "a line that is not JSON is the client's fault"
expect 2 'lacks \"path\"' "a missing key is named"
expect 3 '"read":["a.metal","b.h"],"missed":["first/b.h"]' "files read and missed are listed"
expect 4 '{"name":"p","space":"device","slot":1,' "a parameter takes the lowest free slot"
expect 5 "no kernel named 'other'" "a missing kernel is named"
expect 6 'is damaged' "a file that is no library is refused"

for file in cache/stdlib-*; do
    printf 'damage' | dd of="$file" bs=1 seek=100000 conv=notrunc 2>/dev/null
done
serve <<END
$library
${library%\}}, "language_version": 300}
$library
END
expect 1 '"kernels":[{"name":"k",' "a damaged standard library is rebuilt"
expect 3 '"kernels":[{"name":"k",' "building another leaves the first usable"

# A preamble that is long enough to keep, with a cast that clang must be told how to make.
{
    echo 'float narrow(half h) { return float(bfloat(h)); }'
    echo 'template <int N> int checked(thread int &x) { static_assert(N > 0, "not positive"); return x; }'
    echo 'template <class T> T late(T); inline int early(int x) { return late(x); }'
    for i in $(seq 200); do echo "inline int f$i(int x) { return x + $i; }"; done
} >preamble.h
# shared N [KERNEL-BODY]
shared() {
    printf '{"request": "library", "output": "%s.lib", "path": "s.metal", "source": ' "$1"
    printf '"#include \\"preamble.h\\"\\nconstant int n = %s; template <class T> T late(T x) { return x; }\\nkernel void k(device int *p) { int x = %s; *p = %s; }"}\n' \
        "$1" "$1" "${2:-early(x) + f9(checked<1>(x)) + narrow(1)}"
}
serve <<END
$(shared 1)
$(shared 22)
$(shared 333)
$(shared 4 'checked<0>(x)')
{"request": "pipeline", "library": "333.lib", "kernel": "k", "variant": {}}
END
expect 1 '"prefix":0,' "a new preamble is parsed"
expect 3 "\"prefix\":$((17 + 27 + 26 + 200 * 14))," "a preamble that sources share is kept"
expect 3 '"name":"narrow(half)"' "its functions can still be linked to"
expect 3 '"needs":[]' "its templates are instantiated at the end of the source"
expect 4 'preamble.h:2:61: error: static assertion' "its errors have their places"
expect 5 '"program":' "its code is translated"

echo 'kernel void k(device float *p) { metal::float2 v = 0; thread float &x = v.x; }' >old.metal
echo 'struct A {}; struct B : A {}; kernel void k() {}' >derived.metal
serve <<END
{"request": "library", "output": "a.lib", "path": "old.metal"}
{"request": "library", "output": "a.lib", "path": "old.metal", "stored": true}
{"request": "library", "output": "a.lib", "path": "derived.metal"}
{"request": "library", "output": "a.lib", "path": "derived.metal", "strict": true}
END
expect 1 'error: a non-const reference cannot bind' "what Metal refuses is an error"
expect 2 '"warnings":"old.metal:1:75: warning: a non-const' "in a stored source it is a warning"
expect 3 '"warnings":""' "what shipping code relies on passes"
expect 4 'error: Metal has no derived classes' "but not in strict mode"

echo "[$(ls temporary)]" >replies
expect 1 '[]' "no temporary file is left"
