set(tree_sources async.c costs.c devices.c frames.c nodes.c queue.c samples.c tree.c view.c zones.c)
target_sources(gpuspan_core PRIVATE ${tree_sources})
target_sources(gpuspan PRIVATE ${tree_sources} overlay.c)
