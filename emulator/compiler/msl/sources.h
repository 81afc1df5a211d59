/* A source's files and options, as a request gives them, and what was looked for on the disk. */
#ifndef FOIL_COMPILER_SOURCES_H
#define FOIL_COMPILER_SOURCES_H

#include "emulator/compiler/base/string_list.h"
#include "emulator/compiler/clang/bridge.h"

/* Where messages and debug information say that the system's headers are. */
#define SYSTEM_DIRECTORY "/<metal>"

typedef struct source_file source_file;

typedef struct {
    job *work;
    const char *path, *directory;
    string_list macros; /* NAME=VALUE */
    string_list include_dirs;
    bool isolated;
    bool describes_variables;       /* for a watch */
    bool fast_math, fast_functions; /* relaxed math counts as fast */
    bool relaxed_math;
    clang_rules rules;
    json_t *broken_functions; /* see broken_functions.h; NULL unless the source is stored */
    source_file *files;
    string_list included;     /* the user's files, less the main one */
    string_list read, missed; /* as in the protocol */
    bool has_aliases;         /* a link gives some file two names */
    const char *refusal;      /* of a file that is there, but cannot be a source */
} sources;

sources *sources_from_request(job *work, const json_t *request);

/* It reads the disk once for each file. It never fails the job, so that clang can call it, and
 * sets `refusal` instead. */
clang_file sources_open(sources *all, const char *path);

/* A copy of the request that holds every file that has been opened, and needs no disk. */
json_t *sources_snapshot(const sources *all, const json_t *request);

#endif
