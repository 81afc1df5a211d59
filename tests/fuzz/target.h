/* What a fuzz target defines. */
#ifndef FOIL_FUZZ_TARGET_H
#define FOIL_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
