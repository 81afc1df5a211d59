/* The lists of sites.def and selectors.def as C, for the compiler and the host. */
#ifndef FOIL_RUNTIME_SITES_H
#define FOIL_RUNTIME_SITES_H

#include "emulator/runtime/ops.h"
#include "support/slots.h"

typedef enum {
#define OBJECT_KIND(NAME, name) OBJECT_##NAME,
#include "emulator/runtime/sites.def"
} object_kind;

typedef enum {
#define SITE_KIND(NAME, name) SITE_##NAME,
#include "emulator/runtime/sites.def"
} site_kind;

typedef enum {
#define SITE_OVERFLOW_KIND(NAME, name) OVERFLOW_##NAME,
#include "emulator/runtime/sites.def"
} site_overflow;

typedef enum {
#define SITE_LICENCE(NAME, name, wording) LICENCE_##NAME,
#include "emulator/runtime/sites.def"
} site_licence;

typedef enum {
#define SITE_EFFECT(NAME, name) EFFECT_##NAME,
#include "emulator/runtime/sites.def"
} site_effect;

typedef enum {
#define FOIL_OPERATOR(NAME, name) OPERATOR_##NAME,
#include "emulator/stdlib/foil_internal/selectors.def"
} site_operator;

typedef enum {
#define FOIL_NUMBER(NAME, name) AS_##NAME,
#include "emulator/stdlib/foil_internal/selectors.def"
} site_number;

typedef enum {
#define FOIL_FOLD(NAME, name) FOLD_##NAME,
#include "emulator/stdlib/foil_internal/selectors.def"
} site_fold;

typedef enum {
#define FOIL_SCOPE(NAME, name) SCOPE_##NAME,
#include "emulator/stdlib/foil_internal/selectors.def"
} site_scope;

/* Each ends with NULL. */
extern const char *const object_kind_names[],
    *const site_kind_names[], *const site_overflow_names[], *const site_operator_names[],
                                                                *const site_number_names[],
                                                                    *const site_fold_names[],
                                                                        *const site_scope_names[];
extern const char *const site_licence_names[], *const site_effect_names[];

/* The position of `name`, which may be NULL, in such a list, or -1. */
int site_find_name(const char *const *names, const char *name);

/* A NaN's origin is 0, NAN_FROM_OUTSIDE, a site's number plus NAN_FIRST_SITE, or a key. */
enum { NAN_FROM_OUTSIDE = 1, NAN_FIRST_SITE = 2 };
#define NAN_KEY_BIT UINT32_C(0x80000000)

enum { MEMORY_DEVICE = 1, MEMORY_THREADGROUP = 2, MEMORY_TEXTURE = 4 }; /* Metal's mem_flags */

/* A texture's object is a buffer whose slot comes after the buffers' own. A sampler has an object
 * only in a program that never runs, to tell whether it is used. */
enum {
    EMU_FIRST_TEXTURE_SLOT = SLOT_COUNT,
    EMU_FIRST_SAMPLER_SLOT = EMU_FIRST_TEXTURE_SLOT + TEXTURE_SLOT_COUNT,
    EMU_SLOT_LIMIT = EMU_FIRST_SAMPLER_SLOT + SAMPLER_SLOT_COUNT,
};

enum { MAX_ACCESS_BYTES = 128 };

/* One step of an address expression. LANE takes nothing. `a` is the value of a CONST, the index of
 * an ARGUMENT, or, with `b`, the earlier nodes that an arithmetic operation reads. */
typedef struct {
    ir_op op;
    int bits;
    int64_t a, b;
} site_node;

#endif
