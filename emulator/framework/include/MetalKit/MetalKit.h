/* Compute programs import MetalKit for the frameworks that come with it. Its views, meshes and
 * texture loader are not here. */
#ifndef FOIL_METAL_KIT_H
#define FOIL_METAL_KIT_H

#include <Metal/Metal.h>
#include <QuartzCore/QuartzCore.h>

#endif
