/* Sorting and searching.
 *
 * Every sort is stable. Numbers go by value with -0 before +0, and complex ones by real part first.
 * In either direction NaN comes after them, and then a union's empty members, by selector. */
#ifndef FOIL_SORT_H
#define FOIL_SORT_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* A NULL descriptor sorts the whole array upwards. */
typedef struct foil_sort_desc {
    foil_indices axes; /* each slice along them is sorted by itself, in row-major order */
    bool descending;
    const char *key;  /* an expression in the element `a`, whose value is compared instead */
    const char *less; /* an expression in two elements or keys: whether `a` goes before `b` */
    const char *preamble;
    uint64_t reserved[8];
} foil_sort_desc;

/* Outputs have the input's shape, and may be the input itself. */
foil_status foil_sort(foil_array *out, const foil_array *array, const foil_sort_desc *desc);

/* The position, within the sorted axes, that each sorted element came from. */
foil_status foil_argsort(foil_array *out, const foil_array *array, const foil_sort_desc *desc);

/* Sorts `keys` in place, and moves `values`, of the same shape and any type, along with them. */
foil_status foil_sort_by_key(foil_array *keys, foil_array *values, const foil_sort_desc *desc);

typedef enum foil_side { FOIL_SIDE_LEFT = 0, FOIL_SIDE_RIGHT = 1 } foil_side;

/* For each of `values`, the first or last place where it could be inserted into a vector that is
 * in the descriptor's order. `key` and `less` see both in their common type. */
foil_status foil_searchsorted(foil_array *out, const foil_array *sorted, const foil_array *values,
                              foil_side side, const foil_sort_desc *desc);

typedef struct foil_find_desc {
    const char *expression; /* the condition; NULL for "the only input is not zero or empty" */
    foil_inputs inputs;     /* they broadcast against each other */
    const char *preamble;
    bool cartesian; /* findall gives a row of coordinates for each hit */
    uint64_t reserved[8];
} foil_find_desc;

/* Waits, and makes a new int64 array of the row-major positions where the condition holds. */
foil_status foil_findall(const foil_array *array, foil_array **positions);
foil_status foil_findall_with(const foil_find_desc *desc, foil_array **positions);

/* Waits, and gives the first such position, or -1. */
foil_status foil_findfirst(const foil_array *array, int64_t *position);
foil_status foil_findfirst_with(const foil_find_desc *desc, int64_t *position);

FOIL_END_DECLS

#endif
