find_path(GPUSPAN_XXHASH_HEADERS xxhash.h REQUIRED)

# The event model and what else has no state of its own: each library and the CLI link a copy.
set(core_sources
    array.c event.c hash.c kept.c letter.c losses.c map.c options.c os_linux.c output_path.c text.c
    window_text.c
    format/chrome.c format/encoder.c format/lanes.c format/perfetto.c format/perfetto_interning.c
    format/perfetto_packets.c format/perfetto_repeat.c)
add_library(gpuspan_core STATIC ${core_sources})
target_include_directories(gpuspan_core SYSTEM PRIVATE ${GPUSPAN_XXHASH_HEADERS})
target_link_libraries(gpuspan_core PUBLIC Threads::Threads)

# An event passes through six files on its way out, so this library has the core in its own
# unit of optimisation.
add_library(gpuspan SHARED ${core_sources})
add_library(gpuspan::gpuspan ALIAS gpuspan)
target_include_directories(gpuspan INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
# A zone makes four calls into libc.
target_compile_options(gpuspan PRIVATE -fno-plt)
set_target_properties(gpuspan PROPERTIES SOVERSION 0)
target_include_directories(gpuspan SYSTEM PRIVATE ${GPUSPAN_XXHASH_HEADERS})
target_link_libraries(gpuspan PRIVATE Threads::Threads)
gpuspan_guest_library(gpuspan libgpuspan.map)

add_subdirectory(forward)
add_subdirectory(front_end)
add_subdirectory(history)
add_subdirectory(live)
add_subdirectory(tree)
add_subdirectory(zones)
