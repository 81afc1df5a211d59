/* A launch's arguments. */
#include "core/launch/launch.h"

static const foil_limits *limits_of(const foil_launch_desc *desc) {
    return &desc->pipeline->library->device->base.info.limits;
}

/* What holds even for an argument that the kernel does not have. */
static foil_status check_argument(const foil_launch_desc *desc, const foil_argument *argument,
                                  int slot) {
    const foil_limits *limits = limits_of(desc);
    const foil_buffer *buffer = argument->buffer;
    const long long threadgroup = argument->threadgroup_length;
    const int64_t slots = threadgroup ? limits->threadgroup_slots : limits->buffer_slots;
    if (slot < 0 || slot >= slots || slot >= SLOT_COUNT)
        return core_refuse_launch(desc, "there is no slot %d; the limit is %lld slots, from 0",
                                  slot, (long long)slots);
    if ((buffer != NULL) + (argument->bytes != NULL) + (threadgroup != 0) > 1)
        return core_refuse_launch(
            desc, "slot %d is given more than one of a buffer, bytes and threadgroup memory", slot);
    if (buffer && buffer->device != desc->pipeline->library->device)
        return core_refuse_launch(desc, "the buffer in slot %d belongs to another device", slot);
    if (buffer && (argument->offset < 0 || argument->offset > buffer->base.length))
        return core_refuse_launch(desc, "slot %d has offset %lld, and its buffer has %lld bytes",
                                  slot, (long long)argument->offset,
                                  (long long)buffer->base.length);
    if (!buffer && !argument->bytes && argument->length != 0)
        return core_refuse_launch(desc, "slot %d has a length, but its bytes are NULL", slot);
    if (argument->bytes && (argument->length < 0 || argument->length > limits->max_inline_bytes))
        return core_refuse_launch(desc, "slot %d has %lld inline bytes, and the limit is %lld",
                                  slot, (long long)argument->length,
                                  (long long)limits->max_inline_bytes);
    if (threadgroup < 0 || threadgroup % limits->threadgroup_length_multiple != 0)
        return core_refuse_launch(
            desc, "threadgroup slot %d has %lld bytes, which must be a multiple of %lld", slot,
            threadgroup, (long long)limits->threadgroup_length_multiple);
    if (threadgroup > limits->max_threadgroup_memory)
        return core_refuse_launch(
            desc, "slot %d has %lld bytes of threadgroup memory, and the limit is %lld", slot,
            threadgroup, (long long)limits->max_threadgroup_memory);
    return core_check_reserved(argument, "foil_launch");
}

static foil_status fail_no_parameter(const foil_launch_desc *desc, const char *name) {
    const foil_pipeline_info *info = &desc->pipeline->base.info;
    const foil_status status = core_refuse_launch(desc, "it has no parameter '%s'", name);
    for (int64_t i = 0; i < info->parameter_count; i++)
        core_set_error("%s%s%s", foil_last_error(), i ? ", " : "; it has ",
                       info->parameters[i].name);
    return status;
}

/* Buffer slots come first, then threadgroup slots. */
static foil_status find_place(const foil_launch_desc *desc, const foil_argument *argument,
                              int *place) {
    bool is_threadgroup = argument->threadgroup_length != 0;
    int slot = argument->slot;
    if (argument->name) {
        const foil_parameter *parameter =
            foil_pipeline_find_parameter(desc->pipeline, argument->name);
        if (!parameter)
            return fail_no_parameter(desc, argument->name);
        const bool wants_threadgroup = parameter->space == FOIL_SPACE_THREADGROUP;
        if (wants_threadgroup ? argument->buffer || argument->bytes : is_threadgroup)
            return core_refuse_launch(desc, "'%s' takes %s", argument->name,
                                      wants_threadgroup
                                          ? "a length of threadgroup memory"
                                          : "a buffer or bytes, not threadgroup memory");
        is_threadgroup = wants_threadgroup;
        slot = parameter->slot;
    }
    TRY(check_argument(desc, argument, slot));
    *place = slot + (is_threadgroup ? SLOT_COUNT : 0);
    return FOIL_OK;
}

static foil_status check_fit(const foil_launch_desc *desc, const backend_binding *binding) {
    const foil_parameter *parameter = binding->parameter;
    const backend_buffer *buffer = binding->buffer;
    const int64_t length = buffer ? buffer->length - binding->offset : binding->length;
    if (!parameter->is_used || desc->lenient)
        return FOIL_OK;
    if (length < parameter->type->size)
        return core_refuse_launch(desc, "'%s' is given %lld bytes, and needs at least %lld",
                                  parameter->name, (long long)length,
                                  (long long)parameter->type->size);
    int64_t alignment = parameter->type->alignment;
    if (parameter->space == FOIL_SPACE_CONSTANT &&
        alignment < limits_of(desc)->constant_offset_alignment)
        alignment = limits_of(desc)->constant_offset_alignment;
    if (binding->offset % alignment != 0)
        return core_refuse_launch(
            desc, "'%s' has the misaligned offset %lld, which must be a multiple of %lld",
            parameter->name, (long long)binding->offset, (long long)alignment);
    if (buffer && buffer->wraps && (uintptr_t)buffer->host % (uint64_t)alignment != 0)
        return core_refuse_launch(
            desc, "'%s' wraps the misaligned address %p, which must be a multiple of %lld",
            parameter->name, buffer->host, (long long)alignment);
    return FOIL_OK;
}

static backend_binding make_binding(const foil_argument *argument,
                                    const foil_parameter *parameter) {
    backend_binding binding = {.parameter = parameter, .layout = argument->layout};
    if (argument->buffer) {
        binding.buffer = &argument->buffer->base;
        binding.offset = argument->offset;
    } else {
        binding.bytes = argument->bytes;
        binding.length = argument->bytes ? argument->length : argument->threadgroup_length;
    }
    return binding;
}

foil_status core_launch_arguments(const foil_launch_desc *desc,
                                  backend_binding bindings[CORE_MAX_BINDINGS], size_t *count) {
    const foil_pipeline *pipeline = desc->pipeline;
    const foil_argument *given[CORE_MAX_BINDINGS];
    uint64_t places = 0;
    TRY(core_check_list(desc->arguments, desc->argument_count, "foil_launch", "arguments"));
    for (int64_t i = 0; i < desc->argument_count; i++) {
        int place = 0;
        TRY(find_place(desc, &desc->arguments[i], &place));
        given[place] = &desc->arguments[i];
        places |= (uint64_t)1 << place;
    }
    int64_t threadgroup = pipeline->base.info.static_threadgroup_memory;
    *count = 0;
    for (; places; places &= places - 1) {
        const int place = __builtin_ctzll(places);
        const foil_argument *argument = given[place];
        const foil_parameter *parameter =
            place < SLOT_COUNT ? pipeline->buffer_parameters[place]
                               : pipeline->threadgroup_parameters[place - SLOT_COUNT];
        if (!parameter || !(argument->buffer || argument->bytes || argument->threadgroup_length))
            continue;
        threadgroup += argument->threadgroup_length;
        bindings[*count] = make_binding(argument, parameter);
        TRY(check_fit(desc, &bindings[*count]));
        *count += argument->buffer || bindings[*count].length > 0;
    }
    if (threadgroup <= limits_of(desc)->max_threadgroup_memory)
        return FOIL_OK;
    return core_refuse_launch(
        desc,
        "it has %lld bytes of threadgroup memory (%lld of them static), and the limit is %lld",
        (long long)threadgroup, (long long)pipeline->base.info.static_threadgroup_memory,
        (long long)limits_of(desc)->max_threadgroup_memory);
}
