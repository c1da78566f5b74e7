gpuspan_cuda_program(cuda_activity_program SOURCES program.c
                     LIBRARIES sim_cudart_static ${CMAKE_DL_LIBS})
string(REPEAT k 5000 long_name)
set(cubin ${CMAKE_CURRENT_BINARY_DIR}/long_name.cubin)
add_custom_command(OUTPUT ${cubin} DEPENDS long_name.cu VERBATIM
                   COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -cubin -arch=sm_90 -o ${cubin}
                           -DGS_LONG_NAME=${long_name} ${CMAKE_CURRENT_SOURCE_DIR}/long_name.cu)
target_sources(cuda_activity_program PRIVATE ${cubin})
target_compile_definitions(cuda_activity_program PRIVATE GS_LONG_NAME_CUBIN="${cubin}")
add_library(cuda_bystander MODULE bystander.c)

set(needed gpuspan_cli gpuspan_cuda cuda_scenarios_programs sim_cupti)
gpuspan_add_test(cuda_activity_threads SOURCES threads_test.c LIBRARIES gpuspan_cuda_checks
                 DEPENDS ${needed} LABELS threads)
foreach(topic endings finding records)
    gpuspan_add_test(cuda_activity_${topic} SOURCES ${topic}_test.c
                     LIBRARIES gpuspan_cuda_checks gpuspan_cuda_headers ${CMAKE_DL_LIBS}
                     DEPENDS ${needed} cuda_activity_program cuda_bystander)
endforeach()
# The launcher asks for missing files before it looks for other reasons.
get_directory_property(layer_targets DIRECTORY ${PROJECT_SOURCE_DIR}/layer BUILDSYSTEM_TARGETS)
add_dependencies(test_cuda_activity_finding ${layer_targets} gpuspan_opencl gpuspan_opencl_shim)
target_compile_definitions(test_cuda_activity_finding PRIVATE
                           GS_SIM_CUPTI="$<TARGET_FILE:sim_cupti>"
                           GS_BYSTANDER="$<TARGET_FILE:cuda_bystander>"
                           GS_REAL_CUPTI="${CUDA_cupti_LIBRARY}")

# One is bound at its start, as Python's libraries are, and the other at each first call.
gpuspan_cuda_program(cuda_other_tool SOURCES other_tool.c LIBRARIES sim_cudart_static sim_cupti)
gpuspan_cuda_program(cuda_other_tool_linked LINKED SOURCES other_tool.c
                     LIBRARIES sim_cudart_static sim_cupti)
target_link_options(cuda_other_tool PRIVATE LINKER:-z,now LINKER:-z,relro)
target_link_options(cuda_other_tool_linked PRIVATE LINKER:-z,lazy)
set_source_files_properties(other_tool.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter
                            COMPILE_DEFINITIONS GS_SIM_CUPTI="$<TARGET_SONAME_FILE_NAME:sim_cupti>")
gpuspan_add_test(cuda_activity_other_tools SOURCES other_tools_test.c LIBRARIES gpuspan_cuda_checks
                 DEPENDS gpuspan_cuda cuda_other_tool cuda_other_tool_linked LABELS threads)

add_library(cuda_cupti_user MODULE cupti_user.c)
target_link_libraries(cuda_cupti_user PRIVATE gpuspan_cuda_headers ${CUDA_cupti_LIBRARY})
target_link_options(cuda_cupti_user PRIVATE LINKER:-z,now LINKER:-z,relro)
gpuspan_add_test(cuda_activity_redirect
                 SOURCES redirect_test.c
                 LIBRARIES gpuspan_cuda_headers gpuspan_core DEPENDS cuda_cupti_user)
target_compile_definitions(test_cuda_activity_redirect PRIVATE
                           GS_CUPTI_USER="$<TARGET_FILE:cuda_cupti_user>")
