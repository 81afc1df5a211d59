/* Textures and samplers, as far as the variant knows them (abi.md).
 *
 * A bound texture is a buffer whose traits are constants, and a bound sampler is itself a constant.
 * Which texture a handle means is clear only after scalar replacement, and for one in a buffer
 * never. But what all of the launch's textures have in common holds for any handle, so that much
 * folds at once, and the code for other formats is not even imported.
 *
 *     __foil_trait(t, FLAGS)    =>    and (describe (find t), FLAGS), the flags that any has
 *
 * A variant that knows nothing serves only to find what the kernel uses. It must keep every
 * argument alive, and be cheap to translate. */
#include "emulator/compiler/import/importer.h"

#include "emulator/stdlib/foil_internal/texture_abi.h"

/* One word of channels that may lie anywhere in it, with no conversion. */
static const uint32_t stand_in[EMU_TEXTURE_TRAITS] = {
    [EMU_TEXTURE_FLAGS] = 4 | EMU_TEXEL_MIPMAPPED,
    [EMU_TEXTURE_WIDTHS] = 0x1f1f1f1f,
    [EMU_TEXTURE_OFFSETS] = 0x1f1f1f1f,
};

static const json_t *known(const importer *im, const char *key) {
    return json_object_get(json_object_get(im->translation->variant, "textures"), key);
}

static const json_t *in_slot(importer *im, const char *list, int slot) {
    return json_object_get(known(im, list), arena_format(&im->fn->scratch, "%d", slot));
}

static uint32_t word_of(const json_t *traits, uint64_t word) {
    return (uint32_t)json_integer_value(json_array_get(traits, word));
}

ir_value *import_handle(importer *im, const msl_input *input) {
    const bool is_sampler = input->kind == MSL_INPUT_SAMPLER;
    if (is_sampler && known(im, "samplers"))
        return ir_constant(im->fn, 64,
                           (uint64_t)json_integer_value(in_slot(im, "samplers", input->slot)));
    ir_object *object = ir_new_object(im->fn, IR_BUFFER, input->name, 0);
    object->slot = input->slot + (is_sampler ? EMU_FIRST_SAMPLER_SLOT : EMU_FIRST_TEXTURE_SLOT);
    object->element_size = 1;
    if (known(im, "slots")) {
        uint32_t *traits = ARENA_NEW(&im->fn->memory, uint32_t, EMU_TEXTURE_TRAITS);
        for (int word = 0; word < EMU_TEXTURE_TRAITS; word++)
            traits[word] = word_of(in_slot(im, "slots", input->slot), (uint64_t)word);
        object->traits = traits;
    }
    return ir_pointer_to(im->fn, object);
}

ir_value **import_trait(importer *im, LLVMValueRef call) {
    ir_value *word = import_operand(im, call, 1);
    if (word->op != IR_CONST || word->imm >= EMU_TEXTURE_TRAITS)
        return import_invalid(im, LLVMTypeOf(call), "a texture has no such trait");
    const json_t *any = known(im, "any");
    /* Any handle may be null. */
    const bool is_existence = word->imm == EMU_TEXTURE_EXISTS;
    const uint32_t possible = is_existence ? 1
                              : any        ? word_of(any, word->imm)
                                           : stand_in[word->imm];
    if (any && !is_existence && possible == word_of(known(im, "all"), word->imm))
        return import_single(im, ir_constant(im->fn, 32, possible));
    ir_value *object = ir_emit(im->b, IR_FIND, 32, 0, IR_ARGS(import_operand(im, call, 0)));
    ir_value *trait = ir_emit(im->b, IR_DESCRIBE, 32, 0, IR_ARGS(object, word));
    return import_single(im, ir_with_constant(im->b, IR_AND, trait, possible));
}
