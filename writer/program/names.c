#include "writer/program/names.h"

#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "base/log.h"

const struct gpuspan_interned gs_unnamed = {"unnamed", NULL};

static const char *intern_name(const char *name)
{
    const char *interned = gs_intern_text(name);
    return interned ? interned : gs_unnamed.name;
}

/* Adds an underscore to a name that readers would take for one of ours. */
static const char *escape_reserved(const char *name, bool in_front)
{
    char escaped[256];
    (void)snprintf(escaped, sizeof escaped, in_front ? "_%.250s" : "%.250s_", name);
    return intern_name(escaped);
}

static const char *intern_category(const char *name)
{
    if (!name || !*name || gs_category_from_name(name) == GS_CATEGORY_CPU_ZONE)
        return NULL;
    bool is_ours =
        gs_category_from_name(name) != GS_CATEGORY_OTHER || strcmp(name, GS_RECORD_CATEGORY) == 0;
    return is_ours ? escape_reserved(name, false) : gs_intern_text(name);
}

gpuspan_name gpuspan_intern(const char *name, const char *category)
{
    const struct gpuspan_interned value = {intern_name(name), intern_category(category)};
    gpuspan_name interned = gs_intern(&value, sizeof value);
    return interned ? interned : &gs_unnamed;
}

static gpuspan_track intern_track(const char *name, bool is_gpu)
{
    static const struct gpuspan_interned_track unnamed[] = {{"unnamed", false}, {"unnamed", true}};
    const struct gpuspan_interned_track value = {intern_name(name), is_gpu};
    gpuspan_track interned = gs_intern(&value, sizeof value);
    return interned ? interned : &unnamed[is_gpu];
}

gpuspan_track gpuspan_cpu_track(const char *name)
{
    return intern_track(name, false);
}

gpuspan_track gpuspan_gpu_track(const char *name)
{
    return intern_track(name, true);
}

static struct gs_arg convert(const gpuspan_arg *arg)
{
    const char *name = arg->name && *arg->name ? arg->name : gs_unnamed.name;
    if (gs_arg_name_is_reserved(name))
        name = escape_reserved(name, strncmp(name, "gpuspan_", strlen("gpuspan_")) == 0);
    switch (arg->type) {
    case GPUSPAN_TYPE_INT:
        return GS_INT_ARG(name, arg->value.as_int);
    case GPUSPAN_TYPE_DOUBLE:
        return GS_DOUBLE_ARG(name, arg->value.as_double);
    case GPUSPAN_TYPE_BOOL:
        return GS_BOOL_ARG(name, arg->value.as_bool);
    case GPUSPAN_TYPE_TEXT:
        return GS_TEXT_ARG(name, arg->value.as_text ? arg->value.as_text : "");
    default:
        return GS_UINT_ARG(name, arg->value.as_uint);
    }
}

size_t gs_program_args(const gpuspan_arg *args, size_t count,
                       struct gs_arg converted[GS_MAX_PROGRAM_ARGS])
{
    if (count > GS_MAX_PROGRAM_ARGS) {
        GS_WARN_ONCE("an event keeps only its first %d arguments", GS_MAX_PROGRAM_ARGS);
        count = GS_MAX_PROGRAM_ARGS;
    }
    for (size_t i = 0; args && i < count; i++)
        converted[i] = convert(&args[i]);
    return args ? count : 0;
}
