// What the standard library asks of the compiler, beyond arithmetic and clang's builtins.
#pragma once

extern "C" {

// Declares a variable that the threadgroup shares. Every argument is a constant.
void __foil_threadgroup(const volatile threadgroup void *variable, unsigned long size,
                        unsigned long alignment, const char *name);

// `variable` is the address of a function constant.
bool __foil_constant_defined(constant void *variable);

// A pipeline that still reaches this call once constants are folded fails, naming the feature,
// which is a plural such as "textures".
void __foil_unsupported(const char *feature);

// `flags` is a constant mem_flags value: 1 device, 2 threadgroup.
void __foil_threadgroup_barrier(unsigned flags);
void __foil_simdgroup_barrier(unsigned flags);
// `scope` is a constant: 0 thread, 1 SIMD-group, 2 threadgroup, 3 device.
void __foil_fence(unsigned flags, unsigned scope);

unsigned __foil_lane();
unsigned __foil_ballot(bool vote);
// A source of 32 or more gives the caller's own value; an inactive one, an indeterminate value.
unsigned __foil_shuffle(unsigned bits, unsigned source_lane);

// The selectors below are constants once calls are inlined.
enum __foil_operator {
    __foil_add,
    __foil_multiply,
    __foil_min,
    __foil_max,
    __foil_and,
    __foil_or,
    __foil_xor,
    __foil_subtract,
    __foil_load,
    __foil_store,
    __foil_exchange,
    __foil_compare_exchange,
};
// Narrow integers are extended to 32 bits first; half is in the low 16.
enum __foil_number { __foil_int, __foil_uint, __foil_float, __foil_half };
enum __foil_fold { __foil_reduce, __foil_inclusive_scan, __foil_exclusive_scan };

// Combines the active lanes of each segment of `width` (4 or 32) lanes.
unsigned __foil_combine(unsigned bits, __foil_operator op, __foil_number type, __foil_fold fold,
                        unsigned width);

// Acts on `size` (1, 2, 4 or 8) bytes and returns what they held. Compare-exchange stores
// `operand` if that equals `expected`, by value for floats. `order` is a memory_order value:
// 0 relaxed, anything else orders like a device fence.
unsigned long __foil_atomic(const volatile void *object, unsigned size, __foil_operator op,
                            __foil_number type, unsigned long operand, unsigned long expected,
                            unsigned order);

// One column of a * b + c for 8x8 matrices in Apple's lane layout, as a chain of FMAs over k:
// a0 and a1 are the lane's two elements of a; b and c its element 0, or its element 1, of each.
float __foil_matrix_multiply(float a0, float a1, float b, float c);

// Formats like printf. Each argument, or vector component, takes one word: floats as the bits of
// a float, integers extended.
void __foil_log(constant char *format, const unsigned long *words, unsigned count);
}
