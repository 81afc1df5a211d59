/* A client of libfoil-metal in C, which reaches it as bindings do: through objc_msgSend alone. */
#ifndef FOIL_TESTS_FRAMEWORK_CLIENT_H
#define FOIL_TESTS_FRAMEWORK_CLIENT_H

#include "conformance/harness/test.h"
#include "emulator/framework/include/dispatch/dispatch.h"
#include "emulator/framework/include/foil_metal.h"
#include "emulator/framework/include/objc/message.h"

enum { SHARED = 0, MANAGED = 16, PRIVATE = 32 };
enum { STATUS_COMPLETED = 4, STATUS_ERROR = 5 };
enum { TYPE_STRUCT = 1, TYPE_ARRAY = 2, TYPE_FLOAT = 3, TYPE_INT = 29 };

typedef struct {
    uint64_t width, height, depth;
} grid;

/* SEND(receiver, selector, arguments...), for up to five pointers and integers. An NSRange is two
 * of them. The three forms give an object, an integer and a BOOL. */
#define SEND(receiver, ...) ((id)send_words(receiver, WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0)))
#define ASK(...) ((int64_t)(intptr_t)SEND(__VA_ARGS__))
#define IS(...) ((uint8_t)ASK(__VA_ARGS__) != 0)
#define WORDS(selector, a, b, c, d, e, ...)                                                        \
    selector, (const uintptr_t[]) {                                                                \
        (uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d), (uintptr_t)(e)             \
    }
void *send_words(const void *receiver, const char *selector, const uintptr_t words[5]);

id MTLCreateSystemDefaultDevice(void);

/* Starts a case: opens a pool, and fails the case if it ends with more objects than it found. */
id begin(void);

/* Releases the object when the case ends. */
id own(id object);

/* These last until the case ends. */
id instance(const char *class_name);
id string(const char *characters);
const char *text(id string_object);
id compile(const char *body);
id pipeline_of(id library, const char *kernel);
id buffer_of(const void *bytes, uint64_t length);
id new_commands(void);

/* An open compute encoder with the pipeline set, and `buffer` at index 0 unless that is nil. */
id encode(id commands, id pipeline, id buffer);
void dispatch_threads(id encoder, uint64_t threads, uint64_t group);
void dispatch_groups(id encoder, grid groups, grid group);

/* Commits and waits, and gives the command buffer's status. */
int64_t run(id commands);

/* A block that captures one pointer. It is scribbled over by forget_block, as a stack is. */
typedef struct {
    void *isa;
    int flags, reserved;
    void (*invoke)(void);
    const void *descriptor;
    void *context;
} test_block;

#define BLOCK(function, context) make_block((void (*)(void))(function), context)
test_block *make_block(void (*invoke)(void), void *context);
void forget_block(test_block *block);

/* Checks, in a child process, that the statement aborts with a message that contains `part`. */
#define ABORTS(statement, part)                                                                    \
    do {                                                                                           \
        if (child_start()) {                                                                       \
            statement;                                                                             \
            child_end();                                                                           \
        }                                                                                          \
        CHECK_CONTAINS(child_last_words(), part);                                                  \
    } while (0)
bool child_start(void);
_Noreturn void child_end(void);
const char *child_last_words(void);

#endif
