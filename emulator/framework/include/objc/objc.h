/* The basic types of Objective-C, and the constructor that hands a program's classes and selectors
 * to the runtime. Apple's loader does that on a Mac, so the compiler emits none. */
#ifndef FOIL_METAL_OBJC_OBJC_H
#define FOIL_METAL_OBJC_OBJC_H

#include <Availability.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Apple's name for the architecture, by which metal-cpp chooses how to send messages. */
#if defined(__aarch64__) && !defined(__arm64__)
#define __arm64__ 1
#endif

#ifdef __cplusplus
#define OBJC_EXPORT extern "C"
#else
#define OBJC_EXPORT extern
#endif

#ifdef __OBJC__
@class Protocol;
#define OBJC_UNRETAINED __unsafe_unretained
#else
#define OBJC_UNRETAINED
typedef struct objc_class *Class;
typedef struct objc_object *id;
typedef const struct objc_selector *SEL;
typedef struct objc_object Protocol;
#endif

/* metal-cpp's objects derive from this, in Objective-C++ too. */
struct objc_object {
    Class isa;
};

typedef void (*IMP)(void);
typedef bool BOOL;

#ifdef __OBJC__
#define YES __objc_yes
#define NO __objc_no
#else
#define YES true
#define NO false
#endif

#if defined(__OBJC__) && defined(__cplusplus) && __cplusplus >= 201103L
#define nil nullptr
#else
#define nil NULL
#endif
#define Nil nil

OBJC_EXPORT SEL sel_registerName(const char *name);
OBJC_EXPORT SEL sel_getUid(const char *name);
OBJC_EXPORT const char *sel_getName(SEL selector);
OBJC_EXPORT BOOL sel_isEqual(SEL selector, SEL other);

/* The bounds of the lists that the linker gathers in a program or shared library. */
typedef struct foil_objc_image {
    char *is_loaded;
    struct foil_objc_list {
        void **start, **stop;
    } selectors, classes, categories, protocols;
} foil_objc_image;

OBJC_EXPORT void foil_objc_load_image(const foil_objc_image *image);

#ifdef __OBJC__
#if defined(__OBJC_GNUSTEP_RUNTIME_ABI__) || !__has_feature(objc_nonfragile_abi) ||                \
    !defined(__BLOCKS__)
#error "Objective-C needs `foil sdk`, or clang with the flags of `pkg-config --cflags foil-metal`"
#endif

#define FOIL_PER_IMAGE __attribute__((weak, visibility("hidden")))
OBJC_EXPORT FOIL_PER_IMAGE void *__start_objc_selrefs[], *__stop_objc_selrefs[],
    *__start_objc_classlist[], *__stop_objc_classlist[], *__start_objc_catlist[],
    *__stop_objc_catlist[], *__start_objc_protolist[], *__stop_objc_protolist[];
FOIL_PER_IMAGE char foil_objc_image_is_loaded;

/* Its priority puts it before the program's own constructors. */
__attribute__((constructor(101))) static void foil_objc_start(void) {
    const foil_objc_image image = {&foil_objc_image_is_loaded,
                                   {__start_objc_selrefs, __stop_objc_selrefs},
                                   {__start_objc_classlist, __stop_objc_classlist},
                                   {__start_objc_catlist, __stop_objc_catlist},
                                   {__start_objc_protolist, __stop_objc_protolist}};
    foil_objc_load_image(&image);
}
#endif

#endif
