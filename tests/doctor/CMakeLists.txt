add_library(bad_driver MODULE bad_driver.c)

add_library(gpuspan_doctor_checks STATIC doctor.c)
target_link_libraries(gpuspan_doctor_checks PUBLIC gpuspan_test_support)
target_compile_definitions(gpuspan_doctor_checks PRIVATE GS_CMAKE="${CMAKE_COMMAND}")

set(topics drivers frame installation settings)
get_directory_property(layer_targets DIRECTORY ${PROJECT_SOURCE_DIR}/layer BUILDSYSTEM_TARGETS)
set(needed gpuspan_cli gpuspan_probes ${layer_targets} gpuspan_opencl gpuspan_opencl_shim
    gpuspan_nvtx bad_driver simulated_driver)
foreach(topic ${topics})
    gpuspan_add_test(doctor_${topic} SOURCES ${topic}_test.c LIBRARIES gpuspan_doctor_checks
                     DEPENDS ${needed})
endforeach()
gpuspan_add_test(doctor_figures SOURCES figures_test.c LIBRARIES gpuspan_cli_parts)

if(TARGET gpuspan_cuda)
    # What a build without the toolkit has in the place of the CUDA probe.
    set(probes ${PROJECT_SOURCE_DIR}/cli/doctor/probes)
    add_executable(probe_without_toolkit ${probes}/cuda_without_toolkit.c ${probes}/main.c
                   ${probes}/probe.c)
    target_link_libraries(probe_without_toolkit PRIVATE gpuspan_core)

    gpuspan_add_test(doctor_cuda SOURCES cuda_test.c LIBRARIES gpuspan_doctor_checks
                     DEPENDS ${needed} sim_cupti probe_without_toolkit)
    target_compile_definitions(test_doctor_cuda PRIVATE GS_PTXAS="${CUDAToolkit_BIN_DIR}/ptxas"
                               GS_CUDA_DRIVER_STUB="${CUDA_cuda_driver_LIBRARY}")
endif()
