/* Grids and arguments. */
#include "conformance/host/fixtures.h"

static const char source[] = HOST_MSL(
    kernel void sizes(device uint *out, uint3 at [[thread_position_in_grid]],
                      uint3 grid [[threads_per_grid]], uint3 group [[threads_per_threadgroup]]) {
        out[(at.z * grid.y + at.y) * grid.x + at.x] = group.x * 10000 + group.y * 100 + group.z;
    }

    kernel void reverse(device uint *out [[buffer(30)]], constant uint *in [[buffer(2)]],
                        threadgroup uint *tile [[threadgroup(2)]],
                        uint i [[thread_position_in_grid]], uint n [[threads_per_grid]]) {
        tile[i] = in[i];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        out[i] = tile[n - 1 - i];
    }

    kernel void maybe(device uint *out, constant uint &wanted, device const uint *optional) {
        out[0] = wanted ? optional[0] : 7;
    }

    struct table { device uint *target; };

    kernel void follow(constant table &t) { t.target[0] = 11; });

static uint32_t edge(uint32_t at, uint32_t grid, uint32_t group) {
    const uint32_t left = grid - at / group * group;
    return left < group ? left : group;
}

TEST(a_thread_count_gives_smaller_edge_groups) {
    foil_buffer *out = test_buffer(NULL, 4 * (10 * 5 * 3 + 1));
    OK(foil_launch(&(foil_launch_desc){.pipeline = test_pipeline(source, "sizes"),
                                       .threads = foil_3d(10, 5, 3),
                                       .group_size = foil_3d(4, 3, 2),
                                       HOST_ARGUMENTS({"out", .buffer = out})}));
    const uint32_t *seen = test_read(out);
    for (uint32_t i = 0; i < 150; i++)
        CHECK_INT(seen[i],
                  edge(i % 10, 10, 4) * 10000 + edge(i / 10 % 5, 5, 3) * 100 + edge(i / 50, 3, 2));
    CHECK_INT(seen[150], 0);
}

TEST(a_group_count_gives_whole_groups_of_one_thread_by_default) {
    foil_buffer *out = test_buffer(NULL, 4 * 25);
    foil_launch_desc desc = {.pipeline = test_pipeline(source, "sizes"),
                             .groups = foil_2d(2, 2),
                             .group_size = foil_2d(3, 2),
                             HOST_ARGUMENTS({"out", .buffer = out})};
    OK(foil_launch(&desc));
    desc.group_size = (foil_extent){0};
    OK(foil_launch(&desc));
    const uint32_t *seen = test_read(out);
    for (int i = 0; i < 25; i++)
        CHECK_INT(seen[i], i < 4 ? 10101 : i < 24 ? 30201 : 0);
}

TEST(an_empty_grid_launches_nothing) {
    foil_buffer *out = test_buffer(NULL, 4);
    foil_launch_desc desc = {.pipeline = test_pipeline(source, "sizes"),
                             .threads = foil_2d(INT64_MAX, 0),
                             HOST_ARGUMENTS({"out", .buffer = out})};
    OK(foil_launch(&desc));
    desc.threads = (foil_extent){0};
    desc.groups = foil_1d(0);
    OK(foil_launch(&desc));
    desc.groups = (foil_extent){0};
    desc.indirect = test_buffer((uint32_t[]){1, 0, 1}, 12);
    OK(foil_launch(&desc));
    CHECK_INT(host_first(out), 0);
}

TEST(an_indirect_grid_is_read_when_the_launch_runs) {
    foil_buffer *counts = test_buffer((uint32_t[]){9, 1, 0, 0}, 16);
    foil_buffer *out = test_buffer(NULL, 4 * 9);
    OK(host_step(host_step_kernel(NULL), counts, 1, NULL)); /* makes the grid 4 by 1 by 1 */
    OK(foil_launch(&(foil_launch_desc){.pipeline = test_pipeline(source, "sizes"),
                                       .indirect = counts,
                                       .indirect_offset = 4,
                                       .group_size = foil_1d(2),
                                       HOST_ARGUMENTS({"out", .buffer = out})}));
    const uint32_t *seen = test_read(out);
    for (int i = 0; i < 9; i++)
        CHECK_INT(seen[i], i < 8 ? 20101 : 0);
}

TEST(the_suggested_group_size_is_spent_on_x_then_y_then_z) {
    const foil_pipeline *kernel =
        host_pipeline(test_library(source),
                      &(foil_pipeline_desc){.kernel = "sizes", .max_threads_per_group = 96});
    static const struct {
        int64_t threads[3], cap, expected[3];
    } rows[] = {{{1000, 7, 7}, 0, {96, 1, 1}},
                {{10, 4, 9}, 0, {10, 4, 2}},
                {{10, 40, 9}, 32, {10, 3, 1}},
                {{0, 5, 1}, 5000, {1, 5, 1}}};
    for (int i = 0; i < FOIL_COUNT(rows); i++) {
        const int64_t *threads = rows[i].threads;
        foil_extent group;
        OK(foil_launch_configuration(kernel, foil_3d(threads[0], threads[1], threads[2]),
                                     rows[i].cap, &group));
        for (int axis = 0; axis < 3; axis++)
            CHECK_INT(group.size[axis], rows[i].expected[axis]);
    }
}

