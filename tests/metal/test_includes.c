/* The inlined text must mean what the files do. The host's preprocessor is the judge of both. */
#include "conformance/harness/test.h"
#include "metal/includes.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

/* Shows where the preprocessor believes itself to be. */
#define HERE "at(__FILE__, __LINE__)\n"

static void release_json(void *json) {
    json_decref(json);
}

static const char *inlined(foil_library_desc desc, json_t **included) {
    desc.source_length = (int64_t)strlen(desc.source);
    json_t *paths = test_defer(release_json, json_array());
    char *source = NULL;
    REQUIRE_MSG(metal_inline_includes(&desc, paths, &source) == FOIL_OK, "%s", foil_last_error());
    if (included)
        *included = paths;
    return test_defer(free, source);
}

/* The tokens with no white space, or NULL if the preprocessor refuses the file. */
static const char *preprocessed(const char *path, const char *flags) {
    const char *compiler = getenv("CC") ? getenv("CC") : "cc";
    const char *output = test_format("%s/preprocessed", test_directory());
    if (system(test_format("%s -E -P -w -x c %s '%s' >'%s' 2>/dev/null", compiler, flags, path,
                           output)) != 0)
        return NULL;
    char *tokens = test_defer(free, file_read(output, NULL));
    char *end = tokens;
    for (const char *at = tokens; *at; at++)
        if (!strchr(" \t\r\n", *at))
            *end++ = *at;
    *end = '\0';
    return tokens;
}

static const char *inlined_file(const char *source) {
    const char *directory = test_format("%s/system", test_directory());
    const foil_library_desc desc = {.source = source,
                                    .path = test_write_file("src/main.metal", source),
                                    .include_dirs = &directory,
                                    .include_dir_count = 1};
    return test_write_file("alone/inlined.c", inlined(desc, NULL));
}

/* Compares the two with and without a macro A that the inliner knows nothing of. */
static void check_same(const char *source) {
    const char *alone = inlined_file(source);
    const char *original = test_format("%s/src/main.metal", test_directory());
    for (int defined = 0; defined < 2; defined++) {
        const char *flag = defined ? "-DA" : "";
        const char *expected =
            preprocessed(original, test_format("%s -I'%s/system'", flag, test_directory()));
        const char *actual = preprocessed(alone, flag);
        REQUIRE(expected && actual);
        CHECK_STR(actual, expected);
    }
}

TEST(names_and_lines_survive) {
    test_write_file("src/a.h", HERE "#include \"deep/b.h\"\n" HERE);
    test_write_file("src/deep/b.h", "\n\n#include \"c.h\"\n#include <d.h>\nat(__FILE__, __LINE__)");
    test_write_file("src/deep/c.h", "\r\n" HERE);
    test_write_file("system/d.h", HERE);
    check_same(HERE "  # /* one\n two */ include \\\n \"a.h\" // three\n" HERE);
}

TEST(comments_and_strings_hide_directives) {
    test_write_file("src/a.h", "#error pasted\n");
    check_same("/*\n#include \"a.h\"\n*/\n// \\\n#include \"a.h\"\n\"/*\" '\"'\n" HERE);
}

TEST(a_guarded_header_is_read_once_whichever_branch_comes_first) {
    test_write_file("src/guard.h", "#ifndef G\n#define G\n" HERE "#endif\n");
    test_write_file("src/once.h", "#pragma once\n" HERE);
    check_same("#ifdef A\n#include \"guard.h\"\n#include \"once.h\"\n" HERE "#else\n" HERE
               "#endif\n" HERE
               "#include \"guard.h\"\n#include \"once.h\"\n#include \"once.h\"\n" HERE);
}

TEST(an_imported_header_is_read_once) {
    test_write_file("src/a.h", HERE);
    check_same("#ifdef A\n#import \"a.h\"\n#endif\n" HERE
               "#import \"a.h\"\n#include \"a.h\"\n" HERE);
}

TEST(an_unguarded_header_is_read_each_time) {
    test_write_file("src/list.def", "X(1) X(2)\n");
    check_same("#define X(n) a##n\n#include \"list.def\"\n#undef X\n#define X(n) b##n\n"
               "#include \"list.def\"\n" HERE);
}

TEST(an_undefined_guard_lets_the_header_in_again) {
    test_write_file("src/guard.h", "#ifndef G\n#define G\n" HERE "#endif\n");
    check_same("#include \"guard.h\"\n#ifdef A\n#undef G\n#endif\n#include \"guard.h\"\n" HERE);
}

TEST(an_ifndef_that_defines_nothing_is_no_guard) {
    test_write_file("src/unless.h", "#ifndef A\n" HERE "#endif\n");
    check_same("#include \"unless.h\"\n#include \"unless.h\"\n" HERE);
}

TEST(headers_may_include_each_other) {
    test_write_file("src/a.h", "#pragma once\n#include \"b.h\"\n" HERE);
    test_write_file("src/b.h", "#ifndef B\n#define B\n#include \"a.h\"\n" HERE "#endif\n");
    check_same("#ifdef A\n#include \"a.h\"\n#endif\n#include \"b.h\"\n" HERE);
}

TEST(a_missing_header_in_a_skipped_branch_is_no_error) {
    test_write_file("src/a.h", HERE);
    check_same("#if 0\n#include \"missing.h\"\n#endif\n"
               "#if __has_include(\"a.h\") && !__has_include(\"missing.h\")\n#include "
               "\"a.h\"\n#endif\n" HERE);
    CHECK(preprocessed(inlined_file("#include \"missing.h\"\n"), "") == NULL);
}

TEST(a_macro_may_name_the_header) {
    test_write_file("src/a.h", HERE);
    check_same("#define FIRST \"a.h\"\n#define SECOND FIRST\n#include SECOND\n" HERE);
}

TEST(a_macro_with_a_header_for_each_branch_is_refused) {
    test_write_file("src/a.h", HERE);
    const char *alone = inlined_file(
        "#ifdef A\n#define NAME \"a.h\"\n#else\n#define NAME \"b.h\"\n#endif\n#include NAME\n");
    CHECK(preprocessed(alone, "") == NULL);
    CHECK_CONTAINS(test_defer(free, file_read(alone, NULL)), "cannot tell which file NAME names");
}

TEST(the_sources_own_line_directives_hold) {
    test_write_file("src/a.h", HERE);
    check_same("#line 100 \"generator.py\"\n#include \"a.h\"\n" HERE);
}

TEST(endless_inclusion_is_left_as_an_error) {
    test_write_file("src/loop.h", "#include \"loop.h\"\n#include \"loop.h\"\n");
    CHECK(preprocessed(inlined_file("#include \"loop.h\"\n"), "") == NULL);
}

TEST(an_isolated_library_sees_only_its_own_files) {
    const foil_source_file given = {"given.h", "from_memory", 11};
    const char *source =
        test_format("#include \"given.h\"\n#include \"%s\"\n#include <foil/kernel.h>\n",
                    test_write_file("disk.h", "from_disk"));
    json_t *included = NULL;
    const char *result = inlined((foil_library_desc){.source = source,
                                                     .path = "main.metal",
                                                     .files = &given,
                                                     .file_count = 1,
                                                     .isolated = true},
                                 &included);
    CHECK_CONTAINS(result, "from_memory");
    CHECK(!strstr(result, "from_disk"));
    CHECK(!strstr(result, "#include <foil/"));
    CHECK_INT(json_array_size(included), 1);
    CHECK_STR(json_string_value(json_array_get(included, 0)), "given.h");
}
