/* A command line for Apple's `metal` or `metallib`, read as a request to Foil. */
#ifndef FOIL_SDK_METAL_FLAGS_H
#define FOIL_SDK_METAL_FLAGS_H

#include "emulator/framework/sdk/tool.h"

#include <foil/library.h>

/* Where the work stops. If flags ask for several, the earliest wins. */
typedef enum {
    METAL_PRINT_VERSION,
    METAL_LIST_DEPENDENCIES,
    METAL_PREPROCESS,
    METAL_CHECK,
    METAL_COMPILE,
    METAL_LINK,
} metal_stage;

typedef struct {
    metal_stage last_stage;
    word_list inputs;
    const char *output;
    foil_library_desc options; /* for every source */
    const char *prologue;      /* lines that come before every source; may be empty */
    bool hides_warnings, hides_line_markers, shows_headers;

    bool writes_dependencies, adds_phony_targets;
    const char *dependency_file, *dependent;
} metal_flags;

metal_flags metal_flags_parse(word_list arguments);

#endif