TEST(bytes_are_copied_at_the_call_and_slots_of_two_spaces_are_apart) {
    enum { COUNT = 1024, ROUNDS = 20 }; /* more bytes than one batch holds */
    uint32_t *in = test_alloc(4 * COUNT);
    foil_buffer *out = test_buffer(NULL, 4 * COUNT * ROUNDS);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < COUNT; i++)
            in[i] = round * COUNT + i;
        OK(foil_launch(&(foil_launch_desc){
            .pipeline = test_pipeline(source, "reverse"),
            .groups = foil_1d(1),
            .group_size = foil_1d(COUNT),
            HOST_ARGUMENTS({.slot = 2, .buffer = out}, {.slot = 5, .buffer = out},
                           {.slot = 2, .bytes = in, .length = 4 * COUNT},
                           {.slot = 2, .threadgroup_length = 4 * COUNT},
                           {.slot = 30, .buffer = out, .offset = 4 * COUNT * round})}));
    }
    const uint32_t *seen = test_read(out);
    int wrong = 0;
    for (uint32_t i = 0; i < COUNT * ROUNDS; i++)
        wrong += seen[i] != (i ^ (COUNT - 1));
    CHECK_INT(wrong, 0);
}

static foil_status launch_maybe(foil_buffer *out, uint32_t wanted) {
    return foil_launch(&(foil_launch_desc){
        .pipeline = test_pipeline(source, "maybe"),
        .threads = foil_1d(1),
        HOST_ARGUMENTS({"out", .buffer = out}, {"wanted", .bytes = &wanted, .length = 4})});
}

TEST(an_unbound_argument_is_no_fault_until_it_is_accessed) {
    foil_buffer *out = test_buffer(NULL, 4);
    OK(launch_maybe(out, 0));
    CHECK_INT(host_first(out), 7);
    if (!foil_device_supports(test_device(), FOIL_CAP_CHECKS))
        return;
    test_set_option("checks", "default");
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    OK(launch_maybe(out, 1));
    FAILS(foil_buffer_wait(out), FOIL_ERROR_FAULT, "'optional'");
}

TEST(a_declared_buffer_is_reached_by_its_address_and_waited_for) {
    NEED(FOIL_CAP_BUFFER_ADDRESS);
    foil_buffer *target = host_buffer(NULL, FOIL_STORAGE_SHARED, 8);
    const uint64_t address = foil_buffer_address(target) + 4;
    OK(foil_launch(&(foil_launch_desc){.pipeline = test_pipeline(source, "follow"),
                                       .queue = host_queue(NULL),
                                       .threads = foil_1d(1),
                                       HOST_ARGUMENTS({"t", .bytes = &address, .length = 8}),
                                       .declared = &target,
                                       .declared_count = 1}));
    CHECK_INT(((uint32_t *)test_read(target))[1], 11);
}

TEST(a_barrier_orders_concurrent_launches) {
    foil_queue *queue = host_queue(NULL);
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_buffer *buffers[] = {test_buffer(NULL, 4), test_buffer(NULL, 4)};
    for (uint32_t term = 1; term <= 4; term++) {
        OK(foil_launch(&(foil_launch_desc){.pipeline = kernel,
                                           .queue = queue,
                                           .threads = foil_1d(1),
                                           HOST_ARGUMENTS({"x", .buffer = buffers[term % 2]},
                                                          {"term", .bytes = &term, .length = 4}),
                                           .concurrent = true}));
        if (term == 2)
            OK(foil_queue_barrier(queue));
    }
    CHECK_INT(host_first(buffers[0]), 10);
    CHECK_INT(host_first(buffers[1]), 6);
}

static const char writable[] = HOST_MSL(
    struct large { uint words[2000]; }; kernel void pick(device uint *out, device uint *spare,
                                                         device large *huge, constant uint &which) {
        if (which == 1)
            spare[0] = 1;
        if (which == 2)
            huge->words[0] = 2;
        out[0] = which == 3 ? spare[0] : 7;
    });

TEST(a_writable_parameter_may_be_unbound_or_given_bytes) {
    foil_buffer *out = test_buffer(NULL, 4);
    const uint32_t spare = 5;
    for (uint32_t which = 0; which <= 3; which += 3) {
        OK(foil_launch(&(foil_launch_desc){
            .pipeline = test_pipeline(writable, "pick"),
            .threads = foil_1d(1),
            HOST_ARGUMENTS({"out", .buffer = out}, {"which", .bytes = &which, .length = 4},
                           {"spare", .bytes = which ? &spare : NULL, .length = which ? 4 : 0})}));
        CHECK_INT(host_first(out), which ? 5 : 7);
    }
}
