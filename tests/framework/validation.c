/* Misuse of Metal's API: what aborts on every Mac, and what only the validation layer refuses. */
#include "tests/framework/kernels.h"
#include "tests/framework/reports.h"

#include <string.h>

#define SET_BUFFER "setBuffer:offset:atIndex:"
#define SET_BYTES "setBytes:length:atIndex:"
#define SET_THREADGROUP "setThreadgroupMemoryLength:atIndex:"
#define COPY "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:"

static const grid one = {1, 1, 1};

static bool holds(id buffer, const int32_t expected[4]) {
    return memcmp(SEND(buffer, "contents"), expected, 4 * sizeof *expected) == 0;
}

TEST(one_encoder_at_a_time) {
    id device = begin();
    id event = own(SEND(device, "newEvent"));
    id commands = new_commands();
    id encoder = SEND(commands, "computeCommandEncoder");
    ABORTS(SEND(commands, "blitCommandEncoder"), "call endEncoding first");
    ABORTS(SEND(commands, "commit"), "call endEncoding first");
    ABORTS(SEND(commands, "encodeSignalEvent:value:", event, 1), "call endEncoding first");
    ABORTS(SEND(encoder, "release"), "released without endEncoding");
    SEND(encoder, "endEncoding");
    ABORTS(SEND(encoder, "endEncoding"), "has had endEncoding");
    ABORTS(SEND(encoder, "setBytes:length:atIndex:", "x", 1, 0), "has had endEncoding");
}

TEST(a_command_buffer_is_committed_once) {
    begin();
    id commands = new_commands();
    CHECK_INT(run(commands), STATUS_COMPLETED);
    ABORTS(SEND(commands, "commit"), "already been committed");
    ABORTS(SEND(commands, "computeCommandEncoder"), "already been committed");
    ABORTS(SEND(commands, "addCompletedHandler:", BLOCK(NULL, NULL)), "already been committed");
}

TEST(a_wrong_object_or_no_pipeline_aborts) {
    id device = begin();
    id encoder = SEND(new_commands(), "computeCommandEncoder");
    ABORTS(SEND(encoder, SET_BUFFER, device, 0, 0), "MTLBuffer, not MTLDevice");
    ABORTS(dispatch_threads(encoder, 1, 1), "no compute pipeline state");
    SEND(encoder, "endEncoding");
}

TEST(bindings_past_the_limits_are_reported) {
    begin_reporting("default");
    id buffer = buffer_of(NULL, 16);
    id commands = new_commands();
    id encoder = SEND(commands, "computeCommandEncoder");
    WARNS(SEND(encoder, SET_BUFFER, buffer, 16, 0), "the buffer's length (16)");
    WARNS(SEND(encoder, "setBufferOffset:atIndex:", 0, 2), "no buffer is bound at index 2");
    WARNS(SEND(encoder, SET_THREADGROUP, 32784, 0), "at most 32768");
    WARNS(SEND(encoder, "popDebugGroup"), "no debug group is open");
    SEND(encoder, SET_BYTES, test_alloc(4096), 4096, 30);
    CHECK_STR(new_reports(), "");
    FAILS(SEND(encoder, SET_BUFFER, buffer, 0, 31), "must be less than 31");
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_ERROR);
}

TEST(a_threadgroup_length_is_rounded_up) {
    begin_reporting("default");
    id buffer = buffer_of((const int32_t[]){1, 2, 3, 4}, 16);
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "reverse"), buffer);
    WARNS(SEND(encoder, SET_THREADGROUP, 8, 0), "length (8) must be a multiple of 16");
    SEND(encoder, SET_THREADGROUP, 100, 0);
    SEND(encoder, SET_THREADGROUP, 12, 0);
    CHECK_CONTAINS(new_reports(), "this happened 2 times");
    dispatch_threads(encoder, 4, 4);
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(holds(buffer, (const int32_t[]){4, 3, 2, 1}));
}

TEST(an_empty_dispatch_runs_nothing) {
    begin_reporting("default");
    id buffer = buffer_of(NULL, 16);
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "next"), buffer);
    WARNS(dispatch_groups(encoder, (grid){0, 1, 1}, one), "threadgroupsPerGrid.width");
    WARNS(dispatch_groups(encoder, one, (grid){4, 0, 1}), "threadsPerThreadgroup.height");
    dispatch_threads(encoder, 1, 1);
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(holds(buffer, (const int32_t[]){1, 0, 0, 0}));
}

TEST(the_check_can_be_turned_off) {
    begin_reporting("out-of-bounds");
    id encoder = SEND(new_commands(), "computeCommandEncoder");
    SEND(encoder, SET_THREADGROUP, 8, 0);
    SEND(encoder, "endEncoding");
    CHECK_STR(new_reports(), "");
}

TEST(a_threadgroup_that_is_too_large_fails_its_command_buffer) {
    begin_reporting("default");
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "next"), buffer_of(NULL, 8192));
    FAILS(dispatch_groups(encoder, one, (grid){64, 32, 1}), "(2048) must be at most 1024");
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_ERROR);
    CHECK_CONTAINS(text(SEND(SEND(commands, "error"), "localizedDescription")), "(2048)");
}

