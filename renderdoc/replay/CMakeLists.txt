configure_file(replay.py ${PROJECT_BINARY_DIR}/share/gpuspan/replay/replay.py COPYONLY)
configure_file(shaders.py ${PROJECT_BINARY_DIR}/share/gpuspan/replay/shaders.py COPYONLY)
install(FILES replay.py shaders.py DESTINATION share/gpuspan/replay)

# A capture's shaders are named and hashed by the layer's own code.