/* The table of passes, made from passes.def, and what happens between two of them. */
#include "emulator/compiler/driver/pass_manager.h"

#include "emulator/compiler/vectorise/vectorise.h"

typedef void plain_pass(ir_function *fn);
typedef bool telling_pass(ir_function *fn);

static const struct {
    plain_pass *plain;
    telling_pass *telling;
} passes[PASS_COUNT] = {
#define IF_OF_TYPE(type, function)                                                                 \
    _Generic(&(function), __typeof__(type) *: (function), default: NULL)
#define PASS(prefix, name)                                                                         \
    {IF_OF_TYPE(plain_pass, prefix##name), IF_OF_TYPE(telling_pass, prefix##name)},
#include "emulator/compiler/driver/passes.def"
#undef PASS
};

const char *const pass_names[PASS_COUNT + 1] = {
#define PASS(prefix, name) #name,
#include "emulator/compiler/driver/passes.def"
#undef PASS
};

bool pass_manager_run(pass_manager *manager, pass_id pass) {
    ir_function *fn = manager->fn;
    bool changed = false;
    if (passes[pass].plain)
        passes[pass].plain(fn);
    else
        changed = passes[pass].telling(fn);
    arena_release(&fn->scratch);
    return changed;
}
