/* What OpenCL loaders export. Define this before each inclusion:
 *
 *     FUNCTION(name, symbol version, result, parameter count, (parameter types))
 *
 * The result is one of the macros in shim.c, which give its type and its value after a failure.
 * A function that the oldest headers that we build with lack is a NEWER_FUNCTION, which is left out
 * unless that is defined too. No hook stands in front of it.
 *
 * CMakeLists.txt reads the first two for the version script. */
/* clang-format off */
#define WAIT_LIST cl_uint, const cl_event *, cl_event *
#define INFO_OUT size_t, void *, size_t *

FUNCTION(clBuildProgram, 1_0, STATUS, 6, (cl_program, cl_uint, const cl_device_id *, const char *,
         void (*)(cl_program, void *), void *))
FUNCTION(clCreateBuffer, 1_0, OBJECT(cl_mem), 5, (cl_context, cl_mem_flags, size_t, void *,
         cl_int *))
FUNCTION(clCreateCommandQueue, 1_0, OBJECT(cl_command_queue), 4, (cl_context, cl_device_id,
         cl_command_queue_properties, cl_int *))
FUNCTION(clCreateContext, 1_0, OBJECT(cl_context), 6, (const cl_context_properties *, cl_uint,
         const cl_device_id *, void (*)(const char *, const void *, size_t, void *), void *,
         cl_int *))
FUNCTION(clCreateContextFromType, 1_0, OBJECT(cl_context), 5, (const cl_context_properties *,
         cl_device_type, void (*)(const char *, const void *, size_t, void *), void *, cl_int *))
FUNCTION(clCreateEventFromEGLSyncKHR, 1_0, OBJECT(cl_event), 4, (cl_context, CLeglSyncKHR,
         CLeglDisplayKHR, cl_int *))
FUNCTION(clCreateFromEGLImageKHR, 1_0, OBJECT(cl_mem), 6, (cl_context, CLeglDisplayKHR,
         CLeglImageKHR, cl_mem_flags, const cl_egl_image_properties_khr *, cl_int *))
FUNCTION(clCreateFromGLBuffer, 1_0, ADDRESS(cl_mem), 4, (cl_context, cl_mem_flags, cl_GLuint,
         int *))
FUNCTION(clCreateFromGLRenderbuffer, 1_0, OBJECT(cl_mem), 4, (cl_context, cl_mem_flags, cl_GLuint,
         cl_int *))
FUNCTION(clCreateFromGLTexture2D, 1_0, OBJECT(cl_mem), 6, (cl_context, cl_mem_flags, cl_GLenum,
         cl_GLint, cl_GLuint, cl_int *))
FUNCTION(clCreateFromGLTexture3D, 1_0, OBJECT(cl_mem), 6, (cl_context, cl_mem_flags, cl_GLenum,
         cl_GLint, cl_GLuint, cl_int *))
FUNCTION(clCreateImage2D, 1_0, OBJECT(cl_mem), 8, (cl_context, cl_mem_flags,
         const cl_image_format *, size_t, size_t, size_t, void *, cl_int *))
FUNCTION(clCreateImage3D, 1_0, OBJECT(cl_mem), 10, (cl_context, cl_mem_flags,
         const cl_image_format *, size_t, size_t, size_t, size_t, size_t, void *, cl_int *))
FUNCTION(clCreateKernel, 1_0, OBJECT(cl_kernel), 3, (cl_program, const char *, cl_int *))
FUNCTION(clCreateKernelsInProgram, 1_0, STATUS, 4, (cl_program, cl_uint, cl_kernel *, cl_uint *))
FUNCTION(clCreateProgramWithBinary, 1_0, OBJECT(cl_program), 7, (cl_context, cl_uint,
         const cl_device_id *, const size_t *, const unsigned char **, cl_int *, cl_int *))
FUNCTION(clCreateProgramWithSource, 1_0, OBJECT(cl_program), 5, (cl_context, cl_uint, const char **,
         const size_t *, cl_int *))
FUNCTION(clCreateSampler, 1_0, OBJECT(cl_sampler), 5, (cl_context, cl_bool, cl_addressing_mode,
         cl_filter_mode, cl_int *))
FUNCTION(clEnqueueAcquireEGLObjectsKHR, 1_0, STATUS, 6, (cl_command_queue, cl_uint, const cl_mem *,
         WAIT_LIST))
FUNCTION(clEnqueueAcquireGLObjects, 1_0, STATUS, 6, (cl_command_queue, cl_uint, const cl_mem *,
         WAIT_LIST))
