/* Imports modules, loads a library, and uses its class after closing it. */
#include <dispatch/dispatch.h>
#include <dlfcn.h>

#if __has_feature(modules)
@import Metal;
#else
#import <Metal/Metal.h>
#endif

int main(void) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    if (library == NULL || dlclose(library) != 0)
        return 1;
    return puts([[NSClassFromString(@"Plugin") new] description].UTF8String) < 0;
}
