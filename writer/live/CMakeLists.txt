target_sources(gpuspan PRIVATE
    api.c errors.c exit.c folder_watch.c frames.c listeners.c openings.c publish.c thread_tracks.c
    trace.c traces.c tracks.c trigger.c window.c
    intake/collector.c intake/held_zones.c intake/inbox.c intake/thread_log.c
    file/output.c file/recording.c file/stream.c file/trace_file.c)
