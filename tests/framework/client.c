#include "tests/framework/client.h"

#include "support/file.h"
#include <Block.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int64_t objects_at_start;
static pid_t child;

/* In both calling conventions, a method ignores any arguments past its own. */
void *send_words(const void *receiver, const char *selector, const uintptr_t words[5]) {
    typedef void *method(const void *, SEL, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
    method *volatile send = (method *)objc_msgSend;
    return send(receiver, sel_registerName(selector), words[0], words[1], words[2], words[3],
                words[4]);
}

static void release(void *object) {
    SEND(object, "release");
}

static void count_leaks(void *unused) {
    (void)unused;
    const int64_t leaked = foil_metal_live_objects() - objects_at_start;
    if (leaked != 0)
        test_fail(__FILE__, __LINE__, "the case leaked %lld objects", (long long)leaked);
}

id begin(void) {
    id device = MTLCreateSystemDefaultDevice();
    if (!device) {
        test_fail(__FILE__, __LINE__, "there is no device");
        test_stop();
    }
    objects_at_start = foil_metal_live_objects();
    test_defer(count_leaks, device);
    instance("NSAutoreleasePool");
    return device;
}

id own(id object) {
    return test_defer(release, object);
}

id instance(const char *class_name) {
    return own(SEND(SEND(objc_getClass(class_name), "alloc"), "init"));
}

id string(const char *characters) {
    return SEND(objc_getClass("NSString"), "stringWithUTF8String:", characters);
}

const char *text(id string_object) {
    return string_object ? (const char *)SEND(string_object, "UTF8String") : "(nil)";
}

id compile(const char *body) {
    id error = nil;
    id source = string(test_format("#include <metal_stdlib>\nusing namespace metal;\n%s", body));
    id library = SEND(MTLCreateSystemDefaultDevice(), "newLibraryWithSource:options:error:", source,
                      nil, &error);
    REQUIRE_MSG(library, "%s", text(SEND(error, "localizedDescription")));
    return own(library);
}

id pipeline_of(id library, const char *kernel) {
    id error = nil;
    id function = own(SEND(library, "newFunctionWithName:", string(kernel)));
    id pipeline = SEND(MTLCreateSystemDefaultDevice(),
                       "newComputePipelineStateWithFunction:error:", function, &error);
    REQUIRE_MSG(pipeline, "%s", text(SEND(error, "localizedDescription")));
    return own(pipeline);
}

id buffer_of(const void *bytes, uint64_t length) {
    id device = MTLCreateSystemDefaultDevice();
    return own(bytes ? SEND(device, "newBufferWithBytes:length:options:", bytes, length, SHARED)
                     : SEND(device, "newBufferWithLength:options:", length, SHARED));
}

id new_commands(void) {
    return SEND(own(SEND(MTLCreateSystemDefaultDevice(), "newCommandQueue")), "commandBuffer");
}

id encode(id commands, id pipeline, id buffer) {
    id encoder = SEND(commands, "computeCommandEncoder");
    SEND(encoder, "setComputePipelineState:", pipeline);
    SEND(encoder, "setBuffer:offset:atIndex:", buffer, 0, 0);
    return encoder;
}

static void dispatch(id encoder, const char *selector, grid size, grid group) {
    typedef void method(id, SEL, grid, grid);
    method *volatile send = (method *)objc_msgSend;
    send(encoder, sel_registerName(selector), size, group);
}

void dispatch_threads(id encoder, uint64_t threads, uint64_t group) {
    dispatch(encoder, "dispatchThreads:threadsPerThreadgroup:", (grid){threads, 1, 1},
             (grid){group, 1, 1});
}

void dispatch_groups(id encoder, grid groups, grid group) {
    dispatch(encoder, "dispatchThreadgroups:threadsPerThreadgroup:", groups, group);
}

int64_t run(id commands) {
    SEND(commands, "commit");
    SEND(commands, "waitUntilCompleted");
    return ASK(commands, "status");
}

test_block *make_block(void (*invoke)(void), void *context) {
    static const unsigned long descriptor[] = {0, sizeof(test_block)};
    test_block *block = test_alloc(sizeof *block);
    *block = (test_block){(void *)_NSConcreteStackBlock, 0, 0, invoke, descriptor, context};
    return block;
}

void forget_block(test_block *block) {
    memset(block, 0xdd, sizeof *block);
}

static const char *child_log(void) {
    return test_format("%s/stderr", test_directory());
}

bool child_start(void) {
    const char *log = child_log();
    (void)foil_metal_live_objects(); /* so that no handler's thread holds a lock */
    (void)fflush(NULL);
    child = fork();
    REQUIRE(child >= 0);
    if (child > 0)
        return false;
    prctl(PR_SET_DUMPABLE, 0);
    if (!freopen(log, "w", stderr) || setvbuf(stderr, NULL, _IONBF, 0) != 0)
        child_end();
    return true;
}

void child_end(void) {
    _exit(0);
}

const char *child_last_words(void) {
    int status = 0;
    if (waitpid(child, &status, 0) != child || !WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT)
        return test_format("(no abort, but wait status %d)", status);
    return test_defer(free, file_read(child_log(), NULL));
}
