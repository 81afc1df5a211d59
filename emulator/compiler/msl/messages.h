/* Messages in the user's terms: their file, line and column, the line itself, and MSL's words. */
#ifndef FOIL_COMPILER_MESSAGES_H
#define FOIL_COMPILER_MESSAGES_H

#include "emulator/compiler/base/job.h"
#include "emulator/compiler/clang/bridge.h"

/* All that clang has said about the unit. */
const char *messages_format(job *work, const clang_unit *unit);

/* "FILE:LINE:COL: LEVEL: TEXT", with the source line below it if `shows_line`. */
const char *messages_format_one(job *work, const clang_unit *unit, clang_message message,
                                bool shows_line);

_Noreturn void messages_fail_at(job *work, const clang_unit *unit, clang_location location,
                                const char *format, ...) __attribute__((format(printf, 4, 5)));

#endif
