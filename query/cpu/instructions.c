/* Encodings are from volume 2 of Intel's Software Developer's Manual. */
#include "query/cpu/instructions.h"

#include <string.h>

#define CALL_BYTES 7 /* the longest, without prefixes */
#define PROLOGUE_BYTES 48

static int64_t
signed_32(const unsigned char *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* The length of `call r/m64`, which is FF /2, or 0 for any other instruction. */
static size_t
indirect_call_bytes(const unsigned char *code)
{
	unsigned mode = code[1] >> 6, base = code[1] & 7;

	if (code[0] != 0xff || (code[1] >> 3 & 7) != 2)
		return 0;
	if (mode == 3)
		return 2;

	bool has_index = base == 4;
	bool is_absolute = mode == 0 && (has_index ? code[2] & 7 : base) == 5;
	return 2 + has_index + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

bool
gputop_follows_call(const struct gputop_module *module, uint64_t address)
{
	unsigned char code[CALL_BYTES + 1] = { 0 };

	if (!GPUTOP_IS_X86_64 ||
	    !gputop_module_read(module, address - CALL_BYTES, code, CALL_BYTES))
		return false;
	for (size_t length = 2; length <= CALL_BYTES; length++) {
		if (indirect_call_bytes(code + CALL_BYTES - length) == length)
			return true;
	}
	return code[CALL_BYTES - 5] == 0xe8;
}

uint64_t
gputop_called_slot(const struct gputop_module *module, uint64_t return_address)
{
	unsigned char call[6], stub[11];

	if (!GPUTOP_IS_X86_64 ||
	    !gputop_module_read(module, return_address - sizeof(call), call, sizeof(call)))
		return 0;

	uint64_t target = return_address + (uint64_t)signed_32(call + 2);
	if (!memcmp(call, "\xff\x15", 2)) /* call *slot(%rip) */
		return target;
	if (call[1] != 0xe8 || !gputop_module_read(module, target, stub, sizeof(stub)))
		return 0;

	size_t at = memcmp(stub, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4; /* endbr64 */
	at += stub[at] == 0xf2;                                  /* bnd */
	if (memcmp(stub + at, "\xff\x25", 2) != 0)               /* jmp *slot(%rip) */
		return 0;
	return target + at + 6 + (uint64_t)signed_32(stub + at + 2);
}

uint64_t
gputop_least_frame_bytes(const struct gputop_module *module, uint64_t start, uint64_t reached)
{
	unsigned char code[PROLOGUE_BYTES];
	int64_t bytes = 0;

	if (!GPUTOP_IS_X86_64 || !gputop_module_read(module, start, code, sizeof(code)))
		return 0;
	for (const unsigned char *at = code;
	     at + 8 <= code + sizeof(code) && start + (uint64_t)(at - code) < reached; at++) {
		if (!memcmp(at, "\x4c\x8d\x9c\x24",
			    4)) { /* lea -N(%rsp),%r11, for a probing loop */
			bytes = -signed_32(at + 4);
		} else if (!memcmp(at, "\x48\x83\xec", 3)) { /* sub $N,%rsp */
			bytes += at[3] < 0x80 ? at[3] : 0;
		} else if (!memcmp(at, "\x48\x81\xec", 3)) {
			bytes += signed_32(at + 3);
			/* -fstack-clash-protection takes a page at a time. */
			if (signed_32(at + 3) == 4096)
				continue;
		} else {
			continue;
		}
		break;
	}
	return bytes > 0 ? (uint64_t)bytes : 0;
}
