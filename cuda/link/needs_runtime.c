/* --wrap takes away the program's own references to the runtime, and the wrappers' are weak. If the
 * program calls nothing else, the linker would leave the runtime out.
 *
 * So this first member of the archive offers stand-ins for the runtime's wrappers, and refers to it
 * firmly. A call of any of them draws this member in; the real wrappers then take over. */
#include <cuda_runtime_api.h>

/* It is never called. */
static void need_runtime(void)
{
    cudaGetLastError();
}

#define STAND_IN(wrapper) \
    void wrapper(void) __attribute__((weak, visibility("protected"), alias("need_runtime")));

#define LONE(symbol, ...) STAND_IN(__wrap_##symbol)
#define PTSZ(symbol, ...) STAND_IN(__wrap_##symbol) STAND_IN(__wrap_##symbol##_ptsz)
#define PTDS(symbol, ...) STAND_IN(__wrap_##symbol) STAND_IN(__wrap_##symbol##_ptds)
#define BY_HAND(symbol) STAND_IN(__wrap_##symbol)

#include "cuda/link/runtime_calls.def"
