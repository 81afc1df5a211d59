/* The language: classes, categories, properties, ownership, blocks and exceptions. */
#import "check.h"

#import <objc/message.h>

typedef struct {
    double x, y, z, w;
} large;

static _Atomic int deallocations, initializations;
static int loads[2], load_count;

@protocol Named <NSObject>
- (NSString *)name;
@optional
- (void)rename;
@end

@protocol Pet <Named>
@end

@interface Animal : NSObject
@property (copy) NSString *name;
@property (nonatomic, strong) id toy;
@property (weak) Animal *friend;
@property large position;
@property (copy) int (^trick)(int);
@end

@implementation Animal {
    /* Subclasses are compiled as if these were not here. */
    char _hidden[27];
}

+ (void)load {
    loads[load_count++] = 1;
}

+ (void)initialize {
    initializations++;
}

+ (instancetype)animal {
    return AUTORELEASED([[self alloc] init]);
}

- (instancetype)init {
    if ((self = [super init]))
        memset(_hidden, 0x55, sizeof _hidden);
    return self;
}

- (large)scaled:(double)factor {
    return (large){factor, 2 * factor, 3 * factor, 4 * factor};
}

- (long double)weight {
    return 1.5L;
}

- (double)sum:(int)count, ... {
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count-- > 0)
        sum += va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

- (void)dealloc {
    deallocations++;
    self.name = nil;
    self.toy = nil;
    self.trick = nil;
    SUPER_DEALLOC();
}
@end

@interface Animal (Greeting)
- (NSString *)greeting;
@end

@implementation Animal (Greeting)
+ (void)load {
    loads[load_count++] = 2;
}

- (NSString *)greeting {
    return [@"I am " stringByAppendingString:self.name];
}
@end

@interface Dog : Animal <Pet>
@property double speed;
@end

@implementation Dog
- (large)scaled:(double)factor {
    return [super scaled:factor + 1];
}

- (NSString *)greeting {
    return [[super greeting] stringByAppendingString:@", a dog"];
}
@end

@interface NSString (Shouting)
- (NSString *)shouted;
@end

@implementation NSString (Shouting)
- (NSString *)shouted {
    return [self.uppercaseString stringByAppendingString:@"!"];
}
@end

/* Its superclass's variables are Foil's, which no header shows. */
@interface CountedError : NSError
@property int count;
@end

@implementation CountedError
@end

TEST(classes_load_once_and_initialize_at_their_first_message) {
    CHECK(load_count == 2 && loads[0] == 1 && loads[1] == 2);
    CHECK(initializations == 0);
    dispatch_apply(8, DISPATCH_APPLY_AUTO, ^(size_t __unused i) {
        (void)[Dog class];
        CHECK(initializations == 2); /* once for Animal, and once inherited */
    });
}

TEST(messages_reach_overrides_categories_and_super) {
    Dog *dog = [Dog animal];
    dog.name = @"Rex";
    for (int pass = 0; pass < 2; pass++) { /* the second from the cache */
        EQUAL(dog.greeting, @"I am Rex, a dog");
        CHECK([dog scaled:1].w == 8);
        CHECK(dog.weight == 1.5L);
        CHECK([dog sum:9, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0] == 45);
    }
    EQUAL(@"hey".shouted, @"HEY!");
    EQUAL([dog performSelector:@selector(name)], @"Rex");
}

TEST(messages_to_nil_give_zero) {
    Dog *none = nil;
    CHECK(none.name == nil && none.speed == 0 && none.weight == 0 && [none scaled:1].w == 0);
}

TEST(subclass_variables_move_past_hidden_ones) {
    Dog *dog = [Dog animal];
    CHECK(dog.speed == 0);
    dog.position = (large){1, 2, 3, 4};
    dog.speed = 7;
    CHECK(dog.position.x == 1 && dog.position.w == 4 && dog.speed == 7);
    CountedError *error = [CountedError errorWithDomain:@"domain" code:3 userInfo:nil];
    error.count = -1;
    EQUAL(error.domain, @"domain");
    CHECK(error.code == 3 && error.count == -1);
}

TEST(objects_tell_their_class_and_protocols) {
    Dog *dog = [Dog animal];
    CHECK([dog isKindOfClass:Animal.class] && ![dog isMemberOfClass:Animal.class]);
    CHECK(![dog isKindOfClass:NSString.class] && [Dog isSubclassOfClass:NSObject.class]);
    CHECK(dog.superclass == Animal.class && NSObject.superclass == Nil);
    CHECK([dog conformsToProtocol:@protocol(Named)] && [Dog conformsToProtocol:@protocol(Pet)]);
    CHECK(![Animal conformsToProtocol:@protocol(Named)]);
    CHECK([@"text" conformsToProtocol:@protocol(NSCopying)]);
    CHECK([dog respondsToSelector:@selector(name)] && ![dog respondsToSelector:@selector(rename)]);
    CHECK(NSClassFromString(@"Dog") == Dog.class && NSClassFromString(@"MTLNothing") == Nil);
    CHECK(NSSelectorFromString(@"scaled:") == @selector(scaled:));
    EQUAL(NSStringFromClass(dog.class), @"Dog");
    EQUAL(NSStringFromProtocol(@protocol(Pet)), @"Pet");
    CHECK([dog.description hasPrefix:@"<Dog: 0x"]);
}

static NSString *growl(id __unused self, SEL __unused cmd) {
    return @"growl";
}

TEST(a_new_method_replaces_a_cached_one) {
    Class wolf = objc_allocateClassPair(Dog.class, "Wolf", 0);
    objc_registerClassPair(wolf);
    Dog *dog = [wolf animal];
    dog.name = @"Rex";
    EQUAL(dog.greeting, @"I am Rex, a dog");
    CHECK(class_addMethod(wolf, @selector(greeting), (IMP)growl, "@@:"));
    CHECK(!class_addMethod(wolf, @selector(greeting), (IMP)growl, "@@:"));
    EQUAL(dog.greeting, @"growl");
}

