/* The compiler adds the tests, as REPORT instructions. This puts their operands into words. */
#include "emulator/runtime/checks/fast_math.h"

#include "emulator/runtime/fault.h"
#include "support/number.h"

#include <inttypes.h>

#define SAFE_MODE "'#pragma METAL fp math_mode(safe)' in this block, or compile with safe math"

static const char *cure_for(site_licence licence) {
    switch (licence) {
    case LICENCE_RECIPROCAL: return "to divide here, use precise::divide, or put " SAFE_MODE;
    case LICENCE_FINITE: return "to test for NaN, use isnan, or put " SAFE_MODE;
    default: return "to keep this as written, put " SAFE_MODE;
    }
}

static const char *print(uint64_t bits, char text[NUMBER_TEXT_SIZE]) {
    return number_print(number_decode((uint32_t)bits, NUMBER_FLOAT), NUMBER_FLOAT, text);
}

static void describe_rewrite(fault_record *fault, const program_site *site, uint64_t result,
                             uint64_t as_written) {
    static const char *const wordings[] = {
#define SITE_LICENCE(NAME, name, wording) wording,
#include "emulator/runtime/sites.def"
    };
    const char *deed = wordings[site->licence];
    char x[NUMBER_TEXT_SIZE], y[NUMBER_TEXT_SIZE];
    switch (site->effect) {
    case EFFECT_COMPARISON:
        emu_fault_say(fault, "fast math %s, which reverses this comparison", deed);
        break;
    case EFFECT_CONVERSION:
        emu_fault_say(fault, "fast math %s, so this converts to %" PRId64 ", and not to %" PRId64,
                      deed, (int64_t)result, (int64_t)as_written);
        break;
    case EFFECT_ROUNDING:
        emu_fault_say(fault, "fast math %s, so this rounds to %s, and not to %s", deed,
                      print(result, x), print(as_written, y));
        break;
    default:
        emu_fault_say(fault, "fast math %s, so this gives %s, and not %s", deed, print(result, x),
                      print(as_written, y));
    }
}

void emu_fast_math_report(worker *self, const program_site *site, uint64_t result,
                          uint64_t as_written, uint32_t cause) {
    fault_record *fault = emu_fault_warning(self, EMU_FAST_MATH, site->number);
    if (!fault)
        return;
    if (site->licence != LICENCE_FUNCTION) {
        describe_rewrite(fault, site, result, as_written);
        emu_fault_note(fault, cause, "%s", cure_for(site->licence));
        return;
    }
    char x[NUMBER_TEXT_SIZE], y[NUMBER_TEXT_SIZE];
    emu_fault_say(fault, "fast %s(%s) gives %s; use precise::%s", site->name, print(as_written, x),
                  print(result, y), site->name);
}
