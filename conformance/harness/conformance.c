#include "conformance/harness/conformance.h"

#include "conformance/harness/release.h"
#include "conformance/harness/runner.h"
#include "support/grow.h"
#include "support/hash.h"
#include "support/language.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    hash128 key;
    foil_library *library; /* one of these two */
    foil_pipeline *pipeline;
} compiled_entry;

static foil_device *device;
static uint32_t expected_kinds, allowed_kinds;
static compiled_entry *compiled;
static size_t compiled_count, compiled_capacity;

/* Like OK, but does not count as a check that the case made. */
#define MUST(call) must(call, #call, __LINE__)

static void must(foil_status status, const char *call, int line) {
    if (status == FOIL_OK)
        return;
    test_fail(__FILE__, line, "%s failed: %s", call, foil_last_error());
    test_stop();
}

bool test_check_failure(const char *file, int line, const char *call, foil_status actual,
                        foil_status expected, const char *part) {
    if (actual == expected && strstr(foil_last_error(), part))
        return test_pass();
    return test_fail(file, line, "%s gave %s (\"%s\"), not %s with \"%s\"", call,
                     foil_status_name(actual), actual == FOIL_OK ? "" : foil_last_error(),
                     foil_status_name(expected), part);
}

static uint64_t usable_capabilities(void) {
    const uint64_t all = foil_device_get_info(device)->capabilities;
    return foil_device_language(device) < FOIL_MSL(3, 1) ? all & ~(uint64_t)FOIL_CAP_BFLOAT : all;
}

bool test_has(uint64_t capabilities) {
    return !(capabilities & ~usable_capabilities());
}

void test_need_language(int version) {
    if (foil_device_language(device) < version)
        SKIP(test_format("it needs Metal " LANGUAGE_FORMAT, LANGUAGE_PARTS(version)));
}

void test_assume(void) {
    if (!test_has(FOIL_CAP_EXACT_MODEL))
        test_excuse("the device differs from an assumption of the emulator's");
}

void test_need(uint64_t capabilities) {
    const uint64_t missing = capabilities & ~usable_capabilities();
    if (missing)
        SKIP(test_format("the device lacks %s",
                         foil_capability_name((foil_capability)(missing & (0 - missing)))));
}

foil_device *test_device(void) {
    return device;
}

static void ignore_report(const foil_report *report, void *context) {
    (void)report, (void)context;
}

foil_device *test_open_device(const foil_device_desc *desc) {
    foil_device_desc own = desc ? *desc : (foil_device_desc){0};
    own.backend = foil_device_get_info(device)->backend;
    own.record = "";
    foil_device *other;
    MUST(foil_device_open(&own, &other));
    test_defer(test_close_device, other);
    MUST(foil_device_set_report_handler(other, ignore_report, NULL));
    return other;
}

static void unset_option(void *name) {
    MUST(foil_device_set_option(device, name, NULL));
}

void test_set_option(const char *name, const char *value) {
    MUST(foil_device_set_option(device, name, value));
    test_defer(unset_option, test_format("%s", name));
}

static compiled_entry *find_compiled(const char *source, const char *kernel) {
    hash128 key = {0};
    hash_add_string(&key, source);
    hash_add_string(&key, kernel);
    for (size_t i = 0; i < compiled_count; i++)
        if (hash_equal(compiled[i].key, key))
            return &compiled[i];
    MUST(GROW(compiled, compiled_capacity, compiled_count + 1) ? FOIL_OK : FOIL_ERROR_MEMORY);
    compiled[compiled_count] = (compiled_entry){.key = key};
    return &compiled[compiled_count++];
}

foil_library *test_library(const char *source) {
    compiled_entry *entry = find_compiled(source, NULL);
    if (!entry->library)
        MUST(foil_library_from_source(device, source, &entry->library));
    return entry->library;
}

foil_pipeline *test_pipeline(const char *source, const char *kernel) {
    foil_library *library = test_library(source);
    compiled_entry *entry = find_compiled(source, kernel);
    if (!entry->pipeline)
        MUST(foil_pipeline_from_kernel(library, kernel, &entry->pipeline));
    return entry->pipeline;
}

