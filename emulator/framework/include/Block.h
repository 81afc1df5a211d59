/* Copying blocks to the heap. */
#ifndef FOIL_METAL_BLOCK_H
#define FOIL_METAL_BLOCK_H

#include <objc/objc.h>

OBJC_EXPORT void *_Block_copy(const void *block);
OBJC_EXPORT void _Block_release(const void *block);

#define Block_copy(...) ((__typeof__(__VA_ARGS__))_Block_copy((const void *)(__VA_ARGS__)))
#define Block_release(...) _Block_release((const void *)(__VA_ARGS__))

/* For the compiler, and for programs that build blocks by hand. */
OBJC_EXPORT void _Block_object_assign(void *destination, const void *source, int kind);
OBJC_EXPORT void _Block_object_dispose(const void *object, int kind);
OBJC_EXPORT void *_NSConcreteStackBlock[32], *_NSConcreteGlobalBlock[32];

#endif
