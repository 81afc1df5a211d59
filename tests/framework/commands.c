#include "tests/framework/client.h"
#include "tests/framework/kernels.h"

#include <foil/preferences.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int32_t bias[2];
    int64_t target;
} table;

static int32_t *ints(id buffer) {
    return (int32_t *)SEND(buffer, "contents");
}

static id next_pipeline(void) {
    return pipeline_of(compile(KERNELS), "next");
}

/* Encodes x = 2x + 1 on the first `count` elements. */
static void encode_next(id commands, id buffer, uint64_t count) {
    id encoder = encode(commands, next_pipeline(), buffer);
    dispatch_threads(encoder, count, 2);
    SEND(encoder, "endEncoding");
}

static void encode_fill(id commands, id buffer, uint8_t value) {
    id encoder = SEND(commands, "blitCommandEncoder");
    SEND(encoder, "fillBuffer:range:value:", buffer, 0, ASK(buffer, "length"), value);
    SEND(encoder, "endEncoding");
}

TEST(bindings_persist_and_offsets_move) {
    begin();
    id buffer = buffer_of((const int32_t[]){1, 2, 3, 4}, 16);
    id commands = new_commands();
    id encoder = encode(commands, next_pipeline(), buffer);
    dispatch_threads(encoder, 3, 2);
    SEND(encoder, "setBufferOffset:atIndex:", 8, 0);
    dispatch_groups(encoder, (grid){2, 1, 1}, (grid){1, 1, 1});
    SEND(encoder, "endEncoding");
    CHECK_INT(ints(buffer)[0], 1);
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(memcmp(ints(buffer), (const int32_t[]){3, 5, 15, 9}, 16) == 0);
}

TEST(threadgroup_memory_is_bound_by_length) {
    begin();
    id buffer = buffer_of((const int32_t[]){1, 2, 3, 4}, 16);
    id commands = new_commands();
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "reverse"), buffer);
    SEND(encoder, "setThreadgroupMemoryLength:atIndex:", 16, 0);
    dispatch_threads(encoder, 4, 4);
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(memcmp(ints(buffer), (const int32_t[]){4, 3, 2, 1}, 16) == 0);
}

