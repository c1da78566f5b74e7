find_path(GPUSPAN_CUPTI_HEADERS cupti.h NO_DEFAULT_PATH
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(NOT GPUSPAN_CUPTI_HEADERS)
    message(NOTICE "CUDA was left out: the CUDA Toolkit has no cupti.h. Install CUPTI's headers, "
            "or set GPUSPAN_CUPTI_HEADERS to their folder.")
    return()
endif()

add_library(gpuspan_cuda_headers INTERFACE)
target_include_directories(gpuspan_cuda_headers SYSTEM
                           INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${GPUSPAN_CUPTI_HEADERS})

file(GLOB sources CONFIGURE_DEPENDS *.c code/*.c common/*.c cupti/*.c pairs/*.c)
add_library(gpuspan_cuda SHARED ${sources})
set_target_properties(gpuspan_cuda PROPERTIES SOVERSION 0)
target_link_libraries(gpuspan_cuda PRIVATE gpuspan_front_end gpuspan_cuda_headers gpuspan)
gpuspan_guest_library(gpuspan_cuda VERSION GPUSPAN_0 EXPORTS InitializeInjection
                      gpuspan_cuda_after gpuspan_cuda_before gpuspan_cuda_is_on
                      gpuspan_cuda_name_kernel gpuspan_cuda_name_stub)

add_subdirectory(link)
