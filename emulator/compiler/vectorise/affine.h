/* How an integer's lanes lie, as seen from lane 0. affine.c says how that is found. */
#ifndef FOIL_VECTORISE_AFFINE_H
#define FOIL_VECTORISE_AFFINE_H

#include "emulator/compiler/vectorise/vectorise.h"

/* A stride that is only known at launch, taken `counts[lane]` times. No count is negative. */
typedef struct {
    ir_value *stride;
    int64_t counts[EMU_LANES];
} affine_term;

/* Whenever `holds` is true, each lane, running or not, has `base + offsets[lane]` plus the terms,
 * cut to the value's width. All three kinds of value here are uniform, and lane 0 has `base`. */
typedef struct {
    ir_value *holds, *base;
    int64_t offsets[EMU_LANES];
    affine_term terms[IR_MAX_STRIDES];
    int term_count;
} affine;

/* The answers so far. Start from IR_NEW_MAP. */
typedef struct {
    bool is_known;
    const affine *form;
} affine_answer;
typedef IR_MAP(affine_answer) affine_cache;

/* NULL when the value has no such form. Adds the uniform values that the form needs. */
const affine *affine_of(ir_function *fn, affine_cache *cache, ir_value *value);

int64_t affine_least(const int64_t *lanes);
int64_t affine_most(const int64_t *lanes);

/* Describes `pointer` to the host as abi.md's address expression, and appends the formula's
 * arguments to `access`. False when it cannot. */
bool address_expression_attach(ir_function *fn, ir_value *access, ir_value *pointer);

#endif
