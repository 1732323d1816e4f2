#include "wrapper/core/wayland.h"
#include "wrapper/gl/probe.h"

#include <string.h>

#define PLATFORM_X11 0x31D5
#define PLATFORM_WAYLAND 0x31D8
#define PLATFORM_XCB 0x31DC
/* The X protocol leaves the top three bits of a resource id clear. */
#define MAX_X_ID 0x1FFFFFFFU
#define MAX_NOTES 64U

/* Version 3 of wayland-egl-backend.h, which is the ABI between libwayland-egl and drivers. */
struct wayland_egl_window {
	intptr_t version;
	int sizes[6];
	void *driver[3];
	void *surface;
};

/* What a display or a drawable was made from. The oldest note makes way for a new one. */
static struct note {
	_Alignas(8) _Atomic uint64_t handle; /* set last */
	uint32_t serial;
	bool is_known;
	struct gputop_native_window native;
} displays[MAX_NOTES], drawables[MAX_NOTES];
static atomic_uint display_count, drawable_count;

static void
add_note(struct note *notes, atomic_uint *count, uint64_t handle,
	 const struct gputop_native_window *native)
{
	uint32_t serial = atomic_fetch_add(count, 1) + 1;
	struct note *note = &notes[serial % MAX_NOTES];

	for (size_t i = 0; i < MAX_NOTES; i++) {
		if (notes[i].handle == handle)
			notes[i].handle = 0;
	}
	note->handle = 0;
	note->serial = serial;
	note->is_known = native != NULL;
	if (native)
		note->native = *native;
	note->handle = handle;
}

static const struct note *
find_note(const struct note *notes, uint64_t handle)
{
	for (size_t i = 0; handle && i < MAX_NOTES; i++) {
		if (notes[i].handle == handle)
			return notes[i].is_known ? &notes[i] : NULL;
	}
	return NULL;
}

/* `platform` is 0 for eglGetDisplay, where the driver guesses too. */
void
gputop_windows_add_egl_display(const void *display, void *native, uint32_t platform)
{
	bool is_wayland =
		platform == PLATFORM_WAYLAND || (!platform && gputop_wayland_is_display(native));
	bool is_x11 = !platform || platform == PLATFORM_X11 || platform == PLATFORM_XCB;
	struct gputop_native_window system = { is_wayland ? GPUTOP_WINDOW_WAYLAND
							  : GPUTOP_WINDOW_X11,
					       native };

	if (display)
		add_note(displays, &display_count, (uintptr_t)display,
			 is_wayland || is_x11 ? &system : NULL);
}

void
gputop_windows_add_egl_surface(const void *display, const void *surface, uintptr_t native,
			       bool is_pointer)
{
	const struct note *system = find_note(displays, (uintptr_t)display);
	struct gputop_native_window window =
		system ? system->native : (struct gputop_native_window){ 0 };

	if (!surface || !native)
		return;
	if (system && window.kind == GPUTOP_WINDOW_WAYLAND) {
		const struct wayland_egl_window *egl_window = (const void *)native;

		window.window = egl_window->version == 3 ? (uintptr_t)egl_window->surface : 0;
	} else if (system) {
		/* On a little-endian machine this reads an Xlib Window too. */
		window.window = is_pointer           ? *(const uint32_t *)native
				: native <= MAX_X_ID ? native
						     : 0;
	}
	add_note(drawables, &drawable_count, (uintptr_t)surface, window.window ? &window : NULL);
}

void
gputop_windows_forget_egl_surface(const void *surface)
{
	for (size_t i = 0; i < MAX_NOTES; i++) {
		if (surface ? drawables[i].handle == (uintptr_t)surface
			    : drawables[i].native.kind == GPUTOP_WINDOW_WAYLAND)
			drawables[i].handle = 0;
	}
}

void
gputop_windows_add_glx_window(uint64_t drawable, uint64_t window)
{
	if (drawable)
		add_note(drawables, &drawable_count, drawable,
			 &(struct gputop_native_window){ GPUTOP_WINDOW_X11, NULL, window });
}

