/* The clock that benchmarks read. A tick is a nanosecond, on the clock of a command buffer's times.
 */
#ifndef FOIL_METAL_MACH_TIME_H
#define FOIL_METAL_MACH_TIME_H

#include <mach/mach.h>

typedef struct mach_timebase_info {
    uint32_t numer, denom;
} mach_timebase_info_data_t, *mach_timebase_info_t;

OBJC_EXPORT kern_return_t mach_timebase_info(mach_timebase_info_t info);
OBJC_EXPORT uint64_t mach_absolute_time(void);
OBJC_EXPORT uint64_t mach_continuous_time(void);
OBJC_EXPORT kern_return_t mach_wait_until(uint64_t deadline);

#endif
