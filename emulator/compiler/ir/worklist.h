/* A stack that takes each value at most once, which is what bounds a search over operands. It
 * lasts until the pass ends. */
#ifndef FOIL_IR_WORKLIST_H
#define FOIL_IR_WORKLIST_H

#include "emulator/compiler/ir/ir.h"

typedef struct {
    ir_bool_map was_added;
    ir_value **values;
    size_t count, capacity;
} ir_worklist;

#define IR_NEW_WORKLIST(fn) {.was_added = IR_NEW_MAP(fn)}

static inline void ir_worklist_add(ir_worklist *list, ir_value *value) {
    bool *was_added = &IR_AT(list->was_added, value);
    if (*was_added)
        return;
    *was_added = true;
    if (list->count == list->capacity)
        list->values = arena_extend(list->was_added.map.memory, list->values, list->capacity++,
                                    sizeof *list->values);
    list->values[list->count++] = value;
}

/* NULL when there is none left. */
static inline ir_value *ir_worklist_take(ir_worklist *list) {
    return list->count ? list->values[--list->count] : NULL;
}

#endif
