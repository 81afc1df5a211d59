/* Making arrays, for the files that import them. */
#ifndef FOIL_ARRAY_CREATE_H
#define FOIL_ARRAY_CREATE_H

#include "array/handle.h"

foil_status array_create(array_call *call, foil_device *device, const foil_array_desc *desc,
                         foil_array **array);

/* Converts host numbers by value, and refuses any that `type` cannot hold. */
foil_status convert_on_host(array_call *call, npy_array *numbers, array_type type,
                            const char *what);

/* A dense copy on the call's device, which need not be the source's. */
foil_status array_copy_of(array_call *call, const array_span *source, array_type type,
                          foil_storage storage, foil_array **copy);

/* Copies or converts into the call's device, through the host if the source is on another. */
foil_status array_transfer(array_call *call, const array_span *to, const array_span *from);

/* Wraps host memory. `layout` lacks a buffer, and its offset is from `memory->data`. */
foil_status array_wrap(array_call *call, array_span layout, const foil_wrap_desc *memory,
                       foil_array **array);

#endif
