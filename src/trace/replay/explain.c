#include "trace/replay/explain.h"

#include "support/hash.h"
#include "trace/diff/judge.h"

#include <foil/foil.h>

enum { MAX_VALUES = 3, SEEDS = 4 };

/* Each one's default comes first. */
static const struct {
    const char *name;
    int count;
    const char *values[MAX_VALUES];
} options[] = {
    {"contraction", 2, {"on", "off"}},
    {"denormals", 2, {"flush", "keep"}},
    {"sum_order", 3, {"neighbours", "halves", "sequential"}},
};

typedef struct {
    player *player;
    const tolerance_rules *rules;
    const trace_dispatch *recorded;
} experiment;

typedef struct {
    bool agrees; /* with the recording */
    hash128 results;
} trial;

static foil_status run_trial(const experiment *self, trial *seen) {
    foil_queue *queue = NULL;
    foil_status status = foil_queue_default(self->player->device, &queue);
    if (status != FOIL_OK)
        return status;
    performance played;
    status = player_run(self->player, self->recorded, queue, &played);
    foil_comparison *scratch = comparison_create(self->rules, "", "");
    if (status == FOIL_OK)
        status = scratch && comparison_add(scratch, 0, 0, "", NULL)
                     ? judge_dispatches(scratch, self->rules, self->recorded, &played.dispatch)
                     : core_out_of_memory();
    *seen = (trial){.agrees = foil_comparison_agrees(scratch)};
    for (size_t i = 0; status == FOIL_OK && i < played.dispatch.buffer_count; i++) {
        const trace_buffer *buffer = &played.dispatch.buffers[i];
        if (buffer->is_writable)
            hash_add(&seen->results, buffer->after.memory, (size_t)buffer->after.length);
    }
    foil_comparison_release(scratch);
    performance_free(&played);
    return status;
}

static int combination_count(void) {
    int count = 1;
    for (int i = 0; i < FOIL_COUNT(options); i++)
        count *= options[i].count;
    return count;
}

/* Sets every option, and names and counts those that are not at their defaults. */
static foil_status set_combination(foil_device *device, int combination, text_buffer *names,
                                   int *changes) {
    foil_status status = FOIL_OK;
    *changes = 0;
    text_truncate(names, 0);
    for (int i = 0; i < FOIL_COUNT(options) && status == FOIL_OK; i++) {
        const int choice = combination % options[i].count;
        combination /= options[i].count;
        status = foil_device_set_option(device, options[i].name, options[i].values[choice]);
        if (choice)
            text_printf(names, "%s%s=%s", (*changes)++ ? " with " : "", options[i].name,
                        options[i].values[choice]);
    }
    return status;
}

static foil_status try_orders(const experiment *self, const trial *baseline, text_buffer *text) {
    static const char *const seeds[SEEDS] = {"1", "2", "3", "4"};
    foil_status status = FOIL_OK;
    for (int i = 0; i < SEEDS && status == FOIL_OK && !text->length; i++) {
        trial seen = {0};
        status = foil_device_set_option(self->player->device, "seed", seeds[i]);
        if (status == FOIL_OK)
            status = run_trial(self, &seen);
        if (status == FOIL_OK && !hash_equal(seen.results, baseline->results))
            text_printf(text, "the result depends on thread order: seed=%s changes it", seeds[i]);
    }
    return status == FOIL_OK ? foil_device_set_option(self->player->device, "seed", "0") : status;
}

/* One option at a time, then two, and so on, until some remove the difference. */
static foil_status try_options(const experiment *self, text_buffer *text) {
    text_buffer names = {0};
    foil_status status = FOIL_OK;
    for (int wanted = 1; wanted <= FOIL_COUNT(options) && !text->length; wanted++) {
        for (int i = 0; i < combination_count() && status == FOIL_OK; i++) {
            int changes = 0;
            trial seen = {0};
            status = set_combination(self->player->device, i, &names, &changes);
            if (status == FOIL_OK && changes == wanted)
                status = run_trial(self, &seen);
            if (seen.agrees)
                text_printf(text, "%s%s", text->length ? " or " : "", text_string(&names));
        }
    }
    if (text->length)
        text_puts(text, " removes the difference");
    text->failed |= names.failed;
    text_free(&names);
    return status;
}

/* One worker makes the order of threads a function of the seed alone. */
static foil_status open_emulator(explainer *self, const player *original) {
    static const foil_option settings[] = {{"workers", "1"}, {"seed", "0"}};
    foil_device *device = NULL;
    const foil_status status =
        foil_device_open(&(foil_device_desc){.backend = "emulator",
                                             .checks = "default",
                                             .record = "",
                                             .options = settings,
                                             .option_count = FOIL_COUNT(settings)},
                         &device);
    if (status != FOIL_OK)
        return core_fail(status, "explaining needs the emulator: %s", foil_last_error());
    return player_init(&self->player, device, original->trace, original->source_root);
}

foil_status explain_dispatch(explainer *self, const player *original, const tolerance_rules *rules,
                             const trace_dispatch *recorded, text_buffer *explanation) {
    const experiment setting = {&self->player, rules, recorded};
    trial baseline = {0};
    int changes = 0;
    foil_status status = self->player.device ? FOIL_OK : open_emulator(self, original);
    if (status == FOIL_OK)
        status = set_combination(self->player.device, 0, explanation, &changes);
    if (status == FOIL_OK)
        status = run_trial(&setting, &baseline);
    if (status == FOIL_OK)
        status = try_orders(&setting, &baseline, explanation);
    if (status == FOIL_OK && !explanation->length && baseline.agrees)
        text_puts(explanation, "the emulator's default options remove the difference");
    if (status == FOIL_OK && !explanation->length)
        status = try_options(&setting, explanation);
    if (status == FOIL_OK && !explanation->length)
        text_puts(explanation, "no numeric option of the emulator removes the difference, and the "
                               "result does not depend on thread order");
    return status == FOIL_OK && explanation->failed ? core_out_of_memory() : status;
}

void explainer_free(explainer *self) {
    player_free(&self->player);
    foil_device_close(self->player.device);
}
