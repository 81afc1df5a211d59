/* A line on standard error that says what is taking so long. It appears only on a terminal, and
 * only after half a second. */
#ifndef FOIL_CLI_PROGRESS_H
#define FOIL_CLI_PROGRESS_H

/* Sets the line's text. Any thread may call it. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Erases the line. Call it before printing anything else. */
void progress_end(void);

#endif
