/* <foil/kernel/view.h> asks for the tests, and the compiler adds them as REPORT instructions. */
#include "emulator/runtime/checks/axis.h"

#include "emulator/runtime/fault.h"

#include <inttypes.h>

void emu_axis_report(worker *self, const program_site *site, int64_t index, int64_t size) {
    fault_record *fault = emu_fault_error(self, EMU_OUT_OF_BOUNDS, site->number);
    if (fault && site->axis == 0) {
        emu_fault_say(fault,
                      "index %" PRId64 " is outside the view, which has %" PRId64 " elements",
                      index, size);
    } else if (fault) {
        emu_fault_say(fault,
                      "index %" PRId64 " is outside axis %" PRIu32 ", whose size is %" PRId64,
                      index, site->axis - 1, size);
    }
}
