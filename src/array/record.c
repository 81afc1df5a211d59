#include "array/record.h"
#include "support/grow.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FLAG_PREFIX "is_"

enum { MOST_MEMBERS = 256 };

/* A record's fields, flattened as a reader flattens a file's. One of NPY_RECORD is `count` bytes.
 */
typedef struct {
    npy_field *leaves;
    size_t count, capacity, size;
    text_buffer descr;
    struct {
        size_t flag, offset; /* the number of its flag's leaf, and where its value is */
    } members[MOST_MEMBERS];
} record_layout;

static void layout_free(record_layout *layout) {
    free(layout->leaves);
    text_free(&layout->descr);
}

static void add_leaf(record_layout *layout, const char *prefix, const char *name, npy_field leaf) {
    (void)snprintf(leaf.name, sizeof leaf.name, "%s%s", prefix, name);
    if (GROW(layout->leaves, layout->capacity, layout->count + 1))
        layout->leaves[layout->count++] = leaf;
    else
        layout->descr.failed = true;
}

/* NumPy's fields have distinct names, and do not overlap. */
static bool has_fields(array_type type) {
    for (const foil_field *a = type->fields; a && a < type->fields + type->field_count; a++) {
        for (const foil_field *b = type->fields; b < a; b++)
            if (strcmp(a->name, b->name) == 0 ||
                (a->offset < b->offset + b->size && b->offset < a->offset + a->size))
                return false;
        if (!*a->name || strpbrk(a->name, "'\\\n"))
            return false;
    }
    return type->field_count > 0;
}

static void add_leaves(record_layout *layout, const char *name, array_type type, size_t offset,
                       size_t count) {
    if (!has_fields(type)) {
        npy_field leaf = {
            .type = NPY_RECORD, .offset = offset, .count = count * (size_t)type->size};
        if (type_is_number(type)) {
            leaf.type = type == TYPE(C32) ? NPY_F16 : type_to_npy(type);
            leaf.count /= npy_type_size(leaf.type);
        }
        add_leaf(layout, "", name, leaf);
        return;
    }
    for (size_t copy = 0; copy < count; copy++, offset += (size_t)type->size) {
        for (const foil_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            array_type inner = foil_type_get_info(field->type);
            add_leaves(layout, field->name, inner, offset + (size_t)field->offset,
                       (size_t)(field->size / inner->size));
        }
    }
}

static void describe_field(text_buffer *text, const char *name, array_type type, int64_t count);

static void describe_struct(text_buffer *text, array_type type) {
    text_putc(text, '[');
    for (int64_t at = 0; at < type->size;) {
        const foil_field *next = NULL;
        for (const foil_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            if (field->offset >= at && (!next || field->offset < next->offset))
                next = field;
        }
        const int64_t padding = (next ? next->offset : type->size) - at;
        if (padding > 0)
            text_printf(text, "('', '|V%" PRId64 "'), ", padding);
        if (!next)
            break;
        array_type inner = foil_type_get_info(next->type);
        describe_field(text, next->name, inner, next->size / inner->size);
        at = next->offset + next->size;
    }
    text_putc(text, ']');
}

static void describe_field(text_buffer *text, const char *name, array_type type, int64_t count) {
    text_printf(text, "('%s', ", name);
    if (has_fields(type)) {
        describe_struct(text, type);
    } else if (type_is_number(type) && type != TYPE(BF16)) {
        count *= type == TYPE(C32) ? 2 : 1;
        text_printf(text, "'<%s'", npy_type_code(type == TYPE(C32) ? NPY_F16 : type_to_npy(type)));
    } else {
        text_printf(text, "'|V%" PRId64 "'", type->size);
    }
    if (count > 1)
        text_printf(text, ", (%" PRId64 ",)", count);
    text_puts(text, "), ");
}

static void lay_out_union(record_layout *layout, array_type type) {
    text_putc(&layout->descr, '[');
    for (int64_t selector = 0; selector < type->member_count; selector++) {
        array_type member = type_member(type, selector);
        layout->members[selector].flag = layout->count;
        add_leaf(layout, FLAG_PREFIX, member->name,
                 (npy_field){.type = NPY_BOOL, .offset = layout->size++, .count = 1});
        text_printf(&layout->descr, "('" FLAG_PREFIX "%s', '|b1'), ", member->name);
        /* A bfloat is the upper half of a float, which NumPy has. */
        array_type stored = member == TYPE(BF16) ? TYPE(F32) : member;
        layout->size += (size_t)stored->size;
        layout->members[selector].offset = layout->size - (size_t)member->size;
        if (member->size > 0) {
            add_leaves(layout, member->name, member, layout->members[selector].offset, 1);
            describe_field(&layout->descr, member->name, stored, 1);
        }
    }
    text_putc(&layout->descr, ']');
}

