#include "wrapper/cpu/signal.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef void action_handler(int number, siginfo_t *info, void *context);

/* As the kernel has it on x86-64 and AArch64. */
struct kernel_action {
	action_handler *handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

static gputop_signal_handler *_Atomic timer_handler;
static action_handler *_Atomic library_handler;

static void
dispatch(int number, siginfo_t *info, void *context)
{
	action_handler *library = library_handler;

	if (info->si_code == SI_TIMER) {
		int error = errno;

		timer_handler(info, context);
		errno = error;
	} else if (library) {
		library(number, info, context);
	}
}

#ifdef __x86_64__
#define HAS_RESTORER 0x04000000UL

/*
 * Unwinders know a signal frame by these two instructions, in code with no unwind table: see
 * x86_64_fallback_frame_state() in libgcc.
 */
void gputop_signal_return(void) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
	"	nop\n"
	".globl gputop_signal_return\n"
	".hidden gputop_signal_return\n"
	"gputop_signal_return:\n"
	"	movq $15, %rax\n"
	"	syscall\n"
	".popsection");
_Static_assert(SYS_rt_sigreturn == 15, "as above");
#endif

static bool
set_action(const struct kernel_action *action, struct kernel_action *before)
{
	return syscall(SYS_rt_sigaction, GPUTOP_TIMER_SIGNAL, action, before, sizeof(uint64_t)) ==
	       0;
}

bool
gputop_signal_claim(gputop_signal_handler *handler)
{
	/* With everything blocked, none of the program's handlers runs on our small stack. */
	struct kernel_action ours = { dispatch, SA_SIGINFO | SA_RESTART | SA_ONSTACK, NULL,
				      UINT64_MAX };
	struct kernel_action before;

#ifdef __x86_64__
	ours.flags |= HAS_RESTORER;
	ours.restorer = gputop_signal_return;
#endif
	timer_handler = handler;
	if (!set_action(NULL, &before))
		return false;
	if (before.handler == dispatch)
		return true;
	if ((uintptr_t)before.handler > (uintptr_t)SIG_IGN)
		library_handler = before.handler;
	return set_action(&ours, NULL);
}

void
gputop_signal_unblock(void)
{
	uint64_t mask = UINT64_C(1) << (GPUTOP_TIMER_SIGNAL - 1);

	syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof(mask));
}
