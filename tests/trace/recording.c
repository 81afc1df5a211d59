#include "tests/trace/recording.h"

#include "conformance/harness/release.h"

#include <stdlib.h>
#include <string.h>

const foil_tolerance exactly = {0};

static void release_json(void *json) {
    json_decref(json);
}

static void ignore_report(const foil_report *report, void *context) {
    (void)report;
    (void)context;
}

static foil_device *open_device(const char *record) {
    foil_device *device = NULL;
    OK(foil_device_open(&(foil_device_desc){.record = record, .checks = "default"}, &device));
    OK(foil_device_set_report_handler(device, ignore_report, NULL));
    return test_defer(test_close_device, device);
}

recording start_recording(const char *name) {
    recording self = {.path = test_format("%s/%s", test_directory(), name)};
    self.device = open_device(self.path);
    OK(foil_library_from_file(self.device, TRACE_TESTS "/kernels.metal", &self.library));
    test_defer(test_release_library, self.library);
    return self;
}

foil_pipeline *kernel_of(const recording *self, const char *name) {
    foil_pipeline *pipeline = NULL;
    OK(foil_pipeline_from_kernel(self->library, name, &pipeline));
    return test_defer(test_release_pipeline, pipeline);
}

foil_buffer *buffer_of(const recording *self, const void *data, int64_t length) {
    foil_buffer *buffer = NULL;
    const foil_buffer_desc desc = {.length = length, .data = data, .zeroed = !data};
    OK(foil_buffer_create(self->device, &desc, &buffer));
    return test_defer(test_release_buffer, buffer);
}

void run_kernel(foil_pipeline *pipeline, int64_t threads, foil_argument *arguments) {
    int count = 0;
    for (; arguments[count].buffer || arguments[count].bytes; count++)
        arguments[count].slot = count;
    OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                       .threads = foil_1d(threads),
                                       .arguments = arguments,
                                       .argument_count = count}));
    OK(foil_device_wait(foil_pipeline_device(pipeline)));
}

static json_t *take_report(foil_comparison *comparison) {
    char *text = NULL;
    OK(foil_comparison_report(comparison, FOIL_COMPARISON_JSON, &text));
    json_t *report = test_defer(release_json, json_loads(text, 0, NULL));
    CHECK(json_is_true(json_object_get(report, "agree")) == foil_comparison_agrees(comparison));
    foil_free(text);
    foil_comparison_release(comparison);
    return report;
}

json_t *diff_of(const recording *a, const recording *b, const foil_tolerance *tolerance) {
    foil_comparison *comparison = NULL;
    OK(foil_diff(&(foil_diff_desc){.a = a->path, .b = b->path, .tolerance = tolerance},
                 &comparison));
    return take_report(comparison);
}

json_t *replay_of(const foil_replay_desc *desc) {
    foil_comparison *comparison = NULL;
    OK(foil_replay(open_device(""), desc, &comparison));
    return take_report(comparison);
}

const char *field(const json_t *report, const char *path) {
    char *rest = test_format("%s", path);
    for (const char *step; report && (step = strsep(&rest, "/"));)
        report = json_is_array(report) ? json_array_get(report, strtoul(step, NULL, 10))
                                       : json_object_get(report, step);
    if (!report || json_is_string(report))
        return report ? json_string_value(report) : "absent";
    return test_defer(free, json_dumps(report, JSON_ENCODE_ANY | JSON_COMPACT));
}

const char *verdicts(const json_t *report) {
    static const char *const names[] = {"=identical",     "~within-tolerance", "Kkernel-differs",
                                        "Iinputs-differ", "Aonly-in-a",        "Bonly-in-b",
                                        "Ffault",         "-ignored"};
    const json_t *dispatches = json_object_get(report, "dispatches");
    char *letters = test_alloc(json_array_size(dispatches) + 1);
    for (size_t i = 0; i < json_array_size(dispatches); i++) {
        for (int k = 0; k < FOIL_COUNT(names); k++)
            if (strcmp(field(json_array_get(dispatches, i), "verdict"), names[k] + 1) == 0)
                letters[i] = names[k][0];
    }
    return letters;
}
