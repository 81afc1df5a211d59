/* Finds the data that `foil sdk` linked in for -sectcreate or for a section in Mach-O assembly.
 * Each becomes an ELF section whose bounds are exported under names made of the two given here. */
#ifndef FOIL_MACH_O_GETSECT_H
#define FOIL_MACH_O_GETSECT_H

#include <ctype.h>
#include <dlfcn.h>
#include <mach-o/loader.h>
#include <stdint.h>
#include <stdio.h>

static inline uint8_t *foil_section_bound(const char *bound, const char *segment,
                                          const char *section) {
    char name[128];
    (void)snprintf(name, sizeof name, "__%s_foil_section_%s_%s", bound, segment, section);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return (uint8_t *)dlsym(NULL, name); /* RTLD_DEFAULT: the program, and the caller's image */
}

static inline uint8_t *getsectiondata(const struct mach_header_64 *image, const char *segment,
                                      const char *section, unsigned long *size) {
    (void)image;
    uint8_t *start = foil_section_bound("start", segment, section);
    *size = start ? (unsigned long)(foil_section_bound("stop", segment, section) - start) : 0;
    return start;
}

static inline char *getsectdata(const char *segment, const char *section, unsigned long *size) {
    return (char *)getsectiondata(NULL, segment, section, size);
}

#endif
