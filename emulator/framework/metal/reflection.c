/* MTLComputePipelineReflection, down to the members of structs. */
#include "emulator/framework/metal/programs.h"

enum { BINDING_BUFFER = 0, BINDING_THREADGROUP_MEMORY = 1 };
enum { ACCESS_READ_ONLY = 0, ACCESS_READ_WRITE = 1 };

/* Serves as MTLStructType, MTLArrayType and MTLPointerType, whose selectors do not collide. */
typedef struct mtl_type {
    ns_object base;
    uint64_t data_type;
    ns_array *members;
    struct mtl_type *element; /* of an array, or a pointer's target */
    uint64_t element_size, element_alignment, length, access;
} mtl_type;

typedef struct mtl_member {
    ns_object base;
    ns_string *name;
    uint64_t offset;
    mtl_type *type;
} mtl_member;

/* Serves as MTLBufferBinding, MTLThreadgroupBinding and the older MTLArgument. */
typedef struct mtl_binding {
    ns_object base;
    ns_string *name;
    int64_t type;
    uint64_t index, access, size, alignment;
    bool is_used;
    mtl_type *pointer;
} mtl_binding;

typedef struct mtl_reflection {
    ns_object base;
    ns_array *bindings;
} mtl_reflection;

static mtl_type *type_new(const foil_data_type *type) {
    mtl_type *result = object_new(&mtl_type_class);
    result->data_type = data_type_of(type);
    if (type->kind == FOIL_DATA_STRUCT) {
        result->members = array_new();
        for (int64_t i = 0; i < type->count; i++) {
            mtl_member *member = object_new(&mtl_member_class);
            member->name = string_new(type->members[i].name);
            member->offset = (uint64_t)type->members[i].offset;
            member->type = type_new(type->members[i].type);
            array_adopt(result->members, member);
        }
    } else if ((type->kind == FOIL_DATA_ARRAY || type->kind == FOIL_DATA_POINTER) &&
               type->element != NULL) {
        result->element = type_new(type->element);
        result->element_size = (uint64_t)type->element->size;
        result->element_alignment = (uint64_t)type->element->alignment;
        result->length = (uint64_t)type->count;
        result->access = ACCESS_READ_WRITE;
    }
    return result;
}

static mtl_binding *binding_new(const foil_parameter *parameter) {
    mtl_binding *binding = object_new(&mtl_binding_class);
    binding->name = string_new(parameter->name);
    binding->type =
        parameter->space == FOIL_SPACE_THREADGROUP ? BINDING_THREADGROUP_MEMORY : BINDING_BUFFER;
    binding->index = (uint64_t)parameter->slot;
    binding->access = parameter->is_read_only ? ACCESS_READ_ONLY : ACCESS_READ_WRITE;
    binding->size = (uint64_t)parameter->type->size;
    binding->alignment = (uint64_t)parameter->type->alignment;
    binding->is_used = parameter->is_used;
    binding->pointer =
        type_new(&(foil_data_type){.kind = FOIL_DATA_POINTER, .element = parameter->type});
    binding->pointer->access = binding->access;
    return binding;
}

void *reflection_new(const foil_pipeline_info *pipeline) {
    mtl_reflection *reflection = object_new(&mtl_reflection_class);
    reflection->bindings = array_new();
    for (int64_t i = 0; i < pipeline->parameter_count; i++)
        array_adopt(reflection->bindings, binding_new(&pipeline->parameters[i]));
    return reflection;
}

static mtl_type *if_of_kind(mtl_type *type, uint64_t data_type) {
    return type != NULL && type->data_type == data_type ? type : NULL;
}

static uint64_t element_data_type(RECEIVER(mtl_type)) {
    return self->element != NULL ? self->element->data_type : MTL_TYPE_NONE;
}

static mtl_type *element_struct(RECEIVER(mtl_type)) {
    return if_of_kind(self->element, MTL_TYPE_STRUCT);
}

static mtl_type *element_array(RECEIVER(mtl_type)) {
    return if_of_kind(self->element, MTL_TYPE_ARRAY);
}

static mtl_type *element_pointer(RECEIVER(mtl_type)) {
    return if_of_kind(self->element, MTL_TYPE_POINTER);
}

