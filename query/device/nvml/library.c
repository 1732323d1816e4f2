#include "query/device/nvml/library.h"

#include <dlfcn.h>
#include <errno.h>

struct gputop_nvml gputop_nvml;

const char *
gputop_nvml_explain(int result)
{
	switch (result) {
	case NVML_OK:
		return NULL;
	case NVML_NOT_SUPPORTED:
		return "NVIDIA's driver does not offer this on this GPU, or in its present mode "
		       "(MIG, "
		       "vGPU).";
	case NVML_NO_PERMISSION:
		return "NVIDIA's driver does not let this user read it. Run gputop with sudo.";
	case NVML_FUNCTION_NOT_FOUND:
		return "NVIDIA's driver is too old for this. Update it.";
	case NVML_DRIVER_NOT_LOADED:
		return "NVIDIA's kernel module is not loaded. Try 'modprobe nvidia'.";
	case NVML_VERSION_MISMATCH:
		return "NVIDIA's library and kernel module are of different versions. Reboot.";
	case NVML_GPU_IS_LOST:
		return "NVIDIA's driver has lost the GPU. The kernel's log (dmesg) may say why.";
	default:
		return "NVIDIA's driver reported an error. See what nvidia-smi says.";
	}
}

int
gputop_nvml_start(struct gputop_problem *problem)
{
	void *library;
	int result;

#ifndef HAVE_NVML
	return gputop_problem_set(problem, -ENOSYS,
				  "gputop was built without it: configure with --enable-nvml.");
#endif
	library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
	if (!library)
		return gputop_problem_set(
			problem, -ENOENT,
			"Cannot load libnvidia-ml.so.1. For an NVIDIA GPU, install "
			"NVIDIA's driver.");
#define LOAD(name, ...) gputop_nvml.name = dlsym(library, "nvml" #name);
	NVML_FUNCTIONS(LOAD)
	result = NVML(Init_v2);
	if (result != NVML_OK)
		return gputop_problem_set(problem, -EIO, "%s", gputop_nvml_explain(result));
	return 0;
}
