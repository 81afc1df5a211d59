#!/bin/sh
# The version-1 fixture, damaged copies of it, and .npy files.
. "${top_srcdir:?}/tests/cli/tap.sh"
fixture=$top_srcdir/tests/trace/version-1
arrays=$top_srcdir/tests/npy/files

says "version 1 replays" 0 "3 dispatches: 3 identical" foil replay "$fixture" --ulp 0
says "so does version 2" 0 "1 dispatch: 1 identical" foil replay "${fixture%1}2" --ulp 0

fresh() { rm -rf t && cp -R "$fixture" t && chmod -R u+w t; }
refused() {
    says "diff: $1" 2 "$2" foil diff "$fixture" t
    says "replay: $1" 2 "$2" foil replay t
}
edited() {
    fresh
    sed "$3" "$fixture/trace.jsonl" >t/trace.jsonl
    refused "$1" "$2"
}
edited "a newer version" "version 3, which needs a newer Foil" '1s/"version":1/"version":3/'
edited "a newer version" "version 3, which needs a newer Foil" '1s/"version":1/"version":3/'
edited "no header" "no header" 1d
edited "a line that is not JSON" "trace.jsonl:3: corrupt trace" '3s/^./?/'
edited "a path as a chunk" "outside the trace" 's|"chunks":\["[0-9a-f]*"|"chunks":["../../secret"|'
edited "a huge buffer" "is not from 1 to" 's/"length":32,/"length":9000000000000000000,/'
edited "too few chunks" "chunks, not 1" 's/"length":400,"before"/"length":4000000000,"before"/'
edited "an offset past the end" "outside the buffers" 's/"offset":0}/"offset":99999}/'
edited "a pointer past the end" "pointers overlap or lie outside" 's/"pointers":\[\[0,/"pointers":[[96,/'
edited "an unknown pipeline" "unknown pipeline" '/"op":"pipeline"/d'

chunk=$(basename "$(find "$fixture/data" -type f | sort | head -n 1)")
fresh; rm "t/data/$chunk"; refused "a missing chunk" "$chunk"
fresh; head -c 12 "$fixture/data/$chunk" >"t/data/$chunk"; refused "a truncated chunk" "corrupt"
fresh; cp "$(find "$fixture/data" -type f | sort | tail -n 1)" "t/data/$chunk"
refused "the wrong chunk" "corrupt"
fresh; ln -sf "$fixture/data/$chunk" "t/data/$chunk"; refused "a linked chunk" "outside the trace"
fresh; rm -r t/data; ln -s "$fixture/data" t/data; refused "a linked folder" "outside the trace"
fresh; rm t/trace.jsonl; mkfifo t/trace.jsonl; refused "a pipe as the log" "not a regular file"
fresh; head -c 20000000 /dev/zero >>t/trace.jsonl; refused "an endless line" "MiB long"
fresh; rm t/trace.jsonl; refused "no log" "is not a trace"

says "a trace and an array" 2 "two traces or two .npy files" foil diff "$fixture" "$arrays/half.npy"
says "a missing file" 2 "absent" foil diff absent "$fixture"
says "an array of objects" 2 "objects.npy" foil diff "$arrays/half.npy" "$arrays/objects.npy"
for name in version1 version2 version3 fortran big_endian scalar empty record complex bfloat bytes; do
    says "$name.npy equals itself" 0 "identical" foil diff "$arrays/$name.npy" "$arrays/$name.npy"
done

[ -n "${PYTHON:-}" ] || exit 0
"$PYTHON" - <<'END' || exit 99
import numpy as np

a = np.arange(24).reshape(2, 3, 4) / 7
b = a.astype("f4")
np.save("double", a)
np.save("single", np.asfortranarray(b).astype(">f4"))
np.save("flat", b.ravel())
b[1, 2, 0] = np.nextafter(b[1, 2, 0], np.float32(9))
np.save("nudged", b)
np.save("long", np.array([1, 2**62 + 1]))
np.save("long2", np.array([1, 2**62]))
np.save("short", np.array([1, -2], "i2"))
np.save("real", np.array([1.0, -2.0]))
np.save("z", np.array([1 + 2j], "c8"))
np.save("z2", np.array([1 + 3j], "c16"))

many = np.arange(600_000, dtype="f4")
np.save("many", many)
many[524_288] = 0.5
np.save("many2", many.astype("f8"))
many = many.astype("f8")
many[-1] = 1e300
np.save("vast", many)
for name, last in ("sparse1", 1), ("sparse2", 2):
    sparse = np.lib.format.open_memmap(name + ".npy", "w+", "f4", (1 << 26,))
    sparse[-1] = last
    sparse.flush()
END
differs() { says "$1" 0 "$2" sh -c '"$FOIL" diff "$@"; [ $? = 1 ]' - "$3" "$4" --ulp 0; }
says "layouts and widths meet" 0 "identical" foil diff double.npy single.npy
differs "one ULP" "element[1][2][0]: A = 2.857143, B = 2.8571432" double.npy nudged.npy
differs "shapes" "the shapes differ" single.npy flat.npy
differs "integers are exact" "A = 4611686018427387905, B = 4611686018427387904" long.npy long2.npy
differs "narrow integers widen" "B = -2" long.npy short.npy
differs "complex parts" "element[0].imag: A = 2, B = 3" z.npy z2.npy
differs "conversion across chunks" "element[524288]: A = 524288, B = 0.5" many.npy many2.npy
differs "a late value that is too large for float" "2 of 600000 values differ" many.npy vast.npy
succeeds "large arrays are streamed" "$PYTHON" -c '
import os, resource, subprocess
diff = subprocess.run([os.environ["FOIL"], "diff", "sparse1.npy", "sparse2.npy"], capture_output=True)
assert b"element[67108863]: A = 1, B = 2" in diff.stdout, diff
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 128 << 10'
says "integers against floats" 0 "identical" foil diff short.npy real.npy
