/* Programs link this framework because a Mac has no default device without it. Foil cannot draw. */
#include <CoreFoundation/CoreFoundation.h>
#include <CoreGraphics/CGColorSpace.h>
#include <CoreGraphics/CGGeometry.h>
