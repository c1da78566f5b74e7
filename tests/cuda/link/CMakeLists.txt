cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH lib_dir)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH root)
list(GET CUDAToolkit_INCLUDE_DIRS 0 include_dir)
set(stubs_dir ${lib_dir}/stubs)

gpuspan_nvcc_object(program program.cu)
gpuspan_nvcc_object(per_thread_program program.cu --default-stream=per-thread)
add_custom_target(cuda_link_objects DEPENDS ${program} ${per_thread_program})

gpuspan_add_test(cuda_link SOURCES link_test.c
                 DEPENDS cuda_link_objects gpuspan_cuda_wrappers sim_cudart_shared sim_cupti)
target_compile_definitions(test_cuda_link PRIVATE
    GS_CMAKE="${CMAKE_COMMAND}" GS_CMAKE_GENERATOR="${CMAKE_GENERATOR}"
    GS_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}" GS_CUDA_ROOT="${root}" GS_CUDA_LIB_DIR="${lib_dir}"
    GS_CUDA_STUBS_DIR="${stubs_dir}" GS_CUDA_INCLUDE_DIR="${include_dir}"
    GS_PROGRAM="${program}" GS_PER_THREAD_PROGRAM="${per_thread_program}")

# The archive and its flags, without the library behind them.
gpuspan_add_test(cuda_wrappers SOURCES wrappers_test.c DEPENDS gpuspan_cuda_wrappers
                 LIBRARIES $<TARGET_FILE:gpuspan_cuda_wrappers> CUDA::cudart_static
                           gpuspan_cuda_headers)
target_link_options(test_cuda_wrappers PRIVATE
                    $<TARGET_PROPERTY:gpuspan_cuda_wrappers,INTERFACE_LINK_OPTIONS>)
target_compile_definitions(test_cuda_wrappers PRIVATE GS_CUDA_STUBS_DIR="${stubs_dir}")
