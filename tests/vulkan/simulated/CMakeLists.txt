add_library(gpuspan_simulated_scripts OBJECT random_script.c scenarios.c script.c)
target_link_libraries(gpuspan_simulated_scripts PUBLIC gpuspan_test_gpu)
target_link_options(gpuspan_simulated_scripts INTERFACE
                    "LINKER:--wrap=vkCreateDevice,--wrap=vkCreateCommandPool")

add_executable(scenarios)
target_link_libraries(scenarios PRIVATE gpuspan_simulated_scripts)

add_library(gpuspan_outcome STATIC outcome.c)
target_link_libraries(gpuspan_outcome PUBLIC gpuspan_reader gpuspan_test_support m)

set(needed scenarios simulated_driver VkLayer_gpuspan)
gpuspan_add_test(simulated_timing SOURCES timing_test.c LIBRARIES gpuspan_outcome
                 DEPENDS ${needed} LABELS threads)
gpuspan_add_test(simulated_faults SOURCES faults_test.c
                 LIBRARIES gpuspan_outcome gpuspan_vulkan_headers
                 DEPENDS ${needed})

add_executable(frames frames.c)
target_link_libraries(frames PRIVATE gpuspan::gpuspan gpuspan_test_gpu)
gpuspan_add_test(simulated_cost SOURCES cost_test.c LIBRARIES gpuspan_vulkan_checks
                 DEPENDS frames simulated_driver VkLayer_gpuspan)
