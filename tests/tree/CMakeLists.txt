add_library(gpuspan_test_trees STATIC trees.c)
target_link_libraries(gpuspan_test_trees PUBLIC gpuspan_analysis gpuspan_test_support)

gpuspan_add_test(tree_by_hand SOURCES by_hand_test.c LIBRARIES gpuspan_test_trees)
gpuspan_add_test(tree_model SOURCES model_test.c LIBRARIES gpuspan_test_trees)
gpuspan_add_test(tree_overlay SOURCES overlay_test.c ${PROJECT_SOURCE_DIR}/writer/trace/overlay.c
                 LIBRARIES gpuspan_test_trees)

add_executable(overlay_program overlay_program.c)
target_link_libraries(overlay_program PRIVATE gpuspan::gpuspan gpuspan_workloads)
gpuspan_add_test(tree_program SOURCES program_test.c LIBRARIES gpuspan_test_trees gpuspan_reader
                 DEPENDS overlay_program VkLayer_gpuspan gpuspan_cli)
