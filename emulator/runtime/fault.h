/* Collects what each site does wrong during a dispatch. */
#ifndef FOIL_RUNTIME_FAULT_H
#define FOIL_RUNTIME_FAULT_H

#include "emulator/runtime/worker.h"

enum { FAULT_TEXT_SIZE = 320 };

/* Who did it, and when. Moments count up within a turn. */
typedef struct {
    uint64_t turn, moment;
    uint32_t thread[3], group[3];
} fault_origin;

struct fault_record {
    const emu_program *program;
    uint32_t site;
    emu_check kind;
    bool is_warning;
    uint64_t count;
    fault_origin first;
    char message[FAULT_TEXT_SIZE], note[FAULT_TEXT_SIZE];
    const emu_program *note_program; /* the running one, unless the caller changes it */
    uint32_t note_site;
};

/* Where the running thread is in the grid. */
void emu_thread_position(const worker *self, uint32_t position[3]);

/* Counts a fault of the running thread. Returns a record to describe the first time, and NULL when
 * there is one already or the check is off. */
fault_record *emu_fault_error(worker *self, emu_check kind, uint32_t site);
fault_record *emu_fault_warning(worker *self, emu_check kind, uint32_t site);
/* The same for what some thread did earlier. It also gives a record if that is now the first. */
fault_record *emu_fault_at(worker *self, const fault_origin *origin, emu_check kind, uint32_t site,
                           bool is_warning);

void emu_fault_say(fault_record *fault, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void emu_fault_note(fault_record *fault, uint32_t site, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Hands one record over. */
void emu_fault_deliver(const fault_record *record, bool has_thread, const emu_sink *sink);

/* A long launch may be interrupted, or never end. So workers share their new records now and then,
 * and any of them can deliver the first occurrence of each that has not been delivered yet. */
void emu_faults_share(worker *self);
void emu_faults_deliver_early(worker *self);

/* Merges the workers' records and hands them over, in the order in which they first happened. */
void emu_faults_deliver(emu_launch *launch, const emu_sink *sink);

#endif
