/* Apple's objc_msgSend on the GNU runtime, which only looks methods up: save the argument
 * registers, find the method, restore them and jump. A message to nil returns zeroes. */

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

.macro  SEND receiver, selector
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

/* No method returns a long double, so objc_msgSend_fpret needs nothing of its own. */
        .globl  objc_msgSend_fpret
        .set    objc_msgSend_fpret, objc_msgSend

ENTRY   objc_msgSend
        endbr64
        test    %rdi, %rdi
        jz      1f
        SEND    %rdi, %rsi
1:      xor     %eax, %eax
        xor     %edx, %edx
        xorps   %xmm0, %xmm0
        xorps   %xmm1, %xmm1
        ret
END     objc_msgSend

/* The result's address comes first. As on a Mac, nil leaves the result untouched. */
ENTRY   objc_msgSend_stret
        endbr64
        test    %rsi, %rsi
        jz      1f
        SEND    %rsi, %rdx
1:      mov     %rdi, %rax
        ret
END     objc_msgSend_stret

#elif defined(__aarch64__)

ENTRY   objc_msgSend
        hint    #34                     /* bti c */
        cbz     x0, 1f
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
1:      mov     x1, #0
        movi    d0, #0
        movi    d1, #0
        movi    d2, #0
        movi    d3, #0
        ret
END     objc_msgSend

#else
#error "objc_msgSend is written for x86-64 and aarch64; configure with --disable-framework"
#endif

        .section .note.GNU-stack, "", %progbits
