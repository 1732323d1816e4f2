-- MODE picks what goes wrong. The game quits after FRAMES frames.
local mode, last_frame = os.getenv("MODE"), tonumber(os.getenv("FRAMES") or 160)
local frame, canvases, costly = 0, {}, nil

local function pause_s()
    if mode == "burst" and frame >= 100 and frame < 115 then return 0.2 end
    if mode == "hang" and frame == 100 then return 60 end
    if mode == "uneven" then return frame % 2 == 0 and 0.005 or 0.045 end
    return mode == "heavy" and 0 or 0.016
end

function love.load()
    for i = 1, 3 do canvases[i] = love.graphics.newCanvas(240, 160) end
    costly = love.graphics.newShader([[
        vec4 effect(vec4 colour, Image image, vec2 uv, vec2 at) {
            float sum = 0.0;
            for (int i = 0; i < 100; i++) sum += sin(at.x * float(i)) * cos(at.y + float(i));
            return vec4(sum);
        }]])
end

function love.update()
    frame = frame + 1
    love.timer.sleep(pause_s())
    if mode == "io" and frame == 100 then io.popen("sleep 0.3; echo done"):read("*a") end
    if frame == last_frame then love.event.quit() end
end

function love.draw()
    for i, canvas in ipairs(canvases) do
        love.graphics.setCanvas(canvas)
        love.graphics.clear()
        love.graphics.setShader(i == 2 and mode == "heavy" and costly or nil)
        love.graphics.rectangle("fill", 0, 0, 240, 160)
    end
    love.graphics.setShader()
    love.graphics.setCanvas()
    love.graphics.draw(canvases[1])
end
