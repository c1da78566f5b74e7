/* Threaded programs give the true counts, and no race. */
#include "tests/vulkan/scenario_check.h"

int main(void)
{
    return GS_CHECK_SCENARIOS(gs_thread_scenarios);
}
