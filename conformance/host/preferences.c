/* foil.json, the environment and overrides. */
#include "conformance/host/fixtures.h"

#include "conformance/harness/release.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *backend(void) {
    return foil_device_get_info(test_device())->backend;
}

static foil_storage default_storage(void) {
    return foil_buffer_storage(host_buffer(NULL, FOIL_STORAGE_DEFAULT, 4));
}

static foil_status try_to_allocate(void) {
    foil_buffer *buffer = NULL;
    const foil_status status =
        foil_buffer_create(test_device(), &(foil_buffer_desc){.length = 4}, &buffer);
    foil_buffer_release(buffer);
    return status;
}

static const char *value_of(const char *key, foil_origin expected) {
    char *value = NULL;
    foil_origin origin = FOIL_ORIGIN_DEFAULT;
    OK(foil_preference_get(key, &value, &origin));
    CHECK_INT(origin, expected);
    return test_defer(foil_free, value);
}

static const char *contents_of(const char *path) {
    char *text = test_defer(free, file_read(path, NULL));
    REQUIRE(text);
    return text;
}

TEST(a_change_applies_to_the_very_next_allocation) {
    host_enter_project("{}");
    CHECK_INT(default_storage(), FOIL_STORAGE_PRIVATE);
    OK(foil_set_backend(backend(), &(foil_option){"storage", "shared"}, 1));
    CHECK_INT(default_storage(), FOIL_STORAGE_SHARED);
    OK(foil_set_backend(backend(), &(foil_option){"storage", NULL}, 1));
    CHECK_INT(default_storage(), FOIL_STORAGE_PRIVATE);
    CHECK_STR(value_of("backend", FOIL_ORIGIN_FILE), backend());
}

TEST(a_bad_value_is_stored_and_fails_the_next_allocation) {
    const char *path = host_enter_project("{}");
    foil_buffer *earlier = test_buffer(&(uint32_t){6}, 4);
    OK(foil_set_backend(backend(), &(foil_option){"storage", "managed"}, 1));
    FAILS(try_to_allocate(), FOIL_ERROR_INVALID, "private or shared, not 'managed'");
    CHECK_CONTAINS(foil_last_error(), path);
    CHECK_INT(host_first(earlier), 6);
    OK(foil_preference_unset(test_format("backends.%s.storage", backend())));
    OK(try_to_allocate());
    OK(foil_set_backend(backend(), &(foil_option){"storrage", "shared"}, 1));
    FAILS(try_to_allocate(), FOIL_ERROR_INVALID, "no option 'storrage'");
}

TEST(every_back_end_takes_metal_s_storage_unless_it_has_its_own) {
    host_enter_project("{\"backends\": {\"metal\": {\"storage\": \"shared\"}}}");
    CHECK_INT(default_storage(), FOIL_STORAGE_SHARED);
    OK(foil_set_backend(backend(), &(foil_option){"storage", "private"}, 1));
    CHECK_INT(default_storage(), FOIL_STORAGE_PRIVATE);
}

TEST(calls_beat_the_environment_which_beats_the_file) {
    host_enter_project(
        test_format("{\"backends\": {\"%s\": {\"storage\": \"shared\"}}}", backend()));
    host_set_variable("FOIL_STORAGE", "private");
    CHECK_INT(default_storage(), FOIL_STORAGE_PRIVATE);
    CHECK_STR(value_of("storage", FOIL_ORIGIN_ENVIRONMENT), "private");
    OK(foil_preference_override(test_defer(test_end_override, "Storage"), "shared"));
    CHECK_INT(default_storage(), FOIL_STORAGE_SHARED);
    CHECK_STR(value_of("storage", FOIL_ORIGIN_CALL), "shared");
    test_set_option("STORAGE", "private");
    CHECK_INT(default_storage(), FOIL_STORAGE_PRIVATE);
}

