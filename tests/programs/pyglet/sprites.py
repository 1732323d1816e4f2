"""300 sprites that are drawn one by one, a slow frame, a marker and 100 GL errors."""

import ctypes

import pyglet

APPLICATION, MARKER, NOTIFICATION = 0x824A, 0x8268, 0x826B

window = pyglet.window.Window(240, 160, vsync=False)
gl = ctypes.CDLL("libGL.so.1")
image = pyglet.image.SolidColorImagePattern((255, 0, 0, 255)).create_image(2, 2)
sprites = [pyglet.sprite.Sprite(image, i % 240, i % 160) for i in range(300)]

for frame in range(1, 151):
    window.clear()
    for sprite in sprites:
        sprite.draw()
    if frame == 40:
        gl.glDebugMessageInsert(APPLICATION, MARKER, 1, NOTIFICATION, -1, b"boss fight begins")
    if frame == 100:
        sum(i * i for i in range(6000000))
    if frame > 50:
        gl.glEnable(0xdead)
        assert gl.glGetError() == 0x500
    window.flip()
