/* A compiled library on the disk: its bitcode, and the contents of reflect.h as JSON. */
#ifndef FOIL_FRONT_LIBRARY_FILE_H
#define FOIL_FRONT_LIBRARY_FILE_H

#include "emulator/compiler/front/job.h"

#include <llvm-c/Core.h>

typedef struct {
    const json_t *contents;
    bytes bitcode;
    LLVMModuleRef module; /* lazy */
} loaded_library;

void library_file_write(job *work, const char *path, const json_t *contents, bytes bitcode);

/* Valid until the next call. The latest few stay in memory until library_file_forget. */
const loaded_library *library_file_load(job *work, const char *path);
void library_file_forget(void);

#endif
