/* The compiler adds the tests, as REPORT instructions. This puts their operands into words. */
#include "emulator/runtime/checks/overflow.h"

#include "emulator/runtime/arithmetic.h"
#include "emulator/runtime/fault.h"

#include <inttypes.h>

void emu_overflow_report(worker *self, const program_site *site, uint64_t a, uint64_t b,
                         uint32_t address_site) {
    static const char symbols[] = {[OVERFLOW_ADD] = '+',
                                   [OVERFLOW_SUBTRACT] = '-',
                                   [OVERFLOW_MULTIPLY] = '*',
                                   [OVERFLOW_DIVIDE] = '/'};
    fault_record *fault = site->overflow == OVERFLOW_HALF
                              ? emu_fault_warning(self, EMU_OVERFLOW, site->number)
                              : emu_fault_error(self, EMU_OVERFLOW, site->number);
    if (!fault)
        return;
    char number[NUMBER_TEXT_SIZE];
    switch (site->overflow) {
    case OVERFLOW_HALF:
        emu_fault_say(fault, "%s is too large for half, and becomes infinite",
                      number_print(emu_as_float((uint32_t)a), NUMBER_FLOAT, number));
        break;
    case OVERFLOW_BY_ZERO: emu_fault_say(fault, "integer division by zero"); break;
    case OVERFLOW_WRAP:
        emu_fault_say(fault, "%" PRId64 " does not fit in %" PRIu32 " bits, and becomes %" PRId64,
                      (int64_t)a, site->bits, (int64_t)b);
        emu_fault_note(fault, address_site, "the result decides this address");
        break;
    default:
        emu_fault_say(fault,
                      "%" PRId64 " %c %" PRId64 " does not fit in a signed %" PRIu32 "-bit integer",
                      (int64_t)a, symbols[site->overflow], (int64_t)b, site->bits);
    }
}
