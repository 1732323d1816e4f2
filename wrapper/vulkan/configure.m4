GPUTOP_FEATURE([vulkan], [Vulkan layer], [GL Intercept and Vulkan headers from 1.3.239 on], [
    found=$have_intercept
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <vulkan/vk_layer.h>
_Static_assert(VK_HEADER_VERSION_COMPLETE >= VK_MAKE_API_VERSION(0, 1, 3, 239), "too old");
]])], [], [found=no])
])