TEST(letter_case_a_bom_and_crlf_do_not_matter) {
    const char *path = host_enter_project(
        "\xef\xbb\xbf{\r\n\"Backends\": {\"METAL\": {\"Storage\": \"Shared\"}},\r\n"
        "\"Checks\": [\"race\", \"overflow\"]}\r\n");
    CHECK_INT(default_storage(), FOIL_STORAGE_SHARED);
    CHECK_INT(foil_device_checks(test_device()), FOIL_CHECK_RACE | FOIL_CHECK_OVERFLOW);
    OK(foil_set_backend("Metal", &(foil_option){"sTORAGE", "private"}, 1));
    CHECK_CONTAINS(contents_of(path), "\"Storage\": \"private\"");
    CHECK(!strstr(contents_of(path), "Shared"));
}

TEST(a_file_in_latin_1_is_read) {
    host_enter_project("{\"backends\": {\"metal\": {\"note\": \"caf\xe9\"}}}");
    CHECK_STR(value_of("backends.metal.note", FOIL_ORIGIN_FILE), "caf\xc3\xa9");
}

TEST(broken_json_gives_its_line_and_column_and_is_not_overwritten) {
    static const char broken[] = "{\n  \"checks\": \"all\",\n  ]\n";
    const char *path = host_enter_project(broken);
    FAILS(try_to_allocate(), FOIL_ERROR_FORMAT, test_format("%s:3:3", path));
    FAILS(foil_preference_set("seed", "1"), FOIL_ERROR_FORMAT, ":3:3");
    CHECK_STR(contents_of(path), broken);
    test_write_file("foil.json", "[]");
    FAILS(foil_preferences_reload(), FOIL_ERROR_FORMAT, "object");
    test_write_file("foil.json", "{\"backends\": \"metal\"}");
    FAILS(try_to_allocate(), FOIL_ERROR_INVALID, "must be a map");
}

TEST(the_file_is_found_upward_and_keeps_what_others_wrote) {
    const char *path = host_enter_project("{}");
    test_write_file("a/b/marker", "");
    REQUIRE(chdir("a/b") == 0);
    test_write_file("foil.json", "{\"tolerances\": [{\"kernel\": \"g*\", \"rtol\": 0.1}]}");
    OK(foil_preference_set("timeout", "2.5"));
    OK(foil_preference_set("checks", "all"));
    CHECK(!file_exists("foil.json"));
    CHECK_CONTAINS(contents_of(path), "\"timeout\": 2.5");
    CHECK_CONTAINS(contents_of(path), "\"rtol\": 0.1\n");
    CHECK_STR(value_of("TIMEOUT", FOIL_ORIGIN_FILE), "2.5");
    CHECK_CONTAINS(value_of("tolerances", FOIL_ORIGIN_FILE), "\"kernel\": \"g*\"");
}

TEST(unsetting_removes_a_key_and_the_maps_that_it_leaves_empty) {
    const char *path = host_enter_project("{\"backends\": {\"metal\": {\"storage\": \"shared\"}}}");
    char *value = NULL;
    OK(foil_preference_unset("backends.metal.storage"));
    OK(foil_preference_unset("never.set"));
    FAILS(foil_preference_get("backends.metal.storage", &value, NULL), FOIL_ERROR_NOT_FOUND,
          "not set");
    CHECK_STR(contents_of(path), "{}\n");
}

TEST(bad_names_are_refused_and_change_nothing) {
    const char *path = host_enter_project("{\"checks\": \"all\"}");
    FAILS(foil_set_backend("cuda", NULL, 0), FOIL_ERROR_INVALID, "emulator or metal");
    FAILS(foil_preference_set("backend", "cuda"), FOIL_ERROR_INVALID, "emulator or metal");
    FAILS(foil_preference_set("a..b", "1"), FOIL_ERROR_INVALID, "no key");
    FAILS(foil_preference_set("checks.race", "1"), FOIL_ERROR_INVALID, "no map");
    FAILS(foil_preference_set("record", "\xff"), FOIL_ERROR_INVALID, "UTF-8");
    CHECK_STR(contents_of(path), "{\"checks\": \"all\"}");
}
