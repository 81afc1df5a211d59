/* A program as the first release's foil-metal.pc built it: linked with GNU libobjc and
 * libBlocksRuntime, and with that release's declarations. */
#include <stdint.h>
#include <stdio.h>

typedef struct object *id;

id objc_lookUpClass(const char *name);
const void *sel_registerName(const char *name);
const char *class_getName(id cls);
void objc_msgSend(void);
id MTLCreateSystemDefaultDevice(void);
id dispatch_semaphore_create(intptr_t value);
intptr_t dispatch_semaphore_wait(id semaphore, uint64_t deadline);
intptr_t dispatch_semaphore_signal(id semaphore);

static id send(const void *receiver, const char *selector, const void *argument) {
    id (*function)(const void *, const void *, const void *) = (void *)objc_msgSend;
    return function(receiver, sel_registerName(selector), argument);
}

int main(void) {
    id pool = send(objc_lookUpClass("NSAutoreleasePool"), "new", NULL);
    id queue = send(MTLCreateSystemDefaultDevice(), "newCommandQueue", NULL);
    id commands = send(queue, "commandBuffer", NULL);
    id done = dispatch_semaphore_create(0);
    __block const char *text = "not completed";
    send(commands, "addCompletedHandler:", ^{
        text = (const char *)send(__builtin___CFStringMakeConstantString("completed"), "UTF8String",
                                  NULL);
        dispatch_semaphore_signal(done);
    });
    send(commands, "commit", NULL);
    dispatch_semaphore_wait(done, UINT64_MAX);
    printf("%s %s\n", class_getName(objc_lookUpClass("NSString")), text);
    send(pool, "drain", NULL);
    return 0;
}
