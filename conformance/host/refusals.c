/* Launches that Metal refuses, each beside the nearest one that it takes. */
#include "conformance/host/fixtures.h"

static const char source[] = HOST_MSL(
    struct settings {
        uint count;
        uchar flags[8];
    };

    kernel void all_kinds(device float4 *out, constant settings &s, constant uchar *text,
                          threadgroup float *dynamic, uint i [[thread_index_in_threadgroup]]) {
        threadgroup float fixed[256];
        if (s.count == 0)
            return;
        fixed[i] = dynamic[i] = text[i];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        out[i] = fixed[s.count] + dynamic[s.count];
    }

    kernel void oversized(device float *out, uint i [[thread_index_in_threadgroup]]) {
        threadgroup float fixed[8196];
        fixed[i] = 1;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        out[i] = fixed[8195 - i];
    });

static const char zeros[4097];

/* The kernel does nothing when its settings are zeros. */
static foil_status launch_on(foil_launch_desc desc, foil_argument last) {
    const foil_argument arguments[] = {{"s", .bytes = zeros, .length = 12}, last};
    if (!desc.pipeline)
        desc.pipeline = test_pipeline(source, "all_kinds");
    desc.arguments = arguments;
    desc.argument_count = FOIL_COUNT(arguments);
    return foil_launch(&desc);
}

#define WITH_GRID(...) launch_on((foil_launch_desc){__VA_ARGS__}, (foil_argument){0})
#define WITH_ARGUMENT(...)                                                                         \
    launch_on((foil_launch_desc){.threads = foil_1d(1)}, (foil_argument){__VA_ARGS__})
#define REFUSED(call, part) FAILS(call, FOIL_ERROR_INVALID, part)

TEST(the_grid_is_given_exactly_once) {
    REFUSED(WITH_GRID(.group_size = foil_1d(1)), "give the grid");
    REFUSED(WITH_GRID(.threads = foil_1d(1), .groups = foil_1d(1)), "only one");
    REFUSED(WITH_GRID(.threads = foil_1d(0), .indirect = test_buffer(NULL, 12)), "only one");
    REFUSED(WITH_GRID(.threads = {4, {1, 1, 1}}), "4 axes");
    REFUSED(WITH_GRID(.groups = foil_2d(1, -2)), "-2 along y");
    REFUSED(WITH_GRID(.groups = foil_1d(1), .group_size = foil_3d(1, 1, 0)), "0 along z");
}

TEST(threads_per_group_are_limited_by_the_device_and_the_pipeline) {
    foil_pipeline *small =
        host_pipeline(test_library(source),
                      &(foil_pipeline_desc){.kernel = "all_kinds", .max_threads_per_group = 768});
    OK(WITH_GRID(.pipeline = small, .groups = foil_1d(1), .group_size = foil_2d(32, 24)));
    REFUSED(WITH_GRID(.pipeline = small, .groups = foil_1d(1), .group_size = foil_1d(832)),
            "832 threads, and the pipeline's limit is 768");
    REFUSED(WITH_GRID(.threads = foil_1d(1), .group_size = foil_2d(33, 32)), "1056 threads");
    REFUSED(WITH_GRID(.threads = foil_1d(1), .group_size = foil_1d(1025)), "limit is 1024");
    REFUSED(WITH_GRID(.threads = foil_1d(1), .group_size = foil_3d(1LL << 32, 1LL << 32, 1)),
            "4294967296");
}

TEST(an_axis_has_fewer_than_2_to_the_32_threads) {
    REFUSED(WITH_GRID(.threads = foil_2d(1, 1LL << 32)), "4294967296 threads along y");
    REFUSED(WITH_GRID(.groups = foil_1d(1 << 24), .group_size = foil_1d(256)), "4294967295");
    REFUSED(WITH_GRID(.groups = foil_1d(INT64_MAX), .group_size = foil_1d(2)), "4294967295");
}

