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

echo "[$(ls temporary)]" >replies
expect 1 '[]' "no temporary file is left"
