/* The macros that declarations are written with, in C, C++ and Objective-C. No type is defined
 * here, because C programs that send messages by hand define NSRange and the like themselves. */
#ifndef FOIL_OBJC_ANNOTATIONS_H
#define FOIL_OBJC_ANNOTATIONS_H

#include <limits.h>
#include <objc/objc.h>
#include <stdarg.h>
#include <stdint.h>

/* Classes are declared in the .def files among these headers. Foil's method tables are made from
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

#define FOUNDATION_EXTERN OBJC_EXPORT
#define FOUNDATION_EXPORT FOUNDATION_EXTERN
#define NS_INLINE static inline __attribute__((unused))

/* In C++ a set of options is an integer, so that | and ~ need no cast. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#if defined(__cplusplus)
#define FOIL_NAMED_ENUM(type, name)                                                                \
    int foil_enum_##name;                                                                          \
    enum name : type
#define NS_OPTIONS(type, name)                                                                     \
    type name;                                                                                     \
    enum : type
#elif defined(__OBJC__)
#define FOIL_NAMED_ENUM(type, name)                                                                \
    enum name : type name;                                                                         \
    enum name : type
#define NS_OPTIONS(type, name)                                                                     \
    enum name : type name;                                                                         \
    enum name : type
#else
#define FOIL_NAMED_ENUM(type, name)                                                                \
    type name;                                                                                     \
    enum
#define NS_OPTIONS(type, name)                                                                     \
    type name;                                                                                     \
    enum
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__cplusplus) || defined(__OBJC__)
#define FOIL_UNNAMED_ENUM(type) enum : type
#else
#define FOIL_UNNAMED_ENUM(type) enum
#endif
#define FOIL_THIRD(first, second, third, ...) third
#define NS_ENUM(...) FOIL_THIRD(__VA_ARGS__, FOIL_NAMED_ENUM, FOIL_UNNAMED_ENUM, )(__VA_ARGS__)
#define NS_CLOSED_ENUM NS_ENUM
#define CF_ENUM NS_ENUM
#define CF_OPTIONS NS_OPTIONS
#define NS_ERROR_ENUM(domain, name) NS_ENUM(NSInteger, name)

#ifdef __OBJC__
#define NS_ASSUME_NONNULL_BEGIN _Pragma("clang assume_nonnull begin")
#define NS_ASSUME_NONNULL_END _Pragma("clang assume_nonnull end")
#define NS_RETURNS_RETAINED __attribute__((ns_returns_retained))
#define NS_RETURNS_NOT_RETAINED __attribute__((ns_returns_not_retained))
#define NS_RETURNS_INNER_POINTER __attribute__((objc_returns_inner_pointer))
#define NS_DESIGNATED_INITIALIZER __attribute__((objc_designated_initializer))
#define NS_REQUIRES_SUPER __attribute__((objc_requires_super))
#define NS_ROOT_CLASS __attribute__((objc_root_class))
#define NS_VALID_UNTIL_END_OF_SCOPE __attribute__((objc_precise_lifetime))
#define NS_NOESCAPE __attribute__((noescape))
#define NS_FORMAT_FUNCTION(text, first) __attribute__((format(__NSString__, text, first)))
#else
#define NS_ASSUME_NONNULL_BEGIN
#define NS_ASSUME_NONNULL_END
#define NS_RETURNS_RETAINED
#define NS_NOESCAPE
#define NS_FORMAT_FUNCTION(text, first)
#endif
#define NS_REQUIRES_NIL_TERMINATION __attribute__((sentinel(0, 1)))
#define NS_UNAVAILABLE __attribute__((unavailable))
#define DEPRECATED_ATTRIBUTE __attribute__((deprecated))
#define DEPRECATED_MSG_ATTRIBUTE(text) __attribute__((deprecated(text)))
#define NS_AVAILABLE(...)
#define NS_AVAILABLE_MAC(...)
#define NS_DEPRECATED(...)
#define NS_SWIFT_NAME(name)
#define NS_SWIFT_UNAVAILABLE(message)
#define NS_SWIFT_SENDABLE
#define NS_SWIFT_NOTHROW
#define NS_REFINED_FOR_SWIFT
#define NS_STRING_ENUM
#define NS_TYPED_ENUM
#define NS_TYPED_EXTENSIBLE_ENUM

#endif
