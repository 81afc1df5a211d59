/* Helpers for a project's own tests: comparing results with expected values.
 *
 * Integers must be equal. Floats may differ within the tolerance, whose `rtol` is relative to the
 * expected value; NULL allows 4 ULP for float and 1 for half and bfloat. NaN equals NaN, and -0
 * equals 0. A difference gives FOIL_ERROR_MISMATCH, and a message with the first few places. */
#ifndef FOIL_TESTING_H
#define FOIL_TESTING_H

#include <foil/array.h>
#include <foil/reflection.h>
#include <foil/tolerance.h>
#include <stdio.h>

FOIL_BEGIN_DECLS

typedef struct foil_expect_desc {
    foil_scalar scalar;
    const void *actual, *expected; /* host memory, with `count` scalars each */
    int64_t count;
    const foil_tolerance *tolerance;
    const char *kernel; /* without `tolerance`, takes this kernel's from foil.json; may be NULL */
    const char *name;   /* for the message; may be NULL */
    foil_shape shape;   /* for positions in the message; by default, one axis */
    uint64_t reserved[8];
} foil_expect_desc;

foil_status foil_expect(const foil_expect_desc *desc);

/* Both wait, and so return any kernel fault first. `expected` is host data of `length` bytes: the
 * buffer's leading scalars, or the whole of an array of real or complex numbers. */
foil_status foil_expect_buffer(foil_buffer *buffer, foil_scalar scalar, const void *expected,
                               int64_t length, const foil_tolerance *limits);
foil_status foil_expect_array(const foil_array *array, const void *expected, int64_t length,
                              const foil_tolerance *limits);

/* Whether a call succeeds. If not, prints its place and Foil's message to standard error. */
#define FOIL_PASSES(...) foil_passes_((__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

static inline bool foil_passes_(foil_status status, const char *file, int line, const char *call) {
    if (status != FOIL_OK)
        (void)fprintf(stderr, "%s:%d: %s failed:\n%s\n", file, line, call, foil_last_error());
    return status == FOIL_OK;
}

FOIL_END_DECLS

#endif
