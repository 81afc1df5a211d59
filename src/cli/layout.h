/* The scalars of a kernel's type, in memory order, and host memory that holds elements of it. */
#ifndef FOIL_CLI_LAYOUT_H
#define FOIL_CLI_LAYOUT_H

#include "support/npy.h"

#include <foil/reflection.h>

typedef struct {
    foil_scalar scalar;
    int64_t offset;
} layout_slot;

/* Padding has no slot. A union counts as its first member, a pointer as a ulong, and a type whose
 * contents are unknown as bytes. */
typedef struct {
    const char *name;
    int64_t size;
    const layout_slot *slots;
    int64_t slot_count;
    foil_scalar common; /* the type of every slot, or FOIL_SCALAR_NONE if they differ */
} layout;

layout layout_of(const foil_data_type *type);
layout layout_of_scalars(foil_scalar scalar, int64_t count);

/* Whether elements are nothing but scalars of one type, back to back. */
bool layout_is_dense(const layout *type);

typedef struct {
    layout type;
    int64_t count;
    char *bytes;           /* from cli_alloc; NULL for uninitialised elements */
    const npy_array *file; /* the header of the file that they came from, or NULL */
} elements;

static inline int64_t elements_length(const elements *self) {
    return self->count * self->type.size;
}

static inline int64_t elements_scalar_count(const elements *self) {
    return self->count * self->type.slot_count;
}

/* The place and type of a scalar, counting through all elements. */
char *elements_scalar(const elements *self, int64_t index, foil_scalar *scalar);

/* Every `step`th scalar from `first` on, back to back. They must all have one type. */
void *elements_gather(const elements *self, int64_t first, int64_t step);

#endif
