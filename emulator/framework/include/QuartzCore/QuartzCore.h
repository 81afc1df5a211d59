/* Of Core Animation, compute programs use only the clock. */
#ifndef FOIL_QUARTZ_CORE_H
#define FOIL_QUARTZ_CORE_H

#include <Foundation/Foundation.h>
#include <QuartzCore/CABase.h>

#endif
