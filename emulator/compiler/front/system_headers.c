#include "emulator/compiler/front/system_headers.h"

#include "support/kernel_headers.h"

#include <string.h>

static const char simd_header[] = {
#include "emulator/stdlib/simd/simd.h.embed"
};

/* The emulator stands for a Mac. */
static const char target_conditionals[] = "#define TARGET_OS_MAC 1\n"
                                          "#define TARGET_OS_OSX 1\n"
                                          "#define TARGET_OS_IPHONE 0\n"
                                          "#define TARGET_OS_IOS 0\n"
                                          "#define TARGET_OS_TV 0\n"
                                          "#define TARGET_OS_MACCATALYST 0\n"
                                          "#define TARGET_OS_SIMULATOR 0\n"
                                          "#define TARGET_OS_VISION 0\n";

static const struct {
    const char *name, *text;
} headers[] = {
    {"simd/simd.h", simd_header},
    {"simd/matrix_types.h", "#include <simd/simd.h>\n"},
    {"simd/packed.h", "#include <simd/simd.h>\n"},
    {"simd/vector_types.h", "#include <simd/simd.h>\n"},
    {"TargetConditionals.h", target_conditionals},
};

/* The whole standard library is precompiled, so these have nothing left to say. */
static const char *const empty[] = {"metal_stdlib",
                                    "metal_array",
                                    "metal_assert",
                                    "metal_atomic",
                                    "metal_command_buffer",
                                    "metal_common",
                                    "metal_compute",
                                    "metal_config",
                                    "metal_geometric",
                                    "metal_graphics",
                                    "metal_imageblocks",
                                    "metal_initializer_list",
                                    "metal_integer",
                                    "metal_interpolate",
                                    "metal_limits",
                                    "metal_logging",
                                    "metal_math",
                                    "metal_matrix",
                                    "metal_mesh",
                                    "metal_numeric",
                                    "metal_pack",
                                    "metal_packed_vector",
                                    "metal_pixel",
                                    "metal_quadgroup",
                                    "metal_raytracing",
                                    "metal_relational",
                                    "metal_simdgroup",
                                    "metal_simdgroup_matrix",
                                    "metal_tensor",
                                    "metal_cooperative_tensor",
                                    "metal_tessellation",
                                    "metal_texture",
                                    "metal_type_traits",
                                    "metal_types",
                                    "metal_uniform",
                                    "metal_utility",
                                    "metal_visible_function_table",
                                    "MetalPerformancePrimitives/MetalPerformancePrimitives.h"};

bool system_headers_have(const char *name) {
    for (size_t i = 0; i < kernel_header_count; i++)
        if (strcmp(name, kernel_headers[i].name) == 0)
            return true;
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++)
        if (strcmp(name, empty[i]) == 0)
            return true;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        if (strcmp(name, headers[i].name) == 0)
            return true;
    return false;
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
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        give(all, headers[i].name, headers[i].text);
}
