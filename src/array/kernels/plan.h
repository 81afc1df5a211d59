/* What the host tells the map and fold kernels. Both C and MSL include this file.
 *
 * The axes are cut into tiles, and each threadgroup, which is one SIMD-group, takes a tile. Its
 * lanes lie along one axis, and it steps along another. Tiles are one element long on the rest.
 *
 * A flat walk is one run of elements, contiguous in every array. It is the usual kind, and has a
 * kernel of its own that is a fraction of the size, and so compiles faster.
 *
 * A launch has one table of 64-bit words: the header, a record for each operand, and then for each
 * axis its number of tiles and how far each operand moves from one tile to the next. */
#ifndef FOIL_ARRAY_KERNELS_PLAN_H
#define FOIL_ARRAY_KERNELS_PLAN_H

enum { FOIL_WALK_LANES = 32, FOIL_FOLD_PART = 4096 /* terms in a tile, along the lanes */ };

enum { FOIL_RADIX_BITS = 11 }; /* the most that one pass of a radix sort takes */

enum {
    FOIL_HEADER_FIRST_TILE, /* of this part of a split launch */
    FOIL_HEADER_LANE_LENGTH,
    FOIL_HEADER_LANE_TILE,
    FOIL_HEADER_STEP_LENGTH,
    FOIL_HEADER_STEP_TILE,
    FOIL_HEADER_FOLD_FLAGS,
    FOIL_HEADER_FOLD_OPERATOR,
    FOIL_HEADER_WORDS
};

/* The record of an array or an index. A view's has its sizes and strides after these, and a
 * scalar's is its bytes. */
enum {
    /* An index's first value, or where the first element is: its distance from the bound pointer,
     * or its address for an array that has no buffer slot. */
    FOIL_RECORD_ORIGIN,
    FOIL_RECORD_MAXSIZE,
    FOIL_RECORD_LANE_STRIDE,
    FOIL_RECORD_STEP_STRIDE,
    FOIL_RECORD_WORDS
};

enum {
    FOIL_FOLD_ALONG = 1,     /* it folds across the lanes; otherwise each lane folds its steps */
    FOIL_FOLD_ORDERED = 2,   /* the lanes are combined at every step, and not once at the end */
    FOIL_FOLD_SCAN = 4,      /* every running result is stored */
    FOIL_FOLD_EXCLUSIVE = 8, /* before its own term is added */
    FOIL_FOLD_INIT = 16,     /* the first part of a line starts from `init` */
    FOIL_FOLD_CARRIED = 32   /* later parts start from the scanned totals of those before */
};

/* The built-in operators. The host reduces the public ones to these. */
enum {
    FOIL_FOLD_SUM,
    FOIL_FOLD_PRODUCT,
    FOIL_FOLD_MIN,
    FOIL_FOLD_MAX,
    FOIL_FOLD_AND,
    FOIL_FOLD_OR,
    FOIL_FOLD_XOR
};

#endif
