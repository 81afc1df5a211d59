// How the library declares what Foil cannot run. Such a class has Metal's members and results, so
// that overloads and templates around it resolve as on a Mac, but it takes any arguments. A kernel
// is refused only if it reaches one of the functions, or takes one of the classes as an input.
//
// A header defines __FOIL_FEATURE, a plural such as "tensors", before it uses these.
#pragma once
#include <foil_internal/types.h>

#define __FOIL_REFUSAL                                                                             \
    {                                                                                              \
        __foil_unsupported(__FOIL_FEATURE);                                                        \
        __builtin_unreachable();                                                                   \
    }

#define __FOIL_FUNCTION(name, ...) template <class... A> __VA_ARGS__ name(A &&...) __FOIL_REFUSAL
#define __FOIL_METHOD(name, ...)                                                                   \
    template <class... A> __VA_ARGS__ name(A &&...) const __FOIL_REFUSAL

// Starts a class that stands for a resource, which has 8 bytes in an argument buffer.
#define __FOIL_RESOURCE struct [[unsupported(__FOIL_FEATURE)]]
#define __FOIL_HANDLE ulong __handle;
