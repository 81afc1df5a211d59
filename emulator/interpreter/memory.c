/* Loads and stores of a whole SIMD-group. One pass over the pointers checks the bounds of all lanes
 * and finds how they lie, and then whole vectors move where they can. An access that has anything
 * to report, or an undefined bit to move, goes to by_lane.c instead, before it has changed
 * anything. */
#include "emulator/interpreter/lanes.h"
#include "emulator/interpreter/state.h"
#include "emulator/runtime/buffer_shadow.h"
#include "emulator/runtime/checks/race/race.h"
#include "emulator/runtime/objects.h"

#define EACH_LANE(lane) for (int32_t lane = 0; (lane) < EMU_LANES; (lane)++)

/* Finding the lanes */

/* NULL if the lanes use several. */
SPECIALISED const bound_object *find_object(const interpreter *self, const instruction *now) {
    const worker *host = self->host;
    if (now->detail & BC_KNOWN_OBJECT)
        return &host->objects[now->b];
    const uint32_t *numbers = interp_register(self, now->b);
    const uint32_t number = numbers[__builtin_ctz(self->mask)], mask = self->mask;
    uint32_t differences = 0;
    EACH_LANE(lane)
    differences |= (numbers[lane] ^ number) & -(uint32_t)emu_has_lane(mask, lane);
    return differences || number >= host->launch->object_count ? NULL : &host->objects[number];
}

/* `below` and `above` are how far a lane may lie from the first. */
SPECIALISED bool find_distances(lane_access *restrict access, const uint64_t *restrict pointers,
                                uint32_t below, uint32_t above) {
    enum { DIFFERS = 1 << 26, SKIPS = 1 << 27, STRAYS = 1 << 28, OUTSIDE = 1 << 29 };
    const uint32_t mask = access->mask, first = (uint32_t)__builtin_ctz(mask), size = access->size;
    const uint32_t misalignment = access->alignment - 1;
    const uint64_t base = pointers[first];
    uint32_t found = 0;
    EACH_LANE(lane) {
        const uint64_t wide = pointers[lane] - base;
        const uint32_t distance = (uint32_t)wide, active = -(uint32_t)emu_has_lane(mask, lane);
        const uint32_t high = (uint32_t)((wide + below) >> 32);
        access->distances[lane] = (int32_t)(distance & active);
        found |= active & ((high | (distance & misalignment) ? OUTSIDE : 0) |
                           (distance + below > below + above ? OUTSIDE : 0) |
                           (distance ? DIFFERS : 0) | (distance >= REGISTER_BYTES ? STRAYS : 0) |
                           (distance != ((uint32_t)lane - first) * size ? SKIPS : 0));
    }
    access->pattern = !(found & SKIPS)     ? LANES_IN_ORDER
                      : !(found & DIFFERS) ? LANES_TOGETHER
                      : !(found & STRAYS)  ? LANES_NEARBY
                                           : LANES_SCATTERED;
    return !(found & OUTSIDE);
}

/* False unless every running lane is aligned, within one object, and within 1 GiB of the first. */
SPECIALISED bool locate(const interpreter *self, const instruction *now, lane_access *access) {
    const uint64_t farthest = 1 << 30;
    const program_site *site = access->site = &self->host->sites[now->extra];
    const bound_object *object = access->object = find_object(self, now);
    if (!object || interp_undefined(self, now->a))
        return false;
    const uint64_t *pointers = interp_register(self, now->a);
    access->mask = self->mask;
    access->size = site->count * site->width;
    /* An element that straddles words is not contiguous in a frame. */
    access->alignment =
        object->is_in_frame && site->alignment < site->width && site->alignment < WORD
            ? site->width
            : site->alignment;
    const uint64_t offset = access->offset =
        pointers[__builtin_ctz(self->mask)] + (uint64_t)(int32_t)now->result - object->first;
    if (object->length < access->size || offset > object->length - access->size ||
        offset & (access->alignment - 1))
        return false;
    if (now->detail & BC_ONE_POINTER) {
        access->pattern = LANES_TOGETHER;
        EACH_LANE(lane)
        access->distances[lane] = 0;
        return true;
    }
    const uint64_t rest = object->length - access->size - offset;
    return find_distances(access, pointers, (uint32_t)(offset < farthest ? offset : farthest),
                          (uint32_t)(rest < farthest ? rest : farthest));
}

