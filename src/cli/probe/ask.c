/* Writes a kernel for each probe, runs it, and keeps its answers as text.
 *
 * In that kernel V(x) is x as a value that the compiler cannot know, and from_bits makes a float.
 * `at`, `index`, `simdgroup` and `lane` are the thread's position in the grid, its index in its
 * threadgroup, and so on. `memory` has 4096 words: bytes that count from 0 to 255, then zeros. */
#include "cli/probe/probes.h"

#include "cli/cli.h"
#include "cli/progress.h"
#include "support/json.h"
#include "support/number.h"

#include <inttypes.h>

enum { MEMORY_BYTES = 16 << 10, COUNTING_BYTES = 256, ZEROS = 64 };

static const char prelude[] =
    "#include <metal_stdlib>\n"
    "using namespace metal;\n"
    "static float from_bits(uint bits) { return as_type<float>(bits); }\n"
    "template <typename T> T hide(T x, uint zero) { return T(x ^ T(zero)); }\n"
    "static float hide(float x, uint zero) { return from_bits(as_type<uint>(x) ^ zero); }\n"
    "static half hide(half x, uint zero) {\n"
    "    return as_type<half>(ushort(as_type<ushort>(x) ^ zero));\n"
    "}\n"
    "#define V(x) hide(x, zeros[__COUNTER__ % 64])\n";

static const char signature[] =
    "kernel void probe(device long *answers, device uint *memory, constant uint *zeros,\n"
    "                  uint2 at [[thread_position_in_grid]], uint2 grid [[threads_per_grid]],\n"
    "                  uint index [[thread_index_in_threadgroup]],\n"
    "                  uint simdgroup [[simdgroup_index_in_threadgroup]],\n"
    "                  uint lane [[thread_index_in_simdgroup]])";

static int question_count(const probe *self) {
    int count = 0;
    while (count < MOST_QUESTIONS && self->questions[count].expression)
        count++;
    return count;
}

static const char *source_of(const probe *self) {
    const char *source =
        cli_format("%s%s\n%s {\n%s\n", prelude, self->declarations ? self->declarations : "",
                   signature, self->setup ? self->setup : "");
    for (int i = 0; i < question_count(self); i++) {
        const question *asked = &self->questions[i];
        const bool is_float = asked->form == AS_FLOAT;
        source = cli_format("%sconst long answer%d = %s%s%s;\n"
                            "if (at.y * grid.x + at.x == %d) answers[%d] = answer%d;\n",
                            source, i, is_float ? "as_type<uint>(float(" : "long(",
                            asked->expression, is_float ? "))" : ")", asked->thread, i, i);
    }
    return cli_format("%s}\n", source);
}

static foil_extent extent_of(const int sizes[2]) {
    return foil_2d(sizes[0] ? sizes[0] : 1, sizes[1] ? sizes[1] : 1);
}

typedef struct {
    foil_library *library;
    foil_pipeline *pipeline;
    foil_buffer *answers, *memory;
} resources;

static foil_status prepare(foil_device *device, const probe *self, resources *made) {
    const foil_library_desc desc = {.source = source_of(self),
                                    .path = cli_format("%s.metal", self->name),
                                    .math_mode = self->math,
                                    .math_functions = self->math == FOIL_MATH_SAFE
                                                          ? FOIL_FUNCTIONS_PRECISE
                                                          : FOIL_FUNCTIONS_FAST};
    uint8_t memory[MEMORY_BYTES] = {0};
    for (int i = 0; i < COUNTING_BYTES; i++)
        memory[i] = (uint8_t)i;
    foil_status status = foil_library_create(device, &desc, &made->library);
    if (status == FOIL_OK)
        status = foil_pipeline_from_kernel(made->library, "probe", &made->pipeline);
    if (status == FOIL_OK)
        status = foil_buffer_create(
            device, &(foil_buffer_desc){.length = sizeof memory, .data = memory}, &made->memory);
    if (status == FOIL_OK)
        status = foil_buffer_create(device,
                                    &(foil_buffer_desc){.length = MOST_QUESTIONS * sizeof(int64_t),
                                                        .storage = FOIL_STORAGE_SHARED,
                                                        .zeroed = true},
                                    &made->answers);
    return status;
}

/* Some probes commit faults on purpose. A device with checks still runs them to the end. */
static foil_status launch(foil_device *device, const probe *self, const resources *made) {
    static const uint32_t zeros[ZEROS] = {0};
    const foil_argument arguments[] = {{.slot = 0, .buffer = made->answers},
                                       {.slot = 1, .buffer = made->memory},
                                       {.slot = 2, .bytes = zeros, .length = sizeof zeros}};
    foil_status status = foil_launch(&(foil_launch_desc){
        .pipeline = made->pipeline,
        .threads = extent_of(self->threads),
        .group_size = extent_of(self->group_size[0] ? self->group_size : self->threads),
        .arguments = arguments,
        .argument_count = FOIL_COUNT(arguments)});
    if (status == FOIL_OK)
        status = foil_device_wait(device);
    return status == FOIL_ERROR_FAULT && foil_device_supports(device, FOIL_CAP_CHECKS) ? FOIL_OK
                                                                                       : status;
}

static const char *answer_text(answer_form form, int64_t answer) {
    char digits[NUMBER_TEXT_SIZE];
    if (form == AS_FLOAT)
        return cli_format("%s", number_print(number_decode((uint32_t)answer, NUMBER_FLOAT),
                                             NUMBER_FLOAT, digits));
    return form == AS_BITS ? cli_format("0x%" PRIx64, (uint64_t)answer)
                           : cli_format("%" PRId64, answer);
}

static json_t *ask(foil_device *device, const probe *self) {
    resources made = {0};
    foil_status status = prepare(device, self, &made);
    if (status == FOIL_OK)
        status = launch(device, self, &made);
    json_t *result = status == FOIL_OK ? json_array() : json_readable(foil_last_error());
    const int64_t *answers = foil_buffer_contents(made.answers);
    for (int i = 0; status == FOIL_OK && i < question_count(self); i++) {
        const question *asked = &self->questions[i];
        result = json_appended(result, json_pack("{s:s, s:i, s:s}", "expression", asked->expression,
                                                 "thread", asked->thread, "answer",
                                                 answer_text(asked->form, answers[i])));
    }
    foil_buffer_release(made.answers);
    foil_buffer_release(made.memory);
    foil_pipeline_release(made.pipeline);
    foil_library_release(made.library);
    return json_pack("{s:o}", status == FOIL_OK ? "answers" : "error", result);
}

static void ignore_report(const foil_report *report, void *context) {
    (void)report, (void)context;
}

json_t *probes_ask(foil_device *device) {
    foil_device_set_report_handler(device, ignore_report, NULL);
    json_t *results = json_object();
    bool has_memory = true;
    for (int i = 0; i < probe_count && has_memory; i++) {
        progress_show("probe %d of %d: %s", i + 1, probe_count, probes[i].name);
        has_memory = json_object_set_new(results, probes[i].name, ask(device, &probes[i])) == 0;
    }
    progress_end();
    const foil_device_info *info = foil_device_get_info(device);
    json_t *all = json_pack(
        "{s:s, s:i, s:s, s:o, s:s, s:b, s:i, s:o}", "format", "foil-probes", "version", 1, "foil",
        foil_version(), "device", json_readable(info->name), "backend", info->backend, "hardware",
        info->is_hardware, "language", foil_device_language(device), "probes", results);
    if (has_memory)
        return all;
    json_decref(all);
    return NULL;
}
