# A folder of its own, which the Vulkan loader searches only in a captured run.
set(folder lib/gpuspan/capture)

add_library(VkLayer_gpuspan_capture MODULE capture/layer.c)
target_link_libraries(VkLayer_gpuspan_capture PRIVATE gpuspan_vulkan_headers gpuspan_core)
# Its exit handler and its counts outlive an instance.
target_link_options(VkLayer_gpuspan_capture PRIVATE "LINKER:-z,nodelete")
set_target_properties(VkLayer_gpuspan_capture PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
install(TARGETS VkLayer_gpuspan_capture LIBRARY DESTINATION ${folder})

set(manifest ${PROJECT_BINARY_DIR}/${folder}/vulkan/implicit_layer.d/VkLayer_gpuspan_capture.json)
configure_file(capture/layer.json ${manifest} COPYONLY)
install(FILES ${manifest} DESTINATION ${folder}/vulkan/implicit_layer.d)

configure_file(replay/replay.py ${PROJECT_BINARY_DIR}/share/gpuspan/replay/replay.py COPYONLY)
configure_file(replay/shaders.py ${PROJECT_BINARY_DIR}/share/gpuspan/replay/shaders.py COPYONLY)
install(FILES replay/replay.py replay/shaders.py DESTINATION share/gpuspan/replay)
