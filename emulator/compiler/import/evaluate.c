/* Runs the module's initialisers in a function of their own, reads one global, and drops the rest.
 */
#include "emulator/compiler/import/evaluate.h"

#include "emulator/compiler/import/importer.h"

#include <string.h>

static bool evaluate(importer *im, const char *symbol, int64_t *value) {
    jmp_buf failure;
    ir_start(im->fn, &failure);
    if (setjmp(failure))
        return false;
    ir_add_location(im->fn, (ir_location){.file = "", .function = ""});
    *im->b = ir_at_end(im->fn, ir_new_block(im->fn, NULL));
    import_run_initialisers(im);
    const ir_object *object =
        import_global(im, LLVMGetNamedGlobal(im->translation->module, symbol));
    *value = 0;
    memcpy(value, object->bytes, object->size < 8 ? (size_t)object->size : sizeof *value);
    return true;
}

bool import_evaluate(const msl_translation *translation, const char *symbol, int64_t *value) {
    ir_function fn;
    ir_builder builder = {0};
    importer im = {.translation = translation,
                   .fn = &fn,
                   .b = &builder,
                   .target = LLVMGetModuleDataLayout(translation->module),
                   .loader = LLVMCreateFunctionPassManagerForModule(translation->module)};
    const bool is_known = evaluate(&im, symbol, value);
    LLVMDisposePassManager(im.loader);
    ir_release(&fn);
    return is_known;
}
