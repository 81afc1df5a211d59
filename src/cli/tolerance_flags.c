#include "cli/tolerance_flags.h"

#include "support/number.h"

#include <math.h>

static bool parse_bound(const char *flag, const char *text, double *value) {
    return !text || (number_parse_double(text, value) && *value >= 0 && isfinite(*value)) ||
           !cli_error("%s takes a number from 0 up, not '%s'", flag, text);
}

int tolerance_flags_parse(const tolerance_flags *flags, const foil_tolerance **limits) {
    foil_tolerance *parsed = cli_alloc(1, sizeof *parsed);
    *limits = flags->ulp || flags->rtol || flags->atol ? parsed : NULL;
    if (flags->ulp && !number_parse_uint64(flags->ulp, &parsed->ulp))
        return cli_error("--ulp takes a whole number from 0 up, not '%s'", flags->ulp);
    const bool is_valid = parse_bound("--rtol", flags->rtol, &parsed->rtol) &&
                          parse_bound("--atol", flags->atol, &parsed->atol);
    return is_valid ? CLI_OK : CLI_REFUSED;
}
