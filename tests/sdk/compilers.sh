#!/bin/sh
# cc, c++ and as: Apple's flags, and files that are embedded in Mach-O's ways.
. "${top_srcdir:?}/tests/sdk/common.sh"
cc() { "$tools/cc" "$@"; }
# GNU ld warns of the functions that a sanitizer's library stands in for.
built() { cc -Werror "$@" ${sanitizer:+-Wl,--no-warnings} -o program && start ./program; }

cat >blocks.c <<'END'
#include <dispatch/dispatch.h>
#include <math.h>
#include <stdio.h>
int main(int argc, char **argv) {
    __block double root = 0;
    dispatch_semaphore_t done = dispatch_semaphore_create(0);
    dispatch_async(dispatch_queue_create("q", NULL), ^{
        root = cbrt(26 + argc);
        dispatch_semaphore_signal(done);
    });
    dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
    printf("%g\n", root);
}
END
prints "blocks, dispatch and libm need no flag" 3 built blocks.c
printf '#include <math.h>\n#include <time.h>\ndouble x = M_PI + CLOCK_MONOTONIC;\n' >posix.c
prints "ISO C still sees POSIX" "" cc -std=c99 -fsyntax-only posix.c
echo 'int main(void) { return 0; }' >plain.c
needed() { cc plain.c -o plain && readelf -d plain | sed -n 's/.*NEEDED.*\[\(.*\)\.so.*/\1/p'; }
prints "a plain program stays plain" libc needed

echo '-Wl,-framework,Foundation "-mmacosx-version-min=13.0" -Wl,@symbols.txt' >flags.txt
echo '-U _PyErr_Clear' >symbols.txt
prints "Apple's flags are taken" "" built plain.c -arch arm64 -isysroot "$("$tools/xcrun" --show-sdk-path)" \
    -framework Metal -lobjc -Wl,-dead_strip -Xlinker -framework -Xlinker Cocoa @flags.txt
echo "int f(void);" >header.h
prints "a header is precompiled" "" cc header.h -o header.pch
says "a flag that GNU ld would misread is refused" 2 "'-order_file' is not supported" \
    cc plain.c -Wl,-order_file,order.txt
says "clang refuses what it does not know" 1 "-fno-such-thing" cc -fno-such-thing plain.c
warned() { cc plain.c -framework Accelerate 2>&1; }
says "a framework that Foil lacks is named" 0 "no framework 'Accelerate'" warned

mkdir lib
echo 'int answer(void) { return 42; }' >answer.c
printf '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%%d\\n", answer()); }\n' >ask.c
prints "links a dylib" "" cc -dynamiclib answer.c -install_name @rpath/libanswer.dylib \
    -compatibility_version 1.0 -o lib/libanswer.dylib
prints "which a program finds by its own place" 42 built ask.c lib/libanswer.dylib -rpath @executable_path/lib
cc -dynamiclib answer.c -o libhere.dylib
prints "-l finds a dylib, and so does the program" 42 built ask.c -L. -lhere

printf 'a;b' >'my data.txt'
cat >data.s <<'END'
; Apple silicon's comment, with an apostrophe
    .section __DATA,__blob
    .globl _blob_start; .globl _blob_end
_blob_start: .incbin "my data.txt" // another comment
_blob_end:
    .const_data
    .private_extern _table
    .byte 1
    .align 6
_table:
    .quad _blob_start, Lname
    .word _blob_end - _blob_start, 7
    .cstring
Lname: .asciz "_kept;as//it is"
    .globl _zeros
    .zerofill __DATA,__bss,_zeros,128,5
    .subsections_via_symbols
END
printf '#define VALUE 9\n.data\n.globl _bare\n_bare: .long VALUE\n' >bare.S
printf '.section .rodata\n.globl _elf\n_elf: .long 5\n.section .note.GNU-stack\n' >elf.s
printf '.section __DATA,__blob\n.ascii "cd"\n' >more.s
cat >embedded.c <<'END'
#include <mach-o/getsect.h>
#include <mach-o/ldsyms.h>
extern const struct { const char *blob, *name; int size, seven; } table;
extern const int bare, _elf, zeros[32];
extern const char bound[] __asm("section$start$__TEXT$__extra");
static void show(const char *segment, const char *section) {
    unsigned long size = 0;
    const uint8_t *data = getsectiondata(&_mh_execute_header, segment, section, &size);
    printf(" [%.*s]", (int)size, data ? (const char *)data : "");
}
int main(void) {
    printf("%.*s %s %d %d %d %d %d %c", table.size, table.blob, table.name, table.seven,
           (int)((uintptr_t)&table % 64), zeros[31], bare, _elf, bound[0]);
    show("__DATA", "__blob"), show("__TEXT", "__extra"), show("__DATA", "__none");
    puts("");
}
END
prints "as takes Mach-O assembly" "" "$tools/as" -arch arm64 more.s -o more.o
prints "so does cc" "" cc -Werror -MD -DUNUSED -c data.s -o data.o
says "whose dependencies name the original" 0 "data.o: data.s" cat data.d
prints "symbols, sections and alignment come through" "a;b _kept;as//it is 7 0 0 9 5 a [a;bcd] [a;b] []" \
    built embedded.c data.o more.o bare.S elf.s -Wl,-sectcreate,__TEXT,__extra,'my data.txt'
printf '.const\n\n.nonsense\n' >wrong.s
says "an error in assembly has its line" 1 "wrong.s:3" cc -c wrong.s

cat >lax.cpp <<'END'
#include <vector>
std::unique_ptr<std::vector<uint8_t>> bytes;
constexpr std::pair<long, char> both = std::make_tuple(1, 'b');
static_assert(both.first == 1 && both.second == 'b', "");
#ifdef __APPLE__
#error told
#endif
END
prints "C++ may count on libc++'s includes" "" "$tools/c++" -stdlib=libc++ -fsyntax-only lax.cpp
says "__APPLE__ is a switch" 1 "told" foil sdk --pretend macro -- c++ -E lax.cpp
