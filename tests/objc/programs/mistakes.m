/* Makes the mistake that its argument names. Each must end with one message that says what it was.
 */
#import <Foundation/NSObject.h>
#import <objc/message.h>

@interface Plain : NSObject
@end

@implementation Plain
@end

int main(int argc, char **argv) {
    dispatch_queue_t queue = dispatch_queue_create("mine", DISPATCH_QUEUE_SERIAL);
    NSDictionary<NSString *, dispatch_block_t> *mistakes = @{@"selector" : ^{
        [@"text" performSelector:NSSelectorFromString(@"decomposedStringWithCanonicalMapping")];
}
,
        @"class" : ^{
          for (int i = 0; i < 2; i++)
              assert([[objc_lookUpClass("MTLRenderPassDescriptor") alloc] init] == nil);
        },
        @"zombie" : ^{
          Plain *plain = [Plain new];
          [plain release];
          (void)plain.hash;
        },
        @"range" : ^{
          (void)@[ @1 ][1];
        },
        @"assertion" : ^{
          NSCAssert(argc == 0, @"there are %d", argc);
        },
        @"sync" : ^{
          dispatch_sync(queue, ^{
            dispatch_sync(queue, ^{
                          });
          });
        },
        @"lock" : ^{
          NSLock *lock = [NSLock new];
          [lock lock];
          [lock lock];
        },
        @"log" : ^{
          NSLog(@"%@ and %d", @"é", 2);
        },
}
;
mistakes[@(argv[1])]();
return 0;
}
