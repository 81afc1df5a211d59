/* The accessors that a class's table of properties stands for. */
#ifndef FOIL_FRAMEWORK_PROPERTY_H
#define FOIL_FRAMEWORK_PROPERTY_H

#include "emulator/framework/objc/object.h"

void properties_register(const class_spec *spec, Class cls);
/* These cover the object properties of `spec` itself, not those of its superclasses. */
void properties_clone(const class_spec *spec, void *object);
void properties_release(const class_spec *spec, void *object);

#endif
