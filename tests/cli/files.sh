#!/bin/sh
# foil run with files that NumPy writes and reads.
[ -n "${PYTHON:-}" ] || exit 77
. "${top_srcdir:?}/tests/cli/tap.sh"
cp "$top_srcdir/tests/cli/types.metal" .

run() { foil run types.metal types --threads 1 "$@"; }
show() { run --arg f=0 --arg "$1" --print "${1%%=*}"; }
numpy() { "$PYTHON" -c "import numpy as np; $1"; }

numpy "
np.save('doubles.npy', np.arange(6.0).reshape(2, 3))
np.save('fortran.npy', np.asfortranarray(np.arange(6, dtype='>i2').reshape(2, 3)))
np.save('padded.npy', np.arange(12, dtype='f4').reshape(3, 4))
np.save('result.npy', np.array([1.0, 1, 2, 3, 4, 5]))
np.save('fraction.npy', np.array([1, 2.5]))
np.save('complex.npy', np.array([1 + 2j]))
np.save('empty.npy', np.zeros(0))
np.save('flat.npy', np.array([1, 2, 3, 4, 5, 6, 2**62 + 1]))
np.save('record.npy', np.array([([1, 2, 3], 4, [5, 6], -7)], dtype='3f8,u1,2f2,i4'))
np.savez('archive.npz', a=np.zeros(2))
np.array([1, -2], dtype='i4').tofile('two.bin')
" || exit 99

prints "converts by value" "h = 0 1 2 3 4 5" show h=@doubles.npy
prints "Fortran order and big-endian" "i = 0 1 2 3 4 5" show i=@fortran.npy
prints "rows fill vectors" "v = 0 1 2 3 4 5" show v=@doubles.npy
prints "rows may include the padding" "v = 0 1 2 4 5 6 8 9 10" show v=@padded.npy
prints "complex numbers are pairs" "h = 1 2" show h=@complex.npy
prints "numbers fill a struct" "p = 1 2 3 4 5 6 4611686018427387905" show p=@flat.npy
prints "fields fill a struct" "p = 1 2 3 4 5 6 -7" show p=@record.npy
prints "raw bytes" "i = 1 -2" show i=@two.bin

prints "saves" "" run --arg f=@doubles.npy --arg v=iota:2 --arg bf=0.5 --arg c=-1,2 \
    --arg p=@record.npy --save f=f.npy --save v=v.npy --save bf=bf.npy --save c=c.bin --save p=p.npy
prints "keeps the input's shape" "float32 [[1.0, 1.0, 2.0], [3.0, 4.0, 5.0]]" \
    numpy "a = np.load('f.npy'); print(a.dtype, a.tolist())"
prints "drops padding" "[[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]" numpy "print(np.load('v.npy').tolist())"
prints "widens bfloat" "[0.5]" numpy "print(np.load('bf.npy').tolist())"
prints "saves raw bytes" "[-1, 2]" numpy "print(np.fromfile('c.bin', 'i1').tolist())"
prints "a saved struct reads back" "p = 1 2 3 4 5 6 -7" show p=@p.npy

prints "--expect agrees" "" run --arg f=iota:6 --expect f=result.npy
says "--expect differs" 1 "f[0] = 1, expected 0" run --arg f=iota:6 --expect f=doubles.npy
says "--expect with a missing file" 2 "absent.npy" run --arg f=0 --expect f=absent.npy

head -c 140 doubles.npy >short.npy
echo "not an array" >text.npy
says "a fraction for an integer" 2 "2.5" show i=@fraction.npy
says "part of an element" 2 "takes 3 scalars" show v=@fraction.npy
says "part of an element in raw bytes" 2 "no multiple" show v=@two.bin
says "an empty array" 2 "no values" show h=@empty.npy
says "a truncated file" 2 "cut short" show h=@short.npy
says "another kind of file" 2 "not a .npy file" show h=@text.npy
says "an archive" 2 "numpy.save" show h=@archive.npz
says "a folder" 2 "directory" show h=@.
