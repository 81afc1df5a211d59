/* A compiled library, on the disk and in this process's memory.
 *
 * Its contents are those of msl/reflect.h, with "contract", "math_mode" and "fp_regions". A large
 * library also has "source", a request that makes it again. Its kernels are then not in the
 * bitcode, and each is instantiated and generated when a pipeline asks. A source that uses assert()
 * has "with_asserts": such a request too, or true if it has "source". */
#ifndef FOIL_COMPILER_LIBRARY_FILE_H
#define FOIL_COMPILER_LIBRARY_FILE_H

#include "emulator/compiler/base/job.h"
#include "emulator/compiler/msl/parse.h"
#include "support/hash.h"

typedef struct {
    hash128 identity;
    json_t *contents;
    char *data; /* what `bitcode` points into */
    bytes bitcode;
    LLVMModuleRef module;
    /* Of a large library: its parsed source, and the module of the latest kernel. */
    parsed_source source;
    json_t *conversions;
    LLVMModuleRef kernel_module;
    size_t kernel;
    json_t *twin; /* for asserts.c; may be NULL */
} loaded_library;

/* Each result stays in memory until many others have been used. Writing takes the module. */
loaded_library *library_file_write(job *work, const char *path, json_t *contents,
                                   LLVMModuleRef module);
loaded_library *library_file_load(job *work, const char *path);

/* The module that holds the kernel at this position, valid until the next call. */
LLVMModuleRef library_file_module(job *work, loaded_library *library, size_t kernel);

#endif
