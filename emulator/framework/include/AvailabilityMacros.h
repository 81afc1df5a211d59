/* An older name for <Availability.h>. */
#include <Availability.h>
