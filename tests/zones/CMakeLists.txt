add_executable(zones_guest guest.c guest_control.c guest_crowds.c guest_events.c guest_threads.c
               guest_window.c ../support/sanitizers/forked_child.c)
target_link_libraries(zones_guest PRIVATE gpuspan::gpuspan Threads::Threads)

add_library(zones_outline STATIC outline.c)
target_link_libraries(zones_outline PUBLIC gpuspan_reader gpuspan_test_support)
add_dependencies(zones_outline zones_guest)

gpuspan_add_test(zones_events SOURCES events_test.c LIBRARIES zones_outline)
gpuspan_add_test(zones_control SOURCES control_test.c LIBRARIES zones_outline DEPENDS gpuspan_cli)
gpuspan_add_test(zones_window SOURCES window_test.c LIBRARIES zones_outline DEPENDS gpuspan_cli)
gpuspan_add_test(zones_limits SOURCES limits_test.c LIBRARIES zones_outline)
gpuspan_add_test(zones_threads SOURCES threads_test.c LIBRARIES zones_outline LABELS threads)
gpuspan_add_test(zones_header SOURCES header_test.c)
set(intake ${PROJECT_SOURCE_DIR}/writer/intake)
gpuspan_add_test(zones_backlog SOURCES backlog_test.c ${intake}/thread_log.c ${intake}/tracks.c
                 LIBRARIES gpuspan_core)
gpuspan_add_test(zones_crowds SOURCES crowds_test.c ${intake}/tracks.c LIBRARIES zones_outline)
# So that it has a compile command, for the linter.
add_library(zones_every_call OBJECT every_call.c)
target_link_libraries(zones_every_call PRIVATE gpuspan::gpuspan)