static foil_status lay_out(record_layout *layout, array_type type) {
    *layout = (record_layout){.size = type_is_union(type) ? 0 : (size_t)type->size};
    if (type_is_union(type)) {
        lay_out_union(layout, type);
    } else if (has_fields(type)) {
        add_leaves(layout, "", type, 0, 1);
        describe_struct(&layout->descr, type);
    }
    return layout->descr.failed ? core_out_of_memory() : FOIL_OK;
}

static uint8_t *allocate(int64_t count, size_t size) {
    return calloc((size_t)larger(count, 1), size);
}

static void replace_data(npy_array *file, void *data, size_t item_size) {
    free(file->data);
    file->data = data;
    file->item_size = item_size;
}

static foil_status pack_unions(const record_layout *layout, array_type type, npy_array *file) {
    uint8_t *records = allocate(file->count, layout->size);
    if (!records)
        return core_out_of_memory();
    const uint8_t *slots = file->data, *selectors = slots + (file->count * type->size);
    for (int64_t n = 0; n < file->count; n++) {
        uint8_t *record = records + ((size_t)n * layout->size);
        const int selector = selectors[n];
        /* An uninitialised element may name no member, and then no flag is set. */
        if (selector < type->member_count) {
            record[layout->leaves[layout->members[selector].flag].offset] = true;
            memcpy(record + layout->members[selector].offset, slots + (n * type->size),
                   (size_t)type_member(type, selector)->size);
        }
    }
    replace_data(file, records, layout->size);
    return FOIL_OK;
}

foil_status records_from_elements(array_type type, npy_array *file, text_buffer *descr) {
    record_layout layout;
    foil_status status = lay_out(&layout, type);
    if (status == FOIL_OK && type_is_union(type))
        status = pack_unions(&layout, type, file);
    *descr = layout.descr;
    free(layout.leaves);
    return status;
}

static size_t bytes_of(const npy_field *field) {
    return field->count * (field->type == NPY_RECORD ? 1 : npy_type_size(field->type));
}

static size_t reals_in(const npy_field *field) {
    return bytes_of(field) / npy_type_size(npy_type_part(field->type));
}

static bool can_fill(const npy_field *from, const npy_field *to) {
    if (to->type == NPY_RECORD)
        return bytes_of(from) == bytes_of(to);
    return npy_type_part(to->type) != to->type ? from->count == to->count
                                               : reals_in(from) == to->count;
}

/* The file's field for leaf `n`, which is one of those from leaf `first` on. Nested structs repeat
 * names, so the kth leaf of a name takes the kth field, counting from field `start`. */
static const npy_field *find_field(const record_layout *layout, size_t first, size_t n,
                                   const npy_array *file, size_t start) {
    const npy_field *leaf = &layout->leaves[n];
    size_t earlier = 0;
    for (size_t i = first; i < n; i++)
        earlier += strcmp(layout->leaves[i].name, leaf->name) == 0;
    for (size_t i = start; i < file->field_count; i++)
        if (strcmp(file->fields[i].name, leaf->name) == 0 && earlier-- == 0)
            return can_fill(&file->fields[i], leaf) ? &file->fields[i] : NULL;
    return NULL;
}

/* Sets `sources[n]` for each leaf. Gives the first leaf that has none, or NULL. */
static const npy_field *match_fields(const record_layout *layout, array_type type,
                                     const npy_array *file, npy_field *sources) {
    size_t first = 0, start = 0;
    for (size_t n = 0, member = 0; n < layout->count; n++) {
        const bool is_flag =
            member < (size_t)type->member_count && layout->members[member].flag == n;
        const bool is_inner = member > 0 && has_fields(type_member(type, (int64_t)member - 1));
        /* A member's own fields follow its flag. */
        const npy_field *found = is_flag || (member > 0 && !is_inner)
                                     ? find_field(layout, n, n, file, 0)
                                     : find_field(layout, first, n, file, start);
        if (!found)
            return &layout->leaves[n];
        sources[n] = *found;
        if (is_flag) {
            member++;
            first = n;
            start = (size_t)(found - file->fields);
        }
    }
    return NULL;
}

static foil_status convert_field(array_call *call, const npy_array *file, const npy_field *from,
                                 const npy_field *to, uint8_t *records, size_t record_size) {
    npy_array column = {.type = from->type,
                        .item_size = npy_type_size(from->type),
                        .rank = 1,
                        .shape = {file->count * (int64_t)from->count},
                        .count = file->count * (int64_t)from->count,
                        .data = allocate(file->count, bytes_of(from))};
    if (!column.data)
        return core_out_of_memory();
    for (size_t n = 0; n < (size_t)file->count; n++) {
        memcpy((char *)column.data + (n * bytes_of(from)),
               (const char *)file->data + (n * file->item_size) + from->offset, bytes_of(from));
    }
    npy_error why;
    errno = 0;
    const bool converts = to->type == NPY_RECORD || to->type == from->type ||
                          npy_convert(&column, to->type, from->name, &why);
    const foil_status failure = errno == ENOMEM ? FOIL_ERROR_MEMORY : FOIL_ERROR_INVALID;
    for (size_t n = 0; converts && n < (size_t)file->count; n++) {
        memcpy(records + (n * record_size) + to->offset, (char *)column.data + (n * bytes_of(to)),
               bytes_of(to));
    }
    npy_free(&column);
    return converts ? FOIL_OK : call_fail(call, failure, "field %s", why.text);
}

