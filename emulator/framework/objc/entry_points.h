/* The functions that clang's code calls, which no public header declares. Those for ARC are in the
 * "Runtime support" section of clang's "Automatic Reference Counting". */
#ifndef FOIL_FRAMEWORK_ENTRY_POINTS_H
#define FOIL_FRAMEWORK_ENTRY_POINTS_H

#include "emulator/framework/objc/object.h"

#include <unwind.h>

id objc_alloc(Class cls);
id objc_allocWithZone(Class cls);
id objc_alloc_init(Class cls);

id objc_retain(id object);
void objc_release(id object);
id objc_autorelease(id object);
id objc_retainAutorelease(id object);
id objc_retainBlock(id block);
void objc_storeStrong(id *location, id object);

void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *pool);
id objc_autoreleaseReturnValue(id object);
id objc_retainAutoreleaseReturnValue(id object);
id objc_retainAutoreleasedReturnValue(id object);
id objc_unsafeClaimAutoreleasedReturnValue(id object);

id objc_initWeak(id *location, id object);
id objc_storeWeak(id *location, id object);
id objc_loadWeak(id *location);
id objc_loadWeakRetained(id *location);
void objc_copyWeak(id *destination, id *source);
void objc_moveWeak(id *destination, id *source);
void objc_destroyWeak(id *location);

id objc_getProperty(id self, SEL cmd, ptrdiff_t offset, bool is_atomic);
void objc_setProperty(id self, SEL cmd, ptrdiff_t offset, id value, bool is_atomic, bool copies);
void objc_setProperty_atomic(id self, SEL cmd, id value, ptrdiff_t offset);
void objc_setProperty_nonatomic(id self, SEL cmd, id value, ptrdiff_t offset);
void objc_setProperty_atomic_copy(id self, SEL cmd, id value, ptrdiff_t offset);
void objc_setProperty_nonatomic_copy(id self, SEL cmd, id value, ptrdiff_t offset);
void objc_copyStruct(void *destination, const void *source, ptrdiff_t size, bool is_atomic,
                     bool has_objects);
void objc_copyCppObjectAtomic(void *destination, const void *source,
                              void (*copy)(void *, const void *));

int objc_sync_enter(id object);
int objc_sync_exit(id object);

_Noreturn void objc_exception_throw(id object);
_Noreturn void objc_exception_rethrow(void);
id objc_begin_catch(void *exception);
void objc_end_catch(void);
_Noreturn void objc_terminate(void);
_Unwind_Reason_Code __objc_personality_v0(int version, _Unwind_Action actions,
                                          _Unwind_Exception_Class kind,
                                          struct _Unwind_Exception *exception,
                                          struct _Unwind_Context *context);

/* objc_autoreleaseReturnValue, for a function that returns to `address`. */
id autorelease_return_to(const void *address, id object);

/* Foundation defines this one, which raises an exception. */
_Noreturn void objc_enumerationMutation(id collection);

/* What runs before an exception that nothing catches ends the process. Foundation sets it. */
extern void (*uncaught_exception_reporter)(id object);

#endif
