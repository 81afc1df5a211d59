/* The part of Apple's <objc/runtime.h> that metal-cpp uses, as GNU libobjc provides it. */
#ifndef FOIL_METAL_OBJC_RUNTIME_H
#define FOIL_METAL_OBJC_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Apple's name for the architecture, by which metal-cpp chooses how to send messages. */
#if defined(__aarch64__) && !defined(__arm64__)
#define __arm64__ 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct objc_class *Class;
typedef struct objc_object {
    Class isa;
} *id;
typedef const struct objc_selector *SEL;
typedef struct objc_object Protocol;
typedef bool BOOL;

#define YES true
#define NO false
#define nil NULL
#define Nil NULL

Class objc_getClass(const char *name);
Class objc_lookUpClass(const char *name);
Protocol *objc_getProtocol(const char *name);
const char *class_getName(Class cls);
SEL sel_registerName(const char *name);
const char *sel_getName(SEL selector);

#ifdef __cplusplus
}
#endif

#endif
