#include "cli/progress.h"

#include "support/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 10, QUIET_TICKS = 5, DEFAULT_COLUMNS = 80, ROOM_FOR_TIME = 10 };

#define ERASE_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char line[256]; /* empty while there is nothing to show */
static int ticks;      /* since the line was last empty */
static bool is_ticking;

static int terminal_columns(void) {
    struct winsize size;
    const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
    return is_known && size.ws_col > ROOM_FOR_TIME ? size.ws_col : DEFAULT_COLUMNS;
}

static void *tick(void *unused) {
    for (bool going = true; going;) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_PER_SECOND}, NULL);
        pthread_mutex_lock(&lock);
        going = is_ticking = line[0] != '\0';
        if (going && ++ticks >= QUIET_TICKS)
            (void)fprintf(stderr, ERASE_LINE "%.*s (%d s)", terminal_columns() - ROOM_FOR_TIME,
                          line, ticks / TICKS_PER_SECOND);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_show(const char *format, ...) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    (void)vsnprintf(line, sizeof line, format, arguments);
    pthread_t thread;
    if (!is_ticking && pthread_create(&thread, NULL, tick, NULL) == 0)
        is_ticking = pthread_detach(thread) == 0;
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

void progress_end(void) {
    pthread_mutex_lock(&lock);
    if (ticks >= QUIET_TICKS)
        (void)fputs(ERASE_LINE, stderr);
    line[0] = '\0';
    ticks = 0;
    pthread_mutex_unlock(&lock);
}
