/* The trace that --record starts. */
#ifndef FOIL_CLI_RECORDING_H
#define FOIL_CLI_RECORDING_H

/* Gives an exit status. */
int recording_begin(const char *directory);

/* Removes the trace's directory, if recording_begin made one. For a command that was refused, so
 * that an empty trace does not stand in the way of the corrected one. */
void recording_discard(void);

/* Call this when every program that recorded has succeeded. It gives an exit status. */
int recording_end(void);

#endif