TEST(an_indirect_grid_lies_within_its_buffer) {
    foil_buffer *counts = test_buffer(NULL, 16);
    OK(WITH_GRID(.indirect = counts, .indirect_offset = 4));
    REFUSED(WITH_GRID(.indirect = counts, .indirect_offset = 2), "multiple of 4");
    REFUSED(WITH_GRID(.indirect = counts, .indirect_offset = 8), "has 16");
    REFUSED(WITH_GRID(.indirect = counts, .indirect_offset = -4), "offset -4");
}

TEST(there_are_31_slots) {
    foil_buffer *buffer = test_buffer(NULL, 16);
    OK(WITH_ARGUMENT(.slot = 30, .buffer = buffer));
    REFUSED(WITH_ARGUMENT(.slot = 31, .buffer = buffer), "no slot 31; the limit is 31");
    REFUSED(WITH_ARGUMENT(.slot = -1, .buffer = buffer), "no slot -1");
    REFUSED(WITH_ARGUMENT(.slot = 31, .threadgroup_length = 16), "no slot 31");
}

TEST(inline_bytes_are_limited_to_4_kib) {
    OK(WITH_ARGUMENT("text", .bytes = zeros, .length = 4096));
    REFUSED(WITH_ARGUMENT("text", .bytes = zeros, .length = 4097),
            "4097 inline bytes, and the limit is 4096");
    REFUSED(WITH_ARGUMENT("text", .length = 4), "NULL");
}

TEST(threadgroup_memory_is_limited_to_32_kib_in_multiples_of_16) {
    OK(WITH_ARGUMENT("dynamic", .threadgroup_length = 32768 - 1024));
    REFUSED(WITH_ARGUMENT("dynamic", .threadgroup_length = 32768 - 1008), "32784 bytes");
    CHECK_CONTAINS(foil_last_error(), "limit is 32768");
    REFUSED(WITH_ARGUMENT("dynamic", .threadgroup_length = 24), "multiple of 16");
    REFUSED(WITH_ARGUMENT("dynamic", .threadgroup_length = INT64_MAX - 15), "limit is 32768");
    foil_pipeline *pipeline = NULL;
    CHECK(foil_pipeline_from_kernel(test_library(source), "oversized", &pipeline) != FOIL_OK);
    CHECK_CONTAINS(foil_last_error(), "32784");
}

TEST(an_argument_holds_at_least_one_element) {
    foil_buffer *buffer = test_buffer(NULL, 40);
    OK(WITH_ARGUMENT("out", .buffer = buffer, .offset = 16));
    REFUSED(WITH_ARGUMENT("out", .buffer = buffer, .offset = 32),
            "'out' is given 8 bytes, and needs at least 16");
    REFUSED(WITH_ARGUMENT("out", .buffer = buffer, .offset = 48), "has 40 bytes");
    REFUSED(WITH_ARGUMENT("s", .bytes = zeros, .length = 11), "needs at least 12");
}

TEST(offsets_are_aligned_for_the_type_and_the_address_space) {
    foil_buffer *buffer = test_buffer(NULL, 64);
    OK(WITH_ARGUMENT("text", .buffer = buffer, .offset = 32));
    REFUSED(WITH_ARGUMENT("out", .buffer = buffer, .offset = 4), "multiple of 16");
    /* Metal's reflection does not say which parameters are `constant`. */
    if (foil_device_supports(test_device(), FOIL_CAP_EXACT_MODEL))
        REFUSED(WITH_ARGUMENT("text", .buffer = buffer, .offset = 2), "misaligned offset 2");
}

TEST(an_argument_is_of_one_kind_and_names_a_parameter) {
    foil_buffer *buffer = test_buffer(NULL, 16);
    REFUSED(WITH_ARGUMENT("output", .buffer = buffer), "no parameter 'output'; it has out, s");
    REFUSED(WITH_ARGUMENT("dynamic", .buffer = buffer), "threadgroup memory");
    REFUSED(WITH_ARGUMENT("out", .threadgroup_length = 16), "a buffer or bytes");
    REFUSED(WITH_ARGUMENT("out", .buffer = buffer, .bytes = zeros, .length = 16), "more than one");
}
