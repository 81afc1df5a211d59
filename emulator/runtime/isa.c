/* Asks the CPU which clones it can run. */
#include "emulator/runtime/isa.h"

#include <stdlib.h>
#include <string.h>

/* Every CPU with these also has the F16C and BMI instructions that the clones use. */
static cpu_isa best_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

cpu_isa emu_isa(void) {
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    const char *limit = getenv("FOIL_ISA");
    const cpu_isa best = best_isa();
    for (cpu_isa each = ISA_BASELINE; limit && each < best; each++)
        if (strcmp(limit, names[each]) == 0)
            return each;
    return best;
}
