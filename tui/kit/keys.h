/* A key is its ASCII character, or one of these. */
#pragma once

enum gputop_key {
	GPUTOP_KEY_NONE = 0,
	GPUTOP_KEY_TAB = '\t',
	GPUTOP_KEY_ENTER = '\n',
	GPUTOP_KEY_ESCAPE = 0x1b,
	GPUTOP_KEY_BACKSPACE = 0x7f,
	GPUTOP_KEY_UP = 0x100,
	GPUTOP_KEY_DOWN,
	GPUTOP_KEY_LEFT,
	GPUTOP_KEY_RIGHT,
	GPUTOP_KEY_PAGE_UP,
	GPUTOP_KEY_PAGE_DOWN,
	GPUTOP_KEY_HOME,
	GPUTOP_KEY_END,
	GPUTOP_KEY_BACK_TAB,
};

/* The mouse comes as a key too: one of these, with its place in the low bits. */
enum gputop_mouse {
	GPUTOP_MOUSE_NONE,
	GPUTOP_MOUSE_PRESS,
	GPUTOP_MOUSE_RELEASE,
	GPUTOP_MOUSE_WHEEL_UP,
	GPUTOP_MOUSE_WHEEL_DOWN,
};

struct gputop_pointer {
	enum gputop_mouse action;
	int x, y;
};

static inline int
gputop_pointer_key(struct gputop_pointer pointer)
{
	return (int)pointer.action << 24 | (pointer.y & 0xfff) << 12 | (pointer.x & 0xfff);
}

static inline struct gputop_pointer
gputop_key_pointer(int key)
{
	return (struct gputop_pointer){ key >> 24, key & 0xfff, key >> 12 & 0xfff };
}
