/* The order of the back half's stages. */
#include "emulator/compiler/driver/translate.h"

#include "emulator/compiler/emit/emit.h"
#include "emulator/compiler/import/import.h"
#include "emulator/compiler/vectorise/vectorise.h"
#include "support/file.h"

#include <stdlib.h>

static bool wants(const msl_translation *translation, const char *key) {
    return json_is_true(json_object_get(translation->variant, key));
}

static void promote_all(ir_function *fn) {
    pass_simplify(fn);
    while (pass_replace_scalars(fn) || pass_split_choices(fn))
        pass_simplify(fn);
}

/* Contraction and hoisting change results, so they come before anything that differs between
 * variants. */
static void simplify(ir_function *fn) {
    promote_all(fn);
    pass_contract(fn);
    while (pass_convert_ifs(fn, true))
        pass_simplify(fn);
    pass_hoist_guarded_shuffles(fn);
    /* With shadows, the user's branches stay, to be reported if undefined bits decide them. */
    for (bool changed = true; changed;) {
        changed = pass_convert_ifs(fn, fn->has_shadows);
        if (changed)
            pass_simplify(fn);
        changed |= pass_unroll(fn);
        promote_all(fn);
    }
    pass_number_values(fn);
    pass_find_owners(fn);
    pass_simplify(fn);
}

static void vectorise(ir_function *fn, int row) {
    vectorise_peek_constants(fn);
    vectorise_separate(fn, row);
    do {
        pass_number_values(fn);
        pass_simplify(fn);
    } while (pass_convert_ifs(fn, false));
    do
        vectorise_find_divergence(fn);
    while (vectorise_split_counters(fn));
    vectorise_expose_offsets(fn);
    pass_number_values(fn);
    vectorise_merge_accesses(fn);
    pass_remove_dead_code(fn);
    vectorise_find_divergence(fn);
    vectorise_add_exit_copies(fn);
    vectorise_lower_collectives(fn);
    vectorise_find_divergence(fn);
    vectorise_coalesce(fn);
    vectorise_find_masks(fn);
    pass_number_values(fn);
    pass_remove_dead_code(fn);
    vectorise_find_divergence(fn);
}

static void prepare(ir_function *fn, const msl_translation *translation) {
    simplify(fn);
    pass_number_objects(fn);
    fn->is_vectorised = !wants(translation, "general") && vectorise_is_possible(fn);
    if (!fn->is_vectorised) {
        pass_keep_lock_step(fn);
        pass_find_race_free_reads(fn);
    }
    pass_add_sites(fn);
    if (wants(translation, "overflow"))
        pass_check_index_wraps(fn);
    if (fn->has_shadows)
        pass_add_shadows(fn);
    pass_define_undefined(fn);
    pass_simplify(fn);
    fn->sees_packing = vectorise_sees_packing(fn);
    if (fn->is_vectorised)
        vectorise(fn, (int)json_integer_value(json_object_get(translation->variant, "row")));
    else
        vectorise_make_scalar(fn);
    if (fn->is_vectorised && !wants(translation, "shuffled"))
        vectorise_fission_barriers(fn);
    pass_spill(fn);
}

static void append_runtime(ir_function *fn, const msl_translation *translation, const char *name,
                           text_buffer *source) {
    const char *path = arena_format(&fn->memory, "%s/%s", translation->runtime_directory, name);
    size_t size;
    char *contents = file_read(path, &size);
    if (!contents)
        ir_fail(fn, 0, arena_format(&fn->memory, "cannot read %s", path));
    text_append(source, contents, size);
    free(contents);
}

typedef struct {
    ir_function fn;
    text_buffer source;
    LLVMPassManagerRef loader;
} workspace;

static json_t *translate(workspace *work, const msl_translation *translation) {
    ir_function *fn = &work->fn;
    jmp_buf failure;
    fn->memory.exhausted = &failure;
    if (setjmp(failure))
        return NULL;
    fn->keep_denormals = wants(translation, "keep_denormals");
    fn->has_shadows = wants(translation, "shadows");
    ir_add_location(fn, (ir_location){.file = "", .function = ""});
    import_options options = {wants(translation, "contract"), wants(translation, "overflow")};
    import_kernel(fn, translation, options, work->loader);
    prepare(fn, translation);

    append_runtime(fn, translation, "abi.h", &work->source);
    append_runtime(fn, translation, "scalars.cl", &work->source);
    if (fn->is_vectorised)
        append_runtime(fn, translation, "vectors.cl", &work->source);
    emit_source(fn, &work->source);
    if (work->source.failed)
        return NULL;
    return json_pack("{s:s, s:o}", "source", text_string(&work->source), "program",
                     emit_program(fn));
}

json_t *msl_translate(const msl_translation *translation) {
    workspace work = {.fn = {.sites = json_array(), .kept = json_array()},
                      .loader = LLVMCreateFunctionPassManagerForModule(translation->module)};
    json_t *result = translate(&work, translation);
    if (!result)
        result =
            json_pack("{s:s}", "error",
                      work.fn.error ? work.fn.error : "error: the kernel is too large to compile");
    LLVMDisposePassManager(work.loader);
    text_free(&work.source);
    json_decref(work.fn.sites);
    json_decref(work.fn.kept);
    arena_release(&work.fn.memory);
    return result;
}
