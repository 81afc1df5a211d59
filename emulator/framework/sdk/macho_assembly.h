/* Assembly as it is written for Apple's object format, Mach-O, turned into assembly for ELF. */
#ifndef FOIL_SDK_MACHO_ASSEMBLY_H
#define FOIL_SDK_MACHO_ASSEMBLY_H

/* The same program for ELF, line for line, or NULL if `source` is not written for Mach-O. */
const char *macho_translate(const char *source);

/* ELF assembly that does what the linker flag `-sectcreate SEGMENT SECTION FILE` does. */
const char *macho_section_from_file(const char *segment, const char *section, const char *file);

/* A linker flag that lets getsectiondata find the sections that these two make. */
#define MACHO_EXPORT_SECTIONS "-Wl,--export-dynamic-symbol=__st*_foil_section_*"

#endif
