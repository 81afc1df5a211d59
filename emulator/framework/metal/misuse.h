/* Calls that only Apple's validation layer objects to. That layer is off unless a variable turns it
 * on, and shipping programs do not pass it. So these are `api-misuse` reports, after which the call
 * does what it does on a Mac. With MTL_DEBUG_LAYER=1 they abort. What aborts on every Mac is
 * checked with REQUIRE instead. */
#ifndef FOIL_FRAMEWORK_MISUSE_H
#define FOIL_FRAMEWORK_MISUSE_H

#include "emulator/framework/metal/metal.h"

/* The call that is blamed. */
typedef struct call_site {
    const char *receiver;
    SEL selector;
    const foil_pipeline *pipeline; /* the kernel that is concerned, or NULL */
} call_site;

#define THIS_CALL ((call_site){class_name_of(self), cmd, NULL})

/* Prints Metal's banner if the layer is on. */
void validation_start(void);

/* A warning, for a call that goes ahead. */
void misuse_warn(call_site site, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* An error, for work that a Mac would drop or garble. The command buffer fails, unless the report
 * is suppressed or the run keeps going. */
struct mtl_command_buffer;
void misuse_fail(struct mtl_command_buffer *commands, call_site site, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each gives the condition. */
#define EXPECT_AT(site, condition, ...)                                                            \
    ((condition) ? true : (misuse_warn(site, __VA_ARGS__), false))
#define EXPECT(condition, ...) EXPECT_AT(THIS_CALL, condition, __VA_ARGS__)
#define NEED_AT(commands, site, condition, ...)                                                    \
    ((condition) ? true : (misuse_fail(commands, site, __VA_ARGS__), false))

#endif
