/* The values of program-scope constants, once a pipeline has given the function constants. */
#ifndef FOIL_FRONT_CONSTANTS_H
#define FOIL_FRONT_CONSTANTS_H

#include "emulator/compiler/front/job.h"
#include "emulator/compiler/translate.h"

typedef struct {
    job *work;
    bytes bitcode;
    msl_constant *given;
    size_t given_count;
    LLVMModuleRef evaluated; /* made on first need */
} constant_values;

/* The value of an integer or bool variable. An undefined function constant counts as 0. */
int64_t constants_value(constant_values *values, const char *symbol);

#endif
