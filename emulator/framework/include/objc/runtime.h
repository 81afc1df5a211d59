/* Finding, examining and making classes while a program runs. */
#ifndef FOIL_METAL_OBJC_RUNTIME_H
#define FOIL_METAL_OBJC_RUNTIME_H

#include "objc.h"

typedef struct objc_method *Method;

OBJC_EXPORT Class objc_getClass(const char *name);
OBJC_EXPORT Class objc_getMetaClass(const char *name);
OBJC_EXPORT Class objc_getRequiredClass(const char *name);
/* For a class of Apple's that Foil lacks, this gives a stand-in. That answers as nil would, and
 * says once what is missing. */
OBJC_EXPORT Class objc_lookUpClass(const char *name);
/* For free(). */
OBJC_EXPORT Class OBJC_UNRETAINED *objc_copyClassList(unsigned *count);
OBJC_EXPORT Class objc_allocateClassPair(Class superclass, const char *name, size_t extra_bytes);
OBJC_EXPORT void objc_registerClassPair(Class cls);

OBJC_EXPORT Class object_getClass(id object);
OBJC_EXPORT const char *object_getClassName(id object);
OBJC_EXPORT BOOL object_isClass(id object);

OBJC_EXPORT const char *class_getName(Class cls);
OBJC_EXPORT Class class_getSuperclass(Class cls);
OBJC_EXPORT BOOL class_isMetaClass(Class cls);
OBJC_EXPORT size_t class_getInstanceSize(Class cls);
OBJC_EXPORT BOOL class_respondsToSelector(Class cls, SEL selector);
OBJC_EXPORT BOOL class_conformsToProtocol(Class cls, Protocol *protocol);
OBJC_EXPORT Method class_getInstanceMethod(Class cls, SEL selector);
OBJC_EXPORT Method class_getClassMethod(Class cls, SEL selector);
OBJC_EXPORT IMP class_getMethodImplementation(Class cls, SEL selector);
/* The class's own methods, for free(). */
OBJC_EXPORT Method *class_copyMethodList(Class cls, unsigned *count);
OBJC_EXPORT BOOL class_addMethod(Class cls, SEL selector, IMP function, const char *types);
OBJC_EXPORT IMP class_replaceMethod(Class cls, SEL selector, IMP function, const char *types);

OBJC_EXPORT SEL method_getName(Method method);
OBJC_EXPORT const char *method_getTypeEncoding(Method method);
OBJC_EXPORT IMP method_getImplementation(Method method);
OBJC_EXPORT IMP method_setImplementation(Method method, IMP function);
OBJC_EXPORT void method_exchangeImplementations(Method method, Method other);

OBJC_EXPORT Protocol *objc_getProtocol(const char *name);
OBJC_EXPORT const char *protocol_getName(Protocol *protocol);

typedef uintptr_t objc_AssociationPolicy;
enum {
    OBJC_ASSOCIATION_ASSIGN = 0,
    OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1,
    OBJC_ASSOCIATION_COPY_NONATOMIC = 3,
    OBJC_ASSOCIATION_RETAIN = 0x301,
    OBJC_ASSOCIATION_COPY = 0x303,
};

OBJC_EXPORT void objc_setAssociatedObject(id object, const void *key, id value,
                                          objc_AssociationPolicy policy);
OBJC_EXPORT id objc_getAssociatedObject(id object, const void *key);
OBJC_EXPORT void objc_removeAssociatedObjects(id object);

#endif
