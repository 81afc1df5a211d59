/* What the Python module needs beyond Foil's public API: Ctrl-C during a wait, and a launch on
 * host memory in one foreign call. cffi's declarations come from this file and what it includes. */
#ifndef FOIL_PYTHON_BRIDGE_H
#define FOIL_PYTHON_BRIDGE_H

#include "support/dlpack.h"

#include <foil/foil.h>

/* One for each device. The caller keeps other threads away from it. */
typedef struct bridge_session {
    foil_device *device;
    bool has_reports; /* set when the device makes a report */
    int slot;         /* from 1 while it is between bridge_enter and bridge_leave */
} bridge_session;

/* Makes the device's reports set `has_reports`, and keeps them off standard error. */
foil_status bridge_attach(bridge_session *session);

/* Between these two, SIGINT also cancels the device's work. Leaving twice does no harm. */
void bridge_enter(bridge_session *session);
void bridge_leave(bridge_session *session);

/* As an argument's offset: the kernel works on `bytes` themselves, and not on a copy. */
enum { BRIDGE_IN_PLACE = -1 };

/* Launches and waits. It changes `arguments`, and keeps no pointer to their memory. */
foil_status bridge_launch(bridge_session *session, foil_launch_desc *desc, foil_argument *arguments,
                          int count);

#endif
