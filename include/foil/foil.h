/* Foil: a Metal GPU for machines that have none. base.h has the conventions of the whole API. */
#ifndef FOIL_FOIL_H
#define FOIL_FOIL_H

#include <foil/base.h>
#include <foil/buffer.h>
#include <foil/cache.h>
#include <foil/device.h>
#include <foil/event.h>
#include <foil/launch.h>
#include <foil/library.h>
#include <foil/pipeline.h>
#include <foil/preferences.h>
#include <foil/queue.h>
#include <foil/reflection.h>
#include <foil/report.h>

#endif
