/* Generated OpenCL C on its way to a program that PoCL can run: through the cache, or through the
 * builder, in the background. */
#ifndef FOIL_DEVICE_MACHINE_CODE_H
#define FOIL_DEVICE_MACHINE_CODE_H

#include "emulator/device/opencl.h"
#include "support/hash.h"

typedef struct machine_code machine_code;

/* A binary is filed under its source alone, so it outlives changes to the compiler. */
hash128 machine_code_source_key(const char *source);

/* NULL unless the cache has it. */
machine_code *machine_code_from_cache(hash128 source_key, bool keep_denormals);

/* Returns at once. NULL when memory runs out. */
machine_code *machine_code_start(const char *source, bool keep_denormals);

/* The program lives as long as `code`. After a failure, the next wait tries again. */
foil_status machine_code_wait(machine_code *code, opencl_program **program);

void machine_code_destroy(machine_code *code);

#endif
