/* A parameter is used if its object got a number, which only those that outlive folding do. */
#include "emulator/compiler/driver/usage.h"

#include "support/json.h"

static const ir_object *object_of(const ir_function *fn, const json_t *parameter) {
    const char *space = json_string_value(json_object_get(parameter, "space"));
    const ir_object_kind kind =
        strcmp(space, "threadgroup") == 0 ? IR_THREADGROUP_ARGUMENT : IR_BUFFER;
    const json_int_t slot = json_integer_at(parameter, "slot");
    for (size_t i = 0; i < fn->object_count; i++)
        if (fn->objects[i]->kind == kind && fn->objects[i]->slot == slot)
            return fn->objects[i];
    return NULL;
}

void usage_describe(const ir_function *fn, json_t *reflection) {
    const json_t *parameters = json_object_get(reflection, "parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        json_t *parameter = json_array_get(parameters, i);
        const ir_object *object = object_of(fn, parameter);
        json_object_set_new(parameter, "used", json_boolean(object));
        json_object_set_new(parameter, "written",
                            json_boolean(object && object->may_be_written && !object->read_only));
    }
    if (!fn->unset_constants)
        return;
    json_t *names = json_array();
    for (const ir_names *each = fn->unset_constants; each; each = each->next)
        json_array_insert_new(names, 0, json_readable(each->name));
    json_object_set_new(reflection, "unset_constants", names);
}
