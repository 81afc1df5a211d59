/* What the printer and the parser agree on: the attributes of each kind of line, the names of
 * leaves, and where a constant needs its width spelled out. */
#ifndef FOIL_IR_SYNTAX_H
#define FOIL_IR_SYNTAX_H

#include "emulator/compiler/ir/text.h"

/* A member that is written `name` if it is a bool, and otherwise `name=VALUE`. It is left out when
 * it has its usual value. */
typedef struct {
    const char *name;
    enum { IR_FIELD_FLAG, IR_FIELD_NUMBER, IR_FIELD_STRING } kind;
    size_t offset, size;
    size_t count; /* of an array, written `[1, 4..7]` with no zeros at its end; else 0 */
    const char *const *names; /* of an enum's values */
    int64_t usual;
} ir_field;

/* Each list ends with a NULL name. */
extern const ir_field ir_kernel_fields[], ir_location_fields[], ir_object_fields[],
    ir_site_fields[], ir_block_fields[], ir_branch_fields[], ir_value_fields[], ir_vector_fields[],
    ir_access_fields[], ir_coalescing_fields[];

int64_t ir_field_get(const ir_field *field, const void *record, size_t index);
void ir_field_set(const ir_field *field, void *record, size_t index, int64_t value);

extern const char *const ir_grid_names[], *const ir_attachment_names[];

/* The width that a constant or `undef` has as this operand when it gives none, or 0. */
int ir_implied_bits(const ir_value *user, int index);

/* Where the item with this name is kept. */
void **ir_label_slot(arena *memory, table *items, const char *label);

#endif
