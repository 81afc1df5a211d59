#include "emulator/interpreter/interpreter.h"

#include "emulator/runtime/worker.h"

/* The compiler writes no bytecode yet, so every program is machine code. */
bool emu_interpret(emu_launch *launch) {
    (void)launch;
    return false;
}
