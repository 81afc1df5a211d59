/* Arrays as text, as NumPy's .npy files, and as DLPack tensors. All of these wait. */
#ifndef FOIL_EXCHANGE_H
#define FOIL_EXCHANGE_H

#include <foil/array.h>
#include <stdio.h>

FOIL_BEGIN_DECLS

/* Nested brackets, as NumPy prints. Above 1000 elements only three at each end of an axis are
 * shown. The text is for foil_free; printing adds a newline. */
foil_status foil_array_format(const foil_array *array, char **text);
foil_status foil_array_print(const foil_array *array, FILE *stream);

/* NumPy has neither bfloat nor complex half, so they are widened. Structs and unions become records
 * with named fields, which docs/arrays.md describes. */
foil_status foil_array_save(const foil_array *array, const char *path);

/* `type` is 0 for the file's own, or else one to convert to as foil_array_desc's `data_type` is.
 * Files of float64 need one, and so do those that hold structs. Fields are matched by name. */
foil_status foil_array_load(foil_device *device, const char *path, foil_type type,
                            foil_array **array);

/* Both are declared in <dlpack/dlpack.h>. */
struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* A CPU tensor that shares a shared array's memory, or holds a copy of a private or pooled one.
 * The consumer calls its deleter. Only numbers can be exported. */
foil_status foil_array_to_dlpack(const foil_array *array, struct DLManagedTensor **tensor);
foil_status foil_array_to_dlpack_versioned(const foil_array *array,
                                           struct DLManagedTensorVersioned **tensor);

/* Wraps a CPU tensor, or copies a read-only one. On success Foil owns the tensor, and calls its
 * deleter, on any thread, when it has finished with the memory. */
foil_status foil_array_from_dlpack(foil_device *device, struct DLManagedTensor *tensor,
                                   foil_array **array);
foil_status foil_array_from_dlpack_versioned(foil_device *device,
                                             struct DLManagedTensorVersioned *tensor,
                                             foil_array **array);

FOIL_END_DECLS

#endif