FUNCTION(clEnqueueBarrier, 1_0, STATUS, 1, (cl_command_queue))
FUNCTION(clEnqueueCopyBuffer, 1_0, STATUS, 9, (cl_command_queue, cl_mem, cl_mem, size_t, size_t,
         size_t, WAIT_LIST))
FUNCTION(clEnqueueCopyBufferToImage, 1_0, STATUS, 9, (cl_command_queue, cl_mem, cl_mem, size_t,
         const size_t *, const size_t *, WAIT_LIST))
FUNCTION(clEnqueueCopyImage, 1_0, STATUS, 9, (cl_command_queue, cl_mem, cl_mem, const size_t *,
         const size_t *, const size_t *, WAIT_LIST))
FUNCTION(clEnqueueCopyImageToBuffer, 1_0, STATUS, 9, (cl_command_queue, cl_mem, cl_mem,
         const size_t *, const size_t *, size_t, WAIT_LIST))
FUNCTION(clEnqueueMapBuffer, 1_0, OBJECT(void *), 10, (cl_command_queue, cl_mem, cl_bool,
         cl_map_flags, size_t, size_t, WAIT_LIST, cl_int *))
FUNCTION(clEnqueueMapImage, 1_0, OBJECT(void *), 12, (cl_command_queue, cl_mem, cl_bool,
         cl_map_flags, const size_t *, const size_t *, size_t *, size_t *, WAIT_LIST, cl_int *))
FUNCTION(clEnqueueMarker, 1_0, STATUS, 2, (cl_command_queue, cl_event *))
FUNCTION(clEnqueueNDRangeKernel, 1_0, STATUS, 9, (cl_command_queue, cl_kernel, cl_uint,
         const size_t *, const size_t *, const size_t *, WAIT_LIST))
FUNCTION(clEnqueueNativeKernel, 1_0, STATUS, 10, (cl_command_queue, void (*)(void *), void *,
         size_t, cl_uint, const cl_mem *, const void **, WAIT_LIST))
FUNCTION(clEnqueueReadBuffer, 1_0, STATUS, 9, (cl_command_queue, cl_mem, cl_bool, size_t, size_t,
         void *, WAIT_LIST))
FUNCTION(clEnqueueReadImage, 1_0, STATUS, 11, (cl_command_queue, cl_mem, cl_bool, const size_t *,
         const size_t *, size_t, size_t, void *, WAIT_LIST))
FUNCTION(clEnqueueReleaseEGLObjectsKHR, 1_0, STATUS, 6, (cl_command_queue, cl_uint, const cl_mem *,
         WAIT_LIST))
FUNCTION(clEnqueueReleaseGLObjects, 1_0, STATUS, 6, (cl_command_queue, cl_uint, const cl_mem *,
         WAIT_LIST))
FUNCTION(clEnqueueTask, 1_0, STATUS, 5, (cl_command_queue, cl_kernel, WAIT_LIST))
FUNCTION(clEnqueueUnmapMemObject, 1_0, STATUS, 6, (cl_command_queue, cl_mem, void *, WAIT_LIST))
FUNCTION(clEnqueueWaitForEvents, 1_0, STATUS, 3, (cl_command_queue, cl_uint, const cl_event *))
FUNCTION(clEnqueueWriteBuffer, 1_0, STATUS, 9, (cl_command_queue, cl_mem, cl_bool, size_t, size_t,
         const void *, WAIT_LIST))
FUNCTION(clEnqueueWriteImage, 1_0, STATUS, 11, (cl_command_queue, cl_mem, cl_bool, const size_t *,
         const size_t *, size_t, size_t, const void *, WAIT_LIST))
FUNCTION(clFinish, 1_0, STATUS, 1, (cl_command_queue))
FUNCTION(clFlush, 1_0, STATUS, 1, (cl_command_queue))
FUNCTION(clGetCommandQueueInfo, 1_0, STATUS, 5, (cl_command_queue, cl_command_queue_info, INFO_OUT))
FUNCTION(clGetContextInfo, 1_0, STATUS, 5, (cl_context, cl_context_info, INFO_OUT))
FUNCTION(clGetDeviceIDs, 1_0, STATUS, 5, (cl_platform_id, cl_device_type, cl_uint, cl_device_id *,
         cl_uint *))
