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

/* An access's form. LOAD_WORD and STORE_WORD pass constants, which removes most of the code. */
typedef struct {
    cpu_isa isa;
    uint32_t count, width;
    bool is_in_frame;
} access_form;

/* The rest of `locate`, for lanes that may differ. `rest` is how far a lane may lie past the first.
 */
SPECIALISED bool find_pattern(access_form form, lane_access *restrict access,
                              const uint64_t *restrict pointers, uint32_t misalignment,
                              uint64_t rest) {
    const uint32_t mask = access->mask, first = (uint32_t)__builtin_ctz(mask);
    const uint32_t size = form.count * form.width, farthest = 1 << 30;
    const uint64_t base = pointers[first];
    uint32_t distances[EMU_LANES], is_far[EMU_LANES], doubts[EMU_LANES];
    EACH_LANE(lane) {
        const uint64_t wide = pointers[lane] - base;
        distances[lane] = (uint32_t)wide;
        is_far[lane] = (uint32_t)(wide >> 32) ^ (uint32_t)((int32_t)wide >> 31);
        access->distances[lane] = (int32_t)((uint32_t)wide & -(uint32_t)emu_has_lane(mask, lane));
    }
    EACH_LANE(lane)
    doubts[lane] = is_far[lane] | (distances[lane] - ((uint32_t)lane - first) * size);
    if (!lanes_any(form.isa, doubts, mask)) {
        access->pattern = LANES_IN_ORDER;
        return !(size & misalignment && mask >> first != 1) &&
               (uint64_t)(EMU_LANES - 1 - __builtin_clz(mask) - first) * size <= rest;
    }
    EACH_LANE(lane)
    doubts[lane] = is_far[lane] | (distances[lane] & (-REGISTER_BYTES | misalignment));
    if (lanes_any(form.isa, doubts, mask))
        access->pattern = LANES_SCATTERED;
    else
        access->pattern = lanes_any(form.isa, distances, mask) ? LANES_NEARBY : LANES_TOGETHER;
    if (access->pattern != LANES_SCATTERED && rest >= REGISTER_BYTES)
        return true;
    const uint32_t below = access->offset < farthest ? (uint32_t)access->offset : farthest;
    const uint32_t span = below + (rest < farthest ? (uint32_t)rest : farthest);
    EACH_LANE(lane)
    doubts[lane] =
        is_far[lane] | (distances[lane] & misalignment) | (distances[lane] + below > span);
    return !lanes_any(form.isa, doubts, mask);
}

/* False unless every running lane is aligned, within the object, and within 1 GiB of the first. */
SPECIALISED bool locate(access_form form, const interpreter *self, const instruction *now,
                        const bound_object *object, lane_access *access) {
    const program_site *site = &self->host->sites[now->extra];
    const uint64_t *pointers = interp_register(self, now->a);
    const uint32_t mask = self->mask, size = form.count * form.width;
    /* An element that straddles words is not contiguous in a frame. */
    const uint32_t misalignment =
        (site->alignment - 1) | (form.is_in_frame ? (form.width - 1) % WORD : 0);
    const uint64_t offset =
        pointers[__builtin_ctz(mask)] + (uint64_t)(int32_t)now->result - object->first;
    if (object->length < size || offset > object->length - size || offset & misalignment ||
        interp_undefined(self, now->a))
        return false;
    access->site = site;
    access->object = object;
    access->offset = offset;
    access->mask = mask;
    access->size = size;
    if (!(now->detail & BC_ONE_POINTER))
        return find_pattern(form, access, pointers, misalignment, object->length - size - offset);
    access->pattern = LANES_TOGETHER;
    EACH_LANE(lane)
    access->distances[lane] = 0;
    return true;
}

/* The object's first byte; in a frame, lane 0's. */
SPECIALISED uint8_t *start_of(access_form form, const interpreter *self,
                              const bound_object *object) {
    const worker *host = self->host;
    if (object->host)
        return object->host;
    return host->scratch + object->scratch_offset +
           (form.is_in_frame ? host->abi.simdgroup * host->abi.frame_stride : 0);
}

/* Moving one element of each lane */

