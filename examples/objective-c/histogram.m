/* Counts the bytes of a file on the GPU, and checks the counts on the CPU. It uses nothing of
 * Foil's: build it with `make` on a Mac, and with `foil sdk -- make` on Linux. */
#import <Foundation/Foundation.h>
#import <Metal/Metal.h>

enum { BINS = 256 };

static id<MTLBuffer> count_bytes(id<MTLDevice> device, NSData *data, NSError **error) {
    id<MTLLibrary> library = [device newDefaultLibraryWithBundle:NSBundle.mainBundle error:error];
    if (library == nil)
        return nil;
    id<MTLFunction> function = [library newFunctionWithName:@"histogram"];
    id<MTLComputePipelineState> pipeline = [device newComputePipelineStateWithFunction:function
                                                                                 error:error];
    if (pipeline == nil)
        return nil;

    const uint32_t length = (uint32_t)data.length;
    id<MTLBuffer> bytes = [device newBufferWithBytes:data.bytes
                                              length:length
                                             options:MTLResourceStorageModeShared];
    id<MTLBuffer> totals = [device newBufferWithLength:BINS * sizeof(uint32_t)
                                               options:MTLResourceStorageModeShared];
    memset(totals.contents, 0, totals.length);

    id<MTLCommandQueue> queue = [device newCommandQueue];
    id<MTLCommandBuffer> commands = [queue commandBuffer];
    id<MTLComputeCommandEncoder> encoder = [commands computeCommandEncoder];
    [encoder setComputePipelineState:pipeline];
    [encoder setBuffer:bytes offset:0 atIndex:0];
    [encoder setBytes:&length length:sizeof length atIndex:1];
    [encoder setBuffer:totals offset:0 atIndex:2];
    [encoder dispatchThreadgroups:MTLSizeMake((data.length + BINS - 1) / BINS, 1, 1)
            threadsPerThreadgroup:MTLSizeMake(BINS, 1, 1)];
    [encoder endEncoding];
    [commands commit];
    [commands waitUntilCompleted];
    *error = commands.error;
    return commands.status == MTLCommandBufferStatusCompleted ? totals : nil;
}

static int fail(NSString *message) {
    fprintf(stderr, "histogram: %s\n", message.UTF8String);
    return 1;
}

int main(int argc, char **argv) {
    @autoreleasepool {
        if (argc != 2)
            return fail(@"name one file");
        NSError *error = nil;
        NSData *data = [NSData dataWithContentsOfFile:@(argv[1]) options:0 error:&error];
        if (data.length == 0 || data.length > UINT32_MAX)
            return fail(data == nil ? error.localizedDescription
                                    : @"the file is empty or too large");
        id<MTLDevice> device = MTLCreateSystemDefaultDevice();
        id<MTLBuffer> totals = count_bytes(device, data, &error);
        if (totals == nil)
            return fail(device == nil ? @"there is no GPU" : error.localizedDescription);

        uint32_t expected[BINS] = {0};
        for (NSUInteger i = 0; i < data.length; i++)
            expected[((const uint8_t *)data.bytes)[i]]++;
        if (memcmp(totals.contents, expected, sizeof expected) != 0)
            return fail(@"the GPU's counts are wrong");
        printf("the GPU's counts are right\n");
    }
    return 0;
}
