/* Core Foundation's functions, over the objects of Foundation. */
#include "emulator/framework/foundation/foundation.h"

#include <CoreFoundation/CoreFoundation.h>

enum { OTHER_TYPE = 1, STRING_TYPE = 7, NUMBER_TYPE = 22 };

#define NOT_NULL(object)                                                                           \
    ((object) != NULL ? (object) : (fatal("%s was given NULL", __func__), NULL))

CFTypeRef CFRetain(CFTypeRef object) {
    return object_retain(NOT_NULL(object));
}

void CFRelease(CFTypeRef object) {
    object_release(NOT_NULL(object));
}

CFTypeRef CFAutorelease(CFTypeRef object) {
    return object_autorelease(NOT_NULL(object));
}

CFIndex CFGetRetainCount(CFTypeRef object) {
    return (CFIndex)message_send(NOT_NULL(object), SELECTOR("retainCount"), NULL);
}

bool CFEqual(CFTypeRef object, CFTypeRef other) {
    return object_equals(NOT_NULL(object), NOT_NULL(other));
}

CFTypeID CFGetTypeID(CFTypeRef object) {
    if (object_is(NOT_NULL(object), &ns_string_class))
        return STRING_TYPE;
    return object_is(object, &ns_number_class) ? NUMBER_TYPE : OTHER_TYPE;
}

CFTypeID CFStringGetTypeID(void) {
    return STRING_TYPE;
}

CFTypeID CFNumberGetTypeID(void) {
    return NUMBER_TYPE;
}

CFAbsoluteTime CFAbsoluteTimeGetCurrent(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec - NSTimeIntervalSince1970 + ((double)now.tv_nsec * 1e-9);
}

static uint64_t foundation_encoding(CFStringEncoding encoding) {
    if (encoding != kCFStringEncodingASCII && encoding != kCFStringEncodingUTF8)
        fatal("Foil's Core Foundation knows ASCII and UTF-8, not encoding %#x", encoding);
    return encoding == kCFStringEncodingASCII ? NSASCIIStringEncoding : NSUTF8StringEncoding;
}

CFStringRef CFStringCreateWithCString(IGNORED CFAllocatorRef allocator, const char *text,
                                      CFStringEncoding encoding) {
    typedef CFStringRef method_type(id, SEL, const char *, uint64_t);
    id string = object_new(&ns_string_class);
    SEL init = SELECTOR("initWithCString:encoding:");
    return ((method_type *)objc_msg_lookup(string, init))(string, init, text,
                                                          foundation_encoding(encoding));
}

bool CFStringGetCString(CFStringRef string, char *buffer, CFIndex size, CFStringEncoding encoding) {
    typedef bool method_type(CFStringRef, SEL, char *, uint64_t, uint64_t);
    SEL get = SELECTOR("getCString:maxLength:encoding:");
    return size > 0 && ((method_type *)objc_msg_lookup((id)NOT_NULL(string), get))(
                           string, get, buffer, (uint64_t)size, foundation_encoding(encoding));
}

CFIndex CFStringGetLength(CFStringRef string) {
    return (CFIndex)string_length((const ns_string *)NOT_NULL(string));
}

CFStringRef __CFStringMakeConstantString(const char *text) {
    ns_string *string = string_new(text);
    object_make_immortal(string);
    return (CFStringRef)string;
}

/* Gives false if the value had to change. */
bool CFNumberGetValue(CFNumberRef number, CFNumberType type, void *value) {
    const long double exact = number_value((const ns_number *)NOT_NULL(number));
    const int64_t whole = (int64_t)message_send(number, SELECTOR("longLongValue"), NULL);
    switch (type) {
    case kCFNumberSInt32Type:
    case kCFNumberIntType: return (*(int32_t *)value = (int32_t)whole) == exact;
    case kCFNumberSInt64Type:
    case kCFNumberLongType:
    case kCFNumberLongLongType: return (*(int64_t *)value = whole) == exact;
    case kCFNumberFloatType: return (*(float *)value = (float)exact) == exact;
    case kCFNumberDoubleType: return (*(double *)value = (double)exact) == exact;
    default: fatal("CFNumberGetValue: Foil does not know the number type %ld", type);
    }
}

const void *CFDictionaryGetValue(CFDictionaryRef dictionary, const void *key) {
    return dictionary_get((const ns_dictionary *)NOT_NULL(dictionary), key);
}
