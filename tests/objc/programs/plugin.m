/* A library with a class of its own. */
#import <Foundation/Foundation.h>

@interface Plugin : NSObject
@end

@implementation Plugin
- (NSString *)description {
    return @"from the plugin";
}
@end
