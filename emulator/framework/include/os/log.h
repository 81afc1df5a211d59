/* The unified log and its signposts. On a Mac they go to the system and not to the terminal, so
 * here they go nowhere. */
#ifndef FOIL_METAL_OS_LOG_H
#define FOIL_METAL_OS_LOG_H

#include <dispatch/dispatch.h>

typedef dispatch_object_t os_log_t;
typedef uint64_t os_signpost_id_t;

#define OS_LOG_DEFAULT ((os_log_t)0)
#define OS_LOG_DISABLED ((os_log_t)0)
#define OS_LOG_CATEGORY_POINTS_OF_INTEREST "PointsOfInterest"
#define OS_SIGNPOST_ID_EXCLUSIVE ((os_signpost_id_t)1)

/* It is only named inside sizeof, so that the arguments count as used. */
int foil_log_arguments(int first, ...);
#define FOIL_DISCARD(...) ((void)sizeof(foil_log_arguments(0, __VA_ARGS__)))

#define os_log_create(subsystem, category) OS_LOG_DEFAULT
#define os_log(...) FOIL_DISCARD(__VA_ARGS__)
#define os_log_info os_log
#define os_log_debug os_log
#define os_log_error os_log
#define os_log_fault os_log
#define os_signpost_enabled(log) false
#define os_signpost_id_generate(log) OS_SIGNPOST_ID_EXCLUSIVE
#define os_signpost_interval_begin os_log
#define os_signpost_interval_end os_log
#define os_signpost_event_emit os_log

#endif
