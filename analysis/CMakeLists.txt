file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(gpuspan_analysis STATIC ${sources})
target_link_libraries(gpuspan_analysis PUBLIC gpuspan_core m)
