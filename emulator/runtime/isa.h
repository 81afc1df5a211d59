/* Loops over 32 lanes are plain C, which the C compiler vectorises. So that one build is fast on
 * every CPU, a hot function is compiled once for each instruction set, and called through a table:
 *
 *     SPECIALISED void clear(cpu_isa isa, uint32_t *lanes) { ... }
 *     ISA_CLONES(clear, (uint32_t *lanes), lanes)
 *     static void (*const clears[ISA_COUNT])(uint32_t *) = ISA_TABLE(clear);
 *
 * `isa` is a constant in each clone, so the body may test it before using an intrinsic. */
#ifndef FOIL_RUNTIME_ISA_H
#define FOIL_RUNTIME_ISA_H

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } cpu_isa;

/* The best that this CPU has, unless FOIL_ISA names a lesser one. */
cpu_isa emu_isa(void);

/* Callers pass constants, so that each combination becomes code of its own. */
#define SPECIALISED static inline __attribute__((always_inline))

/* NOLINTBEGIN(bugprone-macro-parentheses): these take attributes and lists of parameters. */
#define ISA_CLONE(name, suffix, target, parameters, ...)                                           \
    target static void name##_##suffix parameters {                                                \
        name(__VA_ARGS__);                                                                         \
    }

#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2,fma,f16c,bmi,bmi2")))
#define FOR_AVX512                                                                                 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512cd,fma,f16c,bmi,bmi2")))
#define ISA_CLONES(name, parameters, ...)                                                          \
    ISA_CLONE(name, baseline, , parameters, ISA_BASELINE, __VA_ARGS__)                             \
    ISA_CLONE(name, avx2, FOR_AVX2, parameters, ISA_AVX2, __VA_ARGS__)                             \
    ISA_CLONE(name, avx512, FOR_AVX512, parameters, ISA_AVX512, __VA_ARGS__)
#define ISA_TABLE(name) {name##_baseline, name##_avx2, name##_avx512}
#else
#define ISA_CLONES(name, parameters, ...)                                                          \
    ISA_CLONE(name, baseline, , parameters, ISA_BASELINE, __VA_ARGS__)
#define ISA_TABLE(name) {name##_baseline}
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
