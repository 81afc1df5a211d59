/* Versions of the Metal Shading Language, numbered as FOIL_MSL numbers them. */
#ifndef FOIL_SUPPORT_LANGUAGE_H
#define FOIL_SUPPORT_LANGUAGE_H

#include <stdbool.h>

/* Takes "3.1" and "4", and the spellings of Apple's -std=, such as "metal3.1". */
bool language_parse(const char *text, int *version);

/* For a format that has LANGUAGE_FORMAT. */
#define LANGUAGE_FORMAT "%d.%d"
#define LANGUAGE_PARTS(version) ((version) / 100), ((version) / 10 % 10)

#endif
