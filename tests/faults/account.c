#include "tests/faults/account.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/summary.h"
#include "tests/support/test.h"

struct reading {
    struct gs_account account;
    struct gs_summary summary;
};

static bool is_record(const struct gs_event *event, const char *name)
{
    return event->kind == GS_EVENT_RECORD && strcmp(event->name, name) == 0;
}

static bool is_bookkeeping(const struct gs_event *event)
{
    return is_record(event, GS_RECORD_JOIN) || is_record(event, GS_RECORD_PROCESS) ||
           is_record(event, GS_RECORD_DEVICE) || is_record(event, GS_RECORD_COUNTS) ||
           is_record(event, GS_RECORD_END);
}

static bool add_event(void *context, const struct gs_event *event)
{
    struct reading *reading = context;
    reading->account.processes += is_record(event, GS_RECORD_PROCESS);
    reading->account.events += !is_bookkeeping(event);
    reading->account.work +=
        event->category == GS_CATEGORY_GPU_DISPATCH || event->kind == GS_EVENT_END;
    return gs_summary_add(&reading->summary, event);
}

struct gs_account gs_account_of(const char *path)
{
    struct reading reading = {0};
    struct gs_reader *reader = gs_reader_create(add_event, &reading);
    assert_true(reader);
    reading.account.status = gs_reader_read(reader, path);
    const uint64_t *losses = reading.summary.losses.by_kind;
    reading.account.lost = losses[GS_LOSS_KIND_DROPPED] + losses[GS_LOSS_KIND_UNTIMED];
    const char *error = gs_test_format("%s", gs_reader_error(reader));
    gs_summary_finish(&reading.summary);
    gs_reader_destroy(reader);
    if (reading.account.status > GS_READ_EMPTY)
        gs_test_fail("%s", error);
    return reading.account;
}

const char *gs_account_describe(struct gs_account account)
{
    static const char *const statuses[] = {"complete", "unfinished", "cut", "empty"};
    return gs_test_format(
        "%s, %" PRIu64 " processes, %" PRIu64 " events, %" PRIu64 " of them work, %" PRIu64 " lost",
        statuses[account.status], account.processes, account.events, account.work, account.lost);
}
