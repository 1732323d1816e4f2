# Twenty cubes. GLOW=1 adds blur passes; HITCHES=1 plants four hitches, each with its own cause.
extends Spatial

var frame = 0
var kept = []

func add_mesh(mesh, at):
	var instance = MeshInstance.new()
	instance.mesh = mesh
	instance.translation = at
	add_child(instance)
	return instance

func _ready():
	var camera = Camera.new()
	add_child(camera)
	camera.translation = Vector3(0, 2, 8)
	camera.environment = Environment.new()
	camera.environment.glow_enabled = OS.has_environment("GLOW")
	camera.environment.background_mode = Environment.BG_COLOR
	var sun = DirectionalLight.new()
	sun.shadow_enabled = true
	sun.rotation_degrees = Vector3(-50, 30, 0)
	add_child(sun)
	for i in range(20):
		add_mesh(CubeMesh.new(), Vector3(i % 5 * 2.5 - 5, 0, -i / 5 * 3))

func use_a_new_shader():
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type spatial; void fragment() { ALBEDO = vec3(sin(UV.x * 9.0 + TIME)); }"
	add_mesh(SphereMesh.new(), Vector3(0, 2, 0)).material_override = material

func think():
	var sum = 0.0
	for i in range(1200000):
		sum += sqrt(i)
	return sum

func upload_a_texture():
	var image = Image.new()
	image.create(4096, 4096, false, Image.FORMAT_RGBA8)
	kept.append(ImageTexture.new())
	kept.back().create_from_image(image)

func _process(_delta):
	frame += 1
	if OS.has_environment("HITCHES"):
		match frame:
			100: use_a_new_shader()
			160: think()
			220: OS.delay_msec(150)
			280: upload_a_texture()
	if frame == 320:
		get_tree().quit()
