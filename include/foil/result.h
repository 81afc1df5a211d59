/* Outputs that the call makes, and outputs on the host. Give one in place of an output array:
 *
 *     foil_array *c;
 *     double length;
 *     foil_map(FOIL_RESULT(&c), "2 * a - b", FOIL_INPUTS(a, b));
 *     foil_norm(FOIL_TO_HOST(&length), c, 2, FOIL_ALL_AXES);
 *
 * Any output takes them, unless the call also reads it or cannot tell its shape from the inputs, as
 * with foil_fill, foil_scatter and foil_axpby. docs/arrays.md lists the types that results get. */
#ifndef FOIL_RESULT_H
#define FOIL_RESULT_H

#include <foil/value.h>

FOIL_BEGIN_DECLS

/* Room for the two functions below. It must last until the call that takes their value returns. */
typedef struct foil_destination {
    uint64_t opaque[4];
} foil_destination;

/* The call works out the shape, and the type if that is 0, and sets `*result` to a new array, or to
 * NULL if it fails. Inside a pool scope the array is the pool's, and otherwise the caller's. */
foil_array *foil_destination_array(foil_destination *room, foil_type type, foil_array **result);

/* The call waits, and stores its one element as `type`, which may be FOIL_F64 or FOIL_C128. */
foil_array *foil_destination_host(foil_destination *room, foil_type type, void *result);

FOIL_END_DECLS

#define FOIL_RESULT(result) FOIL_RESULT_AS(0, result)
#define FOIL_RESULT_AS(type, result) foil_destination_array(FOIL_ROOM_, (type), (result))

/* Takes a pointer to a double, a float, a bool, or an integer of 32 or 64 bits. */
#define FOIL_TO_HOST(result) FOIL_TO_HOST_AS(FOIL_TYPE_AT_(result), result)
#define FOIL_TO_HOST_AS(type, result) foil_destination_host(FOIL_ROOM_, (type), (result))

#define FOIL_HOST_TYPES_(X)                                                                        \
    X(double *, FOIL_F64)                                                                          \
    X(float *, FOIL_F32)                                                                           \
    X(bool *, FOIL_BOOL)                                                                           \
    X(int *, FOIL_I32)                                                                             \
    X(unsigned *, FOIL_U32)                                                                        \
    X(long *, FOIL_I64)                                                                            \
    X(unsigned long *, FOIL_U64)                                                                   \
    X(long long *, FOIL_I64)                                                                       \
    X(unsigned long long *, FOIL_U64)

#ifdef __cplusplus
#define FOIL_TYPE_CASE_(pointer, type)                                                             \
    inline foil_type foil_type_at_(pointer) {                                                      \
        return type;                                                                               \
    }
FOIL_HOST_TYPES_(FOIL_TYPE_CASE_)
#define FOIL_TYPE_AT_(result) foil_type_at_(static_cast<decltype(+(result))>(nullptr))

inline foil_destination *foil_room_(foil_destination &&room) {
    return &room;
}
#define FOIL_ROOM_ foil_room_(foil_destination())
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): an association cannot have them */
#define FOIL_TYPE_CASE_(pointer, type) , pointer : type
#define FOIL_TYPE_AT_(result) _Generic((result)FOIL_HOST_TYPES_(FOIL_TYPE_CASE_))
#define FOIL_ROOM_ (&(foil_destination){{0}})
#endif

#endif
