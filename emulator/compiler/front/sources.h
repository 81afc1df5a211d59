/* A library's files and options, as a request gives them. */
#ifndef FOIL_FRONT_SOURCES_H
#define FOIL_FRONT_SOURCES_H

#include "emulator/compiler/front/string_list.h"

/* Where messages and debug information say that the system's headers are. */
#define SYSTEM_DIRECTORY "/<metal>"

typedef struct line_run line_run;
typedef struct source_file source_file;
struct source_file {
    source_file *next;
    const char *absolute;
    bytes text;    /* NULL data if there is no such file */
    bool given;    /* by the request, so the disk has no say */
    bool replaced; /* clang must read `text`, and not the disk */
    /* For lines.c. */
    bool is_split;
    line_run *runs;
};

typedef struct {
    job *work;
    const char *path, *directory;
    string_list macros; /* NAME=VALUE */
    string_list include_dirs;
    bool isolated;
    int version;
    bool fast_math, fast_functions;
    source_file *files;
    /* What lines.c last looked up. */
    const char *latest_name;
    const source_file *latest_named;
} sources;

sources *sources_from_request(job *work, const json_t *request);

/* Makes a file exist, whatever the disk has. */
void sources_give(sources *all, const char *path, bytes text);

/* Never NULL. It reads the disk once for each file. */
source_file *sources_find(sources *all, const char *path);

/* Writes the overlay that shows clang the replaced files, and returns its path. */
const char *sources_overlay(sources *all);

#endif
