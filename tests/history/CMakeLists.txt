add_library(history_contents STATIC contents.c)
target_link_libraries(history_contents PUBLIC gpuspan_reader gpuspan_test_support)

# The library hides these, so the units have a copy.
file(GLOB units CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/writer/history/*.c
     ${PROJECT_SOURCE_DIR}/writer/output/*.c)
add_library(history_rig STATIC rig.c ${units})
target_link_libraries(history_rig PUBLIC history_contents gpuspan_core)

gpuspan_add_test(history_keeping SOURCES keeping_test.c LIBRARIES history_rig)
gpuspan_add_test(history_writing SOURCES writing_test.c LIBRARIES history_rig)
gpuspan_add_test(history_sampling SOURCES sampling_test.c LIBRARIES history_rig DEPENDS gpuspan_cli)

add_executable(history_guest guest.c)
target_link_libraries(history_guest PRIVATE gpuspan::gpuspan gpuspan_test_gpu)
gpuspan_add_test(history_live SOURCES live_test.c LIBRARIES history_contents
                 DEPENDS history_guest gpuspan_cli VkLayer_gpuspan simulated_driver LABELS threads)

add_executable(history_victim victim.c)
target_link_libraries(history_victim PRIVATE gpuspan::gpuspan Threads::Threads)
target_include_directories(history_victim PRIVATE ${PROJECT_SOURCE_DIR})
gpuspan_add_test(history_kills SOURCES kills_test.c LIBRARIES history_contents
                 DEPENDS history_victim gpuspan_cli)
gpuspan_add_test(history_recovery SOURCES recovery_test.c LIBRARIES history_rig gpuspan_cli_parts)
