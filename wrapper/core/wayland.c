#include "wrapper/core/wayland.h"

#include "util/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A compositor need not answer for a hidden window, and then no more is asked. */
#define MAX_OPEN_QUESTIONS 256U

/* Opcodes, from wayland.xml and presentation-time.xml. */
#define DISPLAY_GET_REGISTRY 1
#define REGISTRY_BIND 0
#define PRESENTATION_FEEDBACK 1

/* As in wayland-util.h, which the probe builds without. */
struct wayland_message {
	const char *name, *signature;
	const struct wayland_interface *const *types;
};

struct wayland_interface {
	const char *name;
	int version;
	int request_count;
	const struct wayland_message *requests;
	int event_count;
	const struct wayland_message *events;
};

static const struct wayland_interface *const unchecked[7];
static const struct wayland_message feedback_events[] = {
	{ "sync_output", "o", unchecked },
	{ "presented", "uuuuuuu", unchecked },
	{ "discarded", "", unchecked },
};
static const struct wayland_interface feedback_interface = {
	"wp_presentation_feedback", 1, 0, NULL, 3, feedback_events
};
static const struct wayland_message presentation_requests[] = {
	{ "destroy", "", unchecked },
	{ "feedback", "on", unchecked },
};
static const struct wayland_message presentation_events[] = { { "clock_id", "u", unchecked } };
static const struct wayland_interface presentation_interface = {
	"wp_presentation", 1, 2, presentation_requests, 1, presentation_events
};

struct gputop_wayland {
	void *(*construct)(void *proxy, uint32_t opcode, const struct wayland_interface *interface,
			   uint32_t version, ...);
	int (*add_listener)(void *proxy, const void *listener, void *data);
	void (*destroy)(void *proxy);
	int (*dispatch_pending)(void *display, void *queue);
	void *display, *surface, *queue, *presentation;
	clockid_t clock;
	bool has_clock;
	uint32_t asked, handed_over;
	struct question {
		struct gputop_wayland *wayland; /* NULL once it is answered */
		int64_t asked_ns, shown_ns;
		uint32_t refresh_ns;
	} questions[MAX_OPEN_QUESTIONS];
};

/* Returns NULL unless the program has loaded the library itself. */
static void *
find(const char *name)
{
	void *library = dlopen("libwayland-client.so.0", RTLD_LAZY | RTLD_NOLOAD);
	void *symbol = library ? dlsym(library, name) : NULL;

	if (library)
		dlclose(library);
	if (!symbol)
		dlerror();
	return symbol;
}

/* Mesa's eglGetDisplay tells in the same way: a proxy begins with its interface. */
bool
gputop_wayland_is_display(const void *display)
{
	const void *interface = display ? find("wl_display_interface") : NULL;

	return interface && *(const void *const *)display == interface;
}

static void
answer(struct question *question, void *feedback, int64_t shown_ns, uint32_t refresh_ns)
{
	question->shown_ns = shown_ns;
	question->refresh_ns = refresh_ns;
	question->wayland->destroy(feedback);
	question->wayland = NULL;
}

static void
on_output(void *question, void *feedback, void *output)
{
	(void)question, (void)feedback, (void)output;
}

static void
on_presented(void *data, void *feedback, uint32_t seconds_high, uint32_t seconds_low,
	     uint32_t nanoseconds, uint32_t refresh_ns, uint32_t sequence_high,
	     uint32_t sequence_low, uint32_t flags)
{
	struct question *question = data;
	int64_t shown_ns = seconds_low * GPUTOP_NS_PER_S + nanoseconds;

	(void)seconds_high, (void)sequence_high, (void)sequence_low, (void)flags;
	/* The compositor picks the clock: weston's is CLOCK_MONOTONIC_RAW. */
	if (question->wayland->clock != CLOCK_MONOTONIC)
		shown_ns += gputop_now_ns() - gputop_clock_ns(question->wayland->clock);
	answer(question, feedback, shown_ns, refresh_ns);
}

static void
on_discarded(void *question, void *feedback)
{
	answer(question, feedback, GPUTOP_UNKNOWN, 0);
}

static void
on_clock(void *data, void *presentation, uint32_t clock)
{
	struct gputop_wayland *wayland = data;

	(void)presentation;
	wayland->clock = (clockid_t)clock;
	wayland->has_clock = gputop_clock_ns(wayland->clock) != GPUTOP_UNKNOWN;
}

