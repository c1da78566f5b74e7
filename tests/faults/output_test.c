/* Each fault of faults.c, on each API. */
#include <stdlib.h>

#include "base/array.h"
#include "tests/faults/trial.h"

struct variant {
    enum gs_tracing tracing;
    bool is_other_format;
    bool on_stand_in;
};

static void survives(void **state)
{
    static const char *const endings[] = {".pftrace", ".json"};
    static const struct variant variants[] = {
        {GS_BY_LIBRARY, false, false},
        {GS_BY_LIBRARY, true, true},
        {GS_BY_LAUNCHER, false, true},
    };
    const struct gs_fault *fault = *state;
    size_t count = gs_job_way_count * GS_COUNT_OF(variants);
    struct gs_trial *trials = gs_test_alloc(count * sizeof *trials);
    for (size_t i = 0; i < count; i++) {
        size_t way = i / GS_COUNT_OF(variants);
        const struct variant *variant = &variants[i % GS_COUNT_OF(variants)];
        size_t format = (size_t)(fault - gs_faults) + way + variant->is_other_format;
        trials[i] = gs_trial_start((struct gs_trial){fault, &gs_job_ways[way], variant->tracing,
                                                     endings[format % 2],
                                                     .on_stand_in = variant->on_stand_in});
    }
    for (size_t i = 0; i < count; i++)
        gs_trial_judge(&trials[i]);
}

int main(void)
{
    gs_places_init();
    gs_test_begin_program();
    struct CMUnitTest *tests = calloc(gs_fault_count, sizeof *tests);
    for (size_t i = 0; tests && i < gs_fault_count; i++)
        tests[i] = (struct CMUnitTest){gs_faults[i].name, survives, gs_test_setup, gs_test_teardown,
                                       (void *)&gs_faults[i]};
    bool failed = !tests || _cmocka_run_group_tests("faults", tests, gs_fault_count, NULL, NULL);
    free(tests);
    return failed;
}
