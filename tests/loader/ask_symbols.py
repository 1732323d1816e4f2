"""ask_symbols.py LIBRARY <NAMES: prints where each name can be found, as a program would ask."""

import ctypes
import sys

libc = ctypes.CDLL(None)
libc.dlopen.restype = libc.dlsym.restype = ctypes.c_void_p
libc.dlerror.restype = ctypes.c_char_p
RTLD_LAZY, RTLD_NOLOAD = 1, 4


def finds(handle, name):
    found = libc.dlsym(ctypes.c_void_p(handle), name.encode())
    assert bool(found) != bool(libc.dlerror()), name
    return found


def main():
    names = sys.stdin.read().split()
    library = libc.dlopen(sys.argv[1].encode(), RTLD_LAZY)
    assert library and not libc.dlerror()
    getters = [ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(address)
               for address in (finds(library, "glXGetProcAddressARB"),
                               finds(library, "eglGetProcAddress")) if address]

    for name in names:
        print(name, bool(finds(library, name)), bool(finds(None, name)),
              *(bool(getter(name.encode())) for getter in getters if "Swap" in name))
    for other in (b"libGL.so.1", b"libGLX.so.0", b"libEGL.so.1", b"libGLESv2.so.2"):
        print(other, bool(libc.dlopen(other, RTLD_LAZY | RTLD_NOLOAD)))


main()
