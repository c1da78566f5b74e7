/* The limits that keep a tree's memory bounded. */
#ifndef GPUSPAN_ANALYSIS_TREE_LIMITS_H
#define GPUSPAN_ANALYSIS_TREE_LIMITS_H

/* What is deeper, or new once a track has this many nodes or all have 32 MiB, is summed in a child
 * named GS_TREE_OVERFLOW_NAME. */
#define GS_TREE_MAX_DEPTH 64
#define GS_TREE_MAX_TRACK_NODES 8192
#define GS_TREE_OVERFLOW_NAME "(others)"
/* A frame takes late spans until this many more have ended, or the frames held take 64 MiB. */
#define GS_TREE_OPEN_FRAMES 4096
/* A writer with a backlog writes the threads' events and the frame spans in turns, so either may be
 * this many frames ahead of the other. */
#define GS_TREE_MAX_SKEW 262144

#endif
