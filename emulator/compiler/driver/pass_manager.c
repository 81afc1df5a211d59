/* The table of passes, made from passes.def, and what happens between two of them. */
#include "emulator/compiler/driver/pass_manager.h"

#include "emulator/compiler/vectorise/vectorise.h"

#include <stdio.h>
#include <stdlib.h>

typedef void plain_pass(ir_function *fn);
typedef bool telling_pass(ir_function *fn);

static const struct {
    plain_pass *plain;
    telling_pass *telling;
} passes[PASS_COUNT] = {
#define IF_OF_TYPE(type, function)                                                                 \
    _Generic(&(function), __typeof__(type) *: (function), default: NULL)
#define PASS(prefix, name)                                                                         \
    [ID_##prefix##                                                                                 \
        name] = {IF_OF_TYPE(plain_pass, prefix##name), IF_OF_TYPE(telling_pass, prefix##name)},
#include "emulator/compiler/driver/passes.def"
#undef PASS
};

const char *const pass_names[PASS_COUNT + 1] = {
    "import",
#define PASS(prefix, name) #name,
#include "emulator/compiler/driver/passes.def"
#undef PASS
};

int pass_named(const char *item) {
    const size_t length = strcspn(item, ":,");
    for (int pass = 0; pass < PASS_COUNT; pass++)
        if (strlen(pass_names[pass]) == length && strncmp(pass_names[pass], item, length) == 0)
            return pass;
    return -1;
}

const char *pass_list_next(const char *item) {
    const char *comma = strchr(item, ',');
    return comma ? comma + 1 : NULL;
}

static bool wants_dump(const pass_manager *manager, pass_id pass) {
    for (const char *item = manager->dump_after; item; item = pass_list_next(item)) {
        const char *end = item + strcspn(item, ":,");
        if (strcmp(item, "all") == 0 ||
            (pass_named(item) == (int)pass &&
             (*end != ':' || strtol(end + 1, NULL, 10) == manager->runs[pass])))
            return true;
    }
    return false;
}

/* At once, so that it is there even if the next pass crashes. */
static void dump(const pass_manager *manager, pass_id pass) {
    text_buffer text = {0};
    ir_print(manager->fn, manager->labels, &text);
    fprintf(stderr, "; after %s:%d\n%s\n", pass_names[pass], manager->runs[pass],
            text_string(&text));
    text_free(&text);
}

static void verify(const pass_manager *manager, pass_id pass) {
    ir_function *fn = manager->fn;
    const ir_problem problem = ir_verify(fn);
    if (!problem.message)
        return;
    const char *where = problem.value ? arena_format(&fn->memory, "%%%d (%s): ", problem.value->id,
                                                     ir_op_names[problem.value->op])
                        : problem.block ? arena_format(&fn->memory, "@%d: ", problem.block->index)
                                        : "";
    ir_fail_as(fn, IR_BROKEN, 0,
               arena_format(&fn->memory, "a bug in Foil left its IR invalid after %s:%d: %s%s",
                            pass_names[pass], manager->runs[pass], where, problem.message));
}

void pass_manager_finish(pass_manager *manager, pass_id pass) {
    manager->runs[pass]++;
    if (wants_dump(manager, pass))
        dump(manager, pass);
    if (manager->verifies)
        verify(manager, pass);
    arena_release(&manager->fn->scratch);
}

bool pass_manager_run(pass_manager *manager, pass_id pass) {
    ir_function *fn = manager->fn;
    bool changed = false;
    if (passes[pass].plain)
        passes[pass].plain(fn);
    else
        changed = passes[pass].telling(fn);
    pass_manager_finish(manager, pass);
    return changed;
}
