#include "nvtx/domains.h"

#include <string.h>

#include "base/intern.h"
#include "model/nvtx_abi.h"
#include "nvtx/session.h"

enum {
    DEFAULT_DOMAIN,
    OWN_DOMAIN,
    OVERFLOW_DOMAIN,
    FIRST_FREE_DOMAIN,
};

static struct gs_nvtx_domain domains[FIRST_FREE_DOMAIN + GS_NVTX_MAX_DOMAINS] = {
    [OWN_DOMAIN] = {.name = GS_NVTX_OWN_DOMAIN, .index = OWN_DOMAIN, .is_ours = true},
    [OVERFLOW_DOMAIN] = {.name = "(other domains)", .index = OVERFLOW_DOMAIN},
};
static uint32_t domain_count = FIRST_FREE_DOMAIN;
static struct gs_mutex lock = GS_MUTEX_INIT;

GS_IN_FORKED_CHILD(forget_tracks)
{
    gs_mutex_init(&lock);
    for (uint32_t i = 0; i < domain_count; i++)
        domains[i].track = NULL;
}

static struct gs_nvtx_domain *find_or_add(const char *kept_name)
{
    for (uint32_t i = FIRST_FREE_DOMAIN; i < domain_count; i++) {
        if (domains[i].name == kept_name)
            return &domains[i];
    }
    if (!kept_name || domain_count == FIRST_FREE_DOMAIN + GS_NVTX_MAX_DOMAINS) {
        GS_WARN_ONCE("no room for another NVTX domain; later ones share one");
        return &domains[OVERFLOW_DOMAIN];
    }
    domains[domain_count].name = kept_name;
    domains[domain_count].index = domain_count;
    return &domains[domain_count++];
}

struct gs_nvtx_domain *gs_nvtx_domain_named(const char *name)
{
    if (!name || !*name)
        return &domains[DEFAULT_DOMAIN];
    if (strcmp(name, GS_NVTX_OWN_DOMAIN) == 0)
        return &domains[OWN_DOMAIN];
    const char *kept_name = gs_intern_text(name);
    gs_mutex_lock(&lock);
    struct gs_nvtx_domain *domain = find_or_add(kept_name);
    gs_mutex_unlock(&lock);
    return domain;
}

struct gs_nvtx_domain *gs_nvtx_domain_of(void *handle)
{
    return handle ? handle : &domains[DEFAULT_DOMAIN];
}

const struct gs_track *gs_nvtx_domain_track(struct gs_nvtx_domain *domain, struct gs_trace *trace)
{
    if (!domain->track) {
        const char *name = domain->name ? domain->name : "NVTX";
        domain->track =
            gs_writer->track(trace, &(struct gs_track){.kind = GS_TRACK_OTHER, .name = name});
    }
    return domain->track;
}

static uint64_t category_key(const struct gs_nvtx_domain *domain, uint32_t category)
{
    return (uint64_t)domain->index << 32 | category;
}

void gs_nvtx_name_category(const struct gs_nvtx_domain *domain, uint32_t category, const char *name)
{
    const char *kept_name = gs_intern_text(name);
    if (kept_name != gs_nvtx_category_name(domain, category))
        gs_intern_cache_put(category_key(domain, category), kept_name);
}

const char *gs_nvtx_category_name(const struct gs_nvtx_domain *domain, uint32_t category)
{
    return gs_intern_cache_get(category_key(domain, category));
}
