/* One request's memory, and the way out when it fails. */
#ifndef FOIL_COMPILER_JOB_H
#define FOIL_COMPILER_JOB_H

#include "support/arena.h"
#include "support/table.h"
#include "support/text.h"

#include <jansson.h>

#include <stdbool.h>

/* What the process was started with. */
typedef struct {
    const char *data;
    const char *cache; /* may be NULL */
} job_setup;

typedef struct job_cleanup job_cleanup;

typedef struct {
    job_setup *setup;
    arena memory;
    jmp_buf failed;
    const char *failure_kind, *failure;
    job_cleanup *cleanups;
} job;

typedef struct {
    const char *data;
    size_t size;
} bytes;

#define JOB_NEW(work, type, count) ARENA_NEW(&(work)->memory, type, count)
#define JOB_PUSH(work, items, count, item) ARENA_PUSH(&(work)->memory, items, count, item)
#define JOB_FORMAT(work, ...) arena_format(&(work)->memory, __VA_ARGS__)

/* Returns what `body` does, or the protocol's failure. NULL when even that cannot be made. */
json_t *job_run(job_setup *setup, json_t *(*body)(job *work, const json_t *request),
                const json_t *request);

/* `kind` is one of the protocol's. */
_Noreturn void job_fail(job *work, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each of these fails the job when given NULL, and otherwise releases the thing when it ends. */
void *job_own(job *work, void *thing, void (*release)(void *));
char *job_own_string(job *work, char *string);
json_t *job_own_json(job *work, json_t *json);

/* The same for a descriptor, which may be negative. */
int job_own_descriptor(job *work, int descriptor);

/* The path of an empty file that lasts as long as the job. */
const char *job_memory_file(job *work);

/* Text that is released with the job. job_text_bytes fails if memory ever ran out. */
text_buffer *job_text(job *work);
bytes job_text_bytes(job *work, const text_buffer *text);

/* A failure of either is the environment's. */
bytes job_read(job *work, const char *path);
void job_write(job *work, const char *path, bytes contents);

/* The protocol's BYTES. A missing value has NULL data. */
bytes job_bytes_from_json(job *work, const json_t *json);
bytes job_bytes_from_hex(job *work, const char *digits);

/* The same for a key of a request that must have it. */
const char *job_required(job *work, const json_t *request, const char *key);

#endif
