/* A shader module, as a Vulkan program hands it to the layer. */
#include "model/shader_identity.h"

#include <string.h>

#include "tests/fuzz/targets/targets.h"

bool gs_fuzz_spirv(struct gs_fuzz_input input, size_t way)
{
    const char *name = gs_spirv_source_name((const uint32_t *)input.bytes, input.size);
    if (!name)
        return true;
    GS_FUZZ_REQUIRE(gs_fuzz_holds(input, name, strlen(name) + 1));
    GS_FUZZ_REQUIRE(*name && !strpbrk(name, "/\\"));
    return true;
}
