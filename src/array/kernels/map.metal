// Evaluates FOIL_TERM at each position, and stores it in operand 0 if it has a value.

#if FOIL_HAS_RESULT
#define FOIL_EVALUATE FOIL_WRITE(0, FOIL_TERM)
#else
#define FOIL_EVALUATE FOIL_TERM
#endif

#if FOIL_IS_FLAT

kernel void FOIL_KERNEL(constant long *foil_table [[buffer(0)]],
                        uint foil_thread [[thread_position_in_grid]] FOIL_PARAMETERS) {
    FOIL_OPERANDS
    const long foil_step = 0, foil_along = 0, foil_lane = foil_thread;
    FOIL_EVALUATE;
}

#else

kernel void FOIL_KERNEL(FOIL_WALK_PARAMETERS FOIL_PARAMETERS) {
    FOIL_OPERANDS
    FOIL_FIND_TILE
    for (long foil_step = 0; foil_step < foil_steps; foil_step++) {
        for (long foil_along = 0; foil_along < foil_length; foil_along += FOIL_WALK_LANES) {
            if (foil_thread < uint(foil_length - foil_along))
                FOIL_EVALUATE;
        }
    }
}

#endif
