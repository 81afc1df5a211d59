/* Named by metal-cpp's QuartzCore headers. */
#ifndef FOIL_METAL_CG_COLOR_SPACE_H
#define FOIL_METAL_CG_COLOR_SPACE_H

typedef struct CGColorSpace *CGColorSpaceRef;

#endif
