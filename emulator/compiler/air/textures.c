/* Textures and samplers. Each is a pointer in AIR, and holds the same handle as from source.
 *
 * An intrinsic's name has the texture's shape, as in air.read_texture_2d_array, and its operands
 * differ by shape. So a row of intrinsics.def names them all, and those that a shape lacks are 0.
 */
#include "emulator/compiler/air/steps.h"

#include "emulator/stdlib/foil_internal/texture_abi.h"
#include "support/json.h"
#include "support/number.h"

#include <foil/reflection.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name; /* in MSL */
    unsigned shape;
} shapes[] = {
#define TEXTURE_TYPE(id, name, axes, faces, is_array, is_multisample)                              \
    {name, EMU_SHAPE(axes, faces, is_array, is_multisample) |                                      \
               (FOIL_TEXTURE_##id == FOIL_TEXTURE_BUFFER) * EMU_SHAPE_BUFFER},
#include "support/texture_types.def"
};

enum { SHAPE_COUNT = sizeof shapes / sizeof *shapes };

/* Such as "2d_array". */
static const char *ending_of(size_t shape) {
    return shapes[shape].name + strlen("texture");
}

/* Intrinsics */

unsigned air_shape_in(job *work, const char *family, const char *pattern) {
    const char *star = strchr(pattern, '*');
    const int before = (int)(star - pattern);
    if (strncmp(family, pattern, (size_t)before) != 0)
        return 0;
    /* All memory is coherent here. */
    const char *name = arena_copy(
        &work->memory, family + before,
        strlen(family + before) -
            (text_ends_with(family, ".device_coherent") ? strlen(".device_coherent") : 0));
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        const char *ending = shapes[i].shape & EMU_SHAPE_BUFFER ? "buffer_1d" : ending_of(i);
        if (strcmp(name, JOB_FORMAT(work, "texture_%s%s", ending, star + 1)) == 0)
            return shapes[i].shape;
        if (strcmp(name, JOB_FORMAT(work, "depth_%s%s", ending, star + 1)) == 0)
            return shapes[i].shape | EMU_SHAPE_DEPTH;
    }
    return 0;
}

static bool is_data(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind || air_passed_count(type) == 4;
}

/* Whether the next operand, which has this type, is the one that the word names. */
static bool is_present(const char *word, unsigned shape, LLVMTypeRef type) {
    const struct {
        const char *word;
        bool is_present;
    } optional[] = {
        {"sampler", LLVMGetTypeKind(type) == LLVMPointerTypeKind},
        {"depth_format", shape & EMU_SHAPE_DEPTH},
        {"face", shape & EMU_SHAPE_CUBE},
        {"layer", shape & EMU_SHAPE_ARRAY},
        {"has_offset", !(shape & EMU_SHAPE_CUBE)},
        {"offset", !(shape & EMU_SHAPE_CUBE)},
        /* Reads and atomics have had an offset only since AIR 2.8. */
        {"shift", LLVMGetTypeKind(type) == LLVMVectorTypeKind},
        {"unused_shift", !is_data(type)},
        {"level", !(shape & EMU_SHAPE_BUFFER)},
        {"mip", !(shape & (EMU_SHAPE_BUFFER | EMU_SHAPE_MULTISAMPLE))},
        {"component", !(shape & EMU_SHAPE_DEPTH)},
    };
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++)
        if (strcmp(word, optional[i].word) == 0)
            return optional[i].is_present;
    return true;
}

void air_name_operands(job *work, LLVMValueRef intrinsic, unsigned shape, const char *words,
                       text_buffer *body) {
    text_printf(body, "    constexpr uint shape = %u;\n", shape);
    unsigned next = 0;
    for (size_t length; (length = strcspn(words, " ")) > 0;
         words += length + (words[length] != 0)) {
        const char *word = arena_copy(&work->memory, words, length);
        if (next < LLVMCountParams(intrinsic) &&
            is_present(word, shape, LLVMTypeOf(LLVMGetParam(intrinsic, next))))
            text_printf(body, "    const auto %s = %c;\n", word, 'a' + next++);
        else
            text_printf(body, "    const uint %s = 0;\n", word);
    }
}

/* Constant samplers */

static uint64_t field(uint64_t word, int first, int bits) {
    return word >> first & ((1U << bits) - 1);
}

/* A level of detail is a half in AIR. */
static uint64_t in_steps(uint64_t half, double least) {
    const double steps = rint(number_decode(half, NUMBER_HALF) * EMU_FILTER_ONE);
    return (uint64_t)(int64_t)fmin(fmax(steps, least), EMU_SAMPLER_LOD_LIMIT);
}

