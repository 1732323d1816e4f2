# Shows the frame's number. With LEAK=1 it also keeps a new texture in each frame.
extends Label

var kept = []
var frame = 0
onready var loaded = texture_bytes()

func texture_bytes():
	return VisualServer.get_render_info(VisualServer.INFO_TEXTURE_MEM_USED)

func _process(_delta):
	frame += 1
	text = str(frame)
	if OS.has_environment("LEAK"):
		var image = Image.new()
		image.create(256, 256, true, Image.FORMAT_RGBA8)
		kept.append(ImageTexture.new())
		kept[-1].create_from_image(image, Texture.FLAG_MIPMAPS)
	if frame == 200:
		print("engine grew by ", texture_bytes() - loaded)
		get_tree().quit()
