/* The first stage: clang's preprocessor, and the files that it looked for. */
#ifndef FOIL_FRONT_PREPROCESS_H
#define FOIL_FRONT_PREPROCESS_H

#include "emulator/compiler/front/sources.h"

typedef struct {
    bytes text;
    const char *warnings;
    string_list included;     /* the user's files */
    string_list read, missed; /* as in the protocol */
} preprocessed;

/* The arguments that the user's source and the standard library share. */
string_list preprocess_arguments(const sources *all);

/* `macros` holds the standard library's definitions. */
preprocessed preprocess(sources *all, bytes macros);

typedef struct {
    const char *file;
    int line;
    bool enters, returns;
} line_marker;

/* False if the line at `start` is not a marker, such as `# 12 "a.h" 1`. */
bool preprocess_read_marker(job *work, const char *start, line_marker *marker);

#endif
