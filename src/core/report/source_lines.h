/* Finds the text behind a report's file and line, in a library's own copy of its sources. */
#ifndef FOIL_CORE_REPORT_SOURCE_LINES_H
#define FOIL_CORE_REPORT_SOURCE_LINES_H

#include <foil/library.h>
#include <foil/report.h>

/* The frame's line as UTF-8 without its ending, for free(), or NULL. */
char *source_line_of(const foil_library_desc *library, const foil_frame *frame);

/* Where the kernel's name stands in its source, or else the source's start. */
foil_frame source_place_of_kernel(const foil_library_desc *library, const char *kernel);

#endif
