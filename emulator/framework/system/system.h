/* Facts about the machine, for the several interfaces by which a Mac gives each of them. */
#ifndef FOIL_FRAMEWORK_SYSTEM_H
#define FOIL_FRAMEWORK_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* Those that this process may run on. */
size_t processor_count(void);
uint64_t physical_memory(void);
/* Valid for the life of the process. */
const char *executable_path(void);

#endif
