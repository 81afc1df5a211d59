/* What the compiler knows about a kernel's parameters and a library's function constants. */
#ifndef FOIL_REFLECTION_H
#define FOIL_REFLECTION_H

#include <foil/base.h>

FOIL_BEGIN_DECLS

typedef enum foil_scalar {
    FOIL_SCALAR_NONE = 0,
    FOIL_SCALAR_BOOL = 1,
    FOIL_SCALAR_CHAR = 2,
    FOIL_SCALAR_UCHAR = 3,
    FOIL_SCALAR_SHORT = 4,
    FOIL_SCALAR_USHORT = 5,
    FOIL_SCALAR_INT = 6,
    FOIL_SCALAR_UINT = 7,
    FOIL_SCALAR_LONG = 8,
    FOIL_SCALAR_ULONG = 9,
    FOIL_SCALAR_HALF = 10,
    FOIL_SCALAR_BFLOAT = 11,
    FOIL_SCALAR_FLOAT = 12
} foil_scalar;

/* MSL's name for a scalar, such as "ushort", and its size; NULL and 0 for anything else. */
const char *foil_scalar_name(foil_scalar scalar);
int64_t foil_scalar_size(foil_scalar scalar);

typedef enum foil_data_kind {
    FOIL_DATA_OPAQUE = 0, /* only the size and alignment are known; `void` has size 0 */
    FOIL_DATA_SCALAR = 1, /* atomics and enums too */
    FOIL_DATA_VECTOR = 2, /* packed or not: `count` elements, then any padding */
    FOIL_DATA_MATRIX = 3, /* `count` columns, each a vector */
    FOIL_DATA_ARRAY = 4,
    FOIL_DATA_STRUCT = 5, /* the members of a union overlap */
    FOIL_DATA_POINTER = 6 /* holds a buffer's address */
} foil_data_kind;

typedef struct foil_data_type foil_data_type;

typedef struct foil_member {
    const char *name;
    int64_t offset;
    const foil_data_type *type;
    bool has_id; /* in an argument buffer: [[id(n)]] */
    int id;
    uint64_t reserved[3];
} foil_member;

struct foil_data_type {
    foil_data_kind kind;
    const char *name; /* as MSL spells it; may be empty */
    int64_t size;
    int64_t alignment;
    foil_scalar scalar;            /* of a scalar, vector or matrix */
    int64_t count;                 /* of elements, or of members */
    const foil_data_type *element; /* of a vector, matrix or array; a pointer's target, if known */
    const foil_member *members;
};

typedef enum foil_address_space {
    FOIL_SPACE_DEVICE = 0,
    FOIL_SPACE_CONSTANT = 1,
    FOIL_SPACE_THREADGROUP = 2
} foil_address_space;

/* A parameter that a launch binds. Device and constant ones share the buffer slots. Metal's own
 * reflection lacks some of this: there a `constant` one is a read-only device one, and none is a
 * reference. */
typedef struct foil_parameter {
    const char *name;
    foil_address_space space;
    int slot;
    const foil_data_type *type; /* what it points or refers to; never NULL */
    bool is_reference;
    bool is_read_only;
    bool is_used;    /* true unless the compiler knows otherwise */
    bool is_written; /* likewise, for one that is used and not read-only */
    uint64_t reserved[4];
} foil_parameter;

typedef struct foil_constant_info {
    const char *name;
    int index;
    foil_scalar scalar;
    int components;   /* 1 to 4 */
    bool is_required; /* false unless the compiler knows otherwise */
    uint64_t reserved[4];
} foil_constant_info;

FOIL_END_DECLS

#endif
