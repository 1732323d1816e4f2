function love.conf(settings)
    settings.window.width, settings.window.height, settings.window.vsync = 240, 160, 0
    settings.modules.audio, settings.modules.joystick = false, false
end
