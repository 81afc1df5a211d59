/* Traces: recording, replaying and comparing. docs/diffing.md has the rules and the format.
 *
 * A device records when foil_device_desc.record or FOIL_RECORD names a directory. */
#ifndef FOIL_TRACE_H
#define FOIL_TRACE_H

#include <foil/base.h>
#include <foil/reflection.h>
#include <foil/tolerance.h>

FOIL_BEGIN_DECLS

/* Makes an empty trace that any process may record into until this one ends. The directory must be
 * missing or empty. */
foil_status foil_recording_begin(const char *directory);

/* Says that every program that recorded into it has finished. Without this, a process that left by
 * _exit with a device open makes the trace count as cut short. */
foil_status foil_recording_end(const char *directory);

typedef struct foil_listing_desc {
    const char *trace;
    const char *kernel; /* a shell pattern that selects dispatches; may be NULL */
    bool only_one;      /* list just `dispatch`, with its buffers and its sources */
    int64_t dispatch;
    uint64_t reserved[8];
} foil_listing_desc;

/* What `foil show` prints, for foil_free. */
foil_status foil_trace_list(const foil_listing_desc *desc, char **text);

typedef struct foil_comparison foil_comparison;

/* What would otherwise keep a comparison from agreeing, although nothing differs. */
typedef enum foil_allowance {
    FOIL_ALLOW_CUT_SHORT = 1 << 0, /* a trace ends before its program did */
    FOIL_ALLOW_EMPTY = 1 << 1      /* no dispatch is compared */
} foil_allowance;

typedef struct foil_diff_desc {
    const char *a, *b;               /* two traces, or two .npy files */
    const foil_tolerance *tolerance; /* NULL for the kernel's in foil.json, or else the type's */
    uint64_t allow;                  /* foil_allowance bits */
    uint64_t reserved[7];
} foil_diff_desc;

/* A difference is no error: ask foil_comparison_agrees. */
foil_status foil_diff(const foil_diff_desc *desc, foil_comparison **comparison);

/* Gives the bytes of a parameter that today's kernel has and the recorded one lacked, or for
 * threadgroup memory only their length. They are copied. FOIL_ERROR_NOT_FOUND means none. */
typedef foil_status (*foil_replay_supplier)(const foil_parameter *parameter, const void **bytes,
                                            int64_t *length, void *context);

typedef struct foil_replay_desc {
    const char *trace;
    const foil_tolerance *tolerance; /* as for foil_diff */
    bool only_one;                   /* run just `dispatch`, which counts from 0 */
    int64_t dispatch;
    const char *export_directory; /* gets each argument as a .npy file; may be NULL */
    const char *source_root; /* has sources to use in place of the recorded ones; may be NULL */
    bool explain;            /* rerun what differs, as recorded and under the emulator's options */
    uint64_t allow;          /* foil_allowance bits */
    const char *kernel;      /* a shell pattern that selects dispatches; may be NULL */
    foil_replay_supplier supply;                   /* may be NULL */
    void *context;                                 /* for `supply` and `warn` */
    void (*warn)(const char *text, void *context); /* gets lines of warnings; may be NULL */
    uint64_t reserved[3];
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
