/* A command line for Apple's clang and linker, read as one for Linux's. */
#ifndef FOIL_SDK_APPLE_FLAGS_H
#define FOIL_SDK_APPLE_FLAGS_H

#include "emulator/framework/sdk/tool.h"

typedef struct {
    word_list words;          /* the arguments for clang on Linux */
    word_list embedded_files; /* ELF assembly, one for each -sectcreate */
    bool names_framework, loads_objective_c;
} linux_flags;

linux_flags apple_flags_translate(word_list arguments);

/* How many words the argument at `words` takes up: two if clang takes the next as its value. */
size_t flag_length(const char *const *words);

/* The value of a flag of one letter, joined to it or not. */
const char *flag_value(const char *const *words);

#endif
