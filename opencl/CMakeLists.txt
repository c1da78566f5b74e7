find_path(GPUSPAN_OPENCL_HEADERS CL/cl_icd.h REQUIRED)
add_library(gpuspan_opencl_headers INTERFACE)
target_include_directories(gpuspan_opencl_headers SYSTEM INTERFACE ${GPUSPAN_OPENCL_HEADERS})
target_compile_definitions(gpuspan_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    target_compile_definitions(gpuspan_opencl_headers
                               INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

# What calls no driver, for the tests to link too.
add_library(gpuspan_opencl_logic STATIC code/first_call.c code/program_identity.c)
target_link_libraries(gpuspan_opencl_logic PUBLIC gpuspan_front_end)

add_library(gpuspan_opencl SHARED
    extensions.c handles.c hooks.c layer.c
    code/kernel.c code/program.c
    enqueue/command_buffer.c enqueue/enqueue.c enqueue/forced_profiling.c enqueue/queue.c
    enqueue/launches.c enqueue/transfers.c enqueue/waits.c
    collect/collect.c collect/device.c collect/timeline.c)
target_link_libraries(gpuspan_opencl PRIVATE gpuspan_opencl_logic gpuspan_opencl_headers gpuspan)
gpuspan_guest_library(gpuspan_opencl libgpuspan_opencl.map)

add_subdirectory(shim)
