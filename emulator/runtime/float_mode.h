/* The thread's floating-point control register. */
#ifndef FOIL_RUNTIME_FLOAT_MODE_H
#define FOIL_RUNTIME_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

enum { FLOAT_MODE_DEFAULT = 0x1f80, FLOAT_MODE_FLUSH = 0x8040 };

static inline uint64_t emu_get_float_mode(void) {
    return _mm_getcsr();
}

static inline void emu_set_float_mode(uint64_t mode) {
    _mm_setcsr((unsigned)mode);
}
#elif defined(__aarch64__)
enum { FLOAT_MODE_DEFAULT = 0, FLOAT_MODE_FLUSH = 1 << 24 };

static inline uint64_t emu_get_float_mode(void) {
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void emu_set_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#else
#error "the emulator runs on x86-64 and AArch64"
#endif

#endif
