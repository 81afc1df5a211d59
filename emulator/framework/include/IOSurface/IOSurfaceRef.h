/* metal-cpp's texture declarations name this type. Foil has no textures. */
#ifndef FOIL_METAL_IO_SURFACE_REF_H
#define FOIL_METAL_IO_SURFACE_REF_H

typedef struct __IOSurface *IOSurfaceRef;

#endif
