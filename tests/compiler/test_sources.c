/* Sources as people save them, and sources past the limits. */
#include "conformance/harness/release.h"
#include "conformance/harness/test.h"
#include "support/file.h"

#include <foil/foil.h>
#include <string.h>
#include <unistd.h>

#define KERNEL "kernel void k(device int *p) { *p = 1; }"

/* The first kernel's name, or the error. */
static const char *compile(foil_library_desc desc) {
    foil_device *device = NULL;
    foil_library *library = NULL;
    REQUIRE(foil_device_open(&(foil_device_desc){.backend = "emulator"}, &device) == FOIL_OK);
    test_defer(test_close_device, device);
    if (foil_library_create(device, &desc, &library) != FOIL_OK)
        return test_format("%s", foil_last_error());
    const foil_library_info *info =
        foil_library_get_info(test_defer(test_release_library, library));
    return info->kernel_count > 0 ? info->kernels[0].name : "no kernel";
}

static const char *compile_text(const char *source) {
    return compile((foil_library_desc){.source = source, .path = "a.metal"});
}

static const char *compile_file(const char *path) {
    return compile((foil_library_desc){.path = path});
}

/* `text` is ASCII. */
static const char *write_utf16(const char *name, const char *text, bool big_endian, bool marked) {
    const size_t length = strlen(text);
    unsigned char *units = test_alloc((length + 1) * 2);
    units[big_endian] = 0xff;
    units[!big_endian] = 0xfe;
    for (size_t i = 0; i < length; i++)
        units[2 + (2 * i) + big_endian] = (unsigned char)text[i];
    const char *path = test_write_file(name, "");
    REQUIRE(file_write_atomic(path, units + (marked ? 0 : 2), (length + marked) * 2));
    return path;
}

static const char *repeat(const char *piece, size_t count) {
    const size_t length = strlen(piece);
    char *text = test_alloc((length * count) + 1);
    for (size_t i = 0; i < count * length; i++)
        text[i] = piece[i % length];
    return text;
}

TEST(marks_and_line_ends_change_nothing) {
    CHECK_STR(compile_text("\xef\xbb\xbf#include <metal_stdlib>\r\n" KERNEL "\r\n"), "k");
    CHECK_STR(compile_text(KERNEL " // and no final newline"), "k");
    CHECK_STR(compile_text(""), "no kernel");
    CHECK_CONTAINS(compile_text("\xef\xbb\xbf"
                                "constant int x = y;"),
                   "a.metal:1:18: error");
    CHECK_CONTAINS(compile_text("//\r\n\r\n\tconstant  int x = y;\r\n"),
                   "a.metal:3:20: error: use of undeclared identifier 'y'\n"
                   "\tconstant  int x = y;\n\t                  ^");
    CHECK_CONTAINS(compile_text("//\r\rconstant int x =  y;\r"), "a.metal:3:19: error");
}

TEST(utf16_is_read_in_sources_and_their_includes) {
    write_utf16("inner.h", "#define NAME wide\r\n", true, true);
    write_utf16("outer.h", "#include \"inner.h\"\r\n", false, true);
    CHECK_STR(compile_file(write_utf16("a.metal", "#include \"outer.h\"\nkernel void NAME() {}",
                                       false, true)),
              "wide");
    CHECK_CONTAINS(compile_file(write_utf16("b.metal", "\nconstant int x = y;", true, true)),
                   "b.metal:2:18: error");
}

