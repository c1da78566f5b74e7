find_path(GPUSPAN_XXHASH_HEADERS xxhash.h REQUIRED)

# What base/ and model/ hold has no state that must be shared, so each library links a copy.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../model/*.c)
add_library(gpuspan_core STATIC ${sources})
# An event passes through six files on its way out, so libgpuspan.so optimises across them.
add_library(gpuspan_writer_core STATIC ${sources})
gpuspan_optimise_at_link(gpuspan_writer_core)
# A zone makes four calls into libc.
target_compile_options(gpuspan_writer_core PRIVATE -fno-plt)

foreach(target gpuspan_core gpuspan_writer_core)
    target_include_directories(${target} SYSTEM PRIVATE ${GPUSPAN_XXHASH_HEADERS})
    target_link_libraries(${target} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
