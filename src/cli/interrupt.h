/* Lets Ctrl-C end a launch in good order, so that its reports and its log are printed. */
#ifndef FOIL_CLI_INTERRUPT_H
#define FOIL_CLI_INTERRUPT_H

#include <foil/device.h>

/* From now on, a first SIGINT cancels the device's work, and a second ends the process. */
void interrupt_begin(foil_device *device);

/* If there was one, the process dies of it here, which tells a calling shell to stop too. */
void interrupt_end(void);

#endif
