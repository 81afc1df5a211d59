/* A command line for Apple's clang and linker, read as one for Linux's. */
#ifndef FOIL_SDK_APPLE_FLAGS_H
#define FOIL_SDK_APPLE_FLAGS_H

#include "emulator/framework/sdk/tool.h"

typedef struct {
    word_list words;          /* the arguments for clang on Linux */
    word_list embedded_files; /* ELF assembly, one for each -sectcreate */
    bool names_framework;
} linux_flags;

linux_flags apple_flags_translate(word_list arguments);

/* Whether clang takes the word after this flag as its value. */
bool flag_has_separate_value(const char *flag);

#endif