TEST(comments_and_names_need_not_be_ascii) {
    CHECK_STR(compile_text("// caf\xe9\n/* \xff\xfe */ " KERNEL), "k");
    CHECK_STR(compile_text("kernel void gr\xc3\xb6\xc3\x9f"
                           "e() {} // \xe6\x97\xa5\xe6\x9c\xac"),
              "gr\xc3\xb6\xc3\x9f"
              "e");
    test_write_file("\xc3\xa9 \"x\"/\xe6\x97\xa5.h", "// caf\xe9\n" KERNEL);
    CHECK_STR(
        compile_file(test_write_file("\xc3\xa9 \"x\"/a b\\.metal", "#include \"\xe6\x97\xa5.h\"")),
        "k");
    CHECK_STR(compile_file(test_write_file("caf\xe9.metal", KERNEL)), "k");
    test_write_file("caf\xe9/a.h", KERNEL);
    CHECK_STR(compile_file(test_write_file("caf\xe9/a.metal", "#include \"a.h\"")), "k");
    test_write_file("caf\xe9.h", KERNEL);
    CHECK_STR(compile_file(test_write_file("latin.metal", "#include \"caf\xe9.h\"")), "k");
    CHECK_STR(compile((foil_library_desc){.source = KERNEL, .path = "-o"}), "k");
}

TEST(continued_lines_and_raw_strings_keep_later_lines_true) {
    CHECK_STR(compile_text("ker\\\nnel void k(dev\\\r\nice int *p) {} // \\\n }"), "k");
    CHECK_CONTAINS(compile_text("static_assert(true, R\"x(\n# 9 \"b\"\n{ double )\"\n)x\");\n"
                                "#define TWO 1 + \\\n 1\nconstant int x = TWO + y;"),
                   "a.metal:7:24: error: use of undeclared identifier 'y'");
    CHECK_CONTAINS(
        compile_text("#line 40 \"made.metal\"\nconstant int  x = y;"),
        "made.metal:40:19: error: use of undeclared identifier 'y'\nconstant int  x = y;");
    CHECK_CONTAINS(compile_text("\n#line 1\n\nconstant int  x = y;"), "a.metal:2:19: error");
}

TEST(a_file_that_has_include_missed_is_noticed_later) {
    const char *path =
        test_write_file("a.metal", "#if __has_include(\"b.h\")\nkernel void with() {}\n"
                                   "#else\nkernel void without() {}\n#endif\n");
    CHECK_STR(compile_file(path), "without");
    test_write_file("b.h", "");
    CHECK_STR(compile_file(path), "with");
}

TEST(a_header_is_included_once_by_any_of_its_names) {
    const char *header = test_write_file("real.h", "#pragma once\n" KERNEL);
    REQUIRE(symlink(header, test_format("%s.link", header)) == 0);
    CHECK_STR(
        compile_file(test_write_file("a.metal", "#include \"real.h\"\n#include \"real.h.link\"")),
        "k");
}

TEST(sources_past_the_limits_are_refused) {
    CHECK_CONTAINS(compile_text(repeat("        ", (4 << 20) + 1)), "limit of 32 MiB");
    CHECK_CONTAINS(compile_text(repeat("(", 257)), "limit of 256");
    CHECK_STR(compile_text(test_format("kernel void k() %s%s", repeat("{", 256), repeat("}", 256))),
              "k");
    CHECK_CONTAINS(
        compile_file(test_write_file("self.metal", repeat("#include \"self.metal\"\n", 2))),
        "nested too deeply");
    CHECK_CONTAINS(compile_text("template <int N> struct S : S<N + 1> {}; constant S<0> s = {};"),
                   "maximum depth");
    CHECK_CONTAINS(compile_text(test_format("constant int x = %s1;", repeat("!", 200000))),
                   "nests");
    CHECK_STR(compile_text(KERNEL " // after a crash"), "k");
}

FULL_TEST(macros_that_explode_are_refused) {
    CHECK_CONTAINS(compile_text(repeat(";", 4100000)), "limit of 4000000 tokens");
    CHECK_CONTAINS(
        compile_text(test_format("#define D(x) x x\n%s1%s", repeat("D(", 40), repeat(")", 40))),
        "limit of");
    const char *chain = "#define M0 a_long_name_that_fills_the_output\n";
    for (int i = 1; i <= 40; i++)
        chain = test_format("%s#define M%d M%d M%d\n", chain, i, i - 1, i - 1);
    CHECK_CONTAINS(compile_text(test_format("%sM40", chain)), "limit of 32 MiB");
}
