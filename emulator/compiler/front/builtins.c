#include "emulator/compiler/front/builtins.h"

#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/syntax.h"

#include <string.h>

typedef struct {
    const char *name;
    int max_components;
} builtin;

static const builtin builtins[] = {
    {"thread_position_in_grid", 3},
    {"thread_position_in_threadgroup", 3},
    {"threadgroup_position_in_grid", 3},
    {"threads_per_grid", 3},
    {"threads_per_threadgroup", 3},
    {"threadgroups_per_grid", 3},
    {"dispatch_threads_per_threadgroup", 3},
    {"grid_origin", 3},
    {"grid_size", 3},
    {"thread_index_in_threadgroup", 1},
    {"thread_index_in_simdgroup", 1},
    {"thread_index_in_quadgroup", 1},
    {"simdgroup_index_in_threadgroup", 1},
    {"quadgroup_index_in_threadgroup", 1},
    {"simdgroups_per_threadgroup", 1},
    {"quadgroups_per_threadgroup", 1},
    {"dispatch_simdgroups_per_threadgroup", 1},
    {"dispatch_quadgroups_per_threadgroup", 1},
    {"threads_per_simdgroup", 1},
    {"thread_execution_width", 1},
};

static const builtin *find(const token *attribute) {
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
        if (token_is(attribute, builtins[i].name))
            return &builtins[i];
    return NULL;
}

bool builtin_exists(const token *attribute) {
    return find(attribute);
}

token *builtin_attribute_in(token *first, const token *last) {
    token *name = NULL;
    while ((name = syntax_next_attribute(first, last, name)) && !find(name))
        continue;
    return name;
}

void builtin_describe(const token_list *tokens, const token *attribute, const scalar_type *scalar,
                      int64_t components, json_t *input) {
    const builtin *kind = find(attribute);
    if (!scalar || (strcmp(scalar->name, "uint") != 0 && strcmp(scalar->name, "ushort") != 0) ||
        components > kind->max_components)
        diagnostics_fail(tokens, attribute, "'%s' needs the type ushort or uint%s", kind->name,
                         kind->max_components > 1 ? ", or a vector of 2 or 3" : "");
    json_object_update_new(input, json_pack("{s:s, s:i, s:i}", "builtin", kind->name, "components",
                                            (int)components, "size", scalar->size));
    if (kind->max_components > 1)
        json_object_set_new(input, "is_spatial", json_true());
}
