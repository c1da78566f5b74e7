target_sources(gpuspan_cuda PRIVATE call_list.c calls.c clock.c collect.c ledger.c library.c
               modules.c notes.c other_tools.c records.c search.c subscription.c
               timeline.c)
