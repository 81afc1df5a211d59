#ifndef FOIL_FRAMEWORK_AUTORELEASE_H
#define FOIL_FRAMEWORK_AUTORELEASE_H

#include "emulator/framework/objc/object.h"

/* A new instance is the calling thread's innermost pool until it is released. */
extern class_spec ns_autorelease_pool_class;

#endif
