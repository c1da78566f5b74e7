/* The extensions' commands that the simulated driver has, and a call of each:
 *
 *     X(name, how many arguments lie between its queue and its wait list, those arguments) */
#ifndef GPUSPAN_TESTS_OPENCL_SIMULATED_EXTENSION_COMMANDS_H
#define GPUSPAN_TESTS_OPENCL_SIMULATED_EXTENSION_COMMANDS_H

#define EXTENSION_COMMANDS(X)                               \
    X(clEnqueueAcquireGLObjects, 2, 2, 3)                   \
    X(clEnqueueReleaseGLObjects, 2, 2, 4)                   \
    X(clEnqueueAcquireEGLObjectsKHR, 2, 2, 5)               \
    X(clEnqueueReleaseEGLObjectsKHR, 2, 2, 6)               \
    X(clEnqueueAcquireExternalMemObjectsKHR, 2, 2, 7)       \
    X(clEnqueueReleaseExternalMemObjectsKHR, 2, 2, 8)       \
    X(clEnqueueAcquireVA_APIMediaSurfacesINTEL, 2, 2, 9)    \
    X(clEnqueueReleaseVA_APIMediaSurfacesINTEL, 2, 2, 10)   \
    X(clEnqueueAcquireGrallocObjectsIMG, 2, 2, 11)          \
    X(clEnqueueReleaseGrallocObjectsIMG, 2, 2, 12)          \
    X(clEnqueueMigrateMemObjectEXT, 3, 2, 3, 4)             \
    X(clEnqueueCopyBufferP2PAMD, 5, 2, 3, 4, 5, 100)        \
    X(clEnqueueSVMMemcpyARM, 4, CL_TRUE, 2, 3, 200)         \
    X(clEnqueueSVMMemFillARM, 4, 2, 3, 4, 300)              \
    X(clEnqueueSVMMapARM, 4, CL_TRUE, 2, 3, 400)            \
    X(clEnqueueSVMUnmapARM, 1, 2)                           \
    X(clEnqueueGenerateMipmapIMG, 5, 2, 3, 4, 5, 6)         \
    X(clEnqueueMigrateMemINTEL, 3, 2, 3, 4)                 \
    X(clEnqueueReadHostPipeINTEL, 5, 2, 3, CL_TRUE, 4, 500) \
    X(clEnqueueWriteHostPipeINTEL, 5, 2, 3, CL_FALSE, 4, 600)

#endif
