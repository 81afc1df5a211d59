/* What Metal's validation layer refuses. */
#include "tests/framework/client.h"
#include "tests/framework/kernels.h"

TEST(one_encoder_at_a_time) {
    id device = begin();
    id event = own(SEND(device, "newEvent"));
    id commands = new_commands();
    id encoder = SEND(commands, "computeCommandEncoder");
    ABORTS(SEND(commands, "blitCommandEncoder"), "call endEncoding first");
    ABORTS(SEND(commands, "commit"), "call endEncoding first");
    ABORTS(SEND(commands, "encodeSignalEvent:value:", event, 1), "call endEncoding first");
    ABORTS(SEND(encoder, "release"), "released without endEncoding");
    ABORTS(SEND(encoder, "popDebugGroup"), "no debug group is open");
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

TEST(bindings_keep_to_the_limits) {
    id device = begin();
    id buffer = buffer_of(NULL, 16);
    id encoder = SEND(new_commands(), "computeCommandEncoder");
    ABORTS(SEND(encoder, "setBuffer:offset:atIndex:", buffer, 0, 31), "must be less than 31");
    ABORTS(SEND(encoder, "setBuffer:offset:atIndex:", buffer, 16, 0), "the buffer's length (16)");
    ABORTS(SEND(encoder, "setBuffer:offset:atIndex:", device, 0, 0), "MTLBuffer, not MTLDevice");
    ABORTS(SEND(encoder, "setBufferOffset:atIndex:", 0, 2), "no buffer is bound at index 2");
    const char *bytes = test_alloc(4097);
    SEND(encoder, "setBytes:length:atIndex:", bytes, 4096, 30);
    ABORTS(SEND(encoder, "setBytes:length:atIndex:", bytes, 4097, 0), "at most 4096");
    ABORTS(SEND(encoder, "setThreadgroupMemoryLength:atIndex:", 8, 0), "multiple of 16");
    ABORTS(SEND(encoder, "setThreadgroupMemoryLength:atIndex:", 32784, 0), "at most 32768");
    ABORTS(dispatch_threads(encoder, 1, 1), "no compute pipeline state");
    SEND(encoder, "endEncoding");
}

TEST(a_dispatch_needs_its_arguments_and_a_legal_size) {
    begin();
    const grid one = {1, 1, 1};
    id encoder = encode(new_commands(), pipeline_of(compile(KERNELS), "reverse"), nil);
    ABORTS(dispatch_threads(encoder, 4, 4), "reverse: missing buffer binding at index 0 for x");
    SEND(encoder, "setBytes:length:atIndex:", "ab", 2, 0);
    ABORTS(dispatch_threads(encoder, 4, 4), "space for 2 bytes, but x needs 4");
    SEND(encoder, "setBuffer:offset:atIndex:", buffer_of(NULL, 16), 0, 0);
    ABORTS(dispatch_threads(encoder, 4, 4), "missing threadgroup memory binding");
    SEND(encoder, "setThreadgroupMemoryLength:atIndex:", 16, 0);
    ABORTS(dispatch_groups(encoder, one, (grid){64, 32, 1}), "(2048) must be at most 1024");
    ABORTS(dispatch_groups(encoder, one, (grid){4, 0, 1}), "threadsPerThreadgroup.height");
    ABORTS(dispatch_groups(encoder, (grid){0, 1, 1}, one), "threadgroupsPerGrid.width");
    SEND(encoder, "endEncoding");
}

TEST(buffers_keep_to_their_storage_mode) {
    id device = begin();
    id shared = buffer_of(NULL, 16);
    id managed = own(SEND(device, "newBufferWithLength:options:", 16, MANAGED));
    SEND(managed, "didModifyRange:", 0, 16);
    ABORTS(SEND(managed, "didModifyRange:", 1, 16), "run past the end");
    ABORTS(SEND(shared, "didModifyRange:", 0, 16), "must be managed");
    ABORTS(SEND(device, "newBufferWithLength:options:", 0, SHARED), "length 0");
    ABORTS(SEND(device, "newBufferWithBytes:length:options:", "x", 1, PRIVATE), "private");
    ABORTS(SEND(device, "newBufferWithBytesNoCopy:length:options:deallocator:", test_alloc(8), 8,
                SHARED, NULL),
           "page size");
    CHECK(SEND(device, "newBufferWithLength:options:", UINT64_MAX, SHARED) == nil);
}

TEST(blits_stay_within_their_buffers) {
    begin();
    const char *copy = "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:";
    id buffer = buffer_of(NULL, 16);
    id blit = SEND(new_commands(), "blitCommandEncoder");
    ABORTS(SEND(blit, "fillBuffer:range:value:", buffer, 8, 9, 0), "run past the end of buffer");
    ABORTS(SEND(blit, copy, buffer, UINT64_MAX, buffer, 0, 2), "run past the end of source");
    ABORTS(SEND(blit, copy, buffer, 0, buffer, 4, 8), "overlap");
    ABORTS(SEND(blit, "synchronizeResource:", buffer), "must be managed");
    SEND(blit, "endEncoding");
}

TEST(unretained_references_must_be_kept_alive) {
    id device = begin();
    id buffer = buffer_of(NULL, 4);
    id commands =
        SEND(own(SEND(device, "newCommandQueue")), "commandBufferWithUnretainedReferences");
    id blit = SEND(commands, "blitCommandEncoder");
    SEND(blit, "fillBuffer:range:value:", buffer, 0, 4, 1);
    SEND(blit, "endEncoding");
    ABORTS(SEND(buffer, "release"), "unretained references still needs it");
    CHECK_INT(run(commands), STATUS_COMPLETED);
}