TEST(a_missing_binding_is_a_fault_only_if_it_is_accessed) {
    begin_reporting("default");
    id pipeline = pipeline_of(compile(KERNELS), "maybe");
    for (int32_t adds = 0; adds < 2; adds++) {
        id commands = new_commands();
        id encoder = encode(commands, pipeline, buffer_of(&adds, 4));
        WARNS(dispatch_threads(encoder, 1, 1), "missing buffer binding at index 1 for bias");
        SEND(encoder, "endEncoding");
        CHECK_INT(run(commands), adds ? STATUS_ERROR : STATUS_COMPLETED);
        CHECK((strstr(new_reports(), "[out-of-bounds]") != NULL) == adds);
    }
}

TEST(a_parameter_that_is_not_used_needs_no_binding) {
    begin_reporting("default");
    id buffer = buffer_of(NULL, 16);
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "spare"), buffer);
    dispatch_threads(encoder, 4, 4);
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(holds(buffer, (const int32_t[]){0, 1, 2, 3}));
    CHECK_STR(new_reports(), "");
}

TEST(odd_bindings_run_as_they_do_on_a_mac) {
    begin_reporting("default");
    id buffer = buffer_of(NULL, 16);
    int32_t *many = test_alloc(8192);
    many[2047] = 7;
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "last"), buffer);
    WARNS(SEND(encoder, SET_BYTES, many, 8192, 1), "at most 4096");
    SEND(encoder, SET_BYTES, &(int32_t){2047}, 4, 2);
    WARNS(dispatch_threads(encoder, 1, 1), "space for 4 bytes, but index needs 8");
    SEND(encoder, "setComputePipelineState:", pipeline_of(compile(KERNELS), "next"));
    SEND(encoder, SET_BYTES, many, 4, 0);
    WARNS(dispatch_threads(encoder, 1, 1), "to x, which has write access");
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(holds(buffer, (const int32_t[]){7, 0, 0, 0}));
}

TEST(a_misaligned_offset_is_a_warning) {
    begin_reporting("default");
    id buffer = buffer_of((const int32_t[]){0, 1, 2, 3, 4}, 20);
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "turn"), nil);
    SEND(encoder, SET_BUFFER, buffer, 4, 0);
    WARNS(dispatch_threads(encoder, 1, 1), "(4) of x at index 0 must be a multiple of 16");
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(holds(buffer, (const int32_t[]){0, 4, 3, 2}));
}

TEST(buffers_keep_to_their_storage_mode) {
    id device = begin_reporting("default");
    id shared = buffer_of(NULL, 16);
    id managed = own(SEND(device, "newBufferWithLength:options:", 16, MANAGED));
    SEND(managed, "didModifyRange:", 0, 16);
    CHECK_STR(new_reports(), "");
    WARNS(SEND(managed, "didModifyRange:", 1, 16), "run past the end");
    WARNS(SEND(shared, "didModifyRange:", 0, 16), "must be managed");
    id made = shared;
    WARNS(made = SEND(device, "newBufferWithLength:options:", 0, SHARED), "length 0");
    CHECK(made == nil);
    WARNS(own(SEND(device, "newBufferWithBytes:length:options:", "x", 1, PRIVATE)), "private");
    CHECK(SEND(device, "newBufferWithLength:options:", UINT64_MAX, SHARED) == nil);
}

TEST(wrapped_memory_need_not_be_whole_pages) {
    id device = begin_reporting("default");
    int32_t values[] = {1, 2, 3, 4};
    id buffer = own(SEND(device, "newBufferWithBytesNoCopy:length:options:deallocator:", values + 1,
                         8, SHARED, NULL));
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "next"), buffer);
    dispatch_threads(encoder, 2, 2);
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(memcmp(values, (const int32_t[]){1, 5, 7, 4}, sizeof values) == 0);
    CHECK_STR(new_reports(), "");
}

TEST(blits_stay_within_their_buffers) {
    begin_reporting("default");
    id buffer = buffer_of((const int32_t[]){1, 2, 3, 4}, 16);
    id commands = new_commands();
    id blit = SEND(commands, "blitCommandEncoder");
    WARNS(SEND(blit, COPY, buffer, 0, buffer, 4, 8), "overlap");
    WARNS(SEND(blit, "synchronizeResource:", buffer), "must be managed");
    SEND(blit, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(holds(buffer, (const int32_t[]){1, 1, 2, 4}));

    commands = new_commands();
    blit = SEND(commands, "blitCommandEncoder");
    FAILS(SEND(blit, "fillBuffer:range:value:", buffer, 8, 9, 0), "run past the end of buffer");
    FAILS(SEND(blit, COPY, buffer, UINT64_MAX, buffer, 0, 2), "run past the end of source");
    SEND(blit, "endEncoding");
    CHECK_INT(run(commands), STATUS_ERROR);
}

TEST(unretained_references_must_be_kept_alive) {
    id device = begin_reporting("default");
    id source = SEND(device, "newBufferWithBytes:length:options:", "abc", 4, SHARED);
    id copy = buffer_of(NULL, 4);
    id commands =
        SEND(own(SEND(device, "newCommandQueue")), "commandBufferWithUnretainedReferences");
    id blit = SEND(commands, "blitCommandEncoder");
    SEND(blit, COPY, source, 0, copy, 0, 4);
    SEND(blit, "endEncoding");
    WARNS(SEND(source, "release"), "unretained references still needs it");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK_STR((const char *)SEND(copy, "contents"), "abc");
}
