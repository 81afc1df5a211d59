/* Foundation's basic types and macros, in C, C++ and Objective-C. */
#ifndef FOIL_NS_OBJC_RUNTIME_H
#define FOIL_NS_OBJC_RUNTIME_H

#include <limits.h>
#include <stdarg.h>
#include <stdint.h>

/* Classes are declared in the .def files beside these headers. Foil's method tables are made from
 * the same files, in which these marks say what implements a declaration. Programs ignore them.
 *
 *   FOIL_IN(file, spec, type)  The declarations below belong to this C file, class_spec and struct.
 *   FOIL_IMPL(function, ...)   The method or getter calls function(self, cmd, arguments, ...).
 *   FOIL_NEW(function, ...)    The class method allocates, calls that initialiser and autoreleases.
 *   FOIL_CONST(constant)       The result never changes. With no constant, the method does nothing.
 *   FOIL_IVAR(field)           The property is this field, which owns its object unless `assign`.
 *   FOIL_SETTER(function)      The property's setter calls function(self, cmd, value).
 */
#define FOIL_IN(file, spec, type)
#define FOIL_IMPL(...)
#define FOIL_NEW(...)
#define FOIL_CONST(constant)
#define FOIL_IVAR(field)
#define FOIL_SETTER(function)

#ifdef __cplusplus
#define FOUNDATION_EXTERN extern "C"
#else
#define FOUNDATION_EXTERN extern
#endif
#define FOUNDATION_EXPORT FOUNDATION_EXTERN
#define NS_INLINE static inline __attribute__((unused))

/* In C++ a set of options is an integer, so that | and ~ need no cast. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#if defined(__cplusplus)
#define NS_ENUM(type, name)                                                                        \
    int foil_enum_##name;                                                                          \
    enum name : type
#define NS_OPTIONS(type, name)                                                                     \
    type name;                                                                                     \
    enum : type
#elif defined(__OBJC__)
#define NS_ENUM(type, name)                                                                        \
    enum name : type name;                                                                         \
    enum name : type
#define NS_OPTIONS(type, name)                                                                     \
    enum name : type name;                                                                         \
    enum __attribute__((flag_enum)) name : type
#else
#define NS_ENUM(type, name)                                                                        \
    type name;                                                                                     \
    enum
#define NS_OPTIONS(type, name)                                                                     \
    type name;                                                                                     \
    enum
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

typedef long NSInteger;
typedef unsigned long NSUInteger;
typedef double NSTimeInterval;

#define NSIntegerMax LONG_MAX
#define NSIntegerMin LONG_MIN
#define NSUIntegerMax ULONG_MAX

typedef struct _NSRange {
    NSUInteger location, length;
} NSRange;

#endif
