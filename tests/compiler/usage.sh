#!/bin/sh
# What a pipeline's reflection says of its parameters and function constants, once they are folded.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >a.metal <<'END'
constant bool first [[function_constant(0)]];
constant bool second [[function_constant(1)]];
constant int third [[function_constant(2)]];
constant int derived = third + 5;
extern "C" void __foil_unsupported_ray_tracing();
static void fill(device int *out, threadgroup char *scratch) { *out = 1; }

kernel void passed_on(device int *out, threadgroup char *scratch) { fill(out, scratch); }
kernel void guarded(device int *out, device int *in) { const bool g = first; *out = g ? *in : 0; }
kernel void chosen(device int *a, device int *b, device int *c) { (*c ? a : b)[0] = 1; }
kernel void nested(device int *out) { const bool g = first; *out = g ? second : 7; }
kernel void indirect(device int *out) { if (derived == 5) *out = 1; }
kernel void asks(device int *out) { if (is_function_constant_defined(third)) *out = third; }
kernel void traces(device int *out) {
    if (first)
        __foil_unsupported_ray_tracing();
}
END

serve() {
    cat >request
    "${top_builddir:?}/emulator/compiler/foil-mslc" --serve --data "${top_srcdir:?}/emulator" \
        --cache "${FOIL_CACHE_DIR:-$work}" <request >reply
}
echo '{"request": "library", "output": "a.lib", "path": "a.metal"}' | serve

failed=0
# expect KERNEL FIRST NAME FACTS: with the constant `first` set so, the reply has these facts.
expect() {
    echo "{\"request\": \"pipeline\", \"library\": \"a.lib\", \"kernel\": \"$1\"," \
        "\"variant\": {}, \"constants\": [{\"index\": 0, \"hex\": \"$2\"}]}" | serve
    grep -oE '"(used|written)":[a-z]+|"unset_constants":[^]]*]|"error":.*' reply | tr -d '"' |
        tr '\n' ' ' >found
    if [ "$(cat found)" = "$4 " ]; then
        echo "ok - $3"
    else
        printf 'not ok - %s\n# %s\n' "$3" "$(cat found)"
        failed=1
    fi
}

written='used:true written:true' read='used:true written:false' unused='used:false written:false'
expect passed_on 00 "a parameter that is only passed on is unused" "$written $unused"
expect guarded 00 "so is one behind a false constant" "$written $unused"
expect guarded 01 "but not behind a true one" "$written $read"
expect chosen 00 "a choice of pointers writes only those" "$written $written $read"
expect nested 00 "an unset constant in dead code is not read" "$written"
expect nested 01 "one in live code is named" "$written unset_constants:[second]"
expect indirect 00 "it is 0, and is named through other constants" \
    "$written unset_constants:[third]"
expect asks 00 "it is not defined, and asking is no read" "$unused"
expect traces 00 "an unsupported feature may be folded away" "$unused"
expect traces 01 "otherwise it is refused by name" \
    'error:a.metal:16:9: error: Foil does not support ray tracing,kind:unsupported}'
exit $failed
