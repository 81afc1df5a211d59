/* The description of a program that abi.md gives. */
#include "emulator/compiler/emit/emit.h"

#include <string.h>

enum { THREADGROUP_ALIGNMENT = 16, FRAME_ALIGNMENT = 64 };

static int64_t round_up(int64_t size, int64_t unit) {
    return (size + unit - 1) / unit * unit;
}

int64_t emit_frame_bytes(const ir_function *fn) {
    return round_up(fn->frame_bytes, FRAME_ALIGNMENT);
}

/* A file's name need not be UTF-8, which JSON must be. */
static json_t *lenient_string(ir_function *fn, const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = arena_format(&fn->memory, "%s", text);
    for (char *at = plain; *at; at++)
        *at = *at & 0x80 ? '?' : *at;
    return json_string(plain);
}

static json_t *constant_bytes(ir_function *fn, ir_object *object) {
    for (size_t i = 0; i < object->link_count; i++) {
        uint64_t pointer;
        memcpy(&pointer, object->bytes + object->links[i].offset, sizeof pointer);
        pointer += emit_pointer_to(object->links[i].target);
        memcpy(object->bytes + object->links[i].offset, &pointer, sizeof pointer);
    }
    char *hex = arena_allocate(&fn->memory, 2 * (size_t)object->size + 1);
    for (int64_t i = 0; i < 2 * object->size; i++)
        hex[i] = "0123456789abcdef"[object->bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return json_string(hex);
}

static json_t *describe_object(ir_function *fn, ir_object *object) {
    static const char *const kinds[] = {"buffer", "threadgroup_argument", "threadgroup", "constant",
                                        "thread"};
    json_t *entry =
        json_pack("{s:o, s:s, s:I}", "name", lenient_string(fn, object->name), "kind",
                  kinds[object->kind], "element_size", (json_int_t)object->element_size);
    bool has_slot = object->kind == IR_BUFFER || object->kind == IR_THREADGROUP_ARGUMENT;
    json_object_set_new(entry, has_slot ? "slot" : "size",
                        json_integer(has_slot ? object->slot : object->size));
    if (object->kind == IR_BUFFER) {
        json_object_set_new(entry, "read_only", json_boolean(object->read_only));
        json_object_set_new(entry, "only_read", json_boolean(!object->may_be_written));
    }
    if (object->kind == IR_CONSTANT)
        json_object_set_new(entry, "bytes", constant_bytes(fn, object));
    if (object->kind == IR_THREAD)
        json_object_set_new(entry, "offset", json_integer(object->frame_offset));
    return entry;
}

/* Only the places that sites use are listed, under new numbers. */
static int list_location(ir_function *fn, json_t *locations, int *numbers, int location) {
    if (location == 0 || numbers[location])
        return numbers[location];
    const ir_location *at = &fn->locations[location];
    int caller = list_location(fn, locations, numbers, at->caller);
    json_array_append_new(locations, json_pack("[o, o, i, i, i]", lenient_string(fn, at->file),
                                               lenient_string(fn, at->function), at->line,
                                               at->column, caller));
    return numbers[location] = (int)json_array_size(locations);
}

static int count_values(const ir_function *fn) {
    int count = 0;
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            count += !value->is_invariant && !value->lanes;
    return count;
}

json_t *emit_program(ir_function *fn) {
    json_t *objects = json_array(), *locations = json_array();
    json_array_append_new(fn->kept, objects);
    json_array_append_new(fn->kept, locations);
    int64_t threadgroup_bytes = 0;
    for (size_t i = 0; i < fn->object_count; i++) {
        ir_object *object = fn->objects[i];
        json_array_append_new(objects, describe_object(fn, object));
        if (object->kind == IR_THREADGROUP)
            threadgroup_bytes = round_up(threadgroup_bytes, object->alignment) + object->size;
    }
    int *numbers = ARENA_NEW(&fn->memory, int, fn->location_count);
    for (size_t i = 0; i < json_array_size(fn->sites); i++) {
        json_t *location = json_object_get(json_array_get(fn->sites, i), "place");
        json_integer_set(location,
                         list_location(fn, locations, numbers, (int)json_integer_value(location)));
    }
    return json_pack("{s:b, s:b, s:b, s:b, s:i, s:I, s:I, s:O, s:O, s:O}", "tuned",
                     fn->is_vectorised, "sees_packing", fn->sees_packing, "shadows",
                     fn->has_shadows, "resumes", fn->resumes, "cost", count_values(fn),
                     "frame_bytes", (json_int_t)emit_frame_bytes(fn), "threadgroup_bytes",
                     (json_int_t)round_up(threadgroup_bytes, THREADGROUP_ALIGNMENT), "objects",
                     objects, "sites", fn->sites, "places", locations);
}
