/* Runs a kernel's bytecode, a SIMD-group at a time. */
#ifndef FOIL_INTERPRETER_INTERPRETER_H
#define FOIL_INTERPRETER_INTERPRETER_H

#include "emulator/runtime/launch.h"

/* Makes the calling thread a worker of a launch whose program is interpreted. Returns true once no
 * threadgroup is left to claim. Returns false, with threadgroups left, once emu_launch_offer has
 * succeeded; the caller must then run that program's `foil_main` in this worker's place. */
bool emu_interpret(emu_launch *launch);

#endif