TEST(caches_grow_while_other_threads_read_them) {
    enum { METHODS = 300 };
    Class many = objc_allocateClassPair(NSObject.class, "Many", 0);
    id object = AUTORELEASED([many new]);
    dispatch_apply(4, DISPATCH_APPLY_AUTO, ^(size_t thread) {
        for (int i = 0; i < 3 * METHODS; i++) {
            SEL selector = NSSelectorFromString([NSString stringWithFormat:@"m%d", i % METHODS]);
            if (thread == 0 || i < METHODS)
                class_addMethod(many, selector, (IMP)growl, "@@:");
            EQUAL(((id(*)(id, SEL))objc_msgSend)(object, selector), @"growl");
        }
    });
}

TEST(properties_copy_retain_or_stay_weak) {
    Animal *owner = [Animal animal];
    NSMutableString *name = [NSMutableString stringWithString:@"Tom"];
    owner.name = name;
    owner.toy = name;
    [name appendString:@"my"];
    EQUAL(owner.name, @"Tom");
    EQUAL(owner.toy, @"Tommy");
    @autoreleasepool {
        Animal *other = [Animal new];
        owner.friend = other;
        CHECK(owner.friend == other);
        DROP(other);
    }
    CHECK(owner.friend == nil);
}

TEST(a_weak_reference_races_safely_with_the_last_release) {
    Animal *watcher = [Animal animal];
    const int before = deallocations;
    dispatch_apply(2, DISPATCH_APPLY_AUTO, ^(size_t thread) {
        for (int i = 0; i < 2000; i++) {
            @autoreleasepool {
                if (thread == 0)
                    watcher.friend = [Animal animal];
                else
                    CHECK(watcher.friend.toy == nil);
            }
        }
    });
    CHECK(deallocations - before == 2000);
}

/* With a sanitizer, the runtime cannot tell that it was called by a tail call. */
#if __has_feature(objc_arc) && !__has_feature(thread_sanitizer)
TEST(a_returned_object_does_not_wait_for_the_pool) {
    const int before = deallocations;
    for (int i = 0; i < 3; i++)
        CHECK([Animal animal] != nil);
    CHECK(deallocations - before == 3);
}
#endif

TEST(associated_objects_go_with_their_owner) {
    static char key;
    const int before = deallocations;
    @autoreleasepool {
        NSObject *owner = AUTORELEASED([NSObject new]);
        objc_setAssociatedObject(owner, &key, [Animal animal], OBJC_ASSOCIATION_RETAIN);
        CHECK([objc_getAssociatedObject(owner, &key) isKindOfClass:Animal.class]);
        CHECK(objc_getAssociatedObject(owner, &before) == nil);
    }
    CHECK(deallocations - before == 1);
}

static int (^new_counter(Animal *kept))(int) {
    __block int total = 0;
    return [^(int step) {
        return total += step + (int)kept.name.length;
    } copy];
}

TEST(blocks_keep_their_objects_and_share_their_variables) {
    const int before = deallocations;
    Animal *performer = [Animal new];
    @autoreleasepool {
        Animal *kept = [Animal animal];
        kept.name = @"ab";
        performer.trick = AUTORELEASED(new_counter(kept));
    }
    @autoreleasepool {
        CHECK(deallocations == before && performer.trick(1) == 3 && performer.trick(10) == 15);
        int (^stored)(int) = @[ performer.trick ][0];
        CHECK(stored(0) == 17);
    }
    DROP(performer);
    CHECK(deallocations - before == 2);
}

TEST(exceptions_go_to_the_handler_for_their_class) {
    NSMutableArray *steps = [NSMutableArray array];
    @try {
        @try {
            [NSException raise:@"Trouble" format:@"code %d", 7];
        } @catch (Animal *__unused animal) {
            [steps addObject:@"wrong"];
        } @catch (NSException *exception) {
            [steps addObject:exception.reason];
            @throw;
        } @finally {
            [steps addObject:@"finally"];
        }
    } @catch (id anything) {
        [steps addObject:[anything name]];
    } @
    try {
        @throw [Dog animal];
    } @catch (Animal *animal) {
        [steps addObject:NSStringFromClass(animal.class)];
    }
    EQUAL(steps, (@[ @"code 7", @"finally", @"Trouble", @"Dog" ]));
}

TEST(synchronized_is_exclusive_and_recursive) {
    NSObject *guard = AUTORELEASED([NSObject new]);
    __block int count = 0;
    dispatch_apply(4, DISPATCH_APPLY_AUTO, ^(size_t __unused thread) {
        for (int i = 0; i < 1000; i++) {
            @synchronized(guard) {
                @synchronized(guard) {
                    count++;
                }
            }
        }
    });
    CHECK(count == 4000);
}

TEST(bridging_keeps_an_object_behind_a_c_pointer) {
    const int before = deallocations;
    CFTypeRef handle = NULL;
    @autoreleasepool {
        handle = CFBridgingRetain([Animal animal]);
    }
    CHECK(deallocations == before);
    CFRelease(handle);
    CHECK(deallocations - before == 1);
}

#if !__has_feature(objc_arc)
@interface Tally : NSObject
@property int retains;
@end

@implementation Tally
- (instancetype)retain {
    self.retains++;
    return [super retain];
}
@end

TEST(a_class_may_override_retain) {
    Tally *tally = [[Tally new] autorelease];
    CHECK(@[ tally ].count == 1 && tally.retains == 1 && tally.retainCount == 2);
}
#endif
