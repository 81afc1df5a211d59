/* What orders work and the host: fences between untracked passes, and events after faults. */
#include "tests/framework/kernels.h"
#include "tests/framework/reports.h"

#include <foil/preferences.h>
#include <stdatomic.h>
#include <unistd.h>

enum { UNTRACKED = 256 };

#define WAIT "waitUntilSignaledValue:timeoutMS:"

static id new_buffer(uint64_t options) {
    return own(SEND(MTLCreateSystemDefaultDevice(), "newBufferWithLength:options:", 16, options));
}

/* A pass that copies an integer. Either fence may be nil. */
static void copy_pass(id commands, id to, uint64_t offset, id from, id awaited, id updated) {
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "copy"), to);
    SEND(encoder, "setBufferOffset:atIndex:", offset, 0);
    SEND(encoder, "setBuffer:offset:atIndex:", from, 0, 1);
    if (awaited)
        SEND(encoder, "waitForFence:", awaited);
    dispatch_threads(encoder, 1, 1);
    if (updated)
        SEND(encoder, "updateFence:", updated);
    SEND(encoder, "endEncoding");
}

TEST(untracked_passes_with_no_fence_race) {
    begin_reporting("default,race");
    id middle = new_buffer(UNTRACKED);
    id commands = new_commands();
    copy_pass(commands, middle, 0, buffer_of("abc", 4), nil, nil);
    copy_pass(commands, new_buffer(UNTRACKED), 0, middle, nil, nil);
    CHECK_INT(run(commands), STATUS_ERROR);
    CHECK_CONTAINS(new_reports(), "error: [race]");
}

TEST(so_do_those_of_two_command_buffers_unless_the_host_waits) {
    id device = begin_reporting("default,race");
    id queue = own(SEND(device, "newCommandQueue"));
    for (int waits = 0; waits < 2; waits++) {
        id middle = new_buffer(UNTRACKED);
        id first = SEND(queue, "commandBuffer");
        id blit = SEND(first, "blitCommandEncoder");
        SEND(blit, "fillBuffer:range:value:", middle, 0, 16, 1);
        SEND(blit, "endEncoding");
        SEND(first, "commit");
        if (waits)
            SEND(first, "waitUntilCompleted");
        id second = SEND(queue, "commandBuffer");
        copy_pass(second, new_buffer(UNTRACKED), 0, middle, nil, nil);
        CHECK_INT(run(second), STATUS_COMPLETED);
        if (waits)
            CHECK_STR(new_reports(), "");
        else
            CHECK_CONTAINS(new_reports(),
                           "warning: [race] 'copy' reads an untracked buffer that a blit writes");
    }
}

TEST(fences_and_tracked_buffers_order_passes_through_each_other) {
    id device = begin_reporting("default,race");
    id fence = own(SEND(device, "newFence"));
    id start = new_buffer(UNTRACKED);
    id middle = new_buffer(UNTRACKED);
    id tracked = new_buffer(SHARED);
    id commands = new_commands();
    copy_pass(commands, middle, 0, start, nil, fence);
    copy_pass(commands, tracked, 0, middle, fence, nil);
    copy_pass(commands, start, 0, tracked, nil, nil);
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK_STR(new_reports(), "");
}

TEST(passes_that_only_read_or_that_share_out_a_buffer_need_no_fence) {
    begin_reporting("default,race");
    id input = new_buffer(UNTRACKED);
    id output = new_buffer(UNTRACKED);
    id commands = new_commands();
    for (uint64_t offset = 0; offset < 16; offset += 4)
        copy_pass(commands, output, offset, input, nil, nil);
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK_STR(new_reports(), "");
}

/* Signals 1, writes past a buffer's end, and signals 2. */
static int64_t run_faulty(id event) {
    id commands = new_commands();
    SEND(commands, "encodeSignalEvent:value:", event, 1);
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "next"), buffer_of(NULL, 4));
    dispatch_threads(encoder, 2, 2);
    SEND(encoder, "endEncoding");
    SEND(commands, "encodeSignalEvent:value:", event, 2);
    return run(commands);
}

TEST(nothing_is_signalled_after_a_fault_and_yet_no_wait_hangs) {
    id device = begin_reporting("default");
    id event = own(SEND(device, "newSharedEvent"));
    CHECK(SEND(event, "device") == nil);
    CHECK(SEND(own(SEND(device, "newEvent")), "device") == device);
    CHECK_INT(run_faulty(event), STATUS_ERROR);
    CHECK_INT(ASK(event, "signaledValue"), 1);
    REQUIRE(foil_preference_override("timeout", "0.01") == FOIL_OK);
    CHECK(!IS(event, WAIT, 2, UINT64_MAX));
}

TEST(a_run_that_keeps_going_fails_no_command_buffer) {
    id device = begin_reporting("default");
    REQUIRE(foil_preference_override("keep_going", "on") == FOIL_OK);
    id event = own(SEND(device, "newSharedEvent"));
    CHECK_INT(run_faulty(event), STATUS_COMPLETED);
    CHECK_INT(ASK(event, "signaledValue"), 2);
    const char *reported = new_reports();
    CHECK_CONTAINS(reported, "error: [out-of-bounds]");
    CHECK_CONTAINS(reported, "    4 |     x[i] = x[i] * 2 + 1;");
}

typedef struct {
    id event;
    _Atomic int64_t seen;
    dispatch_semaphore_t woken;
} handler_state;

static void look_slowly(const test_block *self, id commands) {
    (void)commands;
    handler_state *state = self->context;
    if (state->woken)
        dispatch_semaphore_wait(state->woken, DISPATCH_TIME_FOREVER);
    else
        usleep(2000);
    state->seen = ASK(state->event, "signaledValue");
}

static id signal_with_handler(handler_state *state) {
    id commands = new_commands();
    SEND(commands, "encodeSignalEvent:value:", state->event, 1);
    SEND(commands, "addCompletedHandler:", BLOCK(look_slowly, state));
    SEND(commands, "commit");
    CHECK(IS(state->event, WAIT, 1, UINT64_MAX));
    return commands;
}

TEST(handlers_see_the_signal_and_run_before_its_waiter_wakes) {
    id device = begin();
    /* The hold has a limit, which a starved handler can pass. */
    bool ran_first = false;
    for (int attempt = 0; attempt < 20 && !ran_first; attempt++) {
        handler_state state = {.event = own(SEND(device, "newSharedEvent"))};
        id commands = signal_with_handler(&state);
        ran_first = state.seen == 1;
        SEND(commands, "waitUntilCompleted");
    }
    CHECK(ran_first);
}

TEST(a_handler_may_wait_for_that_waiter) {
    id device = begin();
    handler_state state = {.event = own(SEND(device, "newSharedEvent")),
                           .woken = (void *)own((id)dispatch_semaphore_create(0))};
    id commands = signal_with_handler(&state);
    dispatch_semaphore_signal(state.woken);
    SEND(commands, "waitUntilCompleted");
    CHECK_INT(state.seen, 1);
}
