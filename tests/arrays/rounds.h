/* Watches rounds of an example. The program is linked with --wrap for each function that waits. */
#ifndef FOIL_TESTS_ROUNDS_H
#define FOIL_TESTS_ROUNDS_H

#include <foil/foil.h>

/* On the interpreter, since a kernel that turned hot would be built, which allocates. It is closed
 * when the case ends. */
foil_device *rounds_open_device(void);

/* Checks that so many rounds, between these two calls, allocate nothing and wait once each. */
void rounds_begin(foil_device *device);
void rounds_end(foil_device *device, int rounds);

#endif
