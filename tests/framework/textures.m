/* Textures and samplers through <Metal/Metal.h>. It prints a TAP line for each expectation, and
 * with an argument makes that mistake instead. */
#import <Metal/Metal.h>

#include <stdio.h>
#include <string.h>

#define EXPECT(...) printf("%s - %s\n", (__VA_ARGS__) ? "ok" : "not ok", #__VA_ARGS__)

static NSString *const source =
    @"#include <metal_stdlib>\nusing namespace metal;\n"
     "kernel void shift(texture2d<float> in, texture2d<float, access::write> out, sampler how,\n"
     "                  uint2 at [[thread_position_in_grid]]) {\n"
     "    out.write(in.sample(how, (float2(at) + float2(1.5, 0.5)) / 2), at); }\n"
     "struct Material { texture2d<float> image [[id(3)]]; sampler how; };\n"
     "kernel void shade(constant Material &m, device float *out) {\n"
     "    *out = m.image.sample(m.how, float2(0.5)).r; }\n";

static id<MTLDevice> device;
static id<MTLCommandQueue> queue;
static id<MTLLibrary> library;
static const float four[] = {1, 2, 3, 6};
static const float shifted[] = {2, 1, 6, 3};
static const MTLRegion square = {{0, 0, 0}, {2, 2, 1}};

static MTLTextureDescriptor *describe(NSUInteger size, MTLTextureUsage usage) {
    MTLTextureDescriptor *descriptor =
        [MTLTextureDescriptor texture2DDescriptorWithPixelFormat:MTLPixelFormatR32Float
                                                           width:size
                                                          height:size
                                                       mipmapped:NO];
    descriptor.usage = usage;
    descriptor.storageMode = MTLStorageModeShared;
    return descriptor;
}

static id<MTLTexture> filled(id<MTLTexture> texture) {
    [texture replaceRegion:square mipmapLevel:0 withBytes:four bytesPerRow:8];
    return texture;
}

static id<MTLTexture> new_square(MTLTextureUsage usage) {
    return filled([device newTextureWithDescriptor:describe(2, usage)]);
}

static bool holds(id<MTLTexture> texture, const float expected[4]) {
    float found[4] = {0};
    [texture getBytes:found bytesPerRow:8 fromRegion:square mipmapLevel:0];
    return found[0] == expected[0] && found[1] == expected[1] && found[2] == expected[2] &&
           found[3] == expected[3];
}

static id<MTLSamplerState> new_sampler(MTLSamplerMinMagFilter filter) {
    MTLSamplerDescriptor *descriptor = [MTLSamplerDescriptor new];
    descriptor.minFilter = descriptor.magFilter = filter;
    descriptor.sAddressMode = MTLSamplerAddressModeRepeat;
    descriptor.supportArgumentBuffers = YES;
    return [device newSamplerStateWithDescriptor:descriptor];
}

static MTLCommandBufferStatus finish(id<MTLCommandBuffer> commands, id<MTLCommandEncoder> encoder) {
    [encoder endEncoding];
    [commands commit];
    [commands waitUntilCompleted];
    return commands.status;
}

static void compute(NSString *kernel, MTLSize threads,
                    void (^encode)(id<MTLComputeCommandEncoder>)) {
    id<MTLCommandBuffer> commands = [queue commandBuffer];
    id<MTLComputeCommandEncoder> encoder = [commands computeCommandEncoder];
    [encoder setComputePipelineState:
                 [device newComputePipelineStateWithFunction:[library newFunctionWithName:kernel]
                                                       error:nil]];
    encode(encoder);
    [encoder dispatchThreads:threads threadsPerThreadgroup:threads];
    finish(commands, encoder);
}

static MTLCommandBufferStatus blit(void (^encode)(id<MTLBlitCommandEncoder>)) {
    id<MTLCommandBuffer> commands = [queue commandBuffer];
    id<MTLBlitCommandEncoder> encoder = [commands blitCommandEncoder];
    encode(encoder);
    return finish(commands, encoder);
}

