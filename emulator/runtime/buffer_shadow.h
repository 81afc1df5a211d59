/* Which bytes of a buffer have been written. launch.h has the rest. */
#ifndef FOIL_RUNTIME_BUFFER_SHADOW_H
#define FOIL_RUNTIME_BUFFER_SHADOW_H

#include "emulator/runtime/launch.h"

/* Bit n is set when byte `offset + n` was never written. `length` is from 1 to 64. */
uint64_t emu_buffer_unwritten(const emu_buffer *buffer, uint64_t offset, uint64_t length);

#endif
