# Each front end links a copy, and so has a session of its own.
file(GLOB sources CONFIGURE_DEPENDS front_end/*.c)
add_library(gpuspan_front_end STATIC ${sources})
target_link_libraries(gpuspan_front_end PUBLIC gpuspan_core)

# The overlay shows the same tree as the reports do.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../analysis/tree/*.c)
list(FILTER sources EXCLUDE REGEX "/front_end/[^/]*$")
add_library(gpuspan SHARED ${sources})
add_library(gpuspan::gpuspan ALIAS gpuspan)
target_include_directories(gpuspan INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_compile_options(gpuspan PRIVATE -fno-plt)
set_target_properties(gpuspan PROPERTIES SOVERSION 0)
target_link_libraries(gpuspan PRIVATE gpuspan_writer_core)
gpuspan_guest_library(gpuspan VERSION GPUSPAN_0 EXPORTS gpuspan_*)