/* The object's first byte; in a frame, lane 0's. */
SPECIALISED uint8_t *start_of(const interpreter *self, const bound_object *object) {
    const worker *host = self->host;
    if (object->host)
        return object->host;
    return host->scratch + object->scratch_offset +
           (object->is_in_frame ? host->abi.simdgroup * host->abi.frame_stride : 0);
}

/* Moving one element of each lane */

/* `at` is the first lane's element. Idle lanes read that too, so that no other byte is touched. */
#define DEFINE_MOVES(bits)                                                                         \
    typedef op_value##bits __attribute__((may_alias, aligned(1))) loose##bits;                     \
    SPECIALISED void gather##bits(const lane_access *restrict access, const uint8_t *restrict at,  \
                                  op_value##bits *restrict to) {                                   \
        const uint32_t mask = access->mask;                                                        \
        const loose##bits *row = (const loose##bits *)at - __builtin_ctz(mask);                    \
        if (access->pattern == LANES_TOGETHER) {                                                   \
            const op_value##bits value = *(const loose##bits *)at;                                 \
            EACH_LANE(lane)                                                                        \
            to[lane] = value;                                                                      \
        } else if (access->pattern != LANES_IN_ORDER || access->size != sizeof *to) {              \
            EACH_LANE(lane)                                                                        \
            to[lane] = *(const loose##bits *)(at + access->distances[lane]);                       \
        } else if (mask == UINT32_MAX) {                                                           \
            EACH_LANE(lane)                                                                        \
            to[lane] = row[lane];                                                                  \
        } else {                                                                                   \
            EACH_LANE(lane)                                                                        \
            to[lane] = emu_has_lane(mask, lane) ? row[lane] : 0;                                   \
        }                                                                                          \
    }                                                                                              \
    SPECIALISED void scatter##bits(const lane_access *restrict access, uint8_t *restrict at,       \
                                   const op_value##bits *restrict from) {                          \
        const uint32_t mask = access->mask;                                                        \
        loose##bits *row = (loose##bits *)at - __builtin_ctz(mask);                                \
        if (access->pattern != LANES_IN_ORDER || access->size != sizeof *from) {                   \
            FOR_EACH_LANE (lane, mask)                                                             \
                *(loose##bits *)(at + access->distances[lane]) = from[lane];                       \
        } else if (mask == UINT32_MAX) {                                                           \
            EACH_LANE(lane)                                                                        \
            row[lane] = from[lane];                                                                \
        } else {                                                                                   \
            EACH_LANE(lane)                                                                        \
            if (emu_has_lane(mask, lane))                                                          \
                row[lane] = from[lane];                                                            \
        }                                                                                          \
    }
DEFINE_MOVES(8)
DEFINE_MOVES(16)
DEFINE_MOVES(32)
DEFINE_MOVES(64)

SPECIALISED void move_in_memory(const lane_access *access, uint8_t *at, void *lanes, bool stores) {
    switch (access->site->width) {
    case 1: stores ? scatter8(access, at, lanes) : gather8(access, at, lanes); break;
    case 2: stores ? scatter16(access, at, lanes) : gather16(access, at, lanes); break;
    case 4: stores ? scatter32(access, at, lanes) : gather32(access, at, lanes); break;
    default: stores ? scatter64(access, at, lanes) : gather64(access, at, lanes);
    }
}

SPECIALISED void copy(uint8_t *memory, uint8_t *lane, size_t size, bool stores) {
    memcpy(stores ? memory : lane, stores ? lane : memory, size);
}

SPECIALISED void move_each_in_frame(const lane_access *access, uint8_t *start, uint64_t offset,
                                    uint8_t *lanes, size_t width, bool stores) {
    FOR_EACH_LANE (lane, access->mask) {
        const uint64_t byte = offset + (uint64_t)access->distances[lane];
        uint8_t *word = start + byte / WORD * WORD_STRIDE + (size_t)lane * WORD + byte % WORD;
        copy(word, lanes + lane * width, width < WORD ? width : WORD, stores);
        if (width > WORD)
            copy(word + WORD_STRIDE, lanes + lane * width + WORD, WORD, stores);
    }
}

SPECIALISED void move_row(uint32_t *restrict row, uint32_t *restrict lanes, uint32_t mask,
                          bool stores) {
    EACH_LANE(lane)
    if (stores)
        row[lane] ^= (row[lane] ^ lanes[lane]) & -(uint32_t)emu_has_lane(mask, lane);
    else
        lanes[lane] = row[lane] & -(uint32_t)emu_has_lane(mask, lane);
}

