/* Views: arrays that share another's memory. Each is checked when it is made, keeps that memory
 * alive, and is released like any array, unless it is made in a FOIL_ARRAY_SCOPE, which then owns
 * it. */
#ifndef FOIL_VIEW_H
#define FOIL_VIEW_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* Positions start, start + step... before `stop` along one axis. A negative step runs backwards,
 * and then a `stop` of -1 includes position 0. */
foil_status foil_array_slice(const foil_array *array, int axis, int64_t start, int64_t stop,
                             int64_t step, foil_array **view);

/* One position along an axis, which the view lacks. */
foil_status foil_array_select(const foil_array *array, int axis, int64_t index, foil_array **view);

/* One size may be -1, for whatever fits. Fails where the strides would need a copy. */
foil_status foil_array_reshape(const foil_array *array, foil_shape shape, foil_array **view);

/* The view's nth axis is the array's `order.at[n]`. An empty list reverses them. */
foil_status foil_array_permute(const foil_array *array, foil_indices order, foil_array **view);

/* Stretches axes of length 1 and adds leading ones. Such a view cannot be an output. */
foil_status foil_array_broadcast(const foil_array *array, foil_shape shape, foil_array **view);

/* The same bytes as another type. A change of size scales the last axis, which must be dense.
 * Unions are refused. */
foil_status foil_array_reinterpret(const foil_array *array, foil_type type, foil_array **view);

typedef struct foil_view_desc {
    foil_type type; /* 0 for the array's, which a union must keep */
    foil_shape shape;
    foil_indices strides; /* of any sign; none for dense */
    /* The view starts this many of the array's elements, plus this many bytes, past the array's
     * first element. The bytes need not be aligned, except for a union. */
    int64_t first;
    int64_t offset;
    uint64_t reserved[8];
} foil_view_desc;

/* Any layout that stays within the bytes which the array spans. */
foil_status foil_array_view(const foil_array *array, const foil_view_desc *desc, foil_array **view);

FOIL_END_DECLS

#endif
