// Evaluates FOIL_TERM for each element of a tile, and stores it in operand 0 if it has a value.

kernel void FOIL_KERNEL(FOIL_WALK_PARAMETERS FOIL_PARAMETERS) {
    FOIL_OPERANDS
    FOIL_FIND_TILE
    for (long foil_step = 0; foil_step < foil_steps; foil_step++) {
        for (long foil_along = 0; foil_along < foil_length; foil_along += FOIL_WALK_LANES) {
            if (foil_thread < uint(foil_length - foil_along)) {
#if FOIL_HAS_RESULT
                FOIL_WRITE(0, FOIL_TERM);
#else
                FOIL_TERM;
#endif
            }
        }
    }
}