FUNCTION(clGetDeviceInfo, 1_0, STATUS, 5, (cl_device_id, cl_device_info, INFO_OUT))
FUNCTION(clGetEventInfo, 1_0, STATUS, 5, (cl_event, cl_event_info, INFO_OUT))
FUNCTION(clGetEventProfilingInfo, 1_0, STATUS, 5, (cl_event, cl_profiling_info, INFO_OUT))
FUNCTION(clGetExtensionFunctionAddress, 1_0, ADDRESS(void *), 1, (const char *))
FUNCTION(clGetGLContextInfoKHR, 1_0, STATUS, 5, (const cl_context_properties *, cl_gl_context_info,
         INFO_OUT))
FUNCTION(clGetGLObjectInfo, 1_0, STATUS, 3, (cl_mem, cl_gl_object_type *, cl_GLuint *))
FUNCTION(clGetGLTextureInfo, 1_0, STATUS, 5, (cl_mem, cl_gl_texture_info, INFO_OUT))
FUNCTION(clGetImageInfo, 1_0, STATUS, 5, (cl_mem, cl_image_info, INFO_OUT))
FUNCTION(clGetKernelInfo, 1_0, STATUS, 5, (cl_kernel, cl_kernel_info, INFO_OUT))
FUNCTION(clGetKernelWorkGroupInfo, 1_0, STATUS, 6, (cl_kernel, cl_device_id,
         cl_kernel_work_group_info, INFO_OUT))
FUNCTION(clGetMemObjectInfo, 1_0, STATUS, 5, (cl_mem, cl_mem_info, INFO_OUT))
FUNCTION(clGetPlatformIDs, 1_0, PLATFORMS, 3, (cl_uint, cl_platform_id *, cl_uint *))
FUNCTION(clGetPlatformInfo, 1_0, STATUS, 5, (cl_platform_id, cl_platform_info, INFO_OUT))
FUNCTION(clGetProgramBuildInfo, 1_0, STATUS, 6, (cl_program, cl_device_id, cl_program_build_info,
         INFO_OUT))
FUNCTION(clGetProgramInfo, 1_0, STATUS, 5, (cl_program, cl_program_info, INFO_OUT))
FUNCTION(clGetSamplerInfo, 1_0, STATUS, 5, (cl_sampler, cl_sampler_info, INFO_OUT))
FUNCTION(clGetSupportedImageFormats, 1_0, STATUS, 6, (cl_context, cl_mem_flags, cl_mem_object_type,
         cl_uint, cl_image_format *, cl_uint *))
FUNCTION(clReleaseCommandQueue, 1_0, STATUS, 1, (cl_command_queue))
FUNCTION(clReleaseContext, 1_0, STATUS, 1, (cl_context))
FUNCTION(clReleaseEvent, 1_0, STATUS, 1, (cl_event))
FUNCTION(clReleaseKernel, 1_0, STATUS, 1, (cl_kernel))
FUNCTION(clReleaseMemObject, 1_0, STATUS, 1, (cl_mem))
FUNCTION(clReleaseProgram, 1_0, STATUS, 1, (cl_program))
FUNCTION(clReleaseSampler, 1_0, STATUS, 1, (cl_sampler))
FUNCTION(clRetainCommandQueue, 1_0, STATUS, 1, (cl_command_queue))
FUNCTION(clRetainContext, 1_0, STATUS, 1, (cl_context))
FUNCTION(clRetainEvent, 1_0, STATUS, 1, (cl_event))
FUNCTION(clRetainKernel, 1_0, STATUS, 1, (cl_kernel))
FUNCTION(clRetainMemObject, 1_0, STATUS, 1, (cl_mem))
FUNCTION(clRetainProgram, 1_0, STATUS, 1, (cl_program))
FUNCTION(clRetainSampler, 1_0, STATUS, 1, (cl_sampler))
FUNCTION(clSetCommandQueueProperty, 1_0, STATUS, 4, (cl_command_queue, cl_command_queue_properties,
         cl_bool, cl_command_queue_properties *))
FUNCTION(clSetKernelArg, 1_0, STATUS, 4, (cl_kernel, cl_uint, size_t, const void *))
FUNCTION(clUnloadCompiler, 1_0, STATUS, 0, ())
FUNCTION(clWaitForEvents, 1_0, STATUS, 2, (cl_uint, const cl_event *))
FUNCTION(clCreateEventFromGLsyncKHR, 1_1, OBJECT(cl_event), 3, (cl_context, cl_GLsync, cl_int *))
FUNCTION(clCreateSubBuffer, 1_1, OBJECT(cl_mem), 5, (cl_mem, cl_mem_flags, cl_buffer_create_type,
         const void *, cl_int *))
