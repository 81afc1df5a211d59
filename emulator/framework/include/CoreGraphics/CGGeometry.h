/* Named by metal-cpp's QuartzCore headers, which compute programs often include out of habit. */
#ifndef FOIL_METAL_CG_GEOMETRY_H
#define FOIL_METAL_CG_GEOMETRY_H

typedef double CGFloat;

typedef struct CGSize {
    CGFloat width, height;
} CGSize;

#endif
