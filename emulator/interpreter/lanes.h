/* The few operations across lanes that C compilers do not vectorise by themselves. Each has a plain
 * form, and intrinsics for the CPUs that do it in a few instructions. */
#ifndef FOIL_INTERPRETER_LANES_H
#define FOIL_INTERPRETER_LANES_H

#include "emulator/runtime/ops.h"
#include "emulator/runtime/worker.h"

#ifdef __x86_64__
#include <immintrin.h>

FOR_AVX512 static inline void permute_avx512(uint32_t *to, const void *from,
                                             const uint32_t *sources) {
    const __m512i low = _mm512_loadu_si512(from);
    const __m512i high = _mm512_loadu_si512((const __m512i *)from + 1);
    for (int lane = 0; lane < EMU_LANES; lane += 16)
        _mm512_storeu_si512(
            to + lane, _mm512_permutex2var_epi32(low, _mm512_loadu_si512(sources + lane), high));
}

FOR_AVX2 static inline void permute_avx2(uint32_t *to, const void *from, const uint32_t *sources) {
    for (int lane = 0; lane < EMU_LANES; lane += 8) {
        const __m256i source = _mm256_loadu_si256((const void *)(sources + lane));
        const __m256 is_odd = _mm256_castsi256_ps(_mm256_slli_epi32(source, 28));
        __m256 parts[4];
        for (int part = 0; part < 4; part++)
            parts[part] =
                _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *)from + 8 * part), source);
        _mm256_storeu_ps((float *)to + lane,
                         _mm256_blendv_ps(_mm256_blendv_ps(parts[0], parts[1], is_odd),
                                          _mm256_blendv_ps(parts[2], parts[3], is_odd),
                                          _mm256_castsi256_ps(_mm256_slli_epi32(source, 27))));
    }
}

FOR_AVX512 static inline void from_half_avx512(uint32_t *to, const uint16_t *from) {
    for (int lane = 0; lane < EMU_LANES; lane += 16)
        _mm512_storeu_ps(to + lane,
                         _mm512_cvtph_ps(_mm256_loadu_si256((const void *)(from + lane))));
}

FOR_AVX2 static inline void from_half_avx2(uint32_t *to, const uint16_t *from) {
    for (int lane = 0; lane < EMU_LANES; lane += 8)
        _mm256_storeu_ps((float *)to + lane,
                         _mm256_cvtph_ps(_mm_loadu_si128((const void *)(from + lane))));
}

/* Each makes one store of a whole vector, which a later load can take without a stall. */
FOR_AVX512 static inline void to_half_avx512(uint16_t *to, const uint32_t *from) {
    const __m256i low = _mm512_maskz_cvtps_ph(UINT16_MAX, _mm512_loadu_ps(from), 0);
    const __m256i high = _mm512_maskz_cvtps_ph(UINT16_MAX, _mm512_loadu_ps(from + 16), 0);
    _mm512_storeu_si512(to, _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1));
}

FOR_AVX2 static inline void to_half_avx2(uint16_t *to, const uint32_t *from) {
    for (int lane = 0; lane < EMU_LANES; lane += 16) {
        const __m128i low = _mm256_cvtps_ph(_mm256_loadu_ps((const float *)from + lane), 0);
        const __m128i high = _mm256_cvtps_ph(_mm256_loadu_ps((const float *)from + lane + 8), 0);
        _mm256_storeu_si256((void *)(to + lane), _mm256_set_m128i(high, low));
    }
}

FOR_AVX512 static inline bool any_avx512(const uint32_t *words, uint32_t mask) {
    const __m512i low = _mm512_loadu_si512(words), high = _mm512_loadu_si512(words + 16);
    return _mm512_kunpackw(_mm512_test_epi32_mask(high, high), _mm512_test_epi32_mask(low, low)) &
           mask;
}

FOR_AVX512 static inline void truths_avx512(uint8_t *to, const uint32_t *words) {
    const __m512i low = _mm512_loadu_si512(words), high = _mm512_loadu_si512(words + 16);
    const __mmask32 mask =
        _mm512_kunpackw(_mm512_test_epi32_mask(high, high), _mm512_test_epi32_mask(low, low));
    _mm256_storeu_si256((void *)to, _mm256_maskz_set1_epi8(mask, 1));
}

