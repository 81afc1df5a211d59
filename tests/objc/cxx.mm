/* Objective-C++: C++ members, objects in containers, and exceptions across the two languages. */
#import "check.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct counted {
    static inline int alive;
    int value = 7;

    counted() {
        alive++;
    }
    counted(const counted &other) : value(other.value) {
        alive++;
    }
    counted &operator=(const counted &) = default;
    ~counted() {
        alive--;
    }
};

/* As metal-cpp's classes do. */
struct wrapped : objc_object {};
static_assert(sizeof(wrapped) == sizeof(Class));

} // namespace

@interface Holder : NSObject
@property std::string text;
- (int)value;
@end

@implementation Holder {
    counted _member;
}

- (int)value {
    return _member.value;
}
@end

TEST(members_are_constructed_and_destroyed) {
    Holder *holder = [Holder new];
    holder.text = std::string(100, 'x');
    CHECK(counted::alive == 1 && holder.value == 7 && holder.text.size() == 100);
    DROP(holder);
    CHECK(counted::alive == 0);
}

TEST(blocks_copy_and_destroy_what_they_capture) {
    @autoreleasepool {
        const counted constant;
        __block std::vector<counted> shared(2);
        int (^grow)(void) = AUTORELEASED([^{
            shared.push_back(constant);
            return static_cast<int>(shared.size());
        } copy]);
        CHECK(grow() == 3 && shared.size() == 3);
    }
    CHECK(counted::alive == 0);
}

TEST(exceptions_of_each_language_pass_the_handlers_of_the_other) {
    std::string seen;
    @try {
        try {
            const counted local;
            (void)@[][0];
        } catch (const std::exception &) {
            seen += "wrong ";
        } catch (const char *) {
            seen += "wrong ";
        }
    } @catch (NSException *exception) {
        seen += exception.name.UTF8String;
    }
    try {
        @try {
            throw std::runtime_error(" runtime");
        } @catch (id) {
            seen += " wrong";
        } @finally {
            seen += " finally";
        }
    } catch (const std::runtime_error &error) {
        seen += error.what();
    }
    CHECK(seen == "NSRangeException finally runtime" && counted::alive == 0);
}

TEST(an_exception_out_of_dispatch_sync_frees_the_queue) {
    dispatch_queue_t queue = AUTORELEASED(dispatch_queue_create("test", DISPATCH_QUEUE_SERIAL));
    __block int runs = 0;
    for (int i = 0; i < 2; i++) {
        try {
            dispatch_sync(queue, ^{
                throw std::runtime_error("stop");
            });
        } catch (const std::runtime_error &) {
            runs++;
        }
    }
    CHECK(runs == 2);
}

#if __has_feature(objc_arc)
TEST(containers_own_their_objects) {
    std::vector<Holder *> strong;
    std::vector<__weak Holder *> weak;
    for (int i = 0; i < 20; i++) {
        strong.push_back([Holder new]);
        weak.push_back(strong.back());
    }
    strong.resize(5);
    CHECK(counted::alive == 5 && weak[4] != nil && weak[5] == nil);
}
#endif
