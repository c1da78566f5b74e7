find_path(GPUSPAN_OPENCL_HEADERS CL/cl_icd.h REQUIRED)
add_library(gpuspan_opencl_headers INTERFACE)
target_include_directories(gpuspan_opencl_headers SYSTEM INTERFACE ${GPUSPAN_OPENCL_HEADERS})
target_compile_definitions(gpuspan_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    target_compile_definitions(gpuspan_opencl_headers
                               INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gpuspan_opencl SHARED ${sources})
target_link_libraries(gpuspan_opencl PRIVATE gpuspan_front_end gpuspan_opencl_headers gpuspan)
gpuspan_guest_library(gpuspan_opencl EXPORTS clDeinitLayer clGetLayerInfo clInitLayer
                      clInitLayerWithProperties gpuspan_opencl_attach)

add_subdirectory(shim)
