/* Makes way for a profiler that the program starts after us: torch.profiler, JAX's or Proton.
 *
 * CUPTI does not tell us of one. It refuses a second subscriber, which makes Proton throw, and lets
 * Kineto replace our buffer callbacks while its records still go into our buffer. So the calls with
 * which a tool begins are sent to us first. */
#ifndef GPUSPAN_CUDA_CUPTI_OTHER_TOOLS_H
#define GPUSPAN_CUDA_CUPTI_OTHER_TOOLS_H

/* Call it after subscribing, on one thread at a time. It blocks on the dynamic loader. */
void gs_cupti_watch_other_tools(void);

#endif
