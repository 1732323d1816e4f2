function love.conf(t)
  t.window.width, t.window.height, t.window.vsync = 120, 80, 0
  t.modules.audio, t.modules.joystick = false, false
end
