/* The registry, as far as programs use it to count the GPU's cores. It has one entry, which the
 * classes AGXAccelerator and IOAccelerator match, with "gpu-core-count" and "model". */
#ifndef FOIL_METAL_IO_KIT_LIB_H
#define FOIL_METAL_IO_KIT_LIB_H

#include <CoreFoundation/CoreFoundation.h>
#include <mach/mach.h>

typedef mach_port_t io_object_t, io_service_t, io_iterator_t, io_registry_entry_t;
typedef uint32_t IOOptionBits;

#define IO_OBJECT_NULL ((io_object_t)0)
#define kIOMainPortDefault ((mach_port_t)0)
#define kIOMasterPortDefault kIOMainPortDefault
#define kIOReturnSuccess KERN_SUCCESS
#define kIOServicePlane "IOService"
#define kIORegistryIterateRecursively 1
#define kIORegistryIterateParents 2

OBJC_EXPORT CFMutableDictionaryRef IOServiceMatching(const char *class_name);
OBJC_EXPORT CFMutableDictionaryRef IORegistryEntryIDMatching(uint64_t registry_id);
/* These two release `matching`. */
OBJC_EXPORT io_service_t IOServiceGetMatchingService(mach_port_t port, CFDictionaryRef matching);
OBJC_EXPORT kern_return_t IOServiceGetMatchingServices(mach_port_t port, CFDictionaryRef matching,
                                                       io_iterator_t *services);
OBJC_EXPORT io_object_t IOIteratorNext(io_iterator_t iterator);
OBJC_EXPORT kern_return_t IOObjectRelease(io_object_t object);
OBJC_EXPORT kern_return_t IORegistryEntryGetRegistryEntryID(io_registry_entry_t entry,
                                                            uint64_t *registry_id);
OBJC_EXPORT CFTypeRef IORegistryEntryCreateCFProperty(io_registry_entry_t entry, CFStringRef key,
                                                      CFAllocatorRef allocator,
                                                      IOOptionBits options);
OBJC_EXPORT CFTypeRef IORegistryEntrySearchCFProperty(io_registry_entry_t entry, const char *plane,
                                                      CFStringRef key, CFAllocatorRef allocator,
                                                      IOOptionBits options);
OBJC_EXPORT kern_return_t IORegistryEntryCreateCFProperties(io_registry_entry_t entry,
                                                            CFMutableDictionaryRef *properties,
                                                            CFAllocatorRef allocator,
                                                            IOOptionBits options);

#endif
