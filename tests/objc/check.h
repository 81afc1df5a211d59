/* The harness of the Objective-C tests. Each file is built with ARC and without, so these macros
 * spell ownership for both. A case fails if it leaves more objects alive than it found. */
#ifndef FOIL_TESTS_OBJC_CHECK_H
#define FOIL_TESTS_OBJC_CHECK_H

#import <Foundation/Foundation.h>

#if __has_feature(objc_arc)
#define RETAINED(object) (object)
#define AUTORELEASED(object) (object)
#define DROP(variable) ((variable) = nil)
#define SUPER_DEALLOC() ((void)0)
#else
#define RETAINED(object) [(object) retain]
#define AUTORELEASED(object) [(object) autorelease]
#define DROP(variable) ([(variable) release], (variable) = nil)
#define SUPER_DEALLOC() [super dealloc]
#endif

FOUNDATION_EXPORT void add_case(const char *name, void (*body)(void));
FOUNDATION_EXPORT void check(bool holds, const char *text, const char *file, int line);
FOUNDATION_EXPORT void check_equal(id got, id wanted, const char *file, int line);
/* The name of the exception that the block raises, or nil. */
FOUNDATION_EXPORT NSString *name_raised_by(void (^body)(void));

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        add_case(#name, name);                                                                     \
    }                                                                                              \
    static void name(void)

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define EQUAL(...) check_equal(__VA_ARGS__, __FILE__, __LINE__)
#define RAISES(name, ...)                                                                          \
    EQUAL(name_raised_by(^{                                                                        \
              (void)(__VA_ARGS__);                                                                 \
          }),                                                                                      \
          name)

#endif