static id<MTLTexture> shift(id<MTLTexture> in, id<MTLTexture> out) {
    compute(@"shift", square.size, ^(id<MTLComputeCommandEncoder> encoder) {
        const id<MTLTexture> both[] = {in, out};
        [encoder setTextures:both withRange:NSMakeRange(0, 2)];
        [encoder setSamplerState:new_sampler(MTLSamplerMinMagFilterNearest)
                     lodMinClamp:0
                     lodMaxClamp:1
                         atIndex:0];
    });
    return out;
}

static void views_and_buffers(void) {
    id<MTLTexture> in = new_square(MTLTextureUsageShaderRead);
    EXPECT([MTLTextureDescriptor new].usage == MTLTextureUsageShaderRead);
    EXPECT(in.textureType == MTLTextureType2D && in.width == 2 && in.buffer == nil &&
           in.bufferBytesPerRow == 0);
    EXPECT(holds(shift(in, new_square(MTLTextureUsageShaderWrite)), shifted));

    MTLTextureDescriptor *descriptor =
        [MTLTextureDescriptor textureCubeDescriptorWithPixelFormat:MTLPixelFormatR32Float
                                                              size:4
                                                         mipmapped:YES];
    descriptor.usage = MTLTextureUsageUnknown;
    id<MTLTexture> cube = [device newTextureWithDescriptor:descriptor];
    id<MTLTexture> face = [cube newTextureViewWithPixelFormat:cube.pixelFormat
                                                  textureType:MTLTextureType2D
                                                       levels:NSMakeRange(1, 1)
                                                       slices:NSMakeRange(4, 1)];
    EXPECT(cube.mipmapLevelCount == 3 && face.parentTexture == cube &&
           face.parentRelativeSlice == 4);
    EXPECT(holds(shift(in, face), shifted));
    float pixel = 0;
    [cube getBytes:&pixel
          bytesPerRow:4
        bytesPerImage:0
           fromRegion:MTLRegionMake2D(0, 1, 1, 1)
          mipmapLevel:1
                slice:4];
    EXPECT(pixel == 6);

    id<MTLBuffer> buffer = [device newBufferWithLength:48 options:0];
    shift(in, [buffer newTextureWithDescriptor:describe(2, MTLTextureUsageShaderWrite)
                                        offset:16
                                   bytesPerRow:16]);
    const float *rows = buffer.contents;
    EXPECT(rows[4] == 2 && rows[5] == 1 && rows[6] == 0 && rows[8] == 6 && rows[9] == 3);
}

static void blits(void) {
    MTLTextureDescriptor *descriptor = describe(4, MTLTextureUsageShaderRead);
    descriptor.storageMode = MTLStorageModePrivate;
    descriptor.mipmapLevelCount = 3;
    id<MTLTexture> chain = [device newTextureWithDescriptor:descriptor];
    id<MTLTexture> middle = new_square(MTLTextureUsageShaderRead);
    const float pixels[16] = {8, 0, 4, 0, 24, 0, 0, 0, 0, 0, 0, 12};
    id<MTLBuffer> buffer = [device newBufferWithBytes:pixels length:sizeof pixels options:0];
    blit(^(id<MTLBlitCommandEncoder> encoder) {
        [encoder copyFromBuffer:buffer
                   sourceOffset:0
              sourceBytesPerRow:16
            sourceBytesPerImage:64
                     sourceSize:MTLSizeMake(4, 4, 1)
                      toTexture:chain
               destinationSlice:0
               destinationLevel:0
              destinationOrigin:square.origin];
        [encoder generateMipmapsForTexture:chain];
        [encoder copyFromTexture:chain toTexture:middle];
        [encoder copyFromTexture:chain
                         sourceSlice:0
                         sourceLevel:2
                        sourceOrigin:square.origin
                          sourceSize:MTLSizeMake(1, 1, 1)
                            toBuffer:buffer
                   destinationOffset:4
              destinationBytesPerRow:4
            destinationBytesPerImage:4];
    });
    EXPECT(holds(middle, (const float[]){8, 1, 0, 3}));
    EXPECT(((float *)buffer.contents)[1] == 3);
}