foil_buffer *test_buffer(const void *data, int64_t length) {
    foil_buffer *buffer;
    const foil_buffer_desc desc = {.length = length, .data = data, .zeroed = !data};
    MUST(foil_buffer_create(device, &desc, &buffer));
    return test_defer(test_release_buffer, buffer);
}

/* A declared fault is no reason to stop; an undeclared one fails the case at its end. */
static foil_status forgive_declared_fault(foil_status status) {
    return status == FOIL_ERROR_FAULT && allowed_kinds ? FOIL_OK : status;
}

void *test_read(foil_buffer *buffer) {
    int64_t length = foil_buffer_length(buffer);
    void *data = test_alloc((size_t)length);
    MUST(forgive_declared_fault(foil_buffer_read(buffer, 0, data, length, NULL)));
    return data;
}

void test_expect_report(uint32_t kinds) {
    allowed_kinds |= kinds;
    expected_kinds |= kinds;
}

void test_allow_report(uint32_t kinds) {
    allowed_kinds |= kinds;
}

static void settle_case(void) {
    uint32_t allowed = allowed_kinds, missing = expected_kinds & foil_device_checks(device);
    allowed_kinds = expected_kinds = 0;
    foil_status status = foil_device_wait(device);
    if (status != FOIL_OK && status != FOIL_ERROR_FAULT)
        test_fail(__FILE__, __LINE__, "the case left an error: %s", foil_last_error());
    MUST(foil_device_set_report_handler(device, ignore_report, NULL));

    foil_reports *reports;
    MUST(foil_device_take_reports(device, &reports));
    for (int64_t i = 0; i < foil_reports_count(reports); i++) {
        const foil_report *report = foil_reports_get(reports, i);
        missing &= ~(uint32_t)report->kind;
        if (!(report->kind & allowed))
            test_fail(__FILE__, __LINE__, "undeclared report:\n%s", report->text);
    }
    foil_reports_release(reports);
    if (missing && foil_device_supports(device, FOIL_CAP_CHECKS))
        test_fail(__FILE__, __LINE__, "no %s report came",
                  foil_check_name((foil_check)(missing & (0 - missing))));
}

static void release_compiled(void) {
    for (size_t i = 0; i < compiled_count; i++) {
        foil_pipeline_release(compiled[i].pipeline);
        foil_library_release(compiled[i].library);
    }
    free(compiled);
    compiled = NULL;
    compiled_count = compiled_capacity = 0;
}

/* Foil's own Metal layer counts its objects, so a back end that leaks one is caught here. */
static bool has_leaked_metal_objects(void) {
    const char *path = getenv("FOIL_METAL_FRAMEWORK");
    void *framework = path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!framework)
        return false;
    int64_t (*count)(void) = (int64_t (*)(void))dlsym(framework, "foil_metal_live_objects");
    const int64_t live = count ? count() : 0;
    if (live != 0)
        printf("not ok - %lld Metal objects were never released\n", (long long)live);
    dlclose(framework);
    return live != 0;
}

int conformance_run(const conformance_options *options) {
    const foil_device_desc desc = {.backend = options->backend, .record = options->record};
    if (foil_device_open(&desc, &device) != FOIL_OK || foil_device_self_test(device) != FOIL_OK ||
        foil_device_set_report_handler(device, ignore_report, NULL) != FOIL_OK) {
        (void)fprintf(stderr, "error: %s\n", foil_last_error());
        foil_device_close(device);
        return 2;
    }
    const foil_device_info *info = foil_device_get_info(device);
    printf("# %s back end on %s%s\n", info->backend, info->name,
           info->is_hardware ? "" : "; no Apple hardware takes part");
    int status = test_run(&(test_options){.name = "foil conformance",
                                          .filter = options->filter,
                                          .suite = options->suite,
                                          .junit = options->junit,
                                          .names_cases = options->record || getenv("FOIL_RECORD"),
                                          .after_case = settle_case});
    release_compiled();
    foil_device_close(device);
    return status == 0 && has_leaked_metal_objects() ? 1 : status;
}