/* Gives the file's records the layout. */
static foil_status rearrange(array_call *call, const record_layout *layout,
                             const npy_field *sources, npy_array *file) {
    bool is_same = file->item_size == layout->size;
    for (size_t n = 0; n < layout->count; n++) {
        const npy_field *leaf = &layout->leaves[n];
        is_same &= sources[n].offset == leaf->offset &&
                   (sources[n].type == leaf->type || leaf->type == NPY_RECORD);
    }
    if (is_same)
        return FOIL_OK;
    uint8_t *records = allocate(file->count, layout->size);
    foil_status status = records ? FOIL_OK : core_out_of_memory();
    for (size_t n = 0; n < layout->count && status == FOIL_OK; n++)
        status = convert_field(call, file, &sources[n], &layout->leaves[n], records, layout->size);
    replace_data(file, records, layout->size);
    return status;
}

static foil_status unpack_unions(array_call *call, const record_layout *layout, array_type type,
                                 npy_array *file, const char *path) {
    uint8_t *slots = allocate(file->count, (size_t)type_bytes(type));
    if (!slots)
        return core_out_of_memory();
    for (int64_t n = 0; n < file->count; n++) {
        const uint8_t *record = (const uint8_t *)file->data + ((size_t)n * layout->size);
        int held = 0, selector = 0;
        for (int member = 0; member < type->member_count; member++) {
            if (record[layout->leaves[layout->members[member].flag].offset]) {
                held++;
                selector = member;
            }
        }
        if (held != 1) {
            free(slots);
            return call_fail(call, FOIL_ERROR_FORMAT,
                             "element %" PRId64 " of %s holds %d members of %s, and not one", n,
                             path, held, type->name);
        }
        memcpy(slots + (n * type->size), record + layout->members[selector].offset,
               (size_t)type_member(type, selector)->size);
        slots[(file->count * type->size) + n] = (uint8_t)selector;
    }
    replace_data(file, slots, (size_t)type_bytes(type));
    return FOIL_OK;
}

static foil_status read_as(array_call *call, const record_layout *layout, array_type type,
                           npy_array *file, const char *path, npy_field *sources) {
    const npy_field *lacking = match_fields(layout, type, file, sources);
    if (!lacking && layout->count > 0) {
        TRY(rearrange(call, layout, sources, file));
        return type_is_union(type) ? unpack_unions(call, layout, type, file, path) : FOIL_OK;
    }
    /* Failing that, a struct takes the bytes of any record of its size. One of two bytes looks like
     * a bfloat. */
    if (!type_is_union(type) && file->item_size == layout->size &&
        (file->type == NPY_RECORD || file->type == NPY_BF16))
        return FOIL_OK;
    DEMAND(call, !lacking || file->field_count == 0, "%s has no field that suits `%s` of %s", path,
           lacking->name, type->name);
    return call_fail(call, FOIL_ERROR_INVALID, "%s holds %s of %zu bytes, which is not %s", path,
                     npy_type_name(file->type), file->item_size, type->name);
}

foil_status elements_from_records(array_call *call, array_type type, npy_array *file,
                                  const char *path) {
    record_layout layout;
    foil_status status = lay_out(&layout, type);
    npy_field *sources = calloc(layout.count + 1, sizeof *sources);
    if (status == FOIL_OK)
        status = sources ? read_as(call, &layout, type, file, path, sources) : core_out_of_memory();
    free(sources);
    layout_free(&layout);
    return status;
}

static foil_type built_in_named(const char *name) {
    for (foil_type id = FOIL_BOOL; id <= FOIL_MISSING; id++)
        if (strcmp(foil_type_get_info(id)->name, name) == 0)
            return id;
    return 0;
}

foil_status type_of_records(array_call *call, const npy_array *file, const char *path,
                            array_type *type) {
    foil_type members[FOIL_MISSING], id;
    size_t count = 0, explained = 0;
    for (size_t n = 0; n < file->field_count && count < FOIL_MISSING; n++) {
        const char *name = file->fields[n].name;
        if (text_starts_with(name, FLAG_PREFIX) &&
            (id = built_in_named(name + strlen(FLAG_PREFIX)))) {
            members[count++] = id;
            explained += foil_type_get_info(id)->size > 0 ? 2 : 1;
        }
    }
    DEMAND(call, count > 0 && explained == file->field_count,
           "%s holds records, so it needs a `type`", path);
    const foil_status status = foil_type_union(members, (int64_t)count, &id);
    *type = foil_type_get_info(id);
    return status == FOIL_OK ? status : call_fail(call, status, "%s: %s", path, foil_last_error());
}
