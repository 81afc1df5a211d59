#include "emulator/compiler/front/system_headers.h"

#include "support/kernel_headers.h"

#include <string.h>

static const char simd_header[] = {
#include "emulator/stdlib/simd/simd.h.embed"
};
#define SIMD_HEADER "simd/simd.h"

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
};

bool system_headers_have(const char *name) {
    for (size_t i = 0; i < kernel_header_count; i++)
        if (strcmp(name, kernel_headers[i].name) == 0)
            return true;
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++)
        if (strcmp(name, empty[i]) == 0)
            return true;
    return strcmp(name, SIMD_HEADER) == 0;
}

static void give(sources *all, const char *name, const char *text) {
    sources_give(all, JOB_FORMAT(all->work, SYSTEM_DIRECTORY "/%s", name),
                 (bytes){text, strlen(text)});
}

void system_headers_give(sources *all) {
    for (size_t i = 0; i < kernel_header_count; i++)
        give(all, kernel_headers[i].name, kernel_headers[i].text);
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++)
        give(all, empty[i], "");
    give(all, SIMD_HEADER, simd_header);
}
