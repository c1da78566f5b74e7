add_executable(actor actor.c)
target_link_libraries(actor PRIVATE gpuspan)

get_directory_property(layer_targets DIRECTORY ${PROJECT_SOURCE_DIR}/layer BUILDSYSTEM_TARGETS)
foreach(name options output join recovery signals vulkan)
    gpuspan_add_test(launcher_${name} SOURCES ${name}_test.c LIBRARIES gpuspan_core
                     DEPENDS gpuspan_cli actor ${layer_targets} gpuspan_opencl gpuspan_opencl_shim
                             gpuspan_nvtx)
endforeach()