TEST(private_buffers_are_reached_by_blits) {
    id device = begin();
    id hidden = own(SEND(device, "newBufferWithLength:options:", 8, PRIVATE));
    id visible = buffer_of(NULL, 12);
    CHECK(ints(hidden) == NULL);
    id commands = new_commands();
    encode_fill(commands, hidden, 1);
    encode_next(commands, hidden, 1);
    id blit = SEND(commands, "blitCommandEncoder");
    SEND(blit, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", hidden, 0, visible,
         4, 8);
    SEND(blit, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(memcmp(ints(visible), (const int32_t[]){0, 0x02020203, 0x01010101}, 12) == 0);
}

TEST(an_indirect_dispatch_reads_its_counts_when_it_runs) {
    begin();
    id counts = buffer_of((const uint32_t[]){9, 1, 0, 0}, 16);
    id buffer = buffer_of(NULL, 16);
    id commands = new_commands();
    encode_next(commands, counts, 4); /* to 19, 3, 1, 1 */
    id encoder = encode(commands, next_pipeline(), buffer);
    typedef void method(id, SEL, id, uint64_t, grid);
    method *volatile send = (method *)objc_msgSend;
    send(encoder,
         sel_registerName("dispatchThreadgroupsWithIndirectBuffer:indirectBufferOffset:"
                          "threadsPerThreadgroup:"),
         counts, 4, (grid){1, 1, 1});
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK(memcmp(ints(buffer), (const int32_t[]){1, 1, 1, 0}, 16) == 0);
}

TEST(barriers_and_fences_order_concurrent_dispatches) {
    id device = begin();
    id buffer = buffer_of(NULL, 4);
    id fence = own(SEND(device, "newFence"));
    id commands = new_commands();
    for (int pass = 0; pass < 2; pass++) {
        id encoder = SEND(commands, "computeCommandEncoderWithDispatchType:", 1);
        SEND(encoder, "setComputePipelineState:", next_pipeline());
        SEND(encoder, "setBuffer:offset:atIndex:", buffer, 0, 0);
        dispatch_threads(encoder, 1, 1);
        SEND(encoder, "memoryBarrierWithScope:", 1);
        dispatch_threads(encoder, 1, 1);
        SEND(encoder, "memoryBarrierWithResources:count:", &buffer, 1);
        dispatch_threads(encoder, 1, 1);
        SEND(encoder, pass == 0 ? "updateFence:" : "waitForFence:", fence);
        SEND(encoder, "endEncoding");
    }
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK_INT(ints(buffer)[0], 63);
}

/* Adds 5 to an integer that the kernel reaches through its address, and gives the status. */
static int64_t run_through(id commands, id target, bool use_resource) {
    const table arguments = {{0, 5}, ASK(target, "gpuAddress") + 4};
    id encoder = encode(commands, pipeline_of(compile(KERNELS), "through"), nil);
    SEND(encoder, "setBytes:length:atIndex:", &arguments, sizeof arguments, 0);
    if (use_resource)
        SEND(encoder, "useResource:usage:", target, 3);
    dispatch_threads(encoder, 1, 1);
    SEND(encoder, "endEncoding");
    return run(commands);
}

TEST(a_buffer_reached_by_address_must_be_resident) {
    id device = begin();
    id target = buffer_of(NULL, 8);
    CHECK_INT(run_through(new_commands(), target, true), STATUS_COMPLETED);
    CHECK_INT(ints(target)[1], 5);
    CHECK_INT(run_through(new_commands(), target, false), STATUS_ERROR);

    id set = own(SEND(device, "newResidencySetWithDescriptor:error:",
                      instance("MTLResidencySetDescriptor"), NULL));
    id queue = own(SEND(device, "newCommandQueue"));
    SEND(queue, "addResidencySet:", set);
    SEND(set, "addAllocation:", target);
    CHECK_INT(run_through(SEND(queue, "commandBuffer"), target, false), STATUS_ERROR);
    SEND(set, "commit");
    CHECK_INT(run_through(SEND(queue, "commandBuffer"), target, false), STATUS_COMPLETED);
    CHECK_INT(ints(target)[1], 10);
}

TEST(a_kernel_bug_fails_its_command_buffer_alone) {
    id device = begin();
    id buffer = buffer_of(NULL, 8);
    id queue = own(SEND(device, "newCommandQueue"));
    id faulty = SEND(queue, "commandBuffer");
    encode_next(faulty, buffer, 3);
    SEND(faulty, "commit");
    id sound = SEND(queue, "commandBuffer");
    encode_next(sound, buffer, 2);
    CHECK_INT(run(sound), STATUS_COMPLETED);
    CHECK(SEND(sound, "error") == nil);
    CHECK_INT(ASK(faulty, "status"), STATUS_ERROR);
    id error = SEND(faulty, "error");
    CHECK_STR(text(SEND(error, "domain")), "MTLCommandBufferErrorDomain");
    CHECK_INT(ASK(error, "code"), 3);
    CHECK_CONTAINS(text(SEND(error, "localizedDescription")), "program_source:4:");
    CHECK_CONTAINS(text(SEND(error, "localizedDescription")), "[out-of-bounds]");
}

static void note_status(const test_block *self, id commands) {
    char *log = self->context;
    log[strlen(log)] = ASK(commands, "status") == STATUS_COMPLETED ? 'C' : '?';
}

static void note_scheduled(const test_block *self, id commands) {
    char *log = self->context;
    log[strlen(log)] = commands ? 'S' : '?';
}

TEST(handlers_are_copied_and_run_before_the_wait_ends) {
    begin();
    char log[8] = "";
    id commands = new_commands();
    encode_fill(commands, buffer_of(NULL, 4), 1);
    test_block *completed = BLOCK(note_status, log);
    SEND(commands, "addCompletedHandler:", completed);
    SEND(commands, "addCompletedHandler:", completed);
    forget_block(completed);
    SEND(commands, "addScheduledHandler:", BLOCK(note_scheduled, log));
    run(commands);
    CHECK_STR(log, "SCC");
}

TEST(enqueue_fixes_the_order_of_command_buffers) {
    id device = begin();
    id buffer = buffer_of(NULL, 4);
    id queue = own(SEND(device, "newCommandQueue"));
    id first = SEND(queue, "commandBuffer");
    id second = SEND(queue, "commandBuffer");
    SEND(first, "enqueue");
    encode_next(second, buffer, 1);
    SEND(second, "commit");
    encode_fill(first, buffer, 1);
    SEND(first, "commit");
    SEND(second, "waitUntilCompleted");
    CHECK_INT(ints(buffer)[0], 0x02020203);
}

TEST(a_consumer_may_be_committed_before_its_producer) {
    id device = begin();
    id buffer = buffer_of(NULL, 4);
    id event = own(SEND(device, "newEvent"));
    id consumer = new_commands();
    SEND(consumer, "encodeWaitForEvent:value:", event, 1);
    encode_next(consumer, buffer, 1);
    SEND(consumer, "commit");
    id producer = new_commands();
    encode_fill(producer, buffer, 1);
    SEND(producer, "encodeSignalEvent:value:", event, 1);
    CHECK_INT(run(producer), STATUS_COMPLETED);
    SEND(consumer, "waitUntilCompleted");
    CHECK_INT(ints(buffer)[0], 0x02020203);
}

static void answer_event(const test_block *self, id event, uint64_t value) {
    *(uint64_t *)self->context = value;
    SEND(event, "setSignaledValue:", value + 1);
}

TEST(a_listener_and_a_queue_take_turns_on_a_shared_event) {
    id device = begin();
    id event = own(SEND(device, "newSharedEvent"));
    uint64_t seen = 0;
    SEND(event, "notifyListener:atValue:block:", instance("MTLSharedEventListener"), 2,
         BLOCK(answer_event, &seen));
    CHECK(!IS(event, "waitUntilSignaledValue:timeoutMS:", 1, 1));
    id commands = new_commands();
    SEND(commands, "encodeSignalEvent:value:", event, 2);
    SEND(commands, "encodeWaitForEvent:value:", event, 3);
    SEND(commands, "encodeSignalEvent:value:", event, 4);
    CHECK_INT(run(commands), STATUS_COMPLETED);
    CHECK_INT(seen, 2);
    CHECK_INT(ASK(event, "signaledValue"), 4);
}

TEST(a_full_queue_waits_for_room) {
    id device = begin();
    id buffer = buffer_of(NULL, 4);
    id queue = own(SEND(device, "newCommandQueueWithMaxCommandBufferCount:", 2));
    id commands = nil;
    for (int i = 0; i < 10; i++) {
        commands = SEND(queue, "commandBuffer");
        encode_next(commands, buffer, 1);
        SEND(commands, "commit");
    }
    SEND(commands, "waitUntilCompleted");
    CHECK_INT(ints(buffer)[0], 1023);
}

typedef struct {
    int32_t first;
    dispatch_semaphore_t done;
} last_look;

static void free_pages(const test_block *self, int32_t *pages, uint64_t length) {
    last_look *look = self->context;
    look->first = length == (uint64_t)getpagesize() ? pages[0] : -1;
    free(pages);
    dispatch_semaphore_signal(look->done);
}

TEST(wrapped_pages_outlive_their_release_while_work_needs_them) {
    id device = begin();
    int32_t *pages = aligned_alloc((size_t)getpagesize(), (size_t)getpagesize());
    pages[0] = 20;
    last_look look = {0, (void *)own((id)dispatch_semaphore_create(0))};
    id buffer = SEND(device, "newBufferWithBytesNoCopy:length:options:deallocator:", pages,
                     getpagesize(), SHARED, BLOCK(free_pages, &look));
    CHECK(ints(buffer) == pages);
    id commands = new_commands();
    encode_next(commands, buffer, 1);
    SEND(buffer, "release");
    CHECK_INT(look.first, 0);
    CHECK_INT(run(commands), STATUS_COMPLETED);
    dispatch_semaphore_wait(look.done, dispatch_time(DISPATCH_TIME_NOW, 60 * NSEC_PER_SEC));
    CHECK_INT(look.first, 41);
}

static void restore_checks(void *unused) {
    (void)unused;
    (void)foil_preference_override("checks", NULL);
}

TEST(a_new_shared_buffer_is_zeros_unless_it_is_poisoned) {
    begin();
    id device = MTLCreateSystemDefaultDevice();
    CHECK_INT(ints(own(SEND(device, "newBufferWithLength:options:", 4, 0)))[0], 0);
    REQUIRE(foil_preference_override("poison", "on") == FOIL_OK);
    CHECK_INT(ints(own(SEND(device, "newBufferWithLength:options:", 4, 0)))[0], -1);
    (void)foil_preference_override("poison", NULL);
}

/* Under this check, work is put off until something waits for it. */
TEST(work_that_nothing_waits_for_is_no_leak) {
    begin();
    REQUIRE(foil_preference_override("checks", "default,unsynchronized") == FOIL_OK);
    test_defer(restore_checks, NULL);
    id buffer = buffer_of(NULL, 4);
    id commands = new_commands();
    encode_fill(commands, buffer, 1);
    SEND(commands, "commit");
    CHECK_INT(ints(buffer)[0], 0);
    foil_metal_live_objects();
    CHECK_INT(ASK(commands, "retainCount"), 2); /* the pool's, and its encoder's */
    CHECK_INT(ints(buffer)[0], 0x01010101);
}
