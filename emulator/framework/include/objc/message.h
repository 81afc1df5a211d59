/* Cast one of these to the method's exact type before calling it. */
#ifndef FOIL_METAL_OBJC_MESSAGE_H
#define FOIL_METAL_OBJC_MESSAGE_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

void objc_msgSend(void);
#if defined(__x86_64__)
void objc_msgSend_stret(void);
void objc_msgSend_fpret(void);
#endif

#ifdef __cplusplus
}
#endif

#endif