static struct gputop_known_window *
find_known(struct gputop_windows *windows, uint64_t drawable)
{
	for (size_t i = 0; i < GPUTOP_COUNT(windows->known); i++) {
		if (windows->known[i].screen.drawable == drawable)
			return &windows->known[i];
	}
	return NULL;
}

/* Returns the drawable's window, opened again if the handle now stands for another, or NULL. */
static struct gputop_screen_window *
open_window(struct gputop_probe *probe, uint64_t drawable)
{
	struct gputop_windows *windows = &probe->windows;
	const struct note *note = find_note(drawables, drawable);
	struct gputop_known_window *known = find_known(windows, drawable);

	/* GLX also takes an X window itself. */
	if (!drawable || (!note && strcmp(probe->system->name, "glx") != 0))
		return NULL;
	if (known && known->serial == (note ? note->serial : 0))
		return &known->screen;
	/* Each Wayland window that is opened leaves a few objects with the compositor. */
	if (windows->next_free++ >= MAX_NOTES) {
		if (note && note->native.kind == GPUTOP_WINDOW_WAYLAND)
			gputop_output_notice(&probe->writer.output, GPUTOP_TOPIC_RUN,
					     "A context drew to over %u windows; when the later "
					     "ones' frames were shown is not known.",
					     MAX_NOTES);
		return NULL;
	}
	if (!known)
		known = &windows->known[windows->next_free % GPUTOP_COUNT(windows->known)];
	known->serial = note ? note->serial : 0;
	gputop_screen_window_open(
		&known->screen, &probe->writer.output, drawable,
		note ? note->native
		     : (struct gputop_native_window){ GPUTOP_WINDOW_X11, NULL, drawable });
	return &known->screen;
}

void
gputop_windows_bound(struct gputop_probe *probe)
{
	const struct gputop_screen_window *screen = open_window(probe, probe->drawable);

	probe->windows.has_work_at_swap |= screen && screen->wayland;
}

void
gputop_windows_check_in(struct gputop_probe *probe, int64_t now_ns)
{
	struct gputop_windows *windows = &probe->windows;

	windows->has_overlay = gputop_overlay_is_wanted(&probe->writer.output, now_ns);
	windows->has_work_at_swap = windows->has_overlay;
	if (!windows->has_overlay)
		probe->writer.record.probe_ns = probe->budget.cost_ns;
	for (size_t i = 0; i < GPUTOP_COUNT(windows->known); i++)
		windows->has_work_at_swap |= windows->known[i].screen.wayland != NULL;
}

void
gputop_windows_before_swap(struct gputop_probe *probe, uint64_t drawable, bool ends_frame)
{
	struct gputop_frame_record *record = &probe->writer.record;
	struct gputop_overlay_cost *cost = &probe->windows.overlay_cost;

	if (drawable != probe->drawable || !probe->windows.has_overlay)
		return;
	gputop_overlay_cost_begin(cost);
	gputop_gl_overlay_draw(probe, gputop_drawables_find(&probe->drawables, drawable));
	if (ends_frame)
		record->probe_ns = probe->budget.cost_ns +
				   gputop_overlay_cost_end(cost, &record->swap_begin_ns,
							   &record->cpu_before_swap_ns);
}

/* Only a swap that worked shows that the program has not destroyed its wl_surface. */
void
gputop_windows_swapped(struct gputop_probe *probe, uint64_t drawable)
{
	/* A forked child must keep off its parent's connection. */
	struct gputop_screen_window *screen =
		probe->writer.output.inherited ? NULL : open_window(probe, drawable);

	if (screen && screen->wayland)
		gputop_screen_window_before_swap(screen);
}

void
gputop_windows_close(struct gputop_windows *windows)
{
	for (size_t i = 0; i < GPUTOP_COUNT(windows->known); i++)
		gputop_screen_window_close(&windows->known[i].screen);
}
