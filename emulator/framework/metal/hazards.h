/* The `race` check between passes. Foil runs passes one after another, but Metal overlaps them
 * unless a fence, an event, the host or a tracked buffer orders them. */
#ifndef FOIL_FRAMEWORK_HAZARDS_H
#define FOIL_FRAMEWORK_HAZARDS_H

#include <stddef.h>
#include <stdint.h>

/* Passes are numbered from 1 as they are submitted. Bit k stands for pass `newest` - k. */
typedef struct pass_set {
    uint64_t newest, bits;
} pass_set;

typedef struct buffer_history {
    pass_set writers, users;        /* if it is tracked: those passes, and the ones before them */
    struct recent_accesses *recent; /* if it is not; for free() */
} buffer_history;

struct mtl_command_buffer;

/* Checks the passes from the command at `first` to the next event, before they are submitted. */
void hazards_check(struct mtl_command_buffer *commands, size_t first);

/* The program can now know that the passes checked so far, and those before them on their queue,
 * have ended. So whatever it submits later is ordered after them. */
void hazards_note_ended(const struct mtl_command_buffer *commands);

#endif
