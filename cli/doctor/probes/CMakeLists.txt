# The programs that `gpuspan doctor` runs. They link no GPU library, so each starts anywhere.
set(place lib/gpuspan/probes)
add_custom_target(gpuspan_probes)

function(gpuspan_probe name sources)
    set(target gpuspan_probe_${name})
    add_executable(${target} ${sources} probe.c)
    target_link_libraries(${target} PRIVATE ${ARGN} ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${place})
    install(TARGETS ${target} RUNTIME DESTINATION ${place})
    add_dependencies(gpuspan_probes ${target})
endfunction()

gpuspan_probe(vulkan "main.c;vulkan.c;vulkan_job.c" gpuspan_vulkan_headers)
gpuspan_probe(vulkan_frame "frame/rounds.c;frame/renderer.c;frame/scene.c;vulkan_job.c"
              gpuspan_vulkan_headers gpuspan_core)
gpuspan_probe(opencl "main.c;opencl.c" gpuspan_opencl_headers)
if(TARGET gpuspan::cuda)
    gpuspan_probe(cuda "main.c;cuda.c" gpuspan_cuda_headers)
    gpuspan_probe(cuda_linked "main.c;cuda.c" gpuspan_cuda_headers gpuspan::cuda)
    target_compile_definitions(gpuspan_probe_cuda_linked PRIVATE GS_PROBE_IS_LINKED)
    set_target_properties(gpuspan_probe_cuda_linked PROPERTIES INSTALL_RPATH "$ORIGIN/../..")
else()
    gpuspan_probe(cuda "main.c;cuda_without_toolkit.c")
endif()