FUNCTION(clCreateSubDevicesEXT, 1_1, STATUS, 5, (cl_device_id,
         const cl_device_partition_property_ext *, cl_uint, cl_device_id *, cl_uint *))
FUNCTION(clCreateUserEvent, 1_1, OBJECT(cl_event), 2, (cl_context, cl_int *))
FUNCTION(clEnqueueCopyBufferRect, 1_1, STATUS, 13, (cl_command_queue, cl_mem, cl_mem,
         const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t, WAIT_LIST))
FUNCTION(clEnqueueReadBufferRect, 1_1, STATUS, 14, (cl_command_queue, cl_mem, cl_bool,
         const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t, void *,
         WAIT_LIST))
FUNCTION(clEnqueueWriteBufferRect, 1_1, STATUS, 14, (cl_command_queue, cl_mem, cl_bool,
         const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t,
         const void *, WAIT_LIST))
FUNCTION(clReleaseDeviceEXT, 1_1, STATUS, 1, (cl_device_id))
FUNCTION(clRetainDeviceEXT, 1_1, STATUS, 1, (cl_device_id))
FUNCTION(clSetEventCallback, 1_1, STATUS, 4, (cl_event, cl_int, void (*)(cl_event, cl_int, void *),
         void *))
FUNCTION(clSetMemObjectDestructorCallback, 1_1, STATUS, 3, (cl_mem, void (*)(cl_mem, void *),
         void *))
FUNCTION(clSetUserEventStatus, 1_1, STATUS, 2, (cl_event, cl_int))
FUNCTION(clCompileProgram, 1_2, STATUS, 9, (cl_program, cl_uint, const cl_device_id *, const char *,
         cl_uint, const cl_program *, const char **, void (*)(cl_program, void *), void *))
FUNCTION(clCreateFromGLTexture, 1_2, OBJECT(cl_mem), 6, (cl_context, cl_mem_flags, cl_GLenum,
         cl_GLint, cl_GLuint, cl_int *))
FUNCTION(clCreateImage, 1_2, OBJECT(cl_mem), 6, (cl_context, cl_mem_flags, const cl_image_format *,
         const cl_image_desc *, void *, cl_int *))
FUNCTION(clCreateProgramWithBuiltInKernels, 1_2, OBJECT(cl_program), 5, (cl_context, cl_uint,
         const cl_device_id *, const char *, cl_int *))
FUNCTION(clCreateSubDevices, 1_2, STATUS, 5, (cl_device_id, const cl_device_partition_property *,
         cl_uint, cl_device_id *, cl_uint *))
FUNCTION(clEnqueueBarrierWithWaitList, 1_2, STATUS, 4, (cl_command_queue, WAIT_LIST))
FUNCTION(clEnqueueFillBuffer, 1_2, STATUS, 9, (cl_command_queue, cl_mem, const void *, size_t,
         size_t, size_t, WAIT_LIST))
FUNCTION(clEnqueueFillImage, 1_2, STATUS, 8, (cl_command_queue, cl_mem, const void *,
         const size_t *, const size_t *, WAIT_LIST))
FUNCTION(clEnqueueMarkerWithWaitList, 1_2, STATUS, 4, (cl_command_queue, WAIT_LIST))
FUNCTION(clEnqueueMigrateMemObjects, 1_2, STATUS, 7, (cl_command_queue, cl_uint, const cl_mem *,
         cl_mem_migration_flags, WAIT_LIST))
FUNCTION(clGetExtensionFunctionAddressForPlatform, 1_2, ADDRESS(void *), 2, (cl_platform_id,
         const char *))
FUNCTION(clGetKernelArgInfo, 1_2, STATUS, 6, (cl_kernel, cl_uint, cl_kernel_arg_info, INFO_OUT))
FUNCTION(clLinkProgram, 1_2, OBJECT(cl_program), 9, (cl_context, cl_uint, const cl_device_id *,
         const char *, cl_uint, const cl_program *, void (*)(cl_program, void *), void *, cl_int *))
FUNCTION(clReleaseDevice, 1_2, STATUS, 1, (cl_device_id))
FUNCTION(clRetainDevice, 1_2, STATUS, 1, (cl_device_id))
FUNCTION(clUnloadPlatformCompiler, 1_2, STATUS, 1, (cl_platform_id))
FUNCTION(clCreateCommandQueueWithProperties, 2_0, OBJECT(cl_command_queue), 4, (cl_context,
         cl_device_id, const cl_queue_properties *, cl_int *))
