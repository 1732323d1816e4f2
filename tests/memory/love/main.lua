-- Draws through a canvas. With LEAK=1 it also keeps a new one in each frame.
local kept, frame, canvas, loaded = {}, 0, nil, nil

function love.load()
  canvas = love.graphics.newCanvas(120, 80)
  loaded = love.graphics.getStats().texturememory
end

function love.update()
  frame = frame + 1
  if os.getenv("LEAK") then kept[frame] = love.graphics.newCanvas(256, 256) end
  if frame == 200 then
    print("engine grew by " .. love.graphics.getStats().texturememory - loaded)
    love.event.quit()
  end
end

function love.draw()
  canvas:renderTo(function() love.graphics.rectangle("fill", 0, 0, 60, 40) end)
  love.graphics.draw(canvas)
  love.graphics.print("frame " .. frame)
end
