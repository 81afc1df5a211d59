/* The text of the line that a place names, which `#line` may have moved or renamed. */
#ifndef FOIL_FRONT_LINES_H
#define FOIL_FRONT_LINES_H

#include "emulator/compiler/front/tokens.h"

/* The line without its end; NULL data if there is none. Where several lines go by one name and
 * number, it prefers one that has the token's text at the token's column. */
bytes lines_find(sources *all, const token *place);

#endif
