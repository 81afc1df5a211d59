#include "conformance/library/launching.h"

#include <string.h>

foil_pipeline *library_kernel(const char *source, foil_math_mode mode) {
    const foil_library_desc desc = {
        .source = source,
        .math_mode = mode,
        .math_functions = mode == FOIL_MATH_SAFE ? FOIL_FUNCTIONS_PRECISE : FOIL_FUNCTIONS_FAST};
    return host_pipeline(host_library(NULL, &desc), &(foil_pipeline_desc){.kernel = "test"});
}

void *library_run(foil_pipeline *kernel, int64_t threads, int64_t group_size, const void *in,
                  int64_t in_length, int64_t out_length) {
    foil_buffer *out = test_buffer(NULL, out_length);
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = kernel,
        .threads = foil_1d(threads),
        .group_size = foil_1d(group_size),
        HOST_ARGUMENTS({.buffer = out},
                       {.slot = 1, .buffer = in ? test_buffer(in, in_length) : NULL})}));
    return test_read(out);
}

bool library_select_schedule(int schedule) {
    if (strcmp(foil_device_get_info(test_device())->backend, "emulator") != 0)
        return schedule == 0;
    test_set_option("tuned", schedule == 1 ? "off" : "on");
    return schedule < 2;
}

// clang-format off
static const char fact_prelude[] = HOST_MSL(
    template <bool Hide, typename T> T hidden(T x, uint zero) {
        return Hide && zero ? T(0) : x;
    }
    template <typename A, typename B> bool near(A a, B b) {
        return all(abs(a - A(b)) <= A(0.001) * (A(1) + abs(A(b))));
    }
    template <bool Hide> void facts(device uchar *holds, uint zero);
    kernel void test(device uchar *holds, constant uint &zero) {
        facts<false>(holds, zero);
        facts<true>(holds + 1, zero);
    });
// clang-format on

void library_check_facts(const char *declarations, const char *const *facts, foil_math_mode mode) {
    const char *body = "";
    int count = 0;
    for (; facts[count]; count++)
        body = test_format("%s    holds[%d] = all(%s);\n", body, 2 * count, facts[count]);
    foil_pipeline *kernel = library_kernel(
        test_format("%s\n%s\n#define V(...) hidden<Hide>(__VA_ARGS__, zero)\n"
                    "template <bool Hide> void facts(device uchar *holds, uint zero) {\n%s}",
                    fact_prelude, declarations, body),
        mode);
    const uint32_t zero = 0;
    const uint8_t *holds = library_run(kernel, 1, 1, &zero, sizeof zero, 2 * count);
    for (int i = 0; i < 2 * count; i++)
        CHECK_MSG(holds[i], "%s is false %s", facts[i / 2],
                  i % 2 ? "at run time" : "as a constant");
}

uint64_t library_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