static uint64_t translate_sampler(uint64_t word, uint64_t second_word) {
    enum { ADDRESS = 0, MAG = 9, MIN = 11, MIP = 13, PIXEL = 15, COMPARE = 16 };
    enum { LOD_MIN = 24, LOD_MAX = 40, BORDER = 56, REDUCTION = 58 };
    enum { LESS = EMU_COMPARE_LESS, EQUAL = EMU_COMPARE_EQUAL, GREATER = EMU_COMPARE_GREATER };
    static const uint64_t comparisons[16] = {
        0,     LESS,           LESS | EQUAL,          GREATER, GREATER | EQUAL,
        EQUAL, LESS | GREATER, LESS | EQUAL | GREATER};
    const uint64_t border = field(word, BORDER, 2);
    const uint64_t modes[8] = {border ? EMU_ADDRESS_CLAMP_TO_BORDER : EMU_ADDRESS_CLAMP_TO_ZERO,
                               EMU_ADDRESS_CLAMP_TO_EDGE, EMU_ADDRESS_REPEAT,
                               EMU_ADDRESS_MIRRORED_REPEAT};
    uint64_t state = 1U << EMU_SAMPLER_EXISTS | border << EMU_SAMPLER_BORDER;
    for (int axis = 0; axis < 3; axis++)
        state |= modes[field(word, ADDRESS + 3 * axis, 3)] << (EMU_SAMPLER_S_ADDRESS + 3 * axis);
    return state | field(word, MAG, 2) << EMU_SAMPLER_MAG_FILTER |
           field(word, MIN, 2) << EMU_SAMPLER_MIN_FILTER |
           field(word, MIP, 2) << EMU_SAMPLER_MIP_FILTER |
           field(word, PIXEL, 1) << EMU_SAMPLER_PIXEL_COORDINATES |
           comparisons[field(word, COMPARE, 4)] << EMU_SAMPLER_COMPARE |
           field(word, REDUCTION, 2) << EMU_SAMPLER_REDUCTION |
           in_steps(field(word, LOD_MIN, 16), 0) << EMU_SAMPLER_LOD_MIN |
           in_steps(field(word, LOD_MAX, 16), 0) << EMU_SAMPLER_LOD_MAX |
           in_steps(field(second_word, 0, 16), -EMU_SAMPLER_LOD_LIMIT) << EMU_SAMPLER_LOD_BIAS;
}

/* The state is one word, or from AIR 2.7 an array of two. */
static uint64_t word_of(const air_module *self, LLVMValueRef state, unsigned index) {
    LLVMTypeRef word = LLVMInt64TypeInContext(self->context);
    if (state && LLVMTypeOf(state) == LLVMArrayType2(word, 2))
        state = LLVMGetAggregateElement(state, index);
    else if (index > 0)
        return 0;
    if (!state || LLVMTypeOf(state) != word || !LLVMIsAConstantInt(state))
        air_fail_damaged(self, "a constant sampler has no state");
    return LLVMConstIntGetZExtValue(state);
}

void air_lower_samplers(const air_module *self) {
    const air_list samplers = air_named_list(self, "air.sampler_states");
    for (size_t i = 0; i < samplers.count; i++) {
        LLVMValueRef global = air_global_at(air_list_at(self, samplers, i), 1);
        if (!global || !LLVMIsAGlobalVariable(global))
            continue;
        LLVMValueRef state = LLVMGetInitializer(global);
        const uint64_t handle = translate_sampler(word_of(self, state, 0), word_of(self, state, 1));
        LLVMReplaceAllUsesWith(
            global,
            LLVMConstIntToPtr(LLVMConstInt(LLVMInt64TypeInContext(self->context), handle, false),
                              LLVMTypeOf(global)));
    }
}

/* Reflection */

/* The name is as in MSL: texture2d<float, read>. */
static bool describe_texture(const air_module *self, air_list argument, const char *name,
                             json_t *type) {
    static const char *const accesses[] = {"sample", "read", "write", "read_write"};
    job *work = self->work;
    const char *scalar = name + strcspn(name, "<");
    scalar = JOB_FORMAT(work, "%.*s", (int)strcspn(scalar + !!*scalar, ",>"), scalar + !!*scalar);
    const bool is_depth = text_starts_with(name, "depth");
    for (size_t i = 0; i < SHAPE_COUNT; i++)
        if (text_starts_with(
                name, JOB_FORMAT(work, "%s%s<", is_depth ? "depth" : "texture", ending_of(i))))
            json_object_update_new(
                type, json_pack("{s:s, s:b}", "texture", shapes[i].name, "depth", is_depth));
    for (size_t i = 0; i < sizeof accesses / sizeof *accesses; i++)
        if (air_has(self, argument, JOB_FORMAT(work, "air.%s", accesses[i])))
            json_object_set_new(type, "access", json_string(accesses[i]));
    json_object_set(type, "scalar", json_object_get(air_named_type(work, scalar), "scalar"));
    return json_object_get(type, "texture") && json_object_get(type, "access") &&
           json_object_get(type, "scalar");
}

json_t *air_handle_type(const air_module *self, air_list argument) {
    const bool is_texture = air_has(self, argument, "air.texture");
    if (!is_texture && !air_has(self, argument, "air.sampler"))
        return NULL;
    const char *name = air_text_at(self, argument, air_after(self, argument, "air.arg_type_name"));
    if (text_starts_with(name, "array<") && strrchr(name, ','))
        name = JOB_FORMAT(self->work, "%.*s", (int)(strrchr(name, ',') - name - strlen("array<")),
                          name + strlen("array<"));
    json_t *type = job_own_json(self->work, json_pack("{s:s, s:o, s:i, s:i}", "kind",
                                                      is_texture ? "texture" : "sampler", "name",
                                                      json_readable(name), "size", AIR_POINTER_SIZE,
                                                      "alignment", AIR_POINTER_SIZE));
    return !is_texture || describe_texture(self, argument, name, type) ? type : NULL;
}
