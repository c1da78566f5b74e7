/* Every command is timed once, with the shaders that it ran. */
#include "tests/vulkan/scenario_check.h"

int main(void)
{
    return GS_CHECK_SCENARIOS(gs_action_scenarios, gs_transfer_scenarios, gs_pipeline_scenarios,
                              gs_shader_object_scenarios, gs_ray_scenarios, gs_generated_scenarios,
                              gs_extras_scenarios, gs_label_scenarios, gs_address_scenarios);
}
