add_library(gpuspan_nvtx SHARED nvtx.c)
target_link_libraries(gpuspan_nvtx PRIVATE gpuspan_front_end gpuspan)
gpuspan_guest_library(gpuspan_nvtx libgpuspan_nvtx.map)
