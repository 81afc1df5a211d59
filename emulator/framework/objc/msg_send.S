/* objc_msgSend and its relatives. Each finds the method in the class's cache (see class.h) and
 * jumps to it, with every argument register as the caller left it. On a miss it saves those
 * registers around find_implementation. A message to nil returns zeroes. */

#define CLASS_SUPERCLASS 8
#define CLASS_CACHE 16
#define CACHE_SLOTS 24
#define METHOD_FUNCTION 16

/* ThreadSanitizer cannot see what orders the loads below, so it gets the C version of them. */
#if defined(__SANITIZE_THREAD__)
#define USE_CACHE 0
#else
#define USE_CACHE 1
#endif

        .text

.macro  ENTRY name
        .globl  \name
        .type   \name, %function
        .p2align 4
\name:
        .cfi_startproc
.endm

.macro  END name
        .cfi_endproc
        .size   \name, . - \name
.endm

#if defined(__x86_64__)

/* Eight vector registers and seven others; with the return address, a multiple of 16 bytes. */
#define FRAME 184

/* Searches the class in %r10. Only %r10 and %r11 are free, so the red zone holds two words. */
.macro  SEND receiver, selector
#if USE_CACHE
        mov     %r10, -8(%rsp)
        mov     CLASS_CACHE(%r10), %r10
        mov     \selector, %r11
        shr     %r11
2:      and     (%r10), %r11
        mov     %r11, -16(%rsp)
        mov     CACHE_SLOTS(%r10, %r11), %r11
        test    %r11, %r11
        jz      4f
        cmp     (%r11), \selector
        jne     3f
        jmp     *METHOD_FUNCTION(%r11)
3:      mov     -16(%rsp), %r11
        add     $8, %r11
        jmp     2b
4:      mov     -8(%rsp), %r10
#endif
        sub     $FRAME, %rsp
        .cfi_adjust_cfa_offset FRAME
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movups  %xmm\n, 16 * \n(%rsp)
        .endr
        mov     %rdi, 128(%rsp)
        mov     %rsi, 136(%rsp)
        mov     %rdx, 144(%rsp)
        mov     %rcx, 152(%rsp)
        mov     %r8, 160(%rsp)
        mov     %r9, 168(%rsp)
        mov     %rax, 176(%rsp)         /* a variadic call's count of vector arguments */
        mov     \receiver, %rdi
        mov     \selector, %rsi
        mov     %r10, %rdx
        call    find_implementation@PLT
        mov     %rax, %r11
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movups  16 * \n(%rsp), %xmm\n
        .endr
        mov     128(%rsp), %rdi
        mov     136(%rsp), %rsi
        mov     144(%rsp), %rdx
        mov     152(%rsp), %rcx
        mov     160(%rsp), %r8
        mov     168(%rsp), %r9
        mov     176(%rsp), %rax
        add     $FRAME, %rsp
        .cfi_adjust_cfa_offset -FRAME
        jmp     *%r11
.endm

/* The first argument points to the receiver and a class. The compiler's form names the class
 * whose method is running, and the older form the one to search. */
.macro  SEND_SUPER name, receiver, selector, steps_up
ENTRY   \name
        endbr64
        mov     8(\receiver), %r10
        mov     (\receiver), \receiver
        .if     \steps_up
        mov     CLASS_SUPERCLASS(%r10), %r10
        .endif
        SEND    \receiver, \selector
END     \name
.endm

ENTRY   objc_msgSend
        endbr64
        test    %rdi, %rdi
        jz      1f
        mov     (%rdi), %r10
        SEND    %rdi, %rsi
1:      xor     %eax, %eax
        xor     %edx, %edx
        xorps   %xmm0, %xmm0
        xorps   %xmm1, %xmm1
        ret
END     objc_msgSend

/* For a long double, which is returned on the x87 stack. */
ENTRY   objc_msgSend_fpret
        endbr64
        test    %rdi, %rdi
        jz      1f
        mov     (%rdi), %r10
        SEND    %rdi, %rsi
1:      fldz
        xorps   %xmm0, %xmm0
        ret
END     objc_msgSend_fpret

/* The result's address comes first. As on a Mac, nil leaves the result untouched. */
ENTRY   objc_msgSend_stret
        endbr64
        test    %rsi, %rsi
        jz      1f
        mov     (%rsi), %r10
        SEND    %rsi, %rdx
1:      mov     %rdi, %rax
        ret
END     objc_msgSend_stret

SEND_SUPER objc_msgSendSuper, %rdi, %rsi, 0
SEND_SUPER objc_msgSendSuper2, %rdi, %rsi, 1
SEND_SUPER objc_msgSendSuper_stret, %rsi, %rdx, 0
SEND_SUPER objc_msgSendSuper2_stret, %rsi, %rdx, 1

#elif defined(__aarch64__)

/* Searches the class in x9. Each load's address depends on the one before, which orders them. */
.macro  SEND
#if USE_CACHE
        ldr     x10, [x9, #CLASS_CACHE]
        ldr     x11, [x10], #CACHE_SLOTS
        lsr     x12, x1, #1
2:      and     x12, x12, x11
        ldr     x13, [x10, x12]
        cbz     x13, 3f
        ldr     x14, [x13]
        add     x12, x12, #8
        cmp     x14, x1
        b.ne    2b
        ldr     x16, [x13, #METHOD_FUNCTION]
        br      x16
3:
#endif
        stp     x29, x30, [sp, #-224]!
        .cfi_def_cfa_offset 224
        .cfi_offset x29, -224
        .cfi_offset x30, -216
        mov     x29, sp
        stp     x0, x1, [sp, #16]
        stp     x2, x3, [sp, #32]
        stp     x4, x5, [sp, #48]
        stp     x6, x7, [sp, #64]
        str     x8, [sp, #80]           /* where a large result goes */
        stp     q0, q1, [sp, #96]
        stp     q2, q3, [sp, #128]
        stp     q4, q5, [sp, #160]
        stp     q6, q7, [sp, #192]
        mov     x2, x9
        bl      find_implementation
        mov     x16, x0
        ldp     x0, x1, [sp, #16]
        ldp     x2, x3, [sp, #32]
        ldp     x4, x5, [sp, #48]
        ldp     x6, x7, [sp, #64]
        ldr     x8, [sp, #80]
        ldp     q0, q1, [sp, #96]
        ldp     q2, q3, [sp, #128]
        ldp     q4, q5, [sp, #160]
        ldp     q6, q7, [sp, #192]
        ldp     x29, x30, [sp], #224
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
        br      x16
.endm

ENTRY   objc_msgSend
        hint    #34                     /* bti c */
        cbz     x0, 1f
        ldr     x9, [x0]
        SEND
1:      mov     x1, #0
        movi    d0, #0
        movi    d1, #0
        movi    d2, #0
        movi    d3, #0
        ret
END     objc_msgSend

ENTRY   objc_msgSendSuper
        hint    #34
        ldp     x0, x9, [x0]
        SEND
END     objc_msgSendSuper

ENTRY   objc_msgSendSuper2
        hint    #34
        ldp     x0, x9, [x0]
        ldr     x9, [x9, #CLASS_SUPERCLASS]
        SEND
END     objc_msgSendSuper2

#else
#error "objc_msgSend is written for x86-64 and aarch64; configure with --disable-framework"
#endif

        .section .note.GNU-stack, "", %progbits
