/* What Foil's Metal has beyond Apple's, for test harnesses. */
#ifndef FOIL_METAL_H
#define FOIL_METAL_H

#include <foil/device.h>

FOIL_BEGIN_DECLS

/* An MTLDevice with its own checks, options and trace, which the caller releases. `desc` may be
 * NULL, and its back end is ignored. A failure gives nil, and a line on standard error. */
void *foil_metal_create_device(const foil_device_desc *desc);

/* How many Objective-C objects the process has alive, not counting the system's default device.
 * It first lets running handlers return, so a handler must not call it. */
int64_t foil_metal_live_objects(void);

FOIL_END_DECLS

#endif
