/* The headers against the runtime. Tables are made from the declarations, but nothing makes a class
 * implement a protocol that it only adopts. */
#import "check.h"

#import <Metal/Metal.h>
#import <objc/runtime.h>

static NSString *encoding_of(id object, SEL selector) {
    return @(method_getTypeEncoding(class_getInstanceMethod([object class], selector)));
}

TEST(encodings_follow_the_declared_types) {
    EQUAL(encoding_of(@"", @selector(rangeOfString:options:)), @"{NSRange=QQ}@:@Q");
    EQUAL(encoding_of(@"", @selector(getCString:maxLength:encoding:)), @"B@:*QQ");
    EQUAL(encoding_of(@[], @selector(enumerateObjectsUsingBlock:)), @"v@:@?");
    EQUAL(encoding_of(NSData.data, @selector(writeToFile:options:error:)), @"B@:@Q^@");
}

TEST(classes_implement_the_protocols_that_they_adopt) {
    NSDictionary<NSString *, NSString *> *required = @{
        @"NSCopying" : @"copyWithZone:",
        @"NSMutableCopying" : @"mutableCopyWithZone:",
        @"NSFastEnumeration" : @"countByEnumeratingWithState:objects:count:",
        @"NSLocking" : @"unlock",
    };
    unsigned count = 0;
    unsigned adoptions = 0;
    Class *classes = objc_copyClassList(&count);
    for (unsigned i = 0; i < count; i++) {
        for (NSString *name in required) {
            if (!class_conformsToProtocol(classes[i], NSProtocolFromString(name)))
                continue;
            adoptions++;
            if (!class_respondsToSelector(classes[i], NSSelectorFromString(required[name])))
                EQUAL(@(class_getName(classes[i])), required[name]);
        }
    }
    free((void *)classes);
    CHECK(adoptions > 20);
}
