/* Libraries from sources, files and bundles. */
#include "conformance/host/fixtures.h"

#include <stdio.h>
#include <string.h>

static const char uses_header[] = "#include \"terms.h\"\n"
                                  "kernel void answer(device unsigned *out) { out[0] = TERM; }\n";

static uint32_t answer_of(foil_library *library) {
    foil_buffer *out = test_buffer(NULL, 4);
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = host_pipeline(library, &(foil_pipeline_desc){.kernel = "answer"}),
        .threads = foil_1d(1),
        HOST_ARGUMENTS({"out", .buffer = out})}));
    return host_first(out);
}

TEST(macros_and_files_in_memory_reach_the_source) {
    const foil_library_desc desc = {
        .source = uses_header,
        .macros = (foil_option[]){{"TENS", "4"}, {"ONE", NULL}},
        .macro_count = 2,
        .files = &(foil_source_file){"terms.h", "#define TERM (TENS * 10 + ONE)", 0},
        .file_count = 1};
    foil_library *library = host_library(NULL, &desc);
    const foil_library_info *info = foil_library_get_info(library);
    REQUIRE(info->kernel_count == 1);
    CHECK_STR(info->kernels[0].name, "answer");
    CHECK_INT(answer_of(library), 41);
}

TEST(a_changed_or_newly_shadowing_include_is_noticed) {
    const char *directory = test_format("%s/headers", test_directory());
    const foil_library_desc desc = {.path = test_write_file("main.metal", uses_header),
                                    .include_dirs = &directory,
                                    .include_dir_count = 1};
    test_write_file("headers/terms.h", "#define TERM 1\n");
    foil_library *first = host_library(NULL, &desc);
    test_write_file("headers/terms.h", "#define TERM 2\n");
    CHECK_INT(answer_of(host_library(NULL, &desc)), 2);
    test_write_file("terms.h", "#define TERM 3\n");
    CHECK_INT(answer_of(host_library(NULL, &desc)), 3);
    CHECK_INT(answer_of(first), 1);
}

TEST(a_library_file_needs_none_of_its_sources) {
    const char *header = test_write_file("terms.h", "#define TERM BASE + 1 // caf\xe9\n");
    const char *main_file = test_write_file("main.metal", uses_header);
    const char *bundle = test_format("%s/kernels.metallib", test_directory());
    OK(foil_library_save(
        host_library(NULL, &(foil_library_desc){.path = main_file,
                                                .macros = &(foil_option){"BASE", "8"},
                                                .macro_count = 1,
                                                .math_mode = FOIL_MATH_SAFE}),
        bundle));
    REQUIRE(remove(header) == 0 && remove(main_file) == 0);
    foil_library *loaded = host_library(NULL, &(foil_library_desc){.path = bundle});
    CHECK_INT(answer_of(loaded), 9);
    const foil_library_desc *desc = foil_library_get_info(loaded)->desc;
    CHECK_INT(desc->math_mode, FOIL_MATH_SAFE);
    REQUIRE(desc->isolated && desc->file_count == 1);
    CHECK_CONTAINS(desc->files[0].text, "caf\xe9");
}

static foil_status load(const char *data, size_t length) {
    foil_library *library = NULL;
    const foil_status status =
        foil_library_deserialize(test_device(), data, (int64_t)length, &library);
    foil_library_release(library);
    return status;
}

TEST(damaged_newer_and_foreign_library_files_are_refused) {
    void *data = NULL;
    int64_t length = 0;
    OK(foil_library_serialize(test_library("kernel void nothing() {}"), &data, &length));
    test_defer(foil_free, data);
    OK(load(data, (size_t)length));
    OK(load(data, (size_t)length + 1)); /* with the NUL that embedding often adds */
    for (int64_t cut = 0; cut < length; cut++)
        FAILS(load(data, (size_t)cut), FOIL_ERROR_FORMAT, "library file");
    static const char newer[] = "{\"foil_library\":99}";
    static const char wrong[] = "{\"foil_library\":1,\"path\":\"a\",\"source\":{\"hex\":\"zz\"}}";
    FAILS(load(newer, strlen(newer)), FOIL_ERROR_FORMAT, "version 99");
    FAILS(load(wrong, strlen(wrong)), FOIL_ERROR_FORMAT, "damaged");
    FAILS(load("MTLB\x01\x80\x02\0\0\0", 10), FOIL_ERROR_FORMAT, "is truncated");
}

TEST(an_isolated_library_does_not_see_the_disk) {
    test_write_file("terms.h", "#define TERM 1\n");
    foil_library *library = NULL;
    const foil_library_desc desc = {.path = test_write_file("main.metal", uses_header),
                                    .isolated = true};
    FAILS(foil_library_create(test_device(), &desc, &library), FOIL_ERROR_COMPILE, "terms.h");
}

TEST(errors_name_the_file_and_the_cause) {
    foil_library *library = test_library("kernel void nothing() {}");
    const foil_library_desc desc = {.source = "\nkernel void k() { oops; }", .path = "mine.metal"};
    FAILS(foil_library_create(test_device(), &desc, &library), FOIL_ERROR_COMPILE,
          "mine.metal:2:19");
    CHECK(library == NULL);
    FAILS(foil_library_from_file(test_device(), test_format("%s/none.metal", test_directory()),
                                 &library),
          FOIL_ERROR_NOT_FOUND, "none.metal");
    FAILS(foil_library_from_file(test_device(), test_directory(), &library), FOIL_ERROR_IO,
          "directory");
    FAILS(foil_library_create(
              test_device(), &(foil_library_desc){.source = "", .language_version = FOIL_MSL(9, 0)},
              &library),
          FOIL_ERROR_UNSUPPORTED, "MSL 9.0");
}

static const char tells_version[] =
    "kernel void answer(device unsigned *out) { out[0] = __METAL_VERSION__; }\n";

static uint32_t version_given(int asked) {
    return answer_of(host_library(
        NULL, &(foil_library_desc){.source = tells_version, .language_version = asked}));
}

TEST(sources_get_the_newest_language_unless_one_is_pinned) {
    const int newest = foil_device_get_info(test_device())->language_version;
    host_enter_project("{}");
    CHECK_INT(foil_device_language(test_device()), newest);
    CHECK_INT(version_given(0), newest);
    OK(foil_preference_set("language", "3.0"));
    CHECK_INT(foil_device_language(test_device()), FOIL_MSL(3, 0));
    CHECK_INT(version_given(0), FOIL_MSL(3, 0));
    CHECK_INT(version_given(newest), newest);

    foil_library *library = NULL;
    OK(foil_preference_set("language", "9.1"));
    FAILS(foil_library_from_source(test_device(), tells_version, &library), FOIL_ERROR_UNSUPPORTED,
          "`language` asks for MSL 9.1");
    FAILS(foil_device_set_option(test_device(), "language", "c++17"), FOIL_ERROR_INVALID, "3.1");
}

TEST(kernels_are_listed_as_the_source_has_them) {
    const foil_library_info *info = foil_library_get_info(
        test_library("kernel void second() {}\nkernel void third () {}\nkernel void first() {}\n"));
    REQUIRE(info->kernel_count == 3);
    CHECK_STR(info->kernels[0].name, "second");
    CHECK_STR(info->kernels[1].name, "third");
    CHECK_STR(info->kernels[2].name, "first");
}