FOR_AVX512 static inline void widen_avx512(uint32_t *to, const uint8_t *bytes) {
    for (int lane = 0; lane < EMU_LANES; lane += 16)
        _mm512_storeu_si512(to + lane,
                            _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(bytes + lane))));
}

/* Returns from the caller once it has run the intrinsics for `isa`, if there are any. */
#define USE_INTRINSICS(isa, name, ...)                                                             \
    if ((isa) != ISA_BASELINE) {                                                                   \
        (isa) == ISA_AVX512 ? name##_avx512(__VA_ARGS__) : name##_avx2(__VA_ARGS__);               \
        return;                                                                                    \
    }
#else
#define USE_INTRINSICS(isa, name, ...) (void)(isa);
#endif

/* A bit for each lane of a Boolean register. */
static inline uint32_t lanes_where(const uint8_t *truths) {
    uint32_t mask = 0;
#ifdef __x86_64__
    for (int lane = 0; lane < EMU_LANES; lane += 16)
        mask |= (uint32_t)_mm_movemask_epi8(
                    _mm_slli_epi64(_mm_loadu_si128((const void *)(truths + lane)), 7))
                << lane;
#else
    for (int lane = 0; lane < EMU_LANES; lane++)
        mask |= truths[lane] ? emu_lane_bits[lane] : 0;
#endif
    return mask;
}

/* Whether the word of any lane of `mask` is not 0. */
SPECIALISED bool lanes_any(OP_UNUSED cpu_isa isa, const uint32_t *words, uint32_t mask) {
#ifdef __x86_64__
    if (isa == ISA_AVX512)
        return any_avx512(words, mask);
#endif
    uint32_t all = 0;
    for (int lane = 0; lane < EMU_LANES; lane++)
        all |= words[lane] & -(uint32_t)emu_has_lane(mask, lane);
    return all != 0;
}

SPECIALISED void lanes_widen_bytes(OP_UNUSED cpu_isa isa, uint32_t *restrict to,
                                   const uint8_t *restrict bytes) {
#ifdef __x86_64__
    if (isa == ISA_AVX512) {
        widen_avx512(to, bytes);
        return;
    }
#endif
    for (int lane = 0; lane < EMU_LANES; lane++)
        to[lane] = bytes[lane];
}

/* Makes a Boolean register of words that are 0 or 1. */
SPECIALISED void lanes_narrow_truths(OP_UNUSED cpu_isa isa, uint8_t *restrict to,
                                     const uint32_t *restrict words) {
#ifdef __x86_64__
    if (isa == ISA_AVX512) {
        truths_avx512(to, words);
        return;
    }
#endif
    for (int lane = 0; lane < EMU_LANES; lane++)
        to[lane] = (uint8_t)words[lane];
}

/* Gives each lane one of the 32 words at `from`. Only the low 5 bits of a source count. */
SPECIALISED void lanes_permute(cpu_isa isa, uint32_t *restrict to, const void *restrict from,
                               const uint32_t *restrict sources) {
    USE_INTRINSICS(isa, permute, to, from, sources)
    for (int lane = 0; lane < EMU_LANES; lane++)
        memcpy(&to[lane], (const uint8_t *)from + sources[lane] % EMU_LANES * sizeof *to,
               sizeof *to);
}

SPECIALISED void lanes_from_half(cpu_isa isa, uint32_t *restrict to,
                                 const uint16_t *restrict from) {
    USE_INTRINSICS(isa, from_half, to, from)
    for (int lane = 0; lane < EMU_LANES; lane++)
        to[lane] = op_from_half(from[lane]);
}

SPECIALISED void lanes_to_half(cpu_isa isa, uint16_t *restrict to, const uint32_t *restrict from) {
    USE_INTRINSICS(isa, to_half, to, from)
    for (int lane = 0; lane < EMU_LANES; lane++)
        to[lane] = (uint16_t)op_to_half(from[lane]);
}

#endif
