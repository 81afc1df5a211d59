/* Sending messages from C. Cast one of these to the method's exact type before calling it. */
#ifndef FOIL_METAL_OBJC_MESSAGE_H
#define FOIL_METAL_OBJC_MESSAGE_H

#include "runtime.h"

/* clang knows these by an older prototype. */
#ifdef __OBJC__
#pragma clang system_header
#endif

OBJC_EXPORT void objc_msgSend(void);
OBJC_EXPORT void objc_msgSendSuper(void);
#if defined(__x86_64__)
OBJC_EXPORT void objc_msgSend_stret(void);
OBJC_EXPORT void objc_msgSendSuper_stret(void);
OBJC_EXPORT void objc_msgSend_fpret(void);
#endif

/* What objc_msgSendSuper takes in place of a receiver. */
struct objc_super {
    OBJC_UNRETAINED id receiver;
    OBJC_UNRETAINED Class super_class;
};

#endif
