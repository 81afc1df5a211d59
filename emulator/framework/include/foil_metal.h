/* What Foil's Metal has beyond Apple's, for test harnesses. */
#ifndef FOIL_METAL_H
#define FOIL_METAL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How many Objective-C objects the process has alive, not counting the device. It first waits
 * for committed work and its handlers, so a handler must not call it. */
int64_t foil_metal_live_objects(void);

/* Keeps the device from writing a trace, whatever FOIL_RECORD says. For a program that records its
 * own work, and to be called before the device is first asked for. */
void foil_metal_disable_recording(void);

#ifdef __cplusplus
}
#endif

#endif
