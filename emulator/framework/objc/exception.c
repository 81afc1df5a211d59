/* @throw and @catch, as C++ exceptions, so that they pass through C++ code and run its destructors.
 *
 * What is thrown is a pointer, of a type that the runtime defines. For each class that a program
 * catches, clang emits a std::type_info with `objc_ehtype_vtable` for its virtual functions, and
 * libstdc++ calls those to ask whether a handler matches. */
#include "emulator/framework/objc/class.h"
#include "emulator/framework/objc/entry_points.h"

#include <stdlib.h>

typedef struct {
    const void *functions;
    const char *name;
    Class cls; /* Nil for id */
} exception_type;

/* From the Itanium C++ ABI. */
void *__cxa_allocate_exception(size_t size);
_Noreturn void __cxa_throw(void *exception, const void *type, void (*destroy)(void *));
_Noreturn void __cxa_rethrow(void);
void *__cxa_begin_catch(void *exception);
void __cxa_end_catch(void);
const void *__cxa_current_exception_type(void);
_Unwind_Reason_Code __gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                         struct _Unwind_Exception *, struct _Unwind_Context *);
typedef void terminate_handler(void);
terminate_handler *set_terminate(terminate_handler *) __asm__("_ZSt13set_terminatePFvvE");
_Noreturn void terminate(void) __asm__("_ZSt9terminatev");

extern const exception_type any_object __asm__("OBJC_EHTYPE_id");

static bool yes(void) {
    return true;
}

static bool no(void) {
    return false;
}

static bool catches(const exception_type *handler, const exception_type *thrown, id *object) {
    return thrown == &any_object &&
           (handler->cls == Nil || class_descends_from(object_getClass(*object), handler->cls));
}

/* The virtual table of libstdc++'s std::type_info. */
const struct type_info_functions {
    ptrdiff_t offset_to_top;
    const exception_type *own_type;
    void (*destructors[2])(void);
    bool (*is_pointer)(void), (*is_function)(void);
    bool (*catches)(const exception_type *, const exception_type *, id *);
    bool (*converts_to_base)(void);
} objc_ehtype_vtable = {0, &any_object, {NULL, NULL}, yes, no, catches, no};

const exception_type any_object = {objc_ehtype_vtable.destructors, "id", Nil};

void (*uncaught_exception_reporter)(id object);
static terminate_handler *previous_handler;
static _Thread_local id last_thrown;

static void report_uncaught(void) {
    if (__cxa_current_exception_type() != &any_object)
        previous_handler();
    else
        uncaught_exception_reporter(last_thrown);
    abort();
}

static void install_handler(void) {
    previous_handler = set_terminate(report_uncaught);
}

static void release_thrown(void *exception) {
    object_release(*(id *)exception);
}

void objc_exception_throw(id object) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    id *exception = __cxa_allocate_exception(sizeof(id));
    *exception = last_thrown = object_retain(object);
    __cxa_throw(exception, &any_object, release_thrown);
}

void objc_exception_rethrow(void) {
    __cxa_rethrow();
}

id objc_begin_catch(void *exception) {
    return __cxa_begin_catch(exception);
}

void objc_end_catch(void) {
    __cxa_end_catch();
}

void objc_terminate(void) {
    terminate();
}

_Unwind_Reason_Code __objc_personality_v0(int version, _Unwind_Action actions,
                                          _Unwind_Exception_Class kind,
                                          struct _Unwind_Exception *exception,
                                          struct _Unwind_Context *context) {
    return __gxx_personality_v0(version, actions, kind, exception, context);
}