/* `at` is the first lane's element. Idle lanes read that too, so that no other byte is touched. */
#define DEFINE_MOVES(bits)                                                                         \
    typedef op_value##bits __attribute__((may_alias, aligned(1))) loose##bits;                     \
    SPECIALISED void gather##bits(access_form form, const lane_access *restrict access,            \
                                  const uint8_t *restrict at, op_value##bits *restrict to) {       \
        const uint32_t mask = access->mask;                                                        \
        const loose##bits *row = (const loose##bits *)at - __builtin_ctz(mask);                    \
        if (access->pattern == LANES_TOGETHER) {                                                   \
            const op_value##bits value = *(const loose##bits *)at;                                 \
            EACH_LANE(lane)                                                                        \
            to[lane] = value;                                                                      \
        } else if (access->pattern != LANES_IN_ORDER || form.count != 1) {                         \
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
    SPECIALISED void scatter##bits(access_form form, const lane_access *restrict access,           \
                                   uint8_t *restrict at, const op_value##bits *restrict from) {    \
        const uint32_t mask = access->mask;                                                        \
        loose##bits *row = (loose##bits *)at - __builtin_ctz(mask);                                \
        if (access->pattern != LANES_IN_ORDER || form.count != 1) {                                \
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

SPECIALISED void move_in_memory(access_form form, const lane_access *access, uint8_t *at,
                                void *lanes, bool stores) {
    switch (form.width) {
    case 1: stores ? scatter8(form, access, at, lanes) : gather8(form, access, at, lanes); break;
    case 2: stores ? scatter16(form, access, at, lanes) : gather16(form, access, at, lanes); break;
    case 4: stores ? scatter32(form, access, at, lanes) : gather32(form, access, at, lanes); break;
    default: stores ? scatter64(form, access, at, lanes) : gather64(form, access, at, lanes);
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
SPECIALISED void move_in_frame(access_form form, const lane_access *access, uint8_t *start,
                               uint64_t offset, void *lanes, bool stores) {
    const size_t width = form.width;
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
SPECIALISED bool permute_nearby(access_form form, const lane_access *access, const uint8_t *start,
                                uint64_t offset, uint32_t *lanes) {
    const bound_object *object = access->object;
    if (form.isa == ISA_BASELINE || access->pattern != LANES_NEARBY || form.width != WORD ||
        access->site->alignment < WORD ||
        (object->host && (offset + REGISTER_BYTES > object->length ||
                          (object->buffer && !object->declaration->only_read))))
        return false;
    uint32_t sources[EMU_LANES];
    EACH_LANE(lane)
    sources[lane] = (uint32_t)access->distances[lane] / WORD;
    lanes_permute(form.isa, lanes, start + offset, sources);
    return true;
}

SPECIALISED void move_element(access_form form, const lane_access *access, uint8_t *start,
                              uint32_t element, void *lanes, bool stores) {
    const uint64_t offset = access->offset + (uint64_t)element * form.width;
    if (form.is_in_frame)
        move_in_frame(form, access, start, offset, lanes, stores);
    else if (stores || !permute_nearby(form, access, start, offset, lanes))
        move_in_memory(form, access, start + offset, lanes, stores);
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

SPECIALISED bool transpose(access_form form, const interpreter *self, const lane_access *access,
                           uint8_t *start, const uint32_t *elements, bool stores) {
    if (form.count != 4 || access->pattern != LANES_IN_ORDER || access->mask != UINT32_MAX ||
        form.is_in_frame || (form.width != 2 && form.width != 4))
        return false;
    void *memory = start + access->offset, *lanes[4];
    for (int i = 0; i < 4; i++)
        lanes[i] = interp_register(self, elements[i]);
    if (form.width == 2)
        transpose16(memory, lanes[0], lanes[1], lanes[2], lanes[3], stores);
    else
        transpose32(memory, lanes[0], lanes[1], lanes[2], lanes[3], stores);
    return true;
}

SPECIALISED void move_elements(access_form form, const interpreter *self, const lane_access *access,
                               uint8_t *start, const uint32_t *elements, bool stores) {
    if (!transpose(form, self, access, start, elements, stores))
        for (uint32_t i = 0; i < form.count; i++)
            move_element(form, access, start, i, interp_register(self, elements[i]), stores);
}

/* The shadows of memory */

SPECIALISED uint8_t *shadow_of(const interpreter *self, const uint8_t *scratch) {
    return self->host->scratch_shadow + (scratch - self->host->scratch);
}

/* The scratch's shadow is laid out as the scratch is, so the same code reads it. The results serve
 * as room for that. */
SPECIALISED bool is_defined_scratch(access_form form, const interpreter *self,
                                    const lane_access *access, uint8_t *start,
                                    const uint32_t *elements) {
    for (uint32_t i = 0; i < form.count; i++) {
        uint32_t *words = interp_register(self, elements[i]);
        if (form.is_in_frame && access->mask != UINT32_MAX)
            memset(words, 0, (size_t)form.width * EMU_LANES);
        move_element(form, access, shadow_of(self, start), i, words, false);
        const uint32_t used =
            form.width < WORD ? (1U << form.width * EMU_LANES / WORD) - 1 : UINT32_MAX;
        if (lanes_any(form.isa, words, used) ||
            (form.width > WORD && lanes_any(form.isa, words + EMU_LANES, used)))
            return false;
    }
    return true;
}

SPECIALISED bool is_defined(access_form form, const interpreter *self, const lane_access *access,
                            uint8_t *start, const uint32_t *elements) {
    const bound_object *object = access->object;
    if (!object->host)
        return is_defined_scratch(form, self, access, start, elements);
    return !object->buffer || emu_buffer_is_all_written(object->buffer) ||
           emu_buffer_lanes_are_written(access);
}

/* The instructions */

SPECIALISED void interleave(uint8_t *restrict to, const uint8_t *restrict lanes, size_t size,
                            size_t width) {
    for (size_t lane = 0; lane < EMU_LANES; lane++)
        memcpy(to + lane * size, lanes + lane * width, width);
}

static void watch_store(const interpreter *self, const lane_access *access,
                        const uint32_t *elements) {
    const size_t width = access->site->width, count = access->site->count;
    uint8_t bytes[EMU_LANES * MAX_ACCESS_BYTES];
    for (size_t i = 0; i < count; i++) {
        const uint8_t *lanes = interp_register(self, elements[i]);
        if (width == WORD)
            interleave(bytes + i * width, lanes, access->size, WORD);
        else if (width == 2)
            interleave(bytes + i * width, lanes, access->size, 2);
        else
            interleave(bytes + i * width, lanes, access->size, width);
    }
    emu_race_access(self->host, access, bytes);
}

/* Each of these gives false if the access must go lane by lane. */
SPECIALISED bool load(access_form form, interpreter *self, const instruction *now,
                      const bound_object *object) {
    const uint32_t *elements = interp_list(self, now);
    uint8_t *start = start_of(form, self, object);
    lane_access access;
    if (!locate(form, self, now, object, &access) ||
        (self->host->has_shadows && !is_defined(form, self, &access, start, elements)))
        return false;
    move_elements(form, self, &access, start, elements, false);
    for (uint32_t i = 0; self->undefined && i < form.count; i++)
        self->undefined[elements[i]] = 0;
    if (emu_may_race(self->host, access.site, object))
        emu_race_access(self->host, &access, NULL);
    return true;
}

SPECIALISED bool store(access_form form, interpreter *self, const instruction *now,
                       const bound_object *object) {
    static const uint32_t zeros[EMU_MAX_ELEMENTS];
    const uint32_t *elements = interp_list(self, now);
    for (uint32_t i = 0; self->undefined && i < form.count; i++)
        if (interp_undefined(self, elements[i]))
            return false;
    lane_access access;
    if (object->declaration->read_only || !locate(form, self, now, object, &access))
        return false;
    uint8_t *start = start_of(form, self, object);
    move_elements(form, self, &access, start, elements, true);
    self->host->has_left_a_trace |= object->buffer != NULL;
    if (object->buffer && !emu_buffer_is_all_written(object->buffer))
        emu_buffer_mark_lanes_written(&access);
    else if (!object->host && self->host->has_shadows)
        move_elements(form, self, &access, shadow_of(self, start), zeros, true);
    if (object->is_watched && form.count == 1)
        emu_race_access(self->host, &access, interp_register(self, elements[0]));
    else if (object->is_watched)
        watch_store(self, &access, elements);
    return true;
}

SPECIALISED void access_any(cpu_isa isa, interpreter *self, const instruction *now, bool stores) {
    const program_site *site = &self->host->sites[now->extra];
    const bound_object *object = find_object(self, now);
    const access_form form = {isa, site->count, site->width, object && object->is_in_frame};
    if (!object || !(stores ? store(form, self, now, object) : load(form, self, now, object)))
        interp_access_by_lane(self, now);
}

SPECIALISED void access_word(cpu_isa isa, interpreter *self, const instruction *now, bool stores) {
    const bound_object *object = &self->host->objects[now->b];
    const access_form form = {isa, 1, WORD, false};
    if (!(stores ? store(form, self, now, object) : load(form, self, now, object)))
        interp_access_by_lane(self, now);
}

#define DEFINE_ACCESS(name, function, stores)                                                      \
    SPECIALISED void name(cpu_isa isa, interpreter *self, const instruction *now) {                \
        function(isa, self, now, stores);                                                          \
    }                                                                                              \
    INSTRUCTION_CLONES(name)
DEFINE_ACCESS(load_any, access_any, false)
DEFINE_ACCESS(store_any, access_any, true)
DEFINE_ACCESS(load_word, access_word, false)
DEFINE_ACCESS(store_word, access_word, true)

instruction_clones interp_accesses[BC_STORE_WORD - BC_LOAD + 1] = {
    ISA_TABLE(load_any), ISA_TABLE(store_any), ISA_TABLE(load_word), ISA_TABLE(store_word)};