static void
on_global(void *data, void *registry, uint32_t name, const char *interface, uint32_t version)
{
	static const struct {
		__typeof__(on_clock) *clock;
	} listener = { on_clock };
	struct gputop_wayland *wayland = data;

	(void)version;
	if (wayland->presentation || strcmp(interface, presentation_interface.name) != 0)
		return;
	wayland->presentation = wayland->construct(registry, REGISTRY_BIND, &presentation_interface,
						   1, name, interface, 1, NULL);
	if (wayland->presentation)
		wayland->add_listener(wayland->presentation, &listener, wayland);
}

static void
on_global_removed(void *data, void *registry, uint32_t name)
{
	(void)data, (void)registry, (void)name;
}

static bool
ask_for_globals(struct gputop_wayland *wayland)
{
	static const struct {
		__typeof__(on_global) *added;
		__typeof__(on_global_removed) *removed;
	} listener = { on_global, on_global_removed };
	void *(*create_queue)(void *) = find("wl_display_create_queue");
	void *(*wrap)(void *) = find("wl_proxy_create_wrapper");
	void (*unwrap)(void *) = find("wl_proxy_wrapper_destroy");
	void (*set_queue)(void *, void *) = find("wl_proxy_set_queue");
	const struct wayland_interface *interface = find("wl_registry_interface");

	if (!create_queue || !wrap || !unwrap || !set_queue || !interface ||
	    !(wayland->queue = create_queue(wayland->display)))
		return false;

	void *wrapper = wrap(wayland->display);
	if (!wrapper)
		return false;
	set_queue(wrapper, wayland->queue);

	void *registry = wayland->construct(wrapper, DISPLAY_GET_REGISTRY, interface, 1, NULL);
	unwrap(wrapper);
	return registry && wayland->add_listener(registry, &listener, wayland) == 0;
}

struct gputop_wayland *
gputop_wayland_open(void *display, void *surface)
{
	int saved_errno = errno;
	struct gputop_wayland *wayland = display && surface ? malloc(sizeof(*wayland)) : NULL;

	if (wayland) {
		*wayland = (struct gputop_wayland){
			.construct = find("wl_proxy_marshal_constructor_versioned"),
			.add_listener = find("wl_proxy_add_listener"),
			.destroy = find("wl_proxy_destroy"),
			.dispatch_pending = find("wl_display_dispatch_queue_pending"),
			.display = display,
			.surface = surface,
		};
		if (!wayland->construct || !wayland->add_listener || !wayland->destroy ||
		    !wayland->dispatch_pending || !ask_for_globals(wayland)) {
			free(wayland);
			wayland = NULL;
		}
	}
	errno = saved_errno;
	return wayland;
}

void
gputop_wayland_before_commit(struct gputop_wayland *wayland, gputop_wayland_handler *handler,
			     void *data)
{
	static const struct {
		__typeof__(on_output) *output;
		__typeof__(on_presented) *presented;
		__typeof__(on_discarded) *discarded;
	} listener = { on_output, on_presented, on_discarded };
	int saved_errno = errno;
	bool is_connected = wayland->dispatch_pending(wayland->display, wayland->queue) >= 0;
	struct question *question;
	void *feedback = NULL;

	/* A frame can be discarded before the one ahead of it has been shown. */
	for (; wayland->handed_over != wayland->asked; wayland->handed_over++) {
		question = &wayland->questions[wayland->handed_over % MAX_OPEN_QUESTIONS];
		if (question->wayland)
			break;
		handler(data, question->asked_ns, question->shown_ns, question->refresh_ns);
	}
	if (is_connected && wayland->has_clock &&
	    wayland->asked - wayland->handed_over < MAX_OPEN_QUESTIONS)
		feedback = wayland->construct(wayland->presentation, PRESENTATION_FEEDBACK,
					      &feedback_interface, 1, wayland->surface, NULL);
	if (feedback) {
		question = &wayland->questions[wayland->asked++ % MAX_OPEN_QUESTIONS];
		*question = (struct question){ wayland, gputop_now_ns() };
		wayland->add_listener(feedback, &listener, question);
	}
	errno = saved_errno;
}
