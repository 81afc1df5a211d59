#include "emulator/compiler/front/system_headers.h"

#include <string.h>

static const char kernel_header[] = {
#include "include/foil/kernel.h.embed"
};
static const char group_header[] = {
#include "include/foil/kernel/group.h.embed"
};
static const char operators_header[] = {
#include "include/foil/kernel/operators.h.embed"
};
static const char sub_group_header[] = {
#include "include/foil/kernel/sub_group.h.embed"
};
static const char complex_header[] = {
#include "include/foil/kernel/complex.h.embed"
};
static const char convert_header[] = {
#include "include/foil/kernel/convert.h.embed"
};
static const char ndrange_header[] = {
#include "include/foil/kernel/ndrange.h.embed"
};
static const char variant_header[] = {
#include "include/foil/kernel/variant.h.embed"
};
static const char view_header[] = {
#include "include/foil/kernel/view.h.embed"
};

static const struct {
    const char *name, *text;
} with_text[] = {
    {"foil/kernel.h", kernel_header},
    {"foil/kernel/group.h", group_header},
    {"foil/kernel/operators.h", operators_header},
    {"foil/kernel/sub_group.h", sub_group_header},
    {"foil/kernel/complex.h", complex_header},
    {"foil/kernel/convert.h", convert_header},
    {"foil/kernel/ndrange.h", ndrange_header},
    {"foil/kernel/variant.h", variant_header},
    {"foil/kernel/view.h", view_header},
};

/* The whole standard library is precompiled, so these have nothing left to say. */
static const char *const empty[] = {
    "metal_stdlib",        "metal_array",
    "metal_assert",        "metal_atomic",
    "metal_common",        "metal_compute",
    "metal_geometric",     "metal_graphics",
    "metal_integer",       "metal_limits",
    "metal_logging",       "metal_math",
    "metal_matrix",        "metal_mesh",
    "metal_numeric",       "metal_pack",
    "metal_packed_vector", "metal_quadgroup",
    "metal_raytracing",    "metal_relational",
    "metal_simdgroup",     "metal_simdgroup_matrix",
    "metal_tensor",        "metal_cooperative_tensor",
    "metal_texture",       "metal_type_traits",
    "metal_types",         "metal_uniform",
    "metal_utility",       "MetalPerformancePrimitives/MetalPerformancePrimitives.h",
    "simd/simd.h",
};

bool system_headers_have(const char *name) {
    for (size_t i = 0; i < sizeof with_text / sizeof *with_text; i++)
        if (strcmp(name, with_text[i].name) == 0)
            return true;
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++)
        if (strcmp(name, empty[i]) == 0)
            return true;
    return false;
}

static void give(sources *all, const char *name, const char *text) {
    sources_give(all, JOB_FORMAT(all->work, SYSTEM_DIRECTORY "/%s", name),
                 (bytes){text, strlen(text)});
}

void system_headers_give(sources *all) {
    for (size_t i = 0; i < sizeof with_text / sizeof *with_text; i++)
        give(all, with_text[i].name, with_text[i].text);
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++)
        give(all, empty[i], "");
}
