#!/bin/sh
# foil run with textures, samplers and pictures, and the traces that it records of them.
. "${top_srcdir:?}/tests/cli/tap.sh"
cp "$top_srcdir/tests/cli/images.metal" .

run() { kernel=$1 threads=$2; shift 2; foil run images.metal "$kernel" --threads "$threads" "$@"; }
copy() { threads=$1 in=$2 out=$3; shift 3; run copy "$threads" --arg "in=$in" --arg "out=$out" "$@"; }
look() {
    how=$1 where=$2; shift 2
    run look 1 --arg in=texture:r32float:2x2:0,1,2,5 --arg "how=$how" --arg "where=$where" \
        --arg found=zeros:1 --print found "$@"
}
refuses() { says "$1" 2 "$3" copy 1,1 "$2" texture:rgba8unorm:1x1:zeros; }

prints "values are stored channels in memory order" "out = 3 2 1 4 7 6 5 8" \
    copy 2,1 texture:bgra8unorm:2x1:1,2,3,4,5,6,7,8 texture:rgba8unorm:2:uninit --print out
prints "a packed pixel is one number" "out = 1 0 0 1" \
    copy 1,1 texture:rgb10a2unorm:1x1:0xc00003ff texture:rgba16float:1x1:ones --print out
prints "patterns need no count" "tally = 1 2 3 4" \
    run count 2,2 --arg tally=texture:r32uint:2x2:iota --print tally --expect tally=1,2,3,4
prints "the default sampler is the nearest" "found = 1 0 0 1" look sampler: 0.6,0.1,0
prints "a sampler takes MSL's words" "found = 0.5 0 0 1" \
    look sampler:filter=linear,address=repeat 0,0.25,0
prints "pixel coordinates" "found = 2 0 0 1" look sampler:coord=pixel 0.5,1.5,0
prints "--mipmaps" "found = 2 0 0 1" look sampler:mip_filter=nearest 0,0,1 --mipmaps in
prints "arrays of textures, cubes, volumes and slices" "found = 7 7 4 3 0.5" run shapes 1 \
    --arg 'pair[1]=same:pair[0]' --arg 'pair[0]=texture:r32float:1:7' \
    --arg cube=texture:r32float:1x1x6:iota --arg volume=texture:r16float:2x1x2:iota \
    --arg depths=texture:depth32float:1x1x2:0.25,0.5 --arg found=zeros:5 --print found
if has_emulator; then
    prints "multisample depth" "found = 6 7" run samples 1 --arg one=texture:depth32float:2x1x4:iota \
        --arg many=texture:depth32float:1x2x2x2:iota --arg found=zeros:1 --print found
else
    skip "multisample depth" "Metal cannot upload to a multisample texture"
fi

refuses "an unknown format" texture:rgb8:1x1:zeros "no pixel format 'rgb8'"
refuses "a compressed one" texture:bc1_rgba:4x4:zeros "compressed pixel formats, such as bc1_rgba"
refuses "too wide" texture:r8unorm:16385x1:zeros "16385, and that of a texture2d must be from 1 to 16384"
refuses "a bad size" texture:r8unorm:4x0:zeros "not '4x0'"
refuses "a third axis" texture:r8unorm:1x1x2:zeros "too many axes for a texture2d"
refuses "too few values" texture:r8unorm:2x2:1,2 "take 4 values in r8unorm, and 2 are given"
refuses "a value out of range" texture:r8unorm:1x1:256 "'256'"
refuses "no value" texture:r8unorm:1x1 "texture:r8unorm:1x1:zeros"
refuses "a buffer's value" zeros:4 "a texture parameter takes"
refuses "integers for floats" texture:r8uint:1x1:zeros "does not match the format r8uint"
refuses "a missing file" @absent.png "absent.png"
refuses "another kind of file" @images.metal "not a PNG file"
printf '\377\330\377\340\0\20JFIF' >photo.png
refuses "a JPEG" @photo.png "it is a JPEG file"
printf 'version https://git-lfs.github.com/spec/v1\n' >pointer.png
refuses "one that Git has not fetched" @pointer.png "Git LFS"
printf '\211PNG\n\032\n\0' >text.png
refuses "one that was copied as text" @text.png "line endings"
printf '\211PNG\r\n\032\n\0\0\0\4CgBI\0\0\0\0\0\0\0\0' >bundled.png
refuses "one from an iOS app" @bundled.png "Xcode"
says "a bad key" 2 "no key 'wrap'" look sampler:wrap=repeat 0,0,0
says "a bad mode" 2 "one of nearest, linear" look sampler:filter=cubic 0,0,0
says "pixel coordinates must clamp" 2 "that of s repeats" look sampler:coord=pixel,address=repeat 0,0,0
capture look sampler: 0,0,0 --save found=x.png --save found=x.npy
[ $status = 0 ] && grep -q "will hold this buffer as .npy" "$work/stderr"
verdict $? "only a texture is a picture"
succeeds "and a buffer is saved as an array under any name" cmp x.png x.npy

