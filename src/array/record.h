/* Structs and unions as NumPy's records. A struct keeps its layout, and names its fields. A union
 * has for each member a bool `is_NAME`, and unless that member is empty, its value `NAME`. */
#ifndef FOIL_ARRAY_RECORD_H
#define FOIL_ARRAY_RECORD_H

#include "array/call.h"
#include "support/text.h"

/* Turns the host data in `file` into records, and describes those in `descr`, which stays empty for
 * a struct that can only be saved as bytes. */
foil_status records_from_elements(array_type type, npy_array *file, text_buffer *descr);

/* The reverse. It finds fields by name, and converts their values. */
foil_status elements_from_records(array_call *call, array_type type, npy_array *file,
                                  const char *path);

/* The union that a file's fields spell. Any other records need a type from the caller. */
foil_status type_of_records(array_call *call, const npy_array *file, const char *path,
                            array_type *type);

#endif
