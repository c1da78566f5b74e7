/* A library that is linked with NVIDIA's CUPTI, as libtorch is. */
#include <cupti.h>

__attribute__((visibility("default"))) uint32_t gs_ask_version(void);

uint32_t gs_ask_version(void)
{
    uint32_t version = 0;
    cuptiGetVersion(&version);
    return version;
}