static void heaps_and_argument_buffers(void) {
    MTLTextureDescriptor *descriptor = describe(2, MTLTextureUsageShaderRead);
    MTLHeapDescriptor *room = [MTLHeapDescriptor new];
    room.size = [device heapTextureSizeAndAlignWithDescriptor:descriptor].size;
    room.storageMode = MTLStorageModeShared;
    id<MTLHeap> heap = [device newHeapWithDescriptor:room];
    id<MTLTexture> image = filled([heap newTextureWithDescriptor:descriptor]);
    EXPECT(image.heap == heap && heap.usedSize == room.size &&
           [heap newTextureWithDescriptor:descriptor] == nil);

    id<MTLSamplerState> how = new_sampler(MTLSamplerMinMagFilterLinear);
    id<MTLArgumentEncoder> arguments =
        [[library newFunctionWithName:@"shade"] newArgumentEncoderWithBufferIndex:0];
    id<MTLBuffer> material = [device newBufferWithLength:arguments.encodedLength options:0];
    id<MTLBuffer> out = [device newBufferWithLength:8 options:0];
    [arguments setArgumentBuffer:material offset:0];
    [arguments setTexture:image atIndex:3];
    [arguments setSamplerState:how atIndex:4];
    const MTLResourceID *ids = material.contents;
    EXPECT(ids[0]._impl == image.gpuResourceID._impl && ids[1]._impl == how.gpuResourceID._impl);
    for (NSUInteger i = 0; i < 2; i++) {
        compute(@"shade", MTLSizeMake(1, 1, 1), ^(id<MTLComputeCommandEncoder> encoder) {
            [encoder setBuffer:material offset:0 atIndex:0];
            [encoder setBuffer:out offset:4 * i atIndex:1];
            if (i == 0)
                [encoder useHeap:heap];
            else
                [encoder useResource:image usage:MTLResourceUsageRead];
        });
        EXPECT(((float *)out.contents)[i] == 3);
    }
}

static void reflection(void) {
    MTLComputePipelineReflection *reflected = nil;
    (void)[device newComputePipelineStateWithFunction:[library newFunctionWithName:@"shift"]
                                              options:MTLPipelineOptionBindingInfo
                                           reflection:&reflected
                                                error:nil];
    id<MTLTextureBinding> out = (id<MTLTextureBinding>)reflected.bindings[1];
    EXPECT(out.type == MTLBindingTypeTexture && out.index == 1 &&
           out.access == MTLBindingAccessWriteOnly);
    EXPECT(out.textureType == MTLTextureType2D && out.textureDataType == MTLDataTypeFloat &&
           !out.depthTexture);
    EXPECT(reflected.bindings[2].type == MTLBindingTypeSampler);
}

static void make_mistake(const char *name) {
    id<MTLTexture> texture = new_square(MTLTextureUsageShaderRead);
    if (strcmp(name, "usage") == 0) {
        EXPECT(holds(shift(texture, new_square(MTLTextureUsageShaderRead)), shifted));
    } else if (strcmp(name, "region") == 0) {
        EXPECT(blit(^(id<MTLBlitCommandEncoder> encoder) {
                   [encoder copyFromTexture:texture
                                sourceSlice:0
                                sourceLevel:0
                               sourceOrigin:square.origin
                                 sourceSize:square.size
                                  toTexture:new_square(0)
                           destinationSlice:0
                           destinationLevel:0
                          destinationOrigin:MTLOriginMake(1, 0, 0)];
               }) == MTLCommandBufferStatusError);
    } else if (strcmp(name, "wide") == 0) {
        (void)[device newTextureWithDescriptor:describe(16385, 0)];
    } else {
        MTLTextureDescriptor *descriptor = describe(4, 0);
        descriptor.pixelFormat = MTLPixelFormatBC7_RGBAUnorm;
        EXPECT([device newTextureWithDescriptor:descriptor] == nil);
    }
}

int main(int argc, char **argv) {
    @autoreleasepool {
        device = MTLCreateSystemDefaultDevice();
        queue = [device newCommandQueue];
        library = [device newLibraryWithSource:source options:nil error:nil];
        if (argc > 1) {
            make_mistake(argv[1]);
            return 0;
        }
        views_and_buffers();
        blits();
        heaps_and_argument_buffers();
        reflection();
    }
    return 0;
}