/* A frame has a row of 32 lanes for each word of a variable. */
SPECIALISED void move_in_frame(const lane_access *access, uint8_t *start, uint64_t offset,
                               void *lanes, bool stores) {
    const size_t width = access->site->width;
    if (width == WORD && access->pattern == LANES_TOGETHER)
        move_row((uint32_t *)(start + offset * EMU_LANES), lanes, access->mask, stores);
    else if (width == WORD)
        move_each_in_frame(access, start, offset, lanes, WORD, stores);
    else if (width == 1)
        move_each_in_frame(access, start, offset, lanes, 1, stores);
    else if (width == 2)
        move_each_in_frame(access, start, offset, lanes, 2, stores);
    else
        move_each_in_frame(access, start, offset, lanes, sizeof(uint64_t), stores);
}

/* Lanes that read words near one another, as a tile's do, take them out of one read. That also
 * reads words between and after them, so another worker must not be writing those. */
SPECIALISED bool permute_nearby(cpu_isa isa, const lane_access *access, const uint8_t *start,
                                uint64_t offset, uint32_t *lanes) {
    const bound_object *object = access->object;
    if (isa == ISA_BASELINE || access->pattern != LANES_NEARBY || access->site->width != WORD ||
        access->alignment < WORD ||
        (object->host && (offset + REGISTER_BYTES > object->length ||
                          (object->buffer && !object->declaration->only_read))))
        return false;
    uint32_t sources[EMU_LANES];
    EACH_LANE(lane)
    sources[lane] = (uint32_t)access->distances[lane] / WORD;
    lanes_permute(isa, lanes, start + offset, sources);
    return true;
}

SPECIALISED void move_element(cpu_isa isa, const lane_access *access, uint8_t *start,
                              uint32_t element, void *lanes, bool stores) {
    const uint64_t offset = access->offset + (uint64_t)element * access->site->width;
    if (access->object->is_in_frame)
        move_in_frame(access, start, offset, lanes, stores);
    else if (stores || !permute_nearby(isa, access, start, offset, lanes))
        move_in_memory(access, start + offset, lanes, stores);
}

/* Moving whole vectors, such as float4, that lie end to end */

#define DEFINE_TRANSPOSE(bits)                                                                     \
    SPECIALISED void transpose##bits(loose##bits *restrict memory, op_value##bits *restrict x,     \
                                     op_value##bits *restrict y, op_value##bits *restrict z,       \
                                     op_value##bits *restrict w, bool stores) {                    \
        for (size_t lane = 0; lane < EMU_LANES; lane++) {                                          \
            loose##bits *own = memory + 4 * lane;                                                  \
            if (stores)                                                                            \
                own[0] = x[lane], own[1] = y[lane], own[2] = z[lane], own[3] = w[lane];            \
            else                                                                                   \
                x[lane] = own[0], y[lane] = own[1], z[lane] = own[2], w[lane] = own[3];            \
        }                                                                                          \
    }
DEFINE_TRANSPOSE(16)
DEFINE_TRANSPOSE(32)

SPECIALISED bool transpose(const interpreter *self, const lane_access *access, uint8_t *start,
                           const uint32_t *elements, bool stores) {
    const program_site *site = access->site;
    if (site->count != 4 || access->pattern != LANES_IN_ORDER || access->mask != UINT32_MAX ||
        access->object->is_in_frame || (site->width != 2 && site->width != 4))
        return false;
    void *memory = start + access->offset, *lanes[4];
    for (int i = 0; i < 4; i++)
        lanes[i] = interp_register(self, elements[i]);
    if (site->width == 2)
        transpose16(memory, lanes[0], lanes[1], lanes[2], lanes[3], stores);
    else
        transpose32(memory, lanes[0], lanes[1], lanes[2], lanes[3], stores);
    return true;
}

SPECIALISED void move_elements(cpu_isa isa, const interpreter *self, const lane_access *access,
                               uint8_t *start, const uint32_t *elements, bool stores) {
    if (!transpose(self, access, start, elements, stores))
        for (uint32_t i = 0; i < access->site->count; i++)
            move_element(isa, access, start, i, interp_register(self, elements[i]), stores);
}

/* The shadows of memory */

SPECIALISED uint8_t *shadow_of(const interpreter *self, const uint8_t *scratch) {
    return self->host->scratch_shadow + (scratch - self->host->scratch);
}

/* The scratch's shadow is laid out as the scratch is, so the same code reads it. The results serve
 * as room for that. */
