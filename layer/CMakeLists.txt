# What calls no driver, for the tests to link too.
add_library(gpuspan_layer_logic STATIC
    collect/gpu_clock.c collect/label_stack.c)
target_link_libraries(gpuspan_layer_logic PUBLIC gpuspan_core gpuspan_vulkan_headers)

add_library(VkLayer_gpuspan SHARED
    blind_spots.c create_info.c debug_labels.c debug_names.c device.c entry_points.c instance.c
    loader.c physical_device.c session.c
    code/pipeline.c code/shader_module.c code/shader_object.c
    record/actions.c record/command_buffer.c record/first_calls.c record/forecast.c
    record/own_commands.c record/queries.c record/recording.c record/render_pass.c record/run_ends.c
    submit/bracket.c submit/plan.c submit/query_ranges.c submit/queue.c submit/result_memory.c
    submit/splice.c submit/submit.c submit/submit_chain.c submit/swapchains.c
    submit/untimed_submit.c submit/waits.c
    collect/collect.c collect/in_flight.c collect/pass_shaders.c collect/timeline.c
    collect/timeline_events.c)
target_link_libraries(VkLayer_gpuspan PRIVATE gpuspan_layer_logic gpuspan_front_end)
add_dependencies(VkLayer_gpuspan gpuspan)
gpuspan_guest_library(VkLayer_gpuspan libVkLayer_gpuspan.map)
