#include "model/losses.h"

#include <string.h>

_Static_assert(GS_LOSS_MAX_ARGS <= GS_EVENT_MAX_ARGS, "a counts record holds every reason");

#define LOSS_ROW(id, kind, name, explanation) \
    [GS_LOSS_##id] = {GS_LOSS_KIND_##kind, name, explanation},

static const struct {
    enum gs_loss_kind kind;
    const char *name;
    const char *explanation;
} losses[GS_LOSS_COUNT] = {GS_LOSSES(LOSS_ROW)};

const char *gs_loss_kind_name(enum gs_loss_kind kind)
{
    static const char *const names[GS_LOSS_KIND_COUNT] = {"dropped", "untimed", "filtered"};
    return names[kind];
}

enum gs_loss_kind gs_loss_kind(enum gs_loss loss)
{
    return losses[loss].kind;
}

const char *gs_loss_name(enum gs_loss loss)
{
    return losses[loss].name;
}

const char *gs_loss_explanation(enum gs_loss loss)
{
    return losses[loss].explanation;
}

enum gs_loss gs_loss_from_name(const char *name)
{
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
        if (strcmp(losses[loss].name, name) == 0)
            return loss;
    return GS_LOSS_NONE;
}

size_t gs_loss_args(const uint64_t counts[GS_LOSS_COUNT], struct gs_arg args[GS_LOSS_MAX_ARGS])
{
    size_t arg_count = 0;
    for (enum gs_loss_kind kind = 0; kind < GS_LOSS_KIND_COUNT; kind++)
        args[arg_count++] = GS_UINT_ARG(gs_loss_kind_name(kind), 0);
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++) {
        if (counts[loss] == 0)
            continue;
        args[losses[loss].kind].as_uint += counts[loss];
        args[arg_count++] = GS_UINT_ARG(losses[loss].name, counts[loss]);
    }
    return arg_count;
}
