/*
 * All the code that depends on the processor.
 *
 * STUB_CODE start, second_half, slot: a stub, at most STUB_BYTES long.
 * BIND_EARLY: calls gputop_stubs_bind() and keeps the arguments of the GL call.
 * DLSYM_CODE: calls gputop_dlsym_route(handle, name, caller), and jumps to the function that it
 * returns. dlsym finds its caller by the return address, so a plain call would break RTLD_NEXT.
 * SYSTEM_CALL_CODE: a function that takes a system call's number and four arguments.
 */
.section .note.GNU-stack, "", %progbits

.macro PRIVATE name
	.globl \name
	.hidden \name
\name:
.endm

#if defined(__x86_64__)

#define STUB_BYTES 16

.macro STUB_CODE start, second_half, slot
	jmp *\slot(%rip)
\second_half:
	call .Lbind_early
	jmp \start
.endm

.macro BIND_EARLY
.Lbind_early:
	.irp register, rdi, rsi, rdx, rcx, r8, r9
	push %\register
	.endr
	sub $128, %rsp
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movups %xmm\n, 16 * \n(%rsp)
	.endr
	call gputop_stubs_bind
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movups 16 * \n(%rsp), %xmm\n
	.endr
	add $128, %rsp
	.irp register, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.endr
	ret
.endm

.macro DLSYM_CODE
	mov (%rsp), %rdx
	push %rdi
	push %rsi
	push %rdx
	call gputop_dlsym_route
	pop %rdx
	pop %rsi
	pop %rdi
	jmp *%rax
.endm

.macro SYSTEM_CALL_CODE
	mov %rdi, %rax
	mov %rsi, %rdi
	mov %rdx, %rsi
	mov %rcx, %rdx
	mov %r8, %r10
	syscall
	ret
.endm

#elif defined(__i386__)

#define STUB_BYTES 32

.macro STUB_CODE start, second_half, slot
	call 9f
9:	pop %eax
	jmp *\slot - 9b(%eax)
\second_half:
	call .Lbind_early
	jmp \start
.endm

.macro BIND_EARLY
.Lbind_early:
	sub $8, %esp
	call gputop_stubs_bind
	add $8, %esp
	ret
.endm

.macro DLSYM_CODE
	push (%esp)
	push 12(%esp)
	push 12(%esp)
	call gputop_dlsym_route
	add $12, %esp
	jmp *%eax
.endm

.macro SYSTEM_CALL_CODE
	push %ebx
	push %esi
	mov 12(%esp), %eax
	mov 16(%esp), %ebx
	mov 20(%esp), %ecx
	mov 24(%esp), %edx
	mov 28(%esp), %esi
	int $0x80
	pop %esi
	pop %ebx
	ret
.endm

#elif defined(__aarch64__)

#define STUB_BYTES 32

.macro STUB_CODE start, second_half, slot
	adrp x16, \slot
	ldr x16, [x16, :lo12:\slot]
	br x16
\second_half:
	adr x17, \start
	b .Lbind_early
.endm

.macro BIND_EARLY
.Lbind_early:
	stp x17, x30, [sp, -208]!
	stp x0, x1, [sp, 16]
	stp x2, x3, [sp, 32]
	stp x4, x5, [sp, 48]
	stp x6, x7, [sp, 64]
	stp q0, q1, [sp, 80]
	stp q2, q3, [sp, 112]
	stp q4, q5, [sp, 144]
	stp q6, q7, [sp, 176]
	bl gputop_stubs_bind
	ldp q6, q7, [sp, 176]
	ldp q4, q5, [sp, 144]
	ldp q2, q3, [sp, 112]
	ldp q0, q1, [sp, 80]
	ldp x6, x7, [sp, 64]
	ldp x4, x5, [sp, 48]
	ldp x2, x3, [sp, 32]
	ldp x0, x1, [sp, 16]
	ldp x17, x30, [sp], 208
	br x17
.endm

.macro DLSYM_CODE
	stp x29, x30, [sp, -32]!
	stp x0, x1, [sp, 16]
	mov x2, x30
	bl gputop_dlsym_route
	mov x16, x0
	ldp x0, x1, [sp, 16]
	ldp x29, x30, [sp], 32
	br x16
.endm

.macro SYSTEM_CALL_CODE
	mov x8, x0
	mov x0, x1
	mov x1, x2
	mov x2, x3
	mov x3, x4
	svc 0
	ret
.endm

#else
#error "The stand-in libraries have no stubs for this processor"
#endif
