/* Shapes, and lists of axes, positions or strides. All are passed by value. */
#ifndef FOIL_SHAPE_H
#define FOIL_SHAPE_H

#include <foil/base.h>

#define FOIL_MAX_RANK 8

FOIL_BEGIN_DECLS

typedef struct foil_shape {
    int rank;
    int64_t size[FOIL_MAX_RANK];
} foil_shape;

typedef struct foil_indices {
    int count;
    int64_t at[FOIL_MAX_RANK];
} foil_indices;

/* Both keep a count that is too large, so that the call which takes the result can refuse it. */
static inline foil_shape foil_shape_of(int rank, const int64_t *sizes) {
    foil_shape shape = {rank, {0}};
    for (int axis = 0; axis < rank && axis < FOIL_MAX_RANK; axis++)
        shape.size[axis] = sizes[axis];
    return shape;
}

static inline foil_indices foil_indices_of(int count, const int64_t *values) {
    foil_indices indices = {count, {0}};
    for (int i = 0; i < count && i < FOIL_MAX_RANK; i++)
        indices.at[i] = values[i];
    return indices;
}

FOIL_END_DECLS

#ifdef __cplusplus
template <typename List> struct foil_list_ {
    List (*make)(int, const int64_t *);
    template <typename... Integers> List of(Integers... integers) const {
        const int64_t values[] = {static_cast<int64_t>(integers)..., 0};
        return make(sizeof...(integers), values);
    }
};
#define FOIL_LIST_(make, ...) (foil_list_<decltype(make(0, nullptr))>{make}.of(__VA_ARGS__))
#else
#define FOIL_LIST_(make, ...)                                                                      \
    make((int)(sizeof((const int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t)) - 1,                   \
         &((const int64_t[]){0, __VA_ARGS__})[1])
#endif

/* FOIL_SHAPE(2, 3) has two rows of three, and FOIL_SHAPE() is the shape of a single element. */
#define FOIL_SHAPE(...) FOIL_LIST_(foil_shape_of, __VA_ARGS__)

/* Axes and positions count from 0, and negative axes from the end. Strides count elements. */
#define FOIL_AXES(...) FOIL_LIST_(foil_indices_of, __VA_ARGS__)
#define FOIL_AT(...) FOIL_LIST_(foil_indices_of, __VA_ARGS__)
#define FOIL_STRIDES(...) FOIL_LIST_(foil_indices_of, __VA_ARGS__)

/* An empty list of axes means all of them. */
#define FOIL_ALL_AXES foil_indices_of(0, NULL)

#endif
