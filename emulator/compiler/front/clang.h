/* Runs clang's front end as a child process. */
#ifndef FOIL_FRONT_CLANG_H
#define FOIL_FRONT_CLANG_H

#include "emulator/compiler/front/string_list.h"

typedef struct {
    bool succeeded;
    bytes output;         /* standard output */
    const char *messages; /* standard error */
} clang_result;

typedef struct clang_process clang_process;

const char *clang_program(void);

/* A crash, a limit or a missing clang fails the job. `directory` may be NULL. */
clang_result clang_run(job *work, const char *directory, const string_list *arguments);

/* The same in two halves, so that clang can load while its standard input is still being made. */
clang_process *clang_start(job *work, const char *directory, const string_list *arguments);
clang_result clang_finish(clang_process *child, bytes input);

#endif