SPECIALISED bool is_defined_scratch(cpu_isa isa, const interpreter *self, const lane_access *access,
                                    uint8_t *start, const uint32_t *elements) {
    const uint32_t width = access->site->width;
    uint32_t undefined = 0;
    for (uint32_t i = 0; i < access->site->count; i++) {
        loose32 *words = interp_register(self, elements[i]);
        if (access->object->is_in_frame && access->mask != UINT32_MAX)
            memset(words, 0, (size_t)width * EMU_LANES);
        move_element(isa, access, shadow_of(self, start), i, words, false);
        if (width == WORD)
            EACH_LANE(lane)
        undefined |= words[lane];
        for (uint32_t word = 0; width != WORD && word < width * EMU_LANES / WORD; word++)
            undefined |= words[word];
    }
    return !undefined;
}

SPECIALISED bool is_defined(cpu_isa isa, const interpreter *self, const lane_access *access,
                            uint8_t *start, const uint32_t *elements) {
    const bound_object *object = access->object;
    if (!object->host)
        return is_defined_scratch(isa, self, access, start, elements);
    return !object->buffer || emu_buffer_is_all_written(object->buffer) ||
           emu_buffer_lanes_are_written(access);
}

/* The instructions */

static void access_by_lane(interpreter *self, const instruction *now) {
    if (self->undefined)
        interp_report_use(self, now->a, now->extra);
    interp_access_by_lane(self, now);
}

SPECIALISED void interleave(uint8_t *restrict to, const uint8_t *restrict lanes, size_t size,
                            size_t width) {
    for (size_t lane = 0; lane < EMU_LANES; lane++)
        memcpy(to + lane * size, lanes + lane * width, width);
}

static void watch_store(const interpreter *self, const lane_access *access,
                        const uint32_t *elements) {
    const size_t width = access->site->width, count = access->site->count;
    uint8_t bytes[EMU_LANES * MAX_ACCESS_BYTES];
    for (size_t i = 0; count > 1 && i < count; i++) {
        const uint8_t *lanes = interp_register(self, elements[i]);
        if (width == WORD)
            interleave(bytes + i * width, lanes, access->size, WORD);
        else if (width == 2)
            interleave(bytes + i * width, lanes, access->size, 2);
        else
            interleave(bytes + i * width, lanes, access->size, width);
    }
    emu_race_access(self->host, access, count > 1 ? bytes : interp_register(self, elements[0]));
}

SPECIALISED void load(cpu_isa isa, interpreter *self, const instruction *now) {
    const uint32_t *elements = interp_list(self, now);
    lane_access access;
    uint8_t *start = locate(self, now, &access) ? start_of(self, access.object) : NULL;
    if (!start || (self->undefined && !is_defined(isa, self, &access, start, elements))) {
        access_by_lane(self, now);
        return;
    }
    move_elements(isa, self, &access, start, elements, false);
    for (uint32_t i = 0; self->undefined && i < access.site->count; i++)
        self->undefined[elements[i]] = 0;
    if (emu_may_race(self->host, access.site, access.object))
        emu_race_access(self->host, &access, NULL);
}

SPECIALISED void store(cpu_isa isa, interpreter *self, const instruction *now) {
    static const uint32_t zeros[EMU_MAX_ELEMENTS];
    const uint32_t *elements = interp_list(self, now);
    uint32_t undefined = 0;
    for (uint32_t i = 0; self->undefined && i < elements[-1]; i++)
        undefined |= interp_undefined(self, elements[i]);
    lane_access access;
    if (undefined || !locate(self, now, &access) || access.object->declaration->read_only) {
        access_by_lane(self, now);
        return;
    }
    const bound_object *object = access.object;
    uint8_t *start = start_of(self, object);
    if (object->is_watched)
        watch_store(self, &access, elements);
    move_elements(isa, self, &access, start, elements, true);
    if (object->buffer && !emu_buffer_is_all_written(object->buffer))
        emu_buffer_mark_lanes_written(&access);
    else if (!object->host && self->undefined)
        move_elements(isa, self, &access, shadow_of(self, start), zeros, true);
}

ISA_CLONES(load, (interpreter * self, const instruction *now), self, now)
ISA_CLONES(store, (interpreter * self, const instruction *now), self, now)
instruction_function *const interp_load[ISA_COUNT] = ISA_TABLE(load);
instruction_function *const interp_store[ISA_COUNT] = ISA_TABLE(store);
