/* Traces: recording, replaying and comparing. docs/diffing.md has the rules and the format.
 *
 * A device records when foil_device_desc.record or FOIL_RECORD names a directory. */
#ifndef FOIL_TRACE_H
#define FOIL_TRACE_H

#include <foil/base.h>
#include <foil/tolerance.h>

FOIL_BEGIN_DECLS

/* Makes an empty trace that any process may record into until this one ends. The directory must be
 * missing or empty. */
foil_status foil_recording_begin(const char *directory);

typedef struct foil_comparison foil_comparison;

typedef struct foil_diff_desc {
    const char *a, *b;               /* two traces, or two .npy files */
    const foil_tolerance *tolerance; /* NULL for the kernel's in foil.json, or else the type's */
    uint64_t reserved[8];
} foil_diff_desc;

/* A difference is no error: ask foil_comparison_agrees. */
foil_status foil_diff(const foil_diff_desc *desc, foil_comparison **comparison);

typedef struct foil_replay_desc {
    const char *trace;
    const foil_tolerance *tolerance; /* as for foil_diff */
    bool only_one;                   /* run just `dispatch`, which counts from 0 */
    int64_t dispatch;
    const char *export_directory; /* gets each argument as a .npy file; may be NULL */
    const char *source_root; /* has sources to use in place of the recorded ones; may be NULL */
    bool explain;            /* rerun what differs under the emulator's options */
    uint64_t reserved[8];
} foil_replay_desc;

/* Runs each dispatch from its recorded inputs, and compares the results with the recorded ones. A
 * kernel's fault is reported as usual, and counts as a difference. */
foil_status foil_replay(foil_device *device, const foil_replay_desc *desc,
                        foil_comparison **comparison);

bool foil_comparison_agrees(const foil_comparison *comparison);

typedef enum foil_comparison_format {
    FOIL_COMPARISON_TEXT = 0,
    FOIL_COMPARISON_JSON = 1,
    FOIL_COMPARISON_HTML = 2 /* one page that loads nothing */
} foil_comparison_format;

/* The report, for foil_free. */
foil_status foil_comparison_report(const foil_comparison *comparison, foil_comparison_format format,
                                   char **text);

void foil_comparison_release(foil_comparison *comparison);

FOIL_END_DECLS

#endif
