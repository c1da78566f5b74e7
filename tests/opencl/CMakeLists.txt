find_program(GPUSPAN_SPIRV_AS spirv-as REQUIRED)

set(kernel_dir ${CMAKE_CURRENT_SOURCE_DIR}/workload/kernels)
set(kernel_il ${CMAKE_CURRENT_BINARY_DIR}/from_il.spv)
add_custom_command(OUTPUT ${kernel_il} DEPENDS ${kernel_dir}/from_il.spvasm
                   COMMAND ${GPUSPAN_SPIRV_AS} --target-env spv1.0 ${kernel_dir}/from_il.spvasm
                           -o ${kernel_il})
add_compile_definitions(GS_KERNEL_DIR="${kernel_dir}" GS_KERNEL_IL="${kernel_il}")

add_library(gpuspan_cl_scene STATIC workload/scene.c ${kernel_il})
target_link_libraries(gpuspan_cl_scene PUBLIC gpuspan_opencl_loader PRIVATE gpuspan_test_folders)

add_library(gpuspan_cl_scenarios OBJECT workload/endings.c workload/launches.c workload/main.c
            workload/programs.c workload/queries.c workload/timing.c workload/transfers.c
            ../support/sanitizers/forked_child.c)
target_link_libraries(gpuspan_cl_scenarios PUBLIC gpuspan_cl_scene gpuspan_test_gpu Threads::Threads)
add_executable(cl_workload)
target_link_libraries(cl_workload PRIVATE gpuspan_cl_scenarios)

add_library(cl_plugin MODULE workload/plugin.c)
target_link_libraries(cl_plugin PRIVATE gpuspan_cl_scene)
add_executable(cl_plugin_host workload/plugin_host.c)
target_compile_definitions(cl_plugin_host PRIVATE GS_PLUGIN="$<TARGET_FILE:cl_plugin>")
target_link_libraries(cl_plugin_host PRIVATE gpuspan_test_folders ${CMAKE_DL_LIBS})
add_dependencies(cl_plugin_host cl_plugin)

add_library(cl_simulated_driver MODULE simulated/driver.c)
target_link_libraries(cl_simulated_driver PRIVATE gpuspan_opencl_headers Threads::Threads)
target_compile_options(cl_simulated_driver PRIVATE -Wno-unused-parameter)
add_library(cl_simulated_loader MODULE simulated/loader.c)
target_link_libraries(cl_simulated_loader PRIVATE gpuspan_opencl_headers ${CMAKE_DL_LIBS})
target_compile_definitions(cl_simulated_loader PRIVATE GS_LAYER="$<TARGET_FILE:gpuspan_opencl>")

add_library(gpuspan_opencl_checks STATIC runs.c)
target_link_libraries(gpuspan_opencl_checks PUBLIC gpuspan_vulkan_checks)

set(needed cl_workload gpuspan_opencl gpuspan_opencl_shim)
foreach(topic counts events hashes options programs simulated)
    gpuspan_add_test(opencl_${topic} SOURCES ${topic}_test.c LIBRARIES gpuspan_opencl_checks
                     DEPENDS ${needed} cl_plugin_host cl_simulated_driver cl_simulated_loader
                             VkLayer_gpuspan gpuspan_cli)
endforeach()
add_dependencies(test_opencl_options zoned_opencl)
gpuspan_add_test(opencl_headers SOURCES headers_test.c LIBRARIES gpuspan_opencl_headers
                 DEPENDS gpuspan_opencl_shim)
target_compile_definitions(test_opencl_headers PRIVATE BUILD_HEADERS="${GPUSPAN_OPENCL_HEADERS}"
                           NEW_PREFIX="${GPUSPAN_NEW_OPENCL_PREFIX}")
gpuspan_add_test(opencl_threads SOURCES threads_test.c LIBRARIES gpuspan_opencl_checks
                 DEPENDS ${needed} LABELS threads)
set_tests_properties(opencl_programs PROPERTIES LABELS unsanitized)
