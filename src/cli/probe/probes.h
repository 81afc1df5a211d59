/* Probes: small kernels that ask a device about what the specification leaves open. Each stands for
 * a row of docs/fidelity.md, and lists the answers that the emulator is built to give. */
#ifndef FOIL_CLI_PROBES_H
#define FOIL_CLI_PROBES_H

#include <foil/foil.h>
#include <jansson.h>

typedef enum { AS_FLOAT, AS_INTEGER, AS_BITS } answer_form;

/* Every thread evaluates the expression, and `thread`, counted through the grid, answers. */
typedef struct {
    answer_form form;
    const char *expression, *assumed;
    int thread;
} question;

enum { MOST_QUESTIONS = 10 };

/* ask.c describes the kernel in which `setup` and the expressions stand. */
typedef struct {
    const char *name, *assumption;
    question questions[MOST_QUESTIONS];
    const char *declarations, *setup; /* may be NULL */
    foil_math_mode math;
    int threads[2], group_size[2]; /* 0 means 1, and a group is by default the whole grid */
} probe;

extern const probe probes[];
extern const int probe_count;

/* Runs them all. A probe that the device refuses has an error in place of answers:
 *
 *     {"format": "foil-probes", "version": 1, "device", "backend", "hardware", "language",
 *      "probes": {NAME: {"answers": [{"expression", "thread", "answer"}]} or {"error": TEXT}}}
 *
 * NULL when memory runs out. */
json_t *probes_ask(foil_device *device);

/* Prints which assumptions held. False, with nothing printed, if `answers` is not of that form. */
bool probes_print(const json_t *answers);

#endif