if has_emulator; then
    capture env FOIL_CACHE_DIR="$work/cache" "$FOIL" check images.metal --build --filter count \
        --backend emulator --option executor=pocl --option verbose=1
    [ $status = 0 ] && grep -q "count: built by PoCL" "$work/stderr"
    verdict $? "--build makes machine code of a kernel with textures"
fi

look sampler:filter=linear 0.4,0.4,0.5 --mipmaps in --record look.trace >/dev/null 2>&1
says "a sampler is replayed" 0 "1 identical" foil replay look.trace
says "and shown" 0 "how = sampler(min_filter=linear,mag_filter=linear)" \
    foil show look.trace --dispatch 0
also "with the texture" "in (read-only): texture2d of 2x2 r32float, with 2 levels"
sed 's/"size":\[2,2,1\]/"size":[2,9,1]/' look.trace/trace.jsonl >log && mv log look.trace/trace.jsonl
says "a texture that outgrows its buffer" 2 "corrupt trace" foil replay look.trace

[ -n "${PYTHON:-}" ] || { skip "pictures" "there is no NumPy"; exit 0; }
pictures() { "$PYTHON" "$top_srcdir/tests/cli/pictures.py" "$@"; }
picture() { in=$1 format=$2; shift 2; copy 12,10 "$in" "texture:$format:12x10:uninit" "$@"; }
pictures make

for kind in rgba rgb grey grey2 grey_alpha keyed palette interlaced; do
    prints "a PNG that is $kind" "" picture "@$kind.png" rgba8unorm --expect "out=$kind.npy"
done
prints "16 bits of grey" "" picture @grey16.png rgba16unorm --expect out=grey16.npy
prints "16 bits of colour" "" picture @rgba16.png rgba32float --save out=deep.png
succeeds "are saved as they came" pictures same deep.png rgba16.npy
prints "sRGB keeps the file's bytes" "" \
    picture texture:bgra8unorm_srgb:@rgba.png bgra8unorm_srgb --save out=saved.PNG --expect out=rgba.png
succeeds "and so does saving" pictures same saved.PNG rgba.npy
prints "one channel" "" picture @rgba.png r8unorm --save out=red.png --save out=saved.npy
succeeds "is saved as grey" pictures same red.png red.npy
prints "an array of bytes is a texture" "" picture @saved.npy r8unorm --expect out=red.npy
prints "so is one of three doubles" "" picture @three.npy rgba8unorm --expect out=rgb.png
says "an integer parameter gets the samples" 0 "tally = $("$PYTHON" -c \
    "import numpy; print(*numpy.load('rgba.npy').flat[:4])")" run count 0 --arg tally=@rgba.png --print tally
says "a picture that differs" 1 "[3, 7, 1]" picture @rgba.png rgba8unorm --expect out=edited.png
prints "by one step" "" picture @rgba.png rgba8unorm --expect out=edited.png --ulp 1
says "which is more than 0.003" 1 "out" picture @rgba.png rgba8unorm --expect out=edited.png --atol 0.003
refuses "a truncated file" @cut.png "damaged PNG file: it is truncated"
refuses "a changed bit" @flipped.png "damaged PNG file"
refuses "a huge one" @huge.png "100000x2000000 pixels, and the limit is 16384x16384"
refuses "one that only claims to be large" @hollow.png "damaged PNG file"
refuses "a picture of another size" texture:r8unorm:4x4:@grey.png "has 12x10 pixels"

picture @rgba.png rgba8unorm --record a.trace
picture @edited.png rgba8unorm --record b.trace
says "a picture is replayed" 0 "1 identical" foil replay a.trace --export arrays
succeeds "and exported" pictures same arrays/0-out-replayed.npy rgba.npy
shows "a diff names the pixel" "out(7, 3).g" foil diff a.trace b.trace --html page.html
pictures page page.html
succeeds "its page shows A" pictures same shown-0.png rgba_rgb.npy
succeeds "B" pictures same shown-1.png edited_rgb.npy
succeeds "and their difference" pictures same shown-2.png heat.npy
says "a step of a channel is one ULP" 0 "1 within tolerance" foil diff a.trace b.trace --ulp 1

succeeds "the example" "${top_builddir:?}/examples/image-filter/thumbnail" \
    "$top_srcdir/examples/image-filter/filters.metal" rgba.png thumbnail.png
succeeds "matches NumPy" pictures same thumbnail.png thumbnail.npy 1
