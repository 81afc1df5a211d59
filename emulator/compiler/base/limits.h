/* The most that the front end takes on. docs/kernels.md lists these. */
#ifndef FOIL_COMPILER_LIMITS_H
#define FOIL_COMPILER_LIMITS_H

enum {
    LIMIT_SOURCE_BYTES = 32 << 20, /* of each file, and of the whole once macros are expanded */
    LIMIT_NESTING = 256,           /* of brackets */
    LIMIT_TOKENS = 4000000,
    LIMIT_SECONDS = 600,
    LIMIT_MEMORY_MIB = 8192,
};

#endif