FUNCTION(clCreatePipe, 2_0, OBJECT(cl_mem), 6, (cl_context, cl_mem_flags, cl_uint, cl_uint,
         const cl_pipe_properties *, cl_int *))
FUNCTION(clCreateSamplerWithProperties, 2_0, OBJECT(cl_sampler), 3, (cl_context,
         const cl_sampler_properties *, cl_int *))
FUNCTION(clEnqueueSVMFree, 2_0, STATUS, 8, (cl_command_queue, cl_uint, void **, void
         (*)(cl_command_queue, cl_uint, void **, void *), void *, cl_uint, const cl_event *, cl_event *))
FUNCTION(clEnqueueSVMMap, 2_0, STATUS, 8, (cl_command_queue, cl_bool, cl_map_flags, void *, size_t,
         WAIT_LIST))
FUNCTION(clEnqueueSVMMemFill, 2_0, STATUS, 8, (cl_command_queue, void *, const void *, size_t,
         size_t, WAIT_LIST))
FUNCTION(clEnqueueSVMMemcpy, 2_0, STATUS, 8, (cl_command_queue, cl_bool, void *, const void *,
         size_t, WAIT_LIST))
FUNCTION(clEnqueueSVMUnmap, 2_0, STATUS, 5, (cl_command_queue, void *, WAIT_LIST))
FUNCTION(clGetKernelSubGroupInfoKHR, 2_0, STATUS, 8, (cl_kernel, cl_device_id,
         cl_kernel_sub_group_info, size_t, const void *, INFO_OUT))
FUNCTION(clGetPipeInfo, 2_0, STATUS, 5, (cl_mem, cl_pipe_info, INFO_OUT))
FUNCTION(clSVMAlloc, 2_0, ADDRESS(void *), 4, (cl_context, cl_svm_mem_flags, size_t, unsigned int))
FUNCTION(clSVMFree, 2_0, NOTHING, 2, (cl_context, void *))
FUNCTION(clSetKernelArgSVMPointer, 2_0, STATUS, 3, (cl_kernel, cl_uint, const void *))
FUNCTION(clSetKernelExecInfo, 2_0, STATUS, 4, (cl_kernel, cl_kernel_exec_info, size_t,
         const void *))
FUNCTION(clCloneKernel, 2_1, OBJECT(cl_kernel), 2, (cl_kernel, cl_int *))
FUNCTION(clCreateProgramWithIL, 2_1, OBJECT(cl_program), 4, (cl_context, const void *, size_t,
         cl_int *))
FUNCTION(clEnqueueSVMMigrateMem, 2_1, STATUS, 8, (cl_command_queue, cl_uint, const void **,
         const size_t *, cl_mem_migration_flags, WAIT_LIST))
FUNCTION(clGetDeviceAndHostTimer, 2_1, STATUS, 3, (cl_device_id, cl_ulong *, cl_ulong *))
FUNCTION(clGetHostTimer, 2_1, STATUS, 2, (cl_device_id, cl_ulong *))
FUNCTION(clGetKernelSubGroupInfo, 2_1, STATUS, 8, (cl_kernel, cl_device_id,
         cl_kernel_sub_group_info, size_t, const void *, INFO_OUT))
FUNCTION(clSetDefaultDeviceCommandQueue, 2_1, STATUS, 3, (cl_context, cl_device_id,
         cl_command_queue))
FUNCTION(clSetProgramReleaseCallback, 2_2, STATUS, 3, (cl_program, void (*)(cl_program, void *),
         void *))
FUNCTION(clSetProgramSpecializationConstant, 2_2, STATUS, 4, (cl_program, cl_uint, size_t,
         const void *))
FUNCTION(clCreateBufferWithProperties, 3_0, OBJECT(cl_mem), 6, (cl_context,
         const cl_mem_properties *, cl_mem_flags, size_t, void *, cl_int *))
FUNCTION(clCreateImageWithProperties, 3_0, OBJECT(cl_mem), 7, (cl_context,
         const cl_mem_properties *, cl_mem_flags, const cl_image_format *, const cl_image_desc *,
         void *, cl_int *))
FUNCTION(clSetContextDestructorCallback, 3_0, STATUS, 3, (cl_context, void (*)(cl_context, void *),
         void *))
#ifdef NEWER_FUNCTION
NEWER_FUNCTION(clGetKernelSuggestedLocalWorkSize, 3_1, STATUS, 6, (cl_command_queue, cl_kernel,
               cl_uint, const size_t *, const size_t *, size_t *))
#endif
/* clang-format on */