static mtl_member *member_named(RECEIVER(mtl_type), const ns_string *name) {
    for (size_t i = 0; self->members != NULL && i < self->members->count; i++) {
        mtl_member *member = self->members->items[i];
        if (object_equals(member->name, name))
            return member;
    }
    return NULL;
}

static void destroy_type(void *object) {
    object_release(((mtl_type *)object)->element);
}

static uint64_t member_data_type(RECEIVER(mtl_member)) {
    return self->type->data_type;
}

static mtl_type *member_struct(RECEIVER(mtl_member)) {
    return if_of_kind(self->type, MTL_TYPE_STRUCT);
}

static mtl_type *member_array(RECEIVER(mtl_member)) {
    return if_of_kind(self->type, MTL_TYPE_ARRAY);
}

static mtl_type *member_pointer(RECEIVER(mtl_member)) {
    return if_of_kind(self->type, MTL_TYPE_POINTER);
}

static void destroy_member(void *object) {
    object_release(((mtl_member *)object)->type);
}

static uint64_t buffer_data_type(RECEIVER(mtl_binding)) {
    return element_data_type(self->pointer, cmd);
}

static mtl_type *buffer_struct(RECEIVER(mtl_binding)) {
    return element_struct(self->pointer, cmd);
}

static bool is_argument(RECEIVER(mtl_binding)) {
    return true;
}

static ns_array *get_arguments(RECEIVER(mtl_reflection)) {
    return object_lend(self->bindings);
}

class_spec mtl_type_class = {
    .name = "MTLType",
    .is_protocol = true,
    .size = sizeof(mtl_type),
    .destroy = destroy_type,
    .methods =
        (const method_spec[]){
            METHOD("elementType", "Q@:", element_data_type),
            METHOD("elementStructType", "@@:", element_struct),
            METHOD("elementArrayType", "@@:", element_array),
            METHOD("elementPointerType", "@@:", element_pointer),
            METHOD("memberByName:", "@@:@", member_named),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("dataType", mtl_type, data_type),
            READONLY("members", mtl_type, members),
            READONLY("arrayLength", mtl_type, length),
            READONLY("stride", mtl_type, element_size),
            READONLY("dataSize", mtl_type, element_size),
            READONLY("alignment", mtl_type, element_alignment),
            READONLY("access", mtl_type, access),
            {0},
        },
};

class_spec mtl_member_class = {
    .name = "MTLStructMember",
    .is_protocol = true,
    .size = sizeof(mtl_member),
    .destroy = destroy_member,
    .methods =
        (const method_spec[]){
            METHOD("dataType", "Q@:", member_data_type),
            METHOD("structType", "@@:", member_struct),
            METHOD("arrayType", "@@:", member_array),
            METHOD("pointerType", "@@:", member_pointer),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("name", mtl_member, name),
            READONLY("offset", mtl_member, offset),
            {0},
        },
};

class_spec mtl_binding_class = {
    .name = "MTLBinding",
    .is_protocol = true,
    .size = sizeof(mtl_binding),
    .methods =
        (const method_spec[]){
            METHOD("bufferDataType", "Q@:", buffer_data_type),
            METHOD("bufferStructType", "@@:", buffer_struct),
            METHOD("isArgument", "B@:", is_argument),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("name", mtl_binding, name),
            READONLY("type", mtl_binding, type),
            READONLY("index", mtl_binding, index),
            READONLY("access", mtl_binding, access),
            READONLY("isUsed", mtl_binding, is_used),
            READONLY("isActive", mtl_binding, is_used),
            READONLY("bufferDataSize", mtl_binding, size),
            READONLY("bufferAlignment", mtl_binding, alignment),
            READONLY("bufferPointerType", mtl_binding, pointer),
            READONLY("threadgroupMemoryDataSize", mtl_binding, size),
            READONLY("threadgroupMemoryAlignment", mtl_binding, alignment),
            {0},
        },
};

class_spec mtl_reflection_class = {
    .name = "MTLComputePipelineReflection",
    .is_protocol = true,
    .size = sizeof(mtl_reflection),
    .methods = (const method_spec[]){METHOD("arguments", "@@:", get_arguments), {0}},
    .properties = (const property_spec[]){READONLY("bindings", mtl_reflection, bindings), {0}},
};
