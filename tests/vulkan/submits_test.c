/* Every way to record and submit gives the true counts. */
#include "tests/vulkan/scenario_check.h"

int main(void)
{
    return GS_CHECK_SCENARIOS(gs_submit_scenarios, gs_pass_scenarios, gs_lifetime_scenarios);
}
