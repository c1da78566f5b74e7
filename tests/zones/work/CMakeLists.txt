add_library(gpuspan_zoned_scenarios OBJECT scenarios.c)
target_link_libraries(gpuspan_zoned_scenarios PUBLIC gpuspan::gpuspan Threads::Threads)
add_library(gpuspan_zoned_checks STATIC checks.c)
target_link_libraries(gpuspan_zoned_checks PUBLIC gpuspan_vulkan_checks)
# The launcher refuses to start without these.
add_dependencies(gpuspan_zoned_checks gpuspan_cli VkLayer_gpuspan gpuspan_opencl gpuspan_opencl_shim
                 gpuspan_nvtx)
if(TARGET nvtx_headers)
    target_link_libraries(gpuspan_zoned_scenarios PUBLIC nvtx_headers)
    target_compile_definitions(gpuspan_zoned_scenarios PRIVATE HAS_NVTX)
    target_compile_definitions(gpuspan_zoned_checks PRIVATE HAS_NVTX)
endif()

add_executable(zoned_vulkan vulkan.c)
target_link_libraries(zoned_vulkan PRIVATE gpuspan_zoned_scenarios gpuspan_test_gpu)
gpuspan_add_test(zoned_vulkan SOURCES vulkan_test.c LIBRARIES gpuspan_zoned_checks
                 DEPENDS zoned_vulkan simulated_driver gpuspan_extras_layer)

add_executable(zoned_opencl opencl.c)
target_link_libraries(zoned_opencl PRIVATE gpuspan_zoned_scenarios gpuspan_cl_scene)
gpuspan_add_test(zoned_opencl SOURCES opencl_test.c LIBRARIES gpuspan_zoned_checks
                 DEPENDS zoned_opencl)

if(TARGET gpuspan_cuda)
    gpuspan_cuda_program(zoned_cuda LINKED SOURCES cuda.c
                         LIBRARIES gpuspan_zoned_scenarios sim_cudart_static)
    gpuspan_cuda_program(zoned_cuda_unlinked SOURCES cuda.c
                         LIBRARIES gpuspan_zoned_scenarios sim_cudart_static)
    gpuspan_add_test(zoned_cuda SOURCES cuda_test.c LIBRARIES gpuspan_zoned_checks
                     DEPENDS zoned_cuda zoned_cuda_unlinked sim_cupti LABELS threads)
endif()
